/** Splits at LF, CRLF or CR. A final line end adds no line. */
export function splitLines(text: string): string[] {
  const lines = text.includes("\r") ? text.split(/\r\n?|\n/) : text.split("\n");
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

/** Joins lines, each with its line end. */
export function joinLines(lines: readonly string[]): string {
  return lines.length === 0 ? "" : lines.join("\n") + "\n";
}

/** Makes users' text safe to show on one line of a terminal. */
export function printable(text: string): string {
  // The look-behind tries a run of blanks once, not once from each of them.
  return text.replace(/(?<!\s)\s*[\r\n]\s*|\t/g, " ").replace(/\p{Cc}/gu, "\ufffd");
}

/** Removes the codes by which a program colours its output. */
export function withoutColour(text: string): string {
  // deno-lint-ignore no-control-regex
  return text.replace(/\x1b\[[\d;]*m/g, "");
}

export function shorten(text: string, width: number): string {
  return text.length <= width ? text : text.slice(0, width - 1).replace(/[\ud800-\udbff]$/, "") + "…";
}

/** Quotes a value for a message. */
export function quoted(text: string): string {
  return `"${printable(shorten(text, 80))}"`;
}

/** `plural(2, "case")` is "2 cases". */
export function plural(count: number, one: string, many: string = one + "s"): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** Lists the first few items and counts the rest. */
export function listSome(items: readonly string[], most = 3): string {
  const shown = items.slice(0, most).join(", ");
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

/** Turns users' text into one file name that cannot leave its folder. */
export function safeFileName(text: string, width = 60): string {
  return text.replace(/[^A-Za-z0-9_.+-]+/g, "_").replace(/^[.-]+/, "").slice(0, width) || "_";
}

/** Tells equal names apart as `name`, `name (2)` and so on. A name that stands only once is never changed. */
export function numberedNames(names: readonly string[]): string[] {
  const given = new Set(names);
  const lastNumber = new Map<string, number>();
  return names.map((name) => {
    let number = (lastNumber.get(name) ?? 0) + 1;
    while (number > 1 && given.has(`${name} (${number})`)) number++;
    lastNumber.set(name, number);
    return number === 1 ? name : `${name} (${number})`;
  });
}

/** A name that sorts as text in the order of its numbers, with 2 before 10. */
export function withPaddedNumbers(name: string): string {
  return name.replace(/\d+/g, (digits) => digits.padStart(20, "0"));
}

/** A path without the slashes at its end. The root keeps one. */
export function withoutEndSlash(path: string): string {
  return path.replace(/(?<=.)\/+$/, "");
}

/** A regular expression that matches exactly these names. */
export function patternOfNames(names: readonly string[]): string {
  return `^(${names.map(literal).join("|")})$`;
}

/** A commit's hash as reports and folder names give it. */
export function shortHash(commit: string): string {
  return commit.slice(0, 12);
}

/** The source of a regular expression that matches just this text. */
export function literal(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
