import { UserError } from "../../core/errors.ts";
import { product, sum } from "../../core/numbers.ts";
import { type Backend, requireMemory, Skipped } from "../backends/backend.ts";
import { bufferBytes, bufferLengths, gridOf, overlaps, overwritesInput } from "../backends/geometry.ts";
import { freeHostBytes } from "../backends/host.ts";
import type { Transform } from "../problem.ts";

/** The longest typed array of the oldest runtime that we support. */
const MAX_BUFFER_LENGTH = 2 ** 32 - 1;

/** The plain DFT's sines and cosines. */
const REFERENCE_BYTES_PER_POINT = 32;

/** Skips a problem that the host cannot hold. */
export function checkSize(transform: Transform, backends: readonly Backend[], verify: boolean): void {
  const lengths = bufferLengths(transform);
  const longest = Math.max(lengths.input, lengths.output, transform.batch * product(transform.length));
  if (longest > MAX_BUFFER_LENGTH) {
    throw new Skipped(`Problem size (${longest} numbers) is not below the limit of 2^32`);
  }
  const bytes = bufferBytes(transform);
  const forBackends = sum(backends.map((backend) => backend.hostBytes(transform)));
  const forVerify = bytes.input + bytes.output + REFERENCE_BYTES_PER_POINT * sum(transform.length);
  requireMemory(forBackends + (verify ? forVerify : 0), freeHostBytes(), "the host");
}

/** Refuses a layout in which two values would be written to one address. Inputs that are only read may overlap. */
export function checkLayout(transform: Transform): void {
  const written = overwritesInput(transform) ? ["input", "output"] as const : ["output"] as const;
  for (const end of written) {
    if (!overlaps(gridOf(transform, end))) continue;
    throw new UserError(`Elements of the ${end} share an address. Check --${end[0]}stride and --${end[0]}dist.`);
  }
}
