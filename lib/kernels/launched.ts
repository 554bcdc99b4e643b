// The facts of the kernels that one call launched. CUPTI's records have them for every framework.
import { distinct } from "../core/collections.ts";
import type { KernelRecord } from "../run/cupti/log.ts";
import type { Facts } from "./facts.ts";

/** A launch is given this many registers, though its code may use fewer. */
const LEAST_REGISTERS = 16;

/** A record has no code. That is known where only one of the process's binaries can have been launched. */
function factsOfLaunch(record: KernelRecord, loaded: readonly Facts[]): Facts {
  const { name, registers, sharedBytes, localBytes, block } = record;
  const threads = block.reduce((product, side) => product * side, 1);
  const [build, ...others] = loaded.filter((facts) =>
    facts.name === name && (facts.requiredThreads ?? threads) === threads &&
    Math.max(facts.registers, LEAST_REGISTERS) === Math.max(registers, LEAST_REGISTERS)
  );
  const known = others.every(({ code }) => code === build?.code) ? build : undefined;
  const { code, spillStoreBytes, stackBytes = localBytes } = known ?? {};
  // The records do not name the processor, and both sides ran on the same.
  return { name, target: "", registers, sharedBytes, stackBytes, requiredThreads: threads, code, spillStoreBytes };
}

/** Each kernel once. */
export function factsOfLaunches(records: readonly KernelRecord[], loaded: readonly Facts[]): Facts[] {
  // The trip through text also drops the fields that are undefined.
  return distinct(records.map((record) => JSON.stringify(factsOfLaunch(record, loaded)))).map((text) =>
    JSON.parse(text)
  );
}
