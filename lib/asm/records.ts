import { distinct } from "../core/collections.ts";
import { inputError } from "../core/errors.ts";
import { textOf } from "./bytes.ts";
import { checkTarget, countOf } from "./listing.ts";
import { type Processor, roundUp } from "./processors.ts";
import { parseFigures, requireCount, type Resources } from "./resources.ts";
import { scanAssembly } from "./scan.ts";

const KEYS = [
  "vgpr_count",
  "agpr_count",
  "sgpr_count",
  "private_segment_fixed_size",
  "group_segment_fixed_size",
  "sgpr_spill_count",
  "vgpr_spill_count",
] as const;

type Key = typeof KEYS[number];

/** What one callee needs. */
export type FunctionRecord = Record<Key, number> & { name: string };

function recordOf(name: string, count: (key: Key) => number | undefined): FunctionRecord {
  return { name, ...Object.fromEntries(KEYS.map((key) => [key, count(key) ?? 0])) as Record<Key, number> };
}

function stemOf(file: string): string {
  return file.slice(file.lastIndexOf("/") + 1).replace(/(\.resources)?\.\w+$/, "");
}

/** Reads a record of RCCL's extract step. A missing key counts as 0; without any of them it is no record. */
export function parseRecord(text: string, file: string): FunctionRecord | undefined {
  const figures = parseFigures(text, file);
  const name = figures.function_name ?? figures.mangled_name;
  if (!KEYS.some((key) => key in figures)) {
    if (name === undefined) return undefined;
    // The extract step writes this when it finds no metadata.
    throw inputError(
      { file },
      "the record names a function, but none of its needs",
      "Compile it with its wrapper kernel",
    );
  }
  return recordOf(
    typeof name === "string" && name ? name : stemOf(file),
    (key) => key in figures ? requireCount(figures, key, file) : undefined,
  );
}

/** Reads a callee's assembly, in which the metadata of a wrapper kernel tells what it needs. */
export function recordsInAssembly(
  source: Uint8Array,
  { file, processor }: { file: string; processor: Processor },
): { name: string; records: FunctionRecord[] } {
  const listing = scanAssembly(source, file);
  checkTarget(listing, processor);
  const text = textOf(source, { start: 0, end: source.length });
  const name = /^[ \t]*\.type[ \t]+\w{0,80}?(ncclDevFunc_\w*),[ \t]*@function/m.exec(text)?.[1] ?? stemOf(file);
  return { name, records: listing.items.map((item) => recordOf(name, (key) => countOf(listing, item, `.${key}`))) };
}

/** A maximum of the aggregate, and the functions that reach it. None is named for a maximum of 0. */
export interface Maximum {
  value: number;
  functions: string[];
}

/** `plain_vgpr_count` is the VGPRs without the AGPRs, which sets `accum_offset`. */
export type Maxima = Record<Exclude<Key, `${string}spill_count`> | "plain_vgpr_count", Maximum>;

export function maximaOf(records: readonly FunctionRecord[]): Maxima {
  const maximum = (figure: (record: FunctionRecord) => number): Maximum => {
    const value = records.reduce((most, record) => Math.max(most, figure(record)), 0);
    const reaching = records.filter((record) => value > 0 && figure(record) === value);
    return { value, functions: distinct(reaching.map(({ name }) => name)) };
  };
  return {
    vgpr_count: maximum((record) => record.vgpr_count),
    plain_vgpr_count: maximum((record) => record.vgpr_count - record.agpr_count),
    agpr_count: maximum((record) => record.agpr_count),
    sgpr_count: maximum((record) => record.sgpr_count),
    private_segment_fixed_size: maximum((record) => record.private_segment_fixed_size),
    group_segment_fixed_size: maximum((record) => record.group_segment_fixed_size),
  };
}

/** Merges records. The keys are in the order of RCCL's aggregate file. */
export function aggregate(records: readonly FunctionRecord[], processor: Processor): Required<Resources> {
  const maxima = maximaOf(records);
  const vgprs = maxima.vgpr_count.value;
  const agprs = maxima.agpr_count.value;
  const accumOffset = roundUp(maxima.plain_vgpr_count.value, 4);
  return {
    vgpr_count: vgprs,
    agpr_count: agprs,
    sgpr_count: maxima.sgpr_count.value,
    private_segment_fixed_size: maxima.private_segment_fixed_size.value,
    group_segment_fixed_size: maxima.group_segment_fixed_size.value,
    accum_offset: accumOffset,
    next_free_vgpr: processor.agprs === "unified" ? Math.max(vgprs, accumOffset + agprs) : vgprs,
  };
}
