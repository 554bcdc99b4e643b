const ROWS_A_BLOCK = 2 ** 14;

/** Rows of numbers in blocks. A large trace has millions, which as objects would take several times the memory. */
export class NumberRows {
  readonly #width: number;
  readonly #blocks: Float64Array[] = [];
  length = 0;

  constructor(width: number) {
    this.#width = width;
  }

  push(...row: number[]): void {
    const place = this.length++ % ROWS_A_BLOCK;
    if (place === 0) this.#blocks.push(new Float64Array(ROWS_A_BLOCK * this.#width));
    this.#blocks.at(-1)?.set(row, place * this.#width);
  }

  at(row: number, column: number): number {
    return this.#blocks[Math.floor(row / ROWS_A_BLOCK)]?.[row % ROWS_A_BLOCK * this.#width + column] ?? NaN;
  }

  /** The numbers of the rows, in the order of `compare`. */
  order(compare: (a: number, b: number) => number): Uint32Array {
    return new Uint32Array(this.length).map((_, row) => row).sort(compare);
  }

  /** Gives a function that finds a row by its value in a column, or gives -1. Rows with NaN there are never found. */
  indexBy(column: number): (value: number) => number {
    const keyOf = (row: number): number => Number.isNaN(this.at(row, column)) ? -1 : this.at(row, column);
    const order = this.order((a, b) => keyOf(a) - keyOf(b));
    return (value) => {
      let low = 0;
      for (let high = order.length; low < high;) {
        const middle = (low + high) >>> 1;
        if (keyOf(order[middle] ?? 0) < value) low = middle + 1;
        else high = middle;
      }
      const row = order[low] ?? -1;
      return this.at(row, column) === value ? row : -1;
    };
  }
}

/** Gives each distinct text a number, by which it can stand in a row. */
export class TextNumbers {
  readonly #numbers = new Map<string, number>();
  readonly texts: string[] = [];

  numberOf(text: string): number {
    if (!this.#numbers.has(text)) this.#numbers.set(text, this.texts.push(text) - 1);
    return this.#numbers.get(text) ?? 0;
  }
}
