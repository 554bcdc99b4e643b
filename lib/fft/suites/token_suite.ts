import { inputError, type Place } from "../../core/errors.ts";
import { isRecord, parseJson } from "../../core/json.ts";
import { checkLineLength, LIMITS } from "../../core/limits.ts";
import { quoted, splitLines } from "../../core/text.ts";
import { textOf } from "../../results/formats/reader.ts";
import { makeTag, type Problem, type Transform } from "../problem.ts";
import { formatToken, parseToken } from "../token.ts";
import { type Complain, FieldReader, noSuchSuite, tooManyProblems } from "./fields.ts";

/** A token that an earlier run or report names. */
export interface ListedToken {
  token: string;
  place: Place;
  /** What became of it, such as `failed` or `slower`. */
  fate?: string;
  tag?: string;
  meta?: Problem["meta"];
}

const HEADINGS: ReadonlyMap<string, string> = new Map([
  ["failed tokens:", "failed"],
  ["faster:", "faster"],
  ["slower:", "slower"],
  ["regressed tokens:", "slower"],
]);
const FATES = ["failed", "slower", "faster", "inconclusive", "same", "skipped", "unmatched", "ok"];
const TOKEN = /(?<![a-z\d_])(?:complex|real)_[a-z]+_len[a-z\d_]*/i;

/** Puts right the letter case that a spreadsheet or a person changed. */
function respell(token: string): string {
  return token.toLowerCase().replace(/(?<=_)(ci|cp|r|hi|hp|un|cb)(?=_|$)/g, (type) => type.toUpperCase());
}

/** The lists under the headings that `run`, `-v test` and the reports print. The rest of their output is passed over. */
function tokensInOutput(lines: readonly string[], file: string): ListedToken[] {
  let fate: string | undefined;
  return lines.flatMap((raw, index) => {
    const line = raw.trim();
    const token = /^(?:\[')?([^\s']+)(?:', .*\])?$/.exec(line)?.[1];
    if (line === "") return [];
    if (HEADINGS.has(line) || token === undefined) fate = HEADINGS.get(line);
    else if (fate) return { token, place: { file, line: index + 1 }, fate };
    return [];
  });
}

/** One token a line, among other cells or words. Titles may stand above the first. */
function tokensInList(lines: readonly string[], file: string): ListedToken[] {
  const listed: ListedToken[] = [];
  lines.forEach((line, index) => {
    if (/^[\s,;|"]*(#|$)/.test(line)) return;
    const place = { file, line: index + 1 };
    const token = TOKEN.exec(line)?.[0];
    if (token !== undefined && TOKEN.test(line.replace(token, ""))) {
      throw inputError(place, "the line holds several tokens", "Put each on a line of its own");
    }
    if (token !== undefined) listed.push({ token: respell(token), place });
    else if (listed.length > 0 || /_(len|batch)_\d/i.test(line)) listed.push({ token: line.trim(), place });
  });
  return listed;
}

function tokensInComparison(text: string, file: string): ListedToken[] {
  const document = parseJson(text, file);
  const comparisons = isRecord(document) && Array.isArray(document.comparisons) ? document.comparisons : [document];
  return comparisons.flatMap((comparison: unknown) => {
    if (!isRecord(comparison) || comparison.format !== "wavekit-comparison" || !Array.isArray(comparison.cases)) {
      throw inputError({ file }, "the JSON is not a comparison", "Write it with the --json of `compare`");
    }
    return comparison.cases.filter(isRecord).map(({ name, verdict, group }) => (
      { token: textOf(name) ?? "", place: { file }, fate: textOf(verdict) ?? "", tag: textOf(group) }
    ));
  });
}

/** The tokens of a plain list, of the output of `run` or `-v test`, or of the JSON of `compare`. */
export function findTokens(text: string, file: string): ListedToken[] {
  if (/^\s*\{/.test(text)) return tokensInComparison(text, file);
  const lines = splitLines(text);
  lines.forEach(({ length }, index) => checkLineLength(length, { file, line: index + 1 }));
  return (lines.some((line) => HEADINGS.has(line.trim())) ? tokensInOutput : tokensInList)(lines, file);
}

function toProblem({ token, place, tag, meta }: ListedToken, name: string): Problem {
  const parsed = parseToken(token);
  if (!parsed) throw inputError(place, `${quoted(token)} is not a whole rocFFT token`, "Mend or delete it");
  const complain: Complain = (_key, cause, nextStep) => inputError(place, cause, nextStep);
  const read = new FieldReader(complain);
  const { direction, real, inplace, precision, istride, ostride, idist, odist } = parsed;
  const length = read.size("length", parsed.length);
  const batch = read.count("batch", parsed.batch);
  const dense: Transform = { length, batch, direction, real, inplace, precision };
  const transform = formatToken(dense) === token ? dense : { ...dense, istride, ostride, idist, odist };
  const isPlain = formatToken(transform) === token;
  // A token is one point of a scaling curve, and must not be scaled again.
  const verbatim = !isPlain || meta?.scaling !== undefined;
  return { ...transform, tag: read.tag("tag", tag ?? makeTag(name, dense)), meta, token: verbatim ? token : undefined };
}

/**
 * The problems of listed tokens. Where the list knows their fates, `name` chooses one, and by default the failed and the
 * slower. Tokens with no tag get one that begins with `name`.
 */
export function tokenProblems(listed: readonly ListedToken[], file: string, name: string | undefined): Problem[] {
  if (listed.length > LIMITS.cases) throw tooManyProblems({ file });
  const hasFates = listed.some(({ fate }) => fate !== undefined);
  if (hasFates && name !== undefined && !FATES.includes(name)) throw noSuchSuite(file, name, FATES);
  const fates = name === undefined ? ["failed", "slower"] : [name];
  const chosen = listed.filter(({ fate }) => fate === undefined || fates.includes(fate));
  if (chosen.length > 0) return chosen.map((item) => toProblem(item, name ?? "tokens"));
  throw hasFates
    ? inputError({ file }, `no case is listed as ${fates.join(" or ")}`, "There is nothing to run again")
    : inputError({ file }, "no token is listed", "Put one on each line, or end a YAML suite's name in .yaml");
}
