import { join } from "node:path";
import { matchCases } from "../../core/case_matching.ts";
import { distinct, groupBy } from "../../core/collections.ts";
import { asUserError } from "../../core/errors.ts";
import { keepParts, totalOf } from "../../core/parts.ts";
import type { Outcome, Result } from "../../core/process_record.ts";
import { condensed, joinSamples } from "../../core/samples.ts";
import { joinLines } from "../../core/text.ts";
import { VALUE_KEY } from "../../results/program_output.ts";
import { listFolder, statOf } from "../../system/files.ts";
import { gpuMask } from "../../system/gpus.ts";
import { readUnpackedText } from "../../system/gzip.ts";
import { withoutHookVariables } from "../../system/process.ts";
import { concealer } from "../../system/secrets.ts";
import type { Task } from "../plan.ts";
import type { Protocol } from "../protocol.ts";
import { readFigures, WALL_TIME } from "./answer.ts";
import { askForJson, googleBenchmarkFilter, takeJson } from "./google_benchmark.ts";
import { type CommandJob, OUT } from "./job.ts";

const OUT_NAME = "out";
const CASES_NAME = "cases.txt";
/** How much is kept of a stream that holds the figures. */
const MOST_OUTPUT_BYTES = 64 * 2 ** 20;
const OUTPUT_CUT = "A process printed more than 64 MiB, and any figures in the middle of that were not read. " +
  "Print less, or write the results to {out}.";
/** What build/view/sitecustomize.py says of a process that has run other code than its side's. */
const ESCAPED = /^.* is of the live project, and not of this side\..*/m;

/** The program's own names for the cases that are wanted. None means all. */
function wantedNames({ cases = [], work, job, before }: Task<CommandJob>): string[] {
  const { prefix } = job.data;
  const earlier = new Map(before?.results.map((result) => [result.case, result]));
  // A table's keys are columns of their own, and the key of a repeated --value is not the program's at all.
  const isTable = before?.format?.includes("case,value,unit");
  const names = cases.filter((id) => id !== work.id).map((id) => {
    const { name = id, stem = name, keys } = earlier.get(id) ?? {};
    const own = isTable
      ? stem
      : keys?.[VALUE_KEY] === undefined
      ? name
      : name.slice(0, name.lastIndexOf(` ${VALUE_KEY}=`));
    return prefix ? own.slice(prefix.length + 1) : own;
  });
  return names.some((name) => /[\r\n]/.test(name)) ? [] : distinct(names);
}

function namesOut({ argv, env }: CommandJob, ending = ""): boolean {
  return [...argv, ...Object.values(env)].some((word) => word.includes(OUT + ending));
}

function readsStreams(job: CommandJob): boolean {
  return ["metric", "format"].includes(job.figures.kind) && !namesOut(job);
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

/** Ties what a process gave to its job, and keeps the cases that are wanted. */
export function toResults({ work, job }: Task<CommandJob>, outcomes: readonly Outcome[]): Result[] {
  const { prefix, filter, only } = job.data;
  const pattern = filter === undefined ? undefined : new RegExp(filter);
  const prefixed = (text: string): string => prefix ? `${prefix} ${text}`.trim() : text;
  const all = merged(outcomes).map((outcome) => {
    const { name: own, stem, formerName, label } = outcome;
    if (own === undefined) return { ...outcome, case: work.id, name: work.name ?? work.id };
    const name = prefixed(own);
    return {
      ...outcome,
      case: name,
      name,
      stem: stem === undefined ? stem : prefixed(stem),
      formerName: formerName && prefixed(formerName),
      label: label && prefixed(label),
    };
  });
  // The ids may be from a commit whose program has other columns.
  const wanted = only && matchCases(all, only.map((name) => ({ name })));
  return all.flatMap((result) => {
    // A process that failed as a whole may have been about to print a case that matches.
    const isExempt = result.case === work.id && result.status === "failed";
    const isWanted = !only || wanted?.has(result) || only.includes(result.case);
    const matching = !pattern || pattern.test(result.name) ? result : keepParts(result, pattern);
    const kept = isExempt ? result : isWanted && matching;
    return kept ? job.sides.map((side) => ({ side, ...kept })) : [];
  });
}

/** A case that stands in several files of one process has the samples of them all, unless one of them failed. */
function merged(outcomes: readonly Outcome[]): Outcome[] {
  return [...groupBy(outcomes, ({ name }) => name).values()].map((alike) => {
    // The profiles of a program's several processes add up.
    const parts = alike.flatMap(({ parts = [] }) => parts);
    const figure = parts.length > 0 ? totalOf(parts) : { samples: condensed(joinSamples(alike)) };
    return alike.find(({ status }) => status !== "ok") ?? { ...alike[0], ...figure };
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
      ...readsStreams(data) ? askForJson(data, scratch) : {},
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
    // A reference's figures outlive its failure, but these are not the reference's.
    const escaped = data.launcher && ESCAPED.exec(result.stderr)?.[0];
    if (escaped) return { results: [], failure: { cause: "exit", detail: escaped } };
    let written: Record<string, string> | undefined;
    try {
      written = namesOut(data) ? await readWritten(scratch) : undefined;
    } catch (error) {
      return { results: [], failure: { cause: "bad_output", detail: asUserError(error).message } };
    }
    const isTimedByWall = task.before?.format === WALL_TIME;
    const left = { result, written, folder: scratch, isTimedByWall, json: takeJson(scratch) };
    const { outcomes, ...facts } = await readFigures(left, data.figures);
    const mayLackFigures = result.isCut && readsStreams(data) && facts.format !== WALL_TIME;
    const warnings = [...facts.warnings ?? [], ...mayLackFigures ? [OUTPUT_CUT] : []];
    return { ...facts, warnings, results: toResults(task, outcomes), kept: written };
  },
};
