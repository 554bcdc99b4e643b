// The events of a trace of PyTorch's profiler: its kernels and copies, and the operator that launched each.
import { fieldsOf } from "../../core/json.ts";
import { transferName } from "./names.ts";
import { NumberRows, TextNumbers } from "./number_rows.ts";
import { type PartTally, threadsOf } from "./tally.ts";

/** Annotations stand on the GPU's timeline too, and are no work. Traces from before 2022 have the short names. */
const ON_GPU = /^(kernel|(gpu_)?mem(cpy|set))$/i;
const OPERATOR = /^(cpu_op|operator)$/i;
const CALL = /^(cuda_runtime|cuda_driver|runtime)$/i;

/** Tells from an event's text whether it is worth parsing. */
export const WANTED_EVENT = /"cat"\s*:\s*"(kernel|(gpu_)?mem(cpy|set)|cpu_op|operator|cuda_\w+|runtime)"/i;

// The columns of the operators and of the calls. An operator's id is its `External id`, and a call's its `correlation`.
const [THREAD, START, ID, END, LABEL] = [0, 1, 2, 3, 4];
// The columns of the work on the GPU.
const [NAME, MS, SIZE, REGISTERS, CORRELATION, EXTERNAL_ID] = [0, 1, 2, 3, 4, 5];

/** Such as `aten::mm [8192, 768], [768, 3072]`. Scalars have no shape, and a list of tensors has too many. */
function labelOf(name: string, shapes: unknown): string {
  const isShape = (shape: unknown): shape is number[] => Array.isArray(shape) && typeof shape[0] === "number";
  const shown = Array.isArray(shapes) ? shapes.filter(isShape).slice(0, 4) : [];
  return `${name} ${shown.map((shape) => `[${shape.join(", ")}]`).join(", ")}`.trim();
}

export class TorchEvents {
  readonly #texts = new TextNumbers();
  readonly #operators = new NumberRows(5);
  readonly #calls = new NumberRows(3);
  readonly #work = new NumberRows(6);

  add(event: Readonly<Record<string, unknown>>): void {
    if (event.ph !== "X") return;
    const category = String(event.cat);
    const name = String(event.name);
    const args = fieldsOf(event.args);
    const externalId = Number(args["External id"]) || NaN;
    const start = Number(event.ts);
    const duration = Number(event.dur ?? NaN);
    if (ON_GPU.test(category)) {
      const isKernel = category.toLowerCase() === "kernel";
      const size = isKernel ? threadsOf([args.grid ?? [], args.block ?? []].flat()) : args.bytes;
      const text = this.#texts.numberOf(isKernel ? name : transferName(`${category} ${name}`));
      const registers = Number(args["registers per thread"]);
      return this.#work.push(text, duration / 1000, Number(size), registers, Number(args.correlation), externalId);
    }
    const thread = this.#texts.numberOf(`${event.pid} ${event.tid}`);
    if (OPERATOR.test(category)) {
      const label = this.#texts.numberOf(labelOf(name, args["Input Dims"]));
      this.#operators.push(thread, start, externalId, start + duration, label);
    } else if (CALL.test(category) && /launch|memcpy|memset/i.test(name)) {
      this.#calls.push(thread, start, Number(args.correlation));
    }
  }

  /** For each call, the innermost operator that was running on its thread, or -1. */
  #operatorsOfCalls(): Int32Array {
    const operators = this.#operators;
    const calls = this.#calls;
    const ahead = (rows: NumberRows, row: number, others: NumberRows, other: number): number =>
      rows.at(row, THREAD) - others.at(other, THREAD) || rows.at(row, START) - others.at(other, START);
    const outerFirst = operators.order((a, b) =>
      ahead(operators, a, operators, b) || operators.at(b, END) - operators.at(a, END)
    );
    const found = new Int32Array(calls.length);
    const begun: number[] = [];
    let next = 0;
    for (const call of calls.order((a, b) => ahead(calls, a, calls, b))) {
      const isRunning = (row: number): boolean =>
        operators.at(row, THREAD) === calls.at(call, THREAD) && operators.at(row, END) >= calls.at(call, START);
      for (let row; (row = outerFirst[next]) !== undefined && ahead(operators, row, calls, call) <= 0; next++) {
        if (isRunning(row)) begun.push(row);
      }
      while (begun.length > 0 && !isRunning(begun.at(-1) ?? 0)) begun.pop();
      found[call] = begun.at(-1) ?? -1;
    }
    return found;
  }

  addTo(tally: PartTally): void {
    const work = this.#work;
    const { texts } = this.#texts;
    const ofCalls = this.#operatorsOfCalls();
    const findCall = this.#calls.indexBy(ID);
    const findOperator = this.#operators.indexBy(ID);
    for (let row = 0; row < work.length; row++) {
      // In older traces the External id names no operator.
      const named = findOperator(work.at(row, EXTERNAL_ID));
      const operator = named >= 0 ? named : ofCalls[findCall(work.at(row, CORRELATION))] ?? -1;
      tally.add({
        name: texts[work.at(row, NAME)] ?? "",
        launches: 1,
        ms: work.at(row, MS),
        size: work.at(row, SIZE),
        registers: work.at(row, REGISTERS) || undefined,
        operator: texts[this.#operators.at(operator, LABEL)],
      });
    }
  }
}
