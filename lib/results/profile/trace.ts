// Traces in JSON, of PyTorch's profiler and of rocprofv3. They are read in pieces, since they run to gigabytes.
import { distinct } from "../../core/collections.ts";
import { inputError, type UserError } from "../../core/errors.ts";
import { fieldsOf } from "../../core/json.ts";
import { LIMITS } from "../../core/limits.ts";
import { type Extracted, formatFacts, type Input, unknownValue } from "../formats/reader.ts";
import { JsonItems } from "./json_items.ts";
import { transferName } from "./names.ts";
import { NumberRows } from "./number_rows.ts";
import { PartTally, threadsOf } from "./tally.ts";
import { TorchEvents, WANTED_EVENT } from "./torch_events.ts";

type Item = Readonly<Record<string, unknown>>;

const LISTS = ["traceEvents", "deviceProperties", "kernel_symbols", "kernel_dispatch", "memory_copy"];
/** By rocprofv3's number for the operation. */
const DIRECTIONS = ["", "HtoH", "HtoD", "DtoH", "DtoD"];

function msOfRecord({ start_timestamp: start, end_timestamp: end }: Item): number {
  return (Number(end) - Number(start)) / 1e6;
}

export class TraceReader {
  readonly #source: string;
  readonly #tally: PartTally;
  readonly #items = new JsonItems(LISTS, (list, text) => this.#take(list, text));
  readonly #events = new TorchEvents();
  readonly #devices: string[] = [];
  readonly #symbols = new Map<number, Item>();
  /** A kernel's id, its time and its threads. */
  readonly #dispatches = new NumberRows(3);

  constructor(source: string) {
    this.#source = source;
    this.#tally = new PartTally(source);
  }

  #broken(cause: string): UserError {
    return inputError({ file: this.#source }, `${cause}, so its total would be too small`, "Export the trace again");
  }

  #parse(text: string): Item {
    try {
      // PyTorch has written line ends and tabs into its strings as they are.
      return fieldsOf(JSON.parse(text.replace(/[\t\r\n]/g, " ")));
    } catch {
      throw this.#broken("an event of the trace is no JSON");
    }
  }

  #take(list: string, text: string): void {
    if (list === "traceEvents") return WANTED_EVENT.test(text) ? this.#events.add(this.#parse(text)) : undefined;
    const item = this.#parse(text);
    if (list === "deviceProperties") this.#devices.push(String(item.name ?? ""));
    else if (list === "kernel_symbols") this.#symbols.set(Number(item.kernel_id), item);
    else if (list === "memory_copy") {
      const name = transferName(DIRECTIONS[Number(item.operation)] ?? "");
      this.#tally.add({ name, launches: 1, ms: msOfRecord(item), size: Number(item.bytes) });
    } else {
      const { kernel_id: id, grid_size: grid } = fieldsOf(item.dispatch_info);
      this.#dispatches.push(Number(id), msOfRecord(item), threadsOf(Object.values(fieldsOf(grid))) ?? NaN);
    }
  }

  push(piece: string): void {
    this.#items.push(piece);
    if (this.#items.waiting > LIMITS.lineLength) throw this.#broken("an event of the trace has no end");
  }

  finish(): Extracted {
    if (!this.#items.isWhole) throw this.#broken("the trace is cut short");
    this.#events.addTo(this.#tally);
    const dispatches = this.#dispatches;
    for (let row = 0; row < dispatches.length; row++) {
      const name = String(this.#symbols.get(dispatches.at(row, 0))?.kernel_name ?? `kernel ${dispatches.at(row, 0)}`);
      this.#tally.add({ name, launches: 1, ms: dispatches.at(row, 1), size: dispatches.at(row, 2) });
    }
    const cases = this.#tally.cases();
    const warnings = cases.length > 0 ? [] : ["Nothing in the trace ran on a GPU. Record the GPU's activity too."];
    return { cases, warnings, specs: formatFacts({ device: distinct(this.#devices).join(", ") }) };
  }
}

/** Reads a trace that is already in memory. */
export function readTrace(input: Input): Extracted | undefined {
  const start = input.text.search(/^\s*\{/m);
  if (start < 0 || !/"(traceEvents|rocprofiler-sdk-tool)"/.test(input.text)) return undefined;
  if (input.options.value !== undefined) throw unknownValue(input, []);
  const reader = new TraceReader(input.source);
  reader.push(input.text.slice(start));
  return reader.finish();
}
