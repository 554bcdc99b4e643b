import { join } from "node:path";
import { factsOfLaunches } from "../kernels/launched.ts";
import { recordSide } from "../kernels/record.ts";
import { type GpuRecord, readCuptiLog } from "../run/cupti/log.ts";
import { collectorPath } from "../run/cupti/paths.ts";
import type { Task } from "../run/plan.ts";
import type { Protocol, Seat } from "../run/protocol.ts";
import { statOf } from "../system/files.ts";
import { gpuMask } from "../system/gpus.ts";
import { readJournalLines, readText } from "../system/text_files.ts";
import { answerOf } from "./answer.ts";
import { recordsOfCalls, timesOfCalls } from "./gpu_time.ts";
import type { DuelJob } from "./job.ts";
import { parseMessages, type Request } from "./messages.ts";
import type { GpuTimes } from "./outcomes.ts";
import { limitsOf } from "./tolerance.ts";

const REQUEST = "request.json";
const REPORT = "report.jsonl";
const CUPTI_LOG = "cupti.tsv";
const BINARIES = "binaries/";
const HEARTBEAT = "[duel is at work]\n";

/** A process's time for calls beyond the least, shared by its open cases. Starting a GPU takes about twice that. */
const SECONDS_FOR_CALLS = 0.2;

/** A parent imports it once, which spares each round its compiling. */
const HARNESS_MODULE = "wavekit_duel.main";

function requestOf({ job, round, cases = [], sidesByCase }: Task<DuelJob>, { scratch, tools }: Seat): Request {
  const { sides, inputs, method } = job.data;
  const known = new Map(job.data.cases.map((item) => [item.id, item]));
  const placesOf = (id: string): number[] => (sidesByCase?.get(id) ?? []).map((name) => job.sides.indexOf(name));
  return {
    sides,
    inputs,
    cases: cases.flatMap((id) => known.get(id) ?? []).map((item) => ({ ...item, sides: placesOf(item.id) })),
    seed: method.inputSeed + round,
    timing: method.timing,
    calls: { least: 10, most: 100, wantedSeconds: SECONDS_FOR_CALLS / cases.length, longestSeconds: 10 },
    limits: limitsOf(method),
    report: join(scratch, REPORT),
    heartbeat: HEARTBEAT,
    collector: collectorPath(tools),
    cuptiLog: join(scratch, CUPTI_LOG),
    binaries: round === 0 ? join(scratch, BINARIES) : null,
  };
}

/** Each of these yields to the user's own value. */
function defaultVariables(tools: string): Record<string, string> {
  const variables = {
    // Asking whether there is a GPU would otherwise start it, and rule out forking.
    PYTORCH_NVML_BASED_CUDA_CHECK: "1",
    // So that each kernel is compiled and tuned once, and not in every round.
    TRITON_CACHE_AUTOTUNING: "1",
    JAX_COMPILATION_CACHE_DIR: join(tools, "jax"),
    JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS: "0",
    XLA_PYTHON_CLIENT_PREALLOCATE: "false",
  };
  return Object.fromEntries(Object.entries(variables).filter(([name]) => Deno.env.get(name) === undefined));
}

/** The kernels are the same in every round, so only the first stores their facts. */
async function readGpuTimes(scratch: string, round: number): Promise<GpuTimes> {
  const path = join(scratch, CUPTI_LOG);
  if (!statOf(path)) return { ns: [] };
  const records: GpuRecord[] = [];
  // The harness flushes after each case, so those that it finished are whole even without the end mark.
  const { fault } = readCuptiLog(readJournalLines(path), (record) => records.push(record));
  const times = { ns: timesOfCalls(records), fault };
  if (round > 0) return times;
  const loaded = (await recordSide([join(scratch, BINARIES)]))?.kernels ?? [];
  const calls = recordsOfCalls(records);
  return {
    ...times,
    kernelsOf: (window) => factsOfLaunches(calls[window]?.filter((record) => record.kind === "kernel") ?? [], loaded),
  };
}

/** Runs the harness: one process for a round, in which the sides take turns. */
export const duelProtocol: Protocol<DuelJob> = {
  async setUp(tools) {
    const [{ writeHarness }, { buildCollector }] = await Promise.all([
      import("./harness_files.ts"),
      import("../run/cupti/build.ts"),
    ]);
    writeHarness(tools);
    // Without it, the harness times with events.
    await buildCollector(tools);
  },

  launch(task, seat) {
    const { python, cwd, files, preload, method } = task.job.data;
    return {
      argv: [python, join(seat.tools, "harness.py"), join(seat.scratch, REQUEST), ...files],
      cwd,
      env: { ...defaultVariables(seat.tools), ...gpuMask(seat.device) },
      files: { [REQUEST]: JSON.stringify(requestOf(task, seat)), [REPORT]: "", [BINARIES]: "" },
      preload: method.fresh ? undefined : [...preload, HARNESS_MODULE],
      renewsLimit: HEARTBEAT,
    };
  },

  async read(task, result, { scratch }) {
    const messages = parseMessages(readText(join(scratch, REPORT)));
    return answerOf(task, { result, messages, gpu: await readGpuTimes(scratch, task.round) });
  },
};
