// Makes one profile of what all of a program's processes logged. Any gap is an error, and never a smaller total.
import { join } from "node:path";
import { UserError } from "../../core/errors.ts";
import type { Part } from "../../core/process_record.ts";
import { listSome, quoted } from "../../core/text.ts";
import { readRocprof } from "../../results/formats/rocprof.ts";
import { transferName } from "../../results/profile/names.ts";
import { PartTally, threadsOf } from "../../results/profile/tally.ts";
import { listFolder, statOf } from "../../system/files.ts";
import { readJournalLines, readText } from "../../system/text_files.ts";
import { type GpuRecord, type RangeRecord, readCuptiLog } from "../cupti/log.ts";
import { Spans } from "./ranges.ts";

const NO_END = "one of its processes ended before its kernels were all logged, as by _exit, exec or a signal. " +
  "Let each return from main, or call exit; with Python's multiprocessing, choose the spawn method";
const NO_CUDA = "it never started CUDA, or ran where the collector does not reach, as in a container or under " +
  "another profiler";

function filesUnder(folder: string): string[] {
  return listFolder(folder).map((name) => join(folder, name))
    .flatMap((path) => statOf(path)?.isDirectory ? filesUnder(path) : path);
}

function readWhole(path: string, ...listeners: [(record: GpuRecord) => void, ((mark: RangeRecord) => void)?]): void {
  const { fault, hasEnd } = readCuptiLog(readJournalLines(path), ...listeners);
  if (fault !== undefined || !hasEnd) throw new UserError(fault ?? NO_END);
}

function partOf(record: GpuRecord): Part {
  const ms = (record.end - record.start) / 1e6;
  if (record.kind !== "kernel") {
    return { name: transferName(`${record.kind} ${record.direction ?? ""}`), launches: 1, ms, size: record.bytes };
  }
  const { name, grid, block, registers } = record;
  return { name, launches: 1, ms, size: threadsOf([...grid, ...block]), registers };
}

function findRange(logs: readonly string[], range: string): (time: bigint) => boolean {
  const spans = new Spans(range);
  for (const log of logs) {
    const marks: RangeRecord[] = [];
    readWhole(log, () => {}, (mark) => mark.kind !== "call" && marks.push(mark));
    spans.add(marks);
  }
  if (!spans.isEmpty) return spans.tester();
  const others = listSome([...spans.others].map(quoted), 6);
  throw new UserError(`it has no range ${quoted(range)}${others && `. Give --profile-range one of ${others}`}`);
}

/** Gives a function that says whether a record of this log was launched within the range. */
function launchedWithin(log: string, isWithin: (time: bigint) => boolean): (record: GpuRecord) => boolean {
  const calls = new Map<number, boolean>();
  readWhole(log, () => {}, ({ kind, id, time }) => kind === "call" && calls.set(id, isWithin(time)));
  return ({ call = NaN }) => {
    const isKept = calls.get(call);
    if (isKept === undefined) throw new UserError("CUPTI did not say when some of its work was launched");
    return isKept;
  };
}

/** Reads the collector's logs in a folder. */
export function readCuptiLogs(folder: string, range: string | undefined): Part[] {
  const logs = filesUnder(folder);
  if (logs.length === 0) throw new UserError(`it launched no kernel: ${NO_CUDA}`);
  const isWithin = range === undefined ? undefined : findRange(logs, range);
  const tally = new PartTally("the collector's log");
  let kernels = 0;
  for (const log of logs) {
    const isKept = isWithin && launchedWithin(log, isWithin);
    readWhole(log, (record) => {
      if (isKept?.(record) === false) return;
      tally.add(partOf(record));
      if (record.kind === "kernel") kernels++;
    });
  }
  if (kernels > 0) return tally.parts();
  throw new UserError(`it launched no kernel${range === undefined ? "" : ` in the range ${quoted(range)}`}`);
}

/** Reads the traces that rocprofv3 wrote into a folder, a file for each process. */
export function readRocprofTraces(folder: string): Part[] {
  const traces = filesUnder(folder).filter((path) => /(kernel|memory_copy)_trace\.csv$/.test(path));
  const parts = traces.flatMap((path) => {
    const found = readRocprof({ text: readText(path), source: "rocprofv3's trace", options: {}, origin: "output" });
    if (!found) throw new UserError("rocprofv3 left a trace that is empty or has unknown columns");
    return found.cases[0]?.observations[0]?.parts ?? [];
  });
  if (parts.some(({ name }) => !name.startsWith("Memcpy"))) return parts;
  throw new UserError("it launched no kernel that rocprofv3 saw");
}
