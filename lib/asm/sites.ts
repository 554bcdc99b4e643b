import type { Span } from "./bytes.ts";
import { type Rule, type RuleName, RULES } from "./rules.ts";

/** Lines that belong to one function: its `.set` symbols, its descriptor, or its metadata item. */
export interface FunctionLines {
  /** The function's name. Empty for a metadata item without a `.symbol`. */
  name: string;
  line: number;
  /** The index of its latest site, or -1. */
  last: number;
}

/** A line that a rule knows. The span runs from the end of the name and its `,` or `:` to the end of the line. */
export interface Site extends Span {
  rule: Rule;
  line: number;
  group: FunctionLines;
}

const START = 0;
const END = 1;
const LINE = 2;
const RULE = 3;
const GROUP = 4;
const PREVIOUS = 5;
const WIDTH = 6;

/** The sites of a file, in its order. They are kept as numbers: as objects they would weigh as much as the file. */
export class Sites {
  #length = 0;
  #cells = new Int32Array(256 * WIDTH);
  readonly #groups: FunctionLines[] = [];

  get length(): number {
    return this.#length;
  }

  /** `rule` is an index into `RULES`. */
  add(group: FunctionLines, rule: number, line: number, start: number, end: number): void {
    const row = this.#length * WIDTH;
    if (row === this.#cells.length) {
      const larger = new Int32Array(4 * row);
      larger.set(this.#cells);
      this.#cells = larger;
    }
    const cells = this.#cells;
    cells[row + START] = start;
    cells[row + END] = end;
    cells[row + LINE] = line;
    cells[row + RULE] = rule;
    cells[row + GROUP] = group.last < 0 ? this.#groups.push(group) - 1 : cells[group.last * WIDTH + GROUP]!;
    cells[row + PREVIOUS] = group.last;
    group.last = this.#length++;
  }

  at(index: number): Site {
    const cells = this.#cells;
    const row = index * WIDTH;
    return {
      start: cells[row + START]!,
      end: cells[row + END]!,
      line: cells[row + LINE]!,
      rule: RULES[cells[row + RULE]!]!,
      group: this.#groups[cells[row + GROUP]!]!,
    };
  }

  /** A group's lines, from the last to the first. */
  of(group: FunctionLines): Site[] {
    const sites: Site[] = [];
    for (let index = group.last; index >= 0; index = this.#cells[index * WIDTH + PREVIOUS]!) sites.push(this.at(index));
    return sites;
  }

  has(group: FunctionLines | undefined, name: RuleName): boolean {
    return this.#indexOf(group, name) >= 0;
  }

  /** A group's last line for a rule. */
  find(group: FunctionLines | undefined, name: RuleName): Site | undefined {
    const index = this.#indexOf(group, name);
    return index < 0 ? undefined : this.at(index);
  }

  #indexOf(group: FunctionLines | undefined, name: RuleName): number {
    const cells = this.#cells;
    for (let index = group?.last ?? -1; index >= 0; index = cells[index * WIDTH + PREVIOUS]!) {
      if (RULES[cells[index * WIDTH + RULE]!]!.name === name) return index;
    }
    return -1;
  }
}
