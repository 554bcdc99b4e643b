// Which work a program launched within a range. The GPU runs it later, so the time of the call decides.
import type { RangeRecord } from "../cupti/log.ts";

const NEVER = 2n ** 64n;

interface Span {
  from: bigint;
  to: bigint;
}

function earliestFirst(a: bigint, b: bigint): number {
  return Number(a - b);
}

/** The spans of one range in all of a program's processes, which share a clock. It holds for every thread. */
export class Spans {
  readonly #name: string;
  readonly #spans: Span[] = [];
  /** The other ranges that the program has. */
  readonly others = new Set<string>();

  constructor(name: string) {
    this.#name = name;
  }

  get isEmpty(): boolean {
    return this.#spans.length === 0;
  }

  /** Adds the marks of one process, in any order. A range that is never closed lasts to the end. */
  add(marks: readonly RangeRecord[]): void {
    const open = new Map<number, Span>();
    for (const { kind, time, id, name } of marks.toSorted((a, b) => earliestFirst(a.time, b.time))) {
      const span = open.get(id);
      if (kind === "close" && span) {
        span.to = time;
        open.delete(id);
      } else if (kind === "open" && name !== this.#name) this.others.add(name);
      else if (kind === "open" && !span) open.set(id, { from: time, to: NEVER });
      const begun = open.get(id);
      if (begun && begun !== span) this.#spans.push(begun);
    }
  }

  /** Gives a function that says whether a time lies in any span so far. */
  tester(): (time: bigint) => boolean {
    const spans = this.#spans.toSorted((a, b) => earliestFirst(a.from, b.from));
    let latest = 0n;
    const reach = spans.map(({ to }) => latest = to > latest ? to : latest);
    return (time) => {
      let begun = 0;
      for (let high = spans.length; begun < high;) {
        const middle = (begun + high) >> 1;
        if ((spans[middle]?.from ?? NEVER) <= time) begun = middle + 1;
        else high = middle;
      }
      return time <= (reach[begun - 1] ?? -1n);
    };
  }
}
