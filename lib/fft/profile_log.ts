import { inputError } from "../core/errors.ts";
import { parseInteger, parseNumber, product } from "../core/numbers.ts";
import { quoted, splitLines } from "../core/text.ts";
import type { Transform } from "./problem.ts";

/** One launch of a kernel, in the order of an `.effdat` row, and with its figures as rocFFT wrote them. */
export type KernelLaunch = readonly [scheme: string, durationMs: string, efficiencyPercent: string, index: string];

const COMPLEX_BYTES = { half: 4, single: 8, double: 16 } as const;

/** The batch at which a transform's complex array fills `targetGib`, but at least 1. */
export function batchToFill({ length, precision }: Transform, targetGib: number): number {
  return Math.max(1, Math.floor(targetGib * 2 ** 30 / (product(length) * COMPLEX_BYTES[precision])));
}

/** Splits at the commas that stand outside brackets. */
function splitFields(line: string): string[] {
  const fields: string[] = [];
  let start = 0;
  let inList = false;
  for (let i = 0; i <= line.length; i++) {
    if (line[i] === "[" || line[i] === "]") inList = line[i] === "[";
    if (i < line.length && (line[i] !== "," || inList)) continue;
    fields.push(line.slice(start, i).trim());
    start = i + 1;
  }
  return fields;
}

export function isKernelLaunch(value: unknown): value is KernelLaunch {
  if (!Array.isArray(value) || value.length !== 4 || !value.every((cell) => typeof cell === "string")) return false;
  const [scheme = "", duration = "", efficiency = "", index = ""]: string[] = value;
  // A launch that is too short for the GPU's timer has no finite efficiency.
  const hasEfficiency = parseNumber(efficiency) !== undefined || /^-?(inf|nan)$/.test(efficiency);
  return /^\w[^\p{Cc}]*$/u.test(scheme) && (parseNumber(duration) ?? -1) >= 0 && hasEfficiency &&
    (parseInteger(index) ?? -1) >= 0;
}

/** Reads rocFFT's profile log. Lines of other functions, which name no scheme, are passed over. */
export function parseProfileLog(text: string, file: string): KernelLaunch[] {
  return splitLines(text).flatMap((line, index) => {
    const fields = splitFields(line);
    const values = new Map<string, string | undefined>();
    for (let i = 1; i < fields.length; i += 2) values.set(fields[i]!, fields[i + 1]);
    if (!values.has("scheme")) return [];
    const launch = ["scheme", "duration_ms", "bw_efficiency_pct", "kernel_index"].map((key) => values.get(key));
    if (isKernelLaunch(launch)) return [launch];
    throw inputError({ file, line: index + 1 }, `cannot read the launch ${quoted(line)}`, "Check rocFFT's version");
  });
}
