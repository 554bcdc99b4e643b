import { inputError } from "../core/errors.ts";
import { isCount, isRecord, parseJson } from "../core/json.ts";
import { printable, shorten } from "../core/text.ts";
import { type Processor, roundUp } from "./processors.ts";

/** The most that any callee needs, with the keys of RCCL's aggregate file. */
export interface Resources {
  /** With the AGPRs. */
  vgpr_count: number;
  agpr_count: number;
  /** With the reserved SGPRs. */
  sgpr_count: number;
  /** Stack, in bytes. */
  private_segment_fixed_size: number;
  /** LDS, in bytes. A kernel that may call gets at least this much. */
  group_segment_fixed_size?: number;
  /** Where the AGPRs start. Needed on gfx90a, gfx940 to gfx950 and gfx9-4-generic. */
  accum_offset?: number;
  /** Needed where `accum_offset` is. */
  next_free_vgpr?: number;
}

/** Reads a JSON object. A number such as `400.0` comes back as text, so that it cannot pass for a whole number. */
export function parseFigures(text: string, file: string): Record<string, unknown> {
  if (!isRecord(parseJson(text, file))) {
    throw inputError({ file }, "expected a JSON object with keys such as vgpr_count", "Check the file's name");
  }
  let inString = false;
  return JSON.parse(text.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') inString = !inString;
    return inString || !/[.eE]/.test(token) ? token : `"${token}"`;
  }));
}

export function requireCount(figures: Readonly<Record<string, unknown>>, key: string, file: string): number {
  const value = figures[key];
  if (isCount(value)) return value;
  const cause = value === undefined
    ? `the key ${key} is missing`
    : `${key} is ${printable(shorten(JSON.stringify(value), 40))}, not a whole number of at least 0`;
  throw inputError({ file }, cause, "Mend it, or write the file again");
}

/** Checks the keys that this processor needs, and fills in the others. */
export function checkResources(given: object, processor: Processor, file: string): Required<Resources> {
  const figures = given as Record<string, unknown>;
  const needed = (key: keyof Resources): number => requireCount(figures, key, file);
  const optional = (key: keyof Resources, fallback: number): number => isCount(figures[key]) ? needed(key) : fallback;
  const ifUnified = processor.agprs === "unified" ? needed : optional;
  const vgprs = needed("vgpr_count");
  const agprs = needed("agpr_count");
  return {
    vgpr_count: vgprs,
    agpr_count: agprs,
    sgpr_count: needed("sgpr_count"),
    private_segment_fixed_size: needed("private_segment_fixed_size"),
    group_segment_fixed_size: figures.group_segment_fixed_size === undefined ? 0 : needed("group_segment_fixed_size"),
    accum_offset: ifUnified("accum_offset", roundUp(Math.max(0, vgprs - agprs), 4)),
    next_free_vgpr: ifUnified("next_free_vgpr", vgprs),
  };
}
