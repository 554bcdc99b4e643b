// What `rocfft_perf run` adds to each process, beside the original, without start-up.
import { instantJobs, prepareInstantJobs } from "./inputs/instant_jobs.ts";
import {
  conclude,
  type Contender,
  type Cost,
  type Figure,
  race,
  requirePaths,
  scratchFolder,
  script,
} from "./support.ts";

// The ratios are near their targets, so the medians need more rounds than elsewhere.
const ROUNDS = 11;

const theirs = requirePaths("PYTHON", "ORIGINAL_ROCFFT_PERF");
const ours = script("rocfft_perf");
const cwd = scratchFolder();

prepareInstantJobs(cwd, [1, 1000, 10000]);
const running = (driver: readonly string[], size: number): Contender => instantJobs(driver, size, cwd);
const costs = race({
  idle: running(ours, 1),
  some: running(ours, 1000),
  many: running(ours, 10000),
  theirIdle: running(theirs, 1),
  theirSome: running(theirs, 1000),
}, ROUNDS);
const eachMs = (cost: Cost, idle: Cost, size: number): number => (cost.wallMs - idle.wallMs) / (size - 1);
const some = eachMs(costs.some, costs.idle, 1000);
const ratio = (name: string, top: number, bottom: number, atMost: number): Figure => (
  { name, value: top / bottom, unit: "x", atMost, detail: `${top.toFixed(2)} ms / ${bottom.toFixed(2)} ms` }
);
conclude([
  ratio("each process: ours / original", some, eachMs(costs.theirSome, costs.theirIdle, 1000), 1.25),
  ratio("each process: at 10,000 jobs / at 1,000", eachMs(costs.many, costs.idle, 10000), some, 1.1),
]);
