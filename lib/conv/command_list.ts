import { LIMITS } from "../core/limits.ts";
import { type Command, locateCommand, readCommand, startsInQuotes } from "./command_line.ts";
import { guessTable, readCount, readHeader, splitRow, type Table } from "./command_table.ts";
import type { Direction } from "./problem.ts";

/** A command where it stands in a file. Lines that read alike share one `command`, so work on it can be kept. */
export interface Listed {
  command: Command;
  line: number;
  /** How many calls the line stands for: 0 for a search, and NaN if its count cannot be read. */
  calls: number;
  /** MIOpen's logger wrote it. */
  logged: boolean;
  /** An old library logs no `-F`, but names the function that was called. */
  called?: Direction;
  /** Text before the program that is no tag or count, and may have been meant to run. */
  launcher?: string;
}

/** What a file held beside its commands. */
export interface Tally {
  /** Lines that are no command, comment, header or blank. */
  noise: number;
  /** The first line that exports a variable. */
  exportLine?: number;
}

// Most lines of a log fail this test, which is far quicker than looking for a command.
const MAY_HOLD_COMMAND = /[ \t\xa0][-–—−][^\s\d]|conv|MIOpenDriver|Profiler|\\$|^export /;
const COMMENT_OR_BLANK = /^\s*(?:"?#|[,;\s"|-]*$)/;
// deno-lint-ignore no-control-regex
const ODD_CHARACTERS = /\x1b\[[\d;?]*[A-Za-z]|[\ufeff\u200b\xa0]/g;
const OLD_LOG = /miopen(Find)?Convolution(Forward|BackwardData|BackwardWeights)\w*:\s*$/;
const CALLED: Readonly<Record<string, Direction>> = { Forward: "fwd", BackwardData: "bwd", BackwardWeights: "wrw" };
const MOST_REMEMBERED = 50_000;
const NONE: readonly Listed[] = [];

/** A number that leads a log line is a process id, unless a tab follows or it is padded as `uniq -c` pads it. */
function countIn(lead: string, logged: boolean): number {
  const [whole, digits] =
    (logged ? /^\s*(\d+)\t|^(?= [ \d]{5}\d ) +(\d+) / : /^\s*"?(\d+)"?[\s,;]+"?$|^ +(\d+) /).exec(lead)
      ?.filter(Boolean) ?? [];
  return whole === undefined ? 1 : Number(digits);
}

/** Reads a list, log, table or script one line at a time. */
class ListReader {
  readonly #tally: Tally;
  readonly #known = new Map<string, Command | undefined>();
  #table: Table | undefined;
  /** The last line of noise, until the first command is found. */
  #above: string | undefined = "";

  constructor(tally: Tally) {
    this.#tally = tally;
  }

  #find(text: string, line: number): Listed | undefined {
    const location = COMMENT_OR_BLANK.test(text) ? undefined : locateCommand(text);
    if (!location) return undefined;
    const key = text.slice(location.start), quoted = startsInQuotes(text, location);
    let command = quoted ? readCommand(text, location) : this.#known.get(key);
    if (!command && !quoted) {
      if (this.#known.size >= MOST_REMEMBERED) this.#known.clear();
      // A slice would keep the whole piece of the file that it was cut from.
      const own: string = JSON.parse(JSON.stringify(text));
      command = readCommand(own, location);
      this.#known.set(own.slice(location.start), command);
    }
    const lead = text.slice(0, location.start), tag = lead.lastIndexOf("Command [");
    if (!command || /^\s*(?:echo|printf)\s/.test(lead)) return undefined;
    const old = tag < 0 ? OLD_LOG.exec(lead) : null, logged = tag >= 0 || old !== null;
    const isSearch = tag >= 0 ? lead.includes("Find", tag) : old?.[1] !== undefined;
    const launcher = !logged && /^(?!env\s+$)[\w./-]*[A-Za-z][^:,;\t]*\s$/.test(lead) ? lead.trim() : undefined;
    return {
      command,
      line,
      calls: isSearch ? 0 : countIn(lead, logged),
      logged,
      called: CALLED[old?.[2] ?? ""],
      launcher,
    };
  }

  #readRow(text: string, line: number, table: Table): readonly Listed[] | undefined {
    const cells = text.includes(table.delimiter) ? splitRow(text, table.delimiter) : undefined;
    if (!cells || cells.slice(table.width).some((cell) => cell.trim() !== "")) return undefined;
    let found = table.commandColumns.flatMap((column) => this.#find(cells[column] ?? "", line) ?? []);
    // In another column, a lone `conv` only says what kind of layer the row is.
    if (found.length === 0) {
      found = cells.flatMap((cell) => /\S\s+\S/.test(cell) ? this.#find(cell, line) ?? [] : []);
    }
    const count = table.countColumn === undefined ? 1 : readCount(cells[table.countColumn] ?? "") ?? NaN;
    return found.map((listed) => ({ ...listed, calls: listed.calls * count }));
  }

  #passOver(text: string, line: number): readonly Listed[] {
    const mayHead = this.#above !== undefined || this.#table !== undefined;
    const header = mayHead ? readHeader(text.replace(/^# ?(?=\w+[\t,;])/, "")) : undefined;
    if (header) this.#table = header.width > 1 ? header : undefined;
    else if (!COMMENT_OR_BLANK.test(text)) {
      if (/^export \w+=/.test(text)) this.#tally.exportLine ??= line;
      if (this.#above !== undefined) this.#above = text;
      this.#tally.noise++;
    }
    return NONE;
  }

  read(raw: string, line: number): readonly Listed[] {
    if (!MAY_HOLD_COMMAND.test(raw)) return this.#passOver(raw, line);
    if (raw.includes("\r")) return raw.split("\r").flatMap((part) => this.read(part, line));
    const text = raw.replace(ODD_CHARACTERS, (odd) => odd === "\xa0" ? " " : "");
    const table = this.#table ?? (this.#above ? guessTable(this.#above, text) : undefined);
    const row = table && !/^\s*#/.test(text) ? this.#readRow(text, line, table) : undefined;
    const single = row ? undefined : this.#find(text, line), found = row ?? (single ? [single] : NONE);
    if (found.length === 0) return this.#passOver(text, line);
    if (!this.#table && row) this.#tally.noise--;
    this.#table = table;
    this.#above = undefined;
    return found;
  }
}

/** Finds the commands in the lines of a list, log, table or script, and counts the other lines in `tally`. */
export function* readCommands(lines: Iterable<string>, tally: Tally = { noise: 0 }): Generator<Listed> {
  const reader = new ListReader(tally);
  let number = 0, first = 0, begun = "";
  for (const line of lines) {
    number++;
    // A spinner in a log may end in a backslash too.
    if (begun !== "" && (line.includes("Command [") || begun.length > LIMITS.lineLength)) {
      yield* reader.read(begun, first);
      begun = "";
    }
    if (begun === "") first = number;
    const last = line.charCodeAt(line.length - 1);
    if ((last === 92 || last === 32) && line.trimEnd().endsWith("\\") && !/^\s*#/.test(line)) {
      begun += line.trimEnd().slice(0, -1);
      continue;
    }
    const found = reader.read(begun + line, first);
    begun = "";
    for (let i = 0; i < found.length; i++) yield found[i]!;
  }
  if (begun !== "") yield* reader.read(begun, first);
}

/** Why a logged convolution may not be the one that the model ran. */
export function loggerDoubt({ logged }: Listed, conv: { transposed: boolean; groups: number }): string | undefined {
  if (!logged || !conv.transposed || conv.groups === 1) return undefined;
  return "MIOpen logs -k per group for a transposed convolution, but the driver reads a total, as is done here. " +
    `For the model's own problem, multiply -k by ${conv.groups}.`;
}
