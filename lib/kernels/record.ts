// Reads the facts of each side's kernels while its binaries are those that are timed. The journal keeps them.
import { basename } from "node:path";
import { distinct, groupBy } from "../core/collections.ts";
import { UserError } from "../core/errors.ts";
import type { JsonRecord } from "../core/json.ts";
import { sum } from "../core/numbers.ts";
import type { CommandJob } from "../run/command/job.ts";
import type { Work } from "../run/plan.ts";
import { CodeFinder } from "../system/code_files.ts";
import { statOf } from "../system/files.ts";
import { fileSource, filesUnder } from "./disk.ts";
import type { RecordedKernels } from "./explain.ts";
import { factsOf } from "./facts.ts";
import { isForGpu, moduleSections, readElf } from "./formats/elf.ts";
import type { Source } from "./formats/source.ts";

/** Of GPU code on one side: a second or two of reading. A vendor's library has many times that, and is passed over. */
const MOST_BYTES = 16 * 2 ** 20;

/** Runs `read`, and gives nothing if the file is damaged or closed to us. That is no reason not to time it. */
function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof UserError || error instanceof RangeError) return undefined;
    throw error;
  }
}

/** Costs a look at the list of sections. */
function gpuBytesIn(source: Source): number {
  const elf = ifReadable(() => readElf(source));
  if (!elf) return 0;
  return isForGpu(elf) ? source.size : sum(moduleSections(elf).map(({ size }) => size));
}

function filesWithGpuCode(paths: readonly string[]): { path: string; bytes: number }[] {
  const files = paths.flatMap((path) => {
    const info = ifReadable(() => statOf(path));
    if (info?.isDirectory) return ifReadable(() => filesUnder(path)) ?? [];
    return info?.isFile ? { path, source: fileSource(path, info.size) } : [];
  });
  return files.map(({ path, source }) => ({ path, bytes: gpuBytesIn(source) })).filter(({ bytes }) => bytes > 0);
}

/** The kernels of some files and folders, or nothing if they have none. */
export async function recordSide(paths: readonly string[]): Promise<RecordedKernels | undefined> {
  const files = filesWithGpuCode(paths).sort((a, b) => a.bytes - b.bytes);
  if (files.length === 0) return undefined;
  let room = MOST_BYTES;
  const chosen = files.filter(({ bytes }) => (room -= bytes) >= 0).map(({ path }) => path);
  const { readKernels } = await import("./files.ts");
  const contents = ifReadable(() => readKernels(chosen));
  const unread = files.slice(contents ? chosen.length : 0).map(({ path }) => basename(path));
  return { kernels: contents?.kernels.map(factsOf) ?? [], unread };
}

/**
 * The `extra` of a plan, with the kernels of each side's files, or nothing if they have none. A file that all sides
 * share cannot tell them apart, and is not opened.
 */
export async function recordFiles(bySide: ReadonlyMap<string, readonly string[]>): Promise<JsonRecord | undefined> {
  const paths = [...bySide.values()];
  const isShared = (path: string): boolean => paths.length > 1 && paths.every((own) => own.includes(path));
  const sides: [string, RecordedKernels | undefined][] = [];
  for (const [side, own] of bySide) sides.push([side, await recordSide(own.filter((path) => !isShared(path)))]);
  if (!sides.some(([, recorded]) => recorded)) return undefined;
  // The trip through text drops the fields that are undefined.
  return JSON.parse(JSON.stringify({ kernels: Object.fromEntries(sides) }));
}

/**
 * As {@link recordFiles}, for the programs and libraries that a plan's jobs run.
 * `artifacts` has a further file for a side, which its program may load.
 */
export async function recordKernelsOf(
  work: readonly Work<CommandJob>[],
  artifacts: ReadonlyMap<string, string> = new Map(),
): Promise<JsonRecord | undefined> {
  const jobs = work.flatMap(({ jobs }) => jobs);
  // `--prepare` may build the programs, and what is there now would not be what is timed.
  if (jobs.some(({ data }) => data.prepare)) return undefined;
  const finder = new CodeFinder();
  const sides = [...groupBy(jobs, ({ sides }) => sides[0] ?? "")];
  const filesOf = (side: string, own: typeof jobs): string[] =>
    distinct([...own.flatMap(({ data }) => finder.filesOf(data)), artifacts.get(side)]);
  return await recordFiles(new Map(sides.map(([side, own]) => [side, filesOf(side, own)])));
}
