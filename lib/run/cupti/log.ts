// Reads what collector.c writes. After the line `wavekit-cupti 1` come these, with tabs between the fields:
//
//   kernel START END DEVICE STREAM GRID BLOCK REGISTERS SHARED LOCAL NAME
//   copy|memset START END DEVICE STREAM BYTES DIRECTION
//   call|open|close TIME ID NAME    only where ranges are asked for, as is the next
//   from ID                         the call that launched the next line's work
//   dropped COUNT
//   error TEXT
//   end
import { plural } from "../../core/text.ts";

interface Timed {
  /** In nanoseconds from the start of the log's first record, which need not be the earliest. */
  start: number;
  end: number;
  device: number;
  stream: number;
  /** The id of the call that launched it, in a log with ranges. */
  call?: number;
}

export interface KernelRecord extends Timed {
  kind: "kernel";
  /** Mangled. */
  name: string;
  grid: readonly number[];
  block: readonly number[];
  registers: number;
  sharedBytes: number;
  /** For each thread. */
  localBytes: number;
}

export interface TransferRecord extends Timed {
  kind: "copy" | "memset";
  bytes: number;
  /** Of a copy, such as `DtoH`: from the device to the host. */
  direction?: string;
}

export type GpuRecord = KernelRecord | TransferRecord;

/** A call that launches work, or one end of a range. Only the `open` end has a name. */
export interface RangeRecord {
  kind: "call" | "open" | "close";
  /** In nanoseconds, on a clock that all processes share. */
  time: bigint;
  id: number;
  name: string;
}

/** What a log says of itself. */
export interface LogState {
  /** Why some records are lacking, if they are. */
  fault?: string;
  /** Without its end mark, the process was cut short, and only what it had flushed is there. */
  hasEnd: boolean;
}

const HEADER = "wavekit-cupti\t1";
/** By CUPTI's number. `A` is an array and `P` a peer. */
const DIRECTIONS = [undefined, "HtoD", "DtoH", "HtoA", "AtoH", "AtoA", "AtoD", "DtoA", "DtoD", "HtoH", "PtoP"];
const KERNEL = /^kernel(\t\d+){4}(\t\d+,\d+,\d+){2}(\t\d+){3}\t/;
const OF_RANGE = /^(call|open|close)\t\d+\t\d+\t/;
const TRANSFER = /^(copy|memset)(\t\d+){6}$/;

function recordOf(fields: readonly string[], start: number, end: number): GpuRecord {
  const [kind, , , device, stream, ...own] = fields;
  const timed = { start, end, device: Number(device), stream: Number(stream) };
  if (kind !== "kernel") {
    const direction = DIRECTIONS[Number(own[1])];
    return { kind: kind === "copy" ? kind : "memset", ...timed, bytes: Number(own[0]), direction };
  }
  const [grid = [], block = []] = own.slice(0, 2).map((sizes) => sizes.split(",").map(Number));
  const [registers = 0, sharedBytes = 0, localBytes = 0] = own.slice(2, 5).map(Number);
  return { kind, ...timed, name: own[5] ?? "", grid, block, registers, sharedBytes, localBytes };
}

/** Hands over each record, in the log's order, which is not that of time. It keeps none, since there may be millions. */
export function readCuptiLog(
  lines: Iterable<string>,
  onRecord: (record: GpuRecord) => void,
  onRange?: (record: RangeRecord) => void,
): LogState {
  // The clock counts from 1970, which is too many nanoseconds for a number.
  let origin: bigint | undefined;
  let fault: string | undefined;
  let hasEnd = false;
  let call: number | undefined;
  let dropped = 0;
  let number = 0;
  for (const line of lines) {
    if (++number === 1 && line !== HEADER) return { fault: "this is no log of the collector", hasEnd };
    const fields = line.split("\t");
    const [word, first = "", second = ""] = fields;
    if (KERNEL.test(line) || TRANSFER.test(line)) {
      // CUPTI gives no times to work that had not ended, or that it had no room to time.
      if (first === "0" || second === "0") dropped++;
      else {
        origin ??= BigInt(first);
        const record = recordOf(fields, Number(BigInt(first) - origin), Number(BigInt(second) - origin));
        onRecord(call === undefined ? record : { ...record, call });
      }
    } else if (OF_RANGE.test(line)) {
      onRange?.({ kind: word as RangeRecord["kind"], time: BigInt(first), id: Number(second), name: fields[3] ?? "" });
    } else if (word === "from") call = Number(first);
    else if (word === "dropped") dropped += Number(first);
    else if (word === "error") fault ??= first;
    else if (word === "end") hasEnd = true;
    else if (number > 1 && line !== "") fault ??= `line ${number} of the collector's log is damaged`;
  }
  if (dropped > 0) fault ??= `CUPTI lost ${plural(dropped, "record")}`;
  return { fault, hasEnd };
}
