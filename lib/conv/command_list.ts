import { checkLineLength, LIMITS } from "../core/limits.ts";
import { type Command, COMMENT_MARK, locateCommand, readCommand, startsInQuotes } from "./command_line.ts";
import { guessTable, type ListColumns, readCount, readHeader, splitRow } from "./command_table.ts";
import { EchoFilter, type Listed, type Tally } from "./listed.ts";
import { LogScan } from "./log_scan.ts";
import { asModelRan } from "./logged.ts";
import type { Direction } from "./problem.ts";

/** What leads up to the logger's `Command [`, unless it holds a count, a comment or a quote. */
const PLAIN_TAGS = new RegExp(`(?!\\s*(?:\\d+\\t|${COMMENT_MARK}|@?echo|printf)| [ \\d]{5}\\d )[^"]*?Command \\[`, "y");
const COMMENT = new RegExp(`^\\s*"?(?:${COMMENT_MARK})`);
const BLANK = /^[,;\s"|-]*$/;
/** A row may start with a spreadsheet's error, such as `#N/A`, and be no comment. */
const SPREADSHEET_ERROR = /^\s*"?#[A-Z][A-Z/0]+[!?]?"?[,;\t]|^\s*"#/;
/** Commands that take a program's name, or a whole command, and do not run it. */
const MENTION =
  /^\s*@?(?:sudo )?(?:echo|printf|write-host|cp|mv|ln|ls|rm|scp|rsync|install|chmod|ldd|copy|make|ninja|cmake)\s/i;
const EXPORT = /^\s*(?:export |@?set "?|\$env:)(\w+) ?=/i;
const PROMPT = /[$#%>❯]\s|>$|^\++\s/;
// deno-lint-ignore no-control-regex
const ODD_CHARACTERS = /\x1b\[[\d;?]*[A-Za-z]|[\ufeff\u200b\xa0]/g;
const OLD_LOG = /miopen(Find)?Convolution(Forward|BackwardData|BackwardWeights)\w*:\s*$/;
const CALLED: Readonly<Record<string, Direction>> = { Forward: "fwd", BackwardData: "bwd", BackwardWeights: "wrw" };
const MOST_REMEMBERED = 50_000;
const TITLE_LINES = 1000;
const NONE: readonly Listed[] = [];

/** A number that leads a log line is a process id, unless a tab follows or it is padded as `uniq -c` pads it. */
function countIn(lead: string, logged: boolean): number {
  const found = (logged ? /^\s*(\d+)\t|^(?= [ \d]{5}\d ) +(\d+) / : /^\s*"?(\d+)"?[\s,;]+"?$|^ +(\d+) /).exec(lead);
  return Number(found?.[1] ?? found?.[2] ?? 1);
}

/** A line goes on after a backslash in a shell script, a caret in a batch file, and a backtick in PowerShell. */
function isContinued(text: string): boolean {
  const hasMark = text.endsWith("\\") || text.endsWith(" ^") || text.endsWith(" `");
  return hasMark && !COMMENT.test(text);
}

function isCommentOrBlank(text: string): boolean {
  return COMMENT.test(text) || BLANK.test(text);
}

/** Whether the text before a command shows that the command is only spoken of. */
function isMention(lead: string, inQuotes: boolean): boolean {
  const lastPart = lead.split(/[;&|]/).at(-1) ?? "";
  return MENTION.test(inQuotes ? lead : lastPart) || (/&\s*(?:rem\s|::)/i.test(lead) && !inQuotes);
}

/** A slice would keep the whole block that it was cut from. */
function copyOf(text: string): string {
  return JSON.parse(JSON.stringify(text));
}

function remember<T>(memory: Map<string, T>, key: string, value: T): void {
  if (memory.size >= MOST_REMEMBERED) memory.clear();
  memory.set(key, value);
}

/** Reads a list, log, table or script one line at a time. */
class ListReader {
  /** By the text from the command on, and by the text from the logger's tag on. */
  readonly #known = new Map<string, Command>();
  readonly #logged = new Map<string, Listed>();
  #table: ListColumns | undefined;
  /** The last line of noise, until the first command is found. */
  #above: string | undefined = "";

  constructor(private readonly tally: Tally) {}

  #find(text: string, line: number): Listed | undefined {
    const location = isCommentOrBlank(text) ? undefined : locateCommand(text);
    if (!location) return undefined;
    const inQuotes = startsInQuotes(text, location);
    const lead = text.slice(0, location.start);
    const tag = lead.lastIndexOf("Command [");
    const old = tag < 0 ? OLD_LOG.exec(lead) : null;
    const logged = tag >= 0 || old !== null;
    const key = (logged ? "[" : " ") + (inQuotes ? '"' : " ") + text.slice(location.start);
    let command = this.#known.get(key);
    if (!command) {
      const written = readCommand(copyOf(text), location);
      command = written && logged ? asModelRan(written) : written;
      if (command) remember(this.#known, copyOf(key), command);
    }
    if (!command || isMention(lead, inQuotes)) return undefined;
    const isSearch = tag >= 0 ? lead.includes("Find", tag) : old?.[1] !== undefined;
    const prompted = !logged && PROMPT.test(lead);
    const launcher = !logged && !prompted && /^(?!env\s+$)[./]*[A-Za-z][^:,;\t]*\s$/.test(lead)
      ? lead.trim()
      : undefined;
    return {
      command,
      line,
      calls: isSearch ? 0 : countIn(lead, logged),
      logged,
      called: CALLED[old?.[2] ?? ""],
      launcher,
      prompted,
    };
  }

  #readRow(text: string, line: number, table: ListColumns): readonly Listed[] | undefined {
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

  /** A list has every line read in full. Deep in a log, what is no convolution must name the driver or lead its line. */
  maySkipNoise(line: number): boolean {
    return this.#table === undefined && line > TITLE_LINES && this.tally.noise > line / 4;
  }

  #mayMeetHeader(line: number): boolean {
    return this.#table !== undefined || this.#above !== undefined && line <= TITLE_LINES;
  }

  #passOver(text: string, line: number): readonly Listed[] {
    const header = this.#mayMeetHeader(line) ? readHeader(text.replace(/^# ?(?=\w+[\t,;])/, "")) : undefined;
    if (header) this.#table = header.width > 1 ? header : undefined;
    else if (!isCommentOrBlank(text)) {
      const name = EXPORT.exec(text)?.[1];
      if (name !== undefined && !this.tally.exports?.has(name)) (this.tally.exports ??= new Map()).set(name, line);
      if (this.#above !== undefined) this.#above = text;
      this.tally.noise++;
    }
    return NONE;
  }

  #readPart(raw: string, line: number): readonly Listed[] {
    const text = raw.replace(ODD_CHARACTERS, (odd) => odd === "\xa0" ? " " : "");
    const above = line <= TITLE_LINES && !text.includes("Command [") ? this.#above : undefined;
    const table = this.#table ?? (above ? guessTable(above, text) : undefined);
    const isComment = COMMENT.test(text) && !SPREADSHEET_ERROR.test(text);
    const row = table && !isComment ? this.#readRow(text, line, table) : undefined;
    const single = row ? undefined : this.#find(text, line);
    const found = row ?? (single ? [single] : NONE);
    if (found.length === 0) return this.#passOver(text, line);
    if (!this.#table && row) this.tally.noise--;
    // What passed for a header was a line of the log.
    this.#table = single?.logged ? undefined : table;
    this.#above = undefined;
    // In a row with too many cells, the count could be any of them.
    const lostCount = single && this.#table?.countColumn !== undefined && text.includes(this.#table.delimiter);
    return lostCount ? [{ ...single, calls: NaN }] : found;
  }

  /** A line from where its tags end. Behind plain tags, it says what it said the last time. */
  #untagged(text: string): string | undefined {
    PLAIN_TAGS.lastIndex = 0;
    return !this.#table && PLAIN_TAGS.test(text) ? text.slice(PLAIN_TAGS.lastIndex) : undefined;
  }

  recall(text: string, line: number): Listed | undefined {
    const earlier = this.#logged.get(this.#untagged(text) ?? "");
    return earlier && { command: earlier.command, line, calls: earlier.calls, logged: true };
  }

  read(text: string, line: number): readonly Listed[] {
    const tally = this.tally;
    const before = tally.noise;
    const key = this.#untagged(text);
    const found = text.split("\r").flatMap((part) => this.#readPart(part, line));
    // However often a progress bar redraws it, it is one line.
    tally.noise = Math.min(tally.noise, found.length > 0 ? before : before + 1);
    const only = found.length === 1 ? found[0] : undefined;
    if (key && only?.logged) remember(this.#logged, copyOf(key), only);
    return found;
  }
}

/** Finds the commands of a list, log, table or script, given as blocks of whole lines. Other lines go in `tally`. */
export function* readCommands(blocks: Iterable<string>, file: string, tally: Tally = { noise: 0 }): Generator<Listed> {
  const reader = new ListReader(tally);
  const echoes = new EchoFilter();
  const read = (text: string, line: number): readonly Listed[] => echoes.pass(reader.read(text, line), text, line);
  let line = 0;
  let first = 0;
  let begun = "";
  for (const block of blocks) {
    const scan = new LogScan(block);
    let end;
    for (let start = 0; start < block.length; start = end + 1) {
      if (begun === "" && !echoes.isWatching && reader.maySkipNoise(line + 1)) {
        start = scan.skipNoise(start);
        line += scan.skipped;
        tally.noise += scan.skipped;
        if (start === block.length) break;
      }
      end = block.indexOf("\n", start);
      if (end < 0) end = block.length;
      line++;
      if (begun.length + end - start > LIMITS.lineLength) checkLineLength(Infinity, { file, line });
      const raw = block.slice(start, end);
      const known = begun === "" && !echoes.isWatching ? reader.recall(raw, line) : undefined;
      if (known) {
        yield known;
        continue;
      }
      const text = raw.trimEnd();
      // A spinner in a log may end in a backslash too.
      if (begun !== "" && text.includes("Command [")) {
        yield* read(begun, first);
        begun = "";
      }
      if (begun === "") first = line;
      if (isContinued(text)) begun += text.slice(0, -1);
      else {
        for (const listed of read(begun + raw, first)) yield listed;
        begun = "";
      }
    }
  }
  if (begun !== "") yield* read(begun, first);
  yield* echoes.finish();
}
