import { join } from "node:path";
import { groupBy } from "../../core/collections.ts";
import { asUserError } from "../../core/errors.ts";
import type { Outcome, Result } from "../../core/process_record.ts";
import { condensed } from "../../core/samples.ts";
import { joinLines } from "../../core/text.ts";
import { listFolder, statOf } from "../../system/files.ts";
import { gpuMask } from "../../system/gpus.ts";
import { readUnpackedText } from "../../system/gzip.ts";
import { withoutHookVariables } from "../../system/process.ts";
import { concealer } from "../../system/secrets.ts";
import type { Task } from "../plan.ts";
import type { Protocol } from "../protocol.ts";
import { readFigures, WALL_TIME } from "./answer.ts";
import { type CommandJob, OUT } from "./job.ts";

const OUT_NAME = "out";
const CASES_NAME = "cases.txt";
/** Google Benchmark's matcher recurses on each alternative, so a longer filter is left out and all cases run. */
const LONGEST_FILTER = 8000;
/** How much is kept of a stream that holds the figures. */
const MOST_OUTPUT_BYTES = 64 * 2 ** 20;
const OUTPUT_CUT = "A process printed more than 64 MiB, and any figures in the middle of that were not read. " +
  "Print less, or write the results to {out}.";

/** The program's own names for the cases that are wanted. None means all. */
function wantedNames({ cases = [], work, job }: Task<CommandJob>): string[] {
  const { prefix } = job.data;
  const names = cases.filter((id) => id !== work.id).map((id) => prefix ? id.slice(prefix.length + 1) : id);
  return names.some((name) => /[\r\n]/.test(name)) ? [] : names;
}

/** A POSIX pattern for a name that Google Benchmark knows. Its matcher refuses an escaped `]` or `}`. */
function patternOf(name: string): string {
  const escape = (text: string): string => text.replace(/[\\^$.|?*+()[{]/g, "\\$&");
  // The reader numbers benchmarks that share a name.
  const unnumbered = name.replace(/ \(\d+\)$/, "");
  return unnumbered === name ? escape(name) : `${escape(name)}|${escape(unnumbered)}`;
}

function googleBenchmarkFilter({ before }: Task<CommandJob>, names: readonly string[]): Record<string, string> {
  if (names.length === 0 || !before?.format?.startsWith("Google Benchmark")) return {};
  // Its table does not show the blanks at the ends of a name.
  const filter = `^ *(${names.map(patternOf).join("|")}) *$`;
  return filter.length > LONGEST_FILTER ? {} : { BENCHMARK_FILTER: filter };
}

function namesOut({ argv, env }: CommandJob, ending = ""): boolean {
  return [...argv, ...Object.values(env)].some((word) => word.includes(OUT + ending));
}

function readsStreams(job: CommandJob): boolean {
  return job.figures.kind !== "wall" && !namesOut(job);
}

/** The texts at `{out}`. A program may add an ending to the name, or make it a folder. */
async function readWritten(scratch: string, folder = ""): Promise<Record<string, string>> {
  const written: Record<string, string> = {};
  for (const name of listFolder(join(scratch, folder))) {
    const path = join(folder, name);
    if (path === CASES_NAME) continue;
    const info = statOf(join(scratch, path));
    const isResults = folder === "" || /\.(csv|jsonl?|txt)(\.gz)?$/.test(name);
    if (info?.isDirectory) Object.assign(written, await readWritten(scratch, path));
    else if (info?.isFile && info.size > 0 && isResults) {
      const text = await readUnpackedText(join(scratch, path));
      written[OUT + path.slice(OUT_NAME.length).replace(/\.gz$/, "")] = concealer().text(text);
    }
  }
  return written;
}

function toResults({ work, job }: Task<CommandJob>, outcomes: readonly Outcome[]): Result[] {
  const { prefix, filter, only } = job.data;
  const pattern = filter === undefined ? undefined : new RegExp(filter);
  const prefixed = (text: string): string => prefix ? `${prefix} ${text}` : text;
  return outcomes.flatMap((outcome) => {
    const own = outcome.name;
    const name = own === undefined ? work.name ?? work.id : prefixed(own);
    const id = own === undefined ? work.id : name;
    // A process that failed as a whole may have been about to print a case that matches.
    const isExempt = own === undefined && outcome.status === "failed";
    if (pattern && !isExempt && !pattern.test(name)) return [];
    if (only && !isExempt && !only.includes(id)) return [];
    const label = outcome.label && prefixed(outcome.label);
    return job.sides.map((side) => ({ case: id, side, ...outcome, name, label }));
  });
}

/** A case that stands in several files of one process has the samples of them all, unless one of them failed. */
function merged(results: readonly Result[]): Result[] {
  return [...groupBy(results, (result) => `${result.side}\n${result.case}`).values()].flatMap((alike) => {
    const [first] = alike;
    const samples = alike.flatMap((result) => result.samples);
    return alike.find(({ status }) => status !== "ok") ?? { ...first, samples: condensed(samples) };
  });
}

/** Runs any benchmark program, and reads its figures from what it prints or writes to `{out}`. */
export const commandProtocol: Protocol<CommandJob> = {
  launch(task, { device, scratch }) {
    const { data } = task.job;
    const names = wantedNames(task);
    const withOut = (word: string): string => word.replaceAll(OUT, () => join(scratch, OUT_NAME));
    const env = {
      ...withoutHookVariables(),
      ...Object.fromEntries(Object.entries(data.env).map(([name, value]) => [name, withOut(value)])),
      ...gpuMask(device),
      ...googleBenchmarkFilter(task, names),
      WAVEKIT_ROUND: String(task.round),
      WAVEKIT_CASES: names.length > 0 ? join(scratch, CASES_NAME) : "",
    };
    const files: Record<string, string> = {};
    if (names.length > 0) files[CASES_NAME] = joinLines(names);
    if (namesOut(data, "/")) files[`${OUT_NAME}/`] = "";
    const needsScratch = names.length > 0 || namesOut(data);
    return {
      argv: data.argv.map(withOut),
      cwd: data.cwd,
      env,
      prepare: data.prepare,
      launcher: data.launcher,
      records: data.records,
      maxOutputBytes: readsStreams(data) ? MOST_OUTPUT_BYTES : undefined,
      files: needsScratch ? files : undefined,
    };
  },

  async read(task, result, { scratch }) {
    const { data } = task.job;
    let written: Record<string, string> | undefined;
    try {
      written = namesOut(data) ? await readWritten(scratch) : undefined;
    } catch (error) {
      return { results: [], failure: { cause: "bad_output", detail: asUserError(error).message } };
    }
    const { outcomes, ...facts } = await readFigures({ result, written, folder: scratch }, data.figures);
    const mayLackFigures = result.isCut && readsStreams(data) && facts.format !== WALL_TIME;
    const warnings = [...facts.warnings ?? [], ...mayLackFigures ? [OUTPUT_CUT] : []];
    return { ...facts, warnings, results: merged(toResults(task, outcomes)), kept: written };
  },
};
