import { join } from "node:path";
import { distinct, groupBy } from "../../core/collections.ts";
import type { BenchCall } from "../../fft/bench_arguments.ts";
import type { Problem } from "../../fft/problem.ts";
import { formatToken } from "../../fft/token.ts";
import type { Case } from "../../run/plan.ts";
import type { RunResult } from "../../run/runner.ts";
import { statOf } from "../../system/files.ts";
import { fingerprint, hashFile } from "../../system/programs.ts";
import { describeMachine, type SpecsPart } from "../../system/specs.ts";
import { note, print } from "../../system/terminal.ts";
import { runAsAsked, type RunFlags } from "../running.ts";
import { DatFiles, type PlannedTag } from "./dat_files.ts";
import type { GlobalFlags } from "./group.ts";
import { benchProtocol } from "./protocol.ts";
import type { Bench } from "./sides.ts";
import { Transcript } from "./transcript.ts";

export interface TimingOptions extends RunFlags, GlobalFlags {
  benches: readonly Bench[];
  trials: number;
  device: number;
  sequence?: number;
  hipskip: boolean;
  specsType: SpecsPart;
}

/** The cases by tag, in order of first appearance. A problem that is listed twice runs once. */
function planCases(
  problems: readonly Problem[],
  options: TimingOptions,
): { cases: Case<BenchCall>[]; tags: Map<string, PlannedTag> } {
  const { benches, trials, sequence, hipskip, verbose } = options;
  const cases: Case<BenchCall>[] = [], tags = new Map<string, PlannedTag>();
  for (const [group, listed] of groupBy(problems, ({ tag }) => tag)) {
    const tokens = new Map<string, string>();
    tags.set(group, { meta: { title: group, ...listed[0]!.meta }, tokens });
    for (const { tag: _tag, meta: _meta, ...transform } of listed) {
      const name = formatToken(transform), id = `${group}/${name}`;
      if (tokens.has(id)) continue;
      tokens.set(id, name);
      const jobs = benches.map(({ argv, libraries, outputs }) => ({
        sides: outputs.map(({ side }) => side),
        data: { bench: argv, libraries, sequence, hipskip, trials, verbose, transform },
      }));
      cases.push({ id, name, group, jobs });
    }
  }
  return { cases, tags };
}

/** Times problems into the benches' run directories, printing what the original prints. */
export async function timeProblems(problems: readonly Problem[], options: TimingOptions): Promise<RunResult> {
  const { benches, device } = options, { cases, tags } = planCases(problems, options);
  const libraries = distinct(benches.flatMap((bench) => bench.libraries));
  const settings = {
    "--bench": benches.map(({ argv }) => argv),
    "the benches' builds": benches.map(({ argv }) => fingerprint(argv)),
    "--lib": libraries,
    "the libraries' builds": libraries.map((path) => statOf(path) ? hashFile(path).slice(0, 16) : "unknown"),
    "--ntrial": options.trials,
    "--sequence": options.sequence,
    "--hipskip": options.hipskip,
  };
  const specs = await describeMachine(Number.parseInt(options.gpus ?? "") || device, options.specsType);
  const outputs = benches.flatMap((bench) => bench.outputs).map(({ side, folder }) => ({
    prefix: join(folder, "/"),
    sides: [side],
    companion: new DatFiles(folder, tags, specs),
  }));
  const transcript = new Transcript(
    new Map([...tags].map(([tag, { tokens }]) => [tag, tokens.size])),
    options.rounds,
    options,
  );
  const extra = Object.fromEntries([...tags].map(([tag, { meta }]) => [tag, meta]));
  const draft = { tool: "rocfft_perf", cases, devices: [String(device)], settings, extra };
  const result = await runAsAsked(draft, options, {
    protocol: benchProtocol,
    outputs,
    onReady() {
      if (cases.length < problems.length) {
        note(`${problems.length - cases.length} problems are listed twice, and run once.`);
      }
      print(`Timing ${cases.length} problems in ${tags.size} groups`);
    },
    onStart: (task, launch) => transcript.started(task, launch),
    onFinish: (finished) => transcript.finished(finished),
  });
  print();
  const failed = distinct(result.measurements.filter(({ status }) => status === "failed").map(({ name }) => name));
  if (failed.length > 0) print(`failed tokens:\n${failed.join("\n")}`);
  return result;
}
