import { formatPlace } from "../core/errors.ts";
import { plural } from "../core/text.ts";

const LINES_NAMED = 4;

interface Remark {
  /** The first few lines that it is about. */
  lines: number[];
  count: number;
}

/** Gathers what there is to say about a file's lines, so that each thing is said once, with a count. */
export class Remarks {
  readonly #byText = new Map<string, Remark>();

  constructor(private readonly file: string) {}

  add(line: number, text: string): void {
    const remark = this.#byText.get(text) ?? { lines: [], count: 0 };
    this.#byText.set(text, remark);
    remark.count++;
    if (remark.lines.length < LINES_NAMED) remark.lines.push(line);
  }

  /** One line for each thing to say, in the order in which they came up. */
  format(): string[] {
    return [...this.#byText].map(([text, { lines, count }]) => {
      const [first, ...others] = lines;
      const said = `${formatPlace({ file: this.file, line: first })}: ${text}`;
      if (count === 1) return said;
      const rest = count > lines.length ? ", ..." : "";
      return `${said} (${plural(count, "line")}: ${first}, ${others.join(", ")}${rest})`;
    });
  }
}
