// What a launcher or a CI service puts before each line of a program's output.
const CLOCK = String.raw`\d\d:\d\d:\d\d(?:[.,]\d+)?`;
const TIME = String.raw`(?:\d{4}[-/]\d\d[-/]\d\d[T ])?${CLOCK}(?:Z|[+-]\d\d:?\d\d)?`;

/** Each takes one blank with it, so that columns still line up. */
const PREFIXES: readonly RegExp[] = [
  // GitHub Actions, Jenkins and ts
  new RegExp(String.raw`^(?:\[${TIME}\]|(?:[A-Z][a-z]{2} [ \d]\d )?${TIME}:?)(?: |$)`, "gm"),
  // Seconds since the start
  /^\[ *\d+\.\d+s?\](?: |$)/gm,
  // docker compose
  /^[\w.-]+[-_]\d+ +\|(?: |$)/gm,
  // mpirun --tag-output and torchrun
  /^(?:\[\d+,\d+\]<std\w+>|\[(?:rank|default)\d+\]): ?/gm,
  // srun --label and ctest -V
  /^ *\d+:(?: |$)/gm,
];

/**
 * Rows may begin with a number and a colon of their own. A log's prefix also stands before lines that hold no figure,
 * such as a header, or else before all.
 */
function isLogPrefix(prefix: RegExp, text: string): boolean {
  if (text.search(prefix) < 0) return false;
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  const rests = lines.filter((line) => line.search(prefix) === 0).map((line) => line.replace(prefix, ""));
  return rests.length === lines.length || rests.some((rest) => !/(?<!\w)\d/.test(rest));
}

/** The text as the program printed it. Every line keeps its number. */
export function withoutLogPrefixes(text: string): string {
  return PREFIXES.reduce((rest, prefix) => isLogPrefix(prefix, rest) ? rest.replace(prefix, "") : rest, text);
}

/** Names that were cut from such lines. A number that differs among them, as in `256: gemm`, is part of the name. */
export function namesWithoutPrefix(names: readonly string[]): readonly string[] {
  const ranks = new Set(names.map((name) => /^\d+: /.exec(name)?.[0]));
  return ranks.size > 1 ? names : names.map((name) => withoutLogPrefixes(name).trim() || name);
}
