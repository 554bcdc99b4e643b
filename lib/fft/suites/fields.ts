// Checks what users' suite files say, whichever language they are written in.
import { inputError, type Place, type UserError } from "../../core/errors.ts";
import { isRecord } from "../../core/json.ts";
import { LIMITS } from "../../core/limits.ts";
import { product } from "../../core/numbers.ts";
import { suggest } from "../../core/suggest.ts";
import { printable, quoted, shorten } from "../../core/text.ts";
import { makeTag, type Precision, PRECISIONS, type Problem, type Transform } from "../problem.ts";
import type { Rule } from "./rule.ts";
import type { Size } from "./sizes.ts";

/** Makes the error for a mistake in the field `key`, with the file and the place in front. */
export type Complain = (key: string, cause: string, nextStep: string) => UserError;

const LONGEST_TAG_BYTES = 200;

/** Shows no nested value, since YAML's aliases can make one of any size. */
function show(value: unknown): string {
  if (typeof value === "string") return quoted(value);
  const flat = (item: unknown): string => typeof item === "object" && item !== null ? "…" : String(item);
  if (Array.isArray(value)) return printable(shorten(`[${value.slice(0, 8).map(flat).join(", ")}]`, 60));
  return isRecord(value) ? "a mapping" : value === undefined || value === null ? "missing" : String(value);
}

export function tooManyProblems(place: Place): UserError {
  return inputError(place, `the suite has more problems than the limit of ${LIMITS.cases}`, "Narrow it, or split it");
}

/** Reads the values of fields, or throws what `complain` makes. */
export class FieldReader {
  constructor(private readonly complain: Complain) {}

  wrong(key: string, value: unknown, wanted: string): UserError {
    return this.complain(key, `${key} is ${show(value)}`, `Give ${wanted}`);
  }

  onlyKeys(record: Record<string, unknown>, known: readonly string[]): void {
    const key = Object.keys(record).find((name) => !known.includes(name));
    if (key === undefined) return;
    const near = suggest(key, known);
    throw this.complain(key, `there is no field ${quoted(key)}`, near ? `Try ${near}` : `Use ${known.join(", ")}`);
  }

  count(key: string, value: unknown, least = 1): number {
    if (typeof value === "number" && Number.isSafeInteger(value) && value >= least) return value;
    throw this.wrong(key, value, `a whole number of at least ${least}`);
  }

  flag(key: string, value: unknown): boolean {
    const word = typeof value === "object" ? "" : String(value).toLowerCase();
    if (/^(true|yes|1|false|no|0)$/.test(word)) return /^(true|yes|1)$/.test(word);
    throw this.wrong(key, value, "true or false");
  }

  direction(value: unknown): -1 | 1 {
    const word = typeof value === "object" ? "" : String(value).toLowerCase();
    if (/^(-1|forward|1|backward|inverse)$/.test(word)) return /^(-1|forward)$/.test(word) ? -1 : 1;
    throw this.wrong("direction", value, "forward (-1) or backward (1)");
  }

  precision(value: unknown): Precision {
    const found = PRECISIONS.find((precision) => typeof value === "string" && precision === value.toLowerCase());
    if (found) return found;
    throw this.wrong("precision", value, "half, single or double");
  }

  /** A number, a list of up to three, or text such as `64x64`. */
  size(key: string, value: unknown): Size {
    const isText = typeof value === "string" && /^\d+(\s*[x×]\s*\d+)*$/i.test(value);
    const axes: unknown[] = isText ? value.split(/[x×]/i).map(Number) : Array.isArray(value) ? value : [value];
    const valid = axes.length >= 1 && axes.length <= 3 && axes.every((n) => Number.isSafeInteger(n) && Number(n) >= 1);
    if (valid && (key !== "length" || Number.isSafeInteger(product(axes as number[])))) return axes as number[];
    throw this.wrong(key, value, "one to three whole numbers above 0, such as 64 or 64x64");
  }

  /** `lengths` are those that the layout must suit. */
  layout(record: Record<string, unknown>, lengths: readonly Size[]): Rule["layout"] {
    const stride = (key: string): Size | undefined => {
      if (record[key] === undefined || record[key] === null) return undefined;
      const strides = this.size(key, record[key]);
      const misfit = lengths.find(({ length }) => length !== strides.length);
      if (misfit) throw this.wrong(key, record[key], `one stride for each axis of ${misfit.join("x")}`);
      return strides;
    };
    const dist = (key: string): number | undefined => this.count(key, record[key] ?? 0, 0) || undefined;
    return { istride: stride("istride"), ostride: stride("ostride"), idist: dist("idist"), odist: dist("odist") };
  }

  meta(value: unknown): Problem["meta"] {
    if (value === undefined || value === null) return undefined;
    const entries = isRecord(value) ? Object.entries(value) : undefined;
    if (!entries || entries.some(([key, item]) => typeof item === "object" || !/^[^:\p{Cc}]+$/u.test(key))) {
      throw this.wrong("meta", value, "plain values under names that have no colon");
    }
    const meta = Object.fromEntries(entries.map(([key, item]) => [key, String(item)]));
    if (meta.title?.trim() === "") throw this.wrong("title", meta.title, "some text, or leave it out");
    if (["strong", "weak", undefined].includes(meta.scaling)) return meta;
    throw this.wrong("scaling", meta.scaling, "strong or weak");
  }

  /** A tag names a file, which must lie in the output folder and not be hidden. */
  tag(key: string, value: unknown): string {
    const fits = typeof value === "string" && new TextEncoder().encode(value).length <= LONGEST_TAG_BYTES;
    if (fits && /^(?![.\s])[^/\\\p{Cc}]+$/u.test(value)) return value;
    throw this.wrong(
      key,
      value,
      `a file name of at most ${LONGEST_TAG_BYTES} bytes, with no slash, line break, or leading dot or space`,
    );
  }
}

/** The fields that {@link FieldReader.layout} reads. */
export const LAYOUT_KEYS = ["istride", "ostride", "idist", "odist"];

const PROBLEM_KEYS = ["length", "batch", "direction", "real", "inplace", "precision", ...LAYOUT_KEYS, "tag", "meta"];

/** Reads one problem of the suite `name`, as a program gave it. */
export function readProblem(value: unknown, name: string, complain: Complain): Problem {
  const read = new FieldReader(complain);
  if (!isRecord(value)) throw read.wrong("the problem", value, "an object with a length");
  read.onlyKeys(value, PROBLEM_KEYS);
  const length = read.size("length", value.length);
  const transform: Transform = {
    length,
    batch: read.count("batch", value.batch ?? 1),
    direction: read.direction(value.direction ?? -1),
    real: read.flag("real", value.real ?? false),
    inplace: read.flag("inplace", value.inplace ?? false),
    precision: read.precision(value.precision ?? "single"),
    ...read.layout(value, [length]),
  };
  return { ...transform, tag: read.tag("tag", value.tag ?? makeTag(name, transform)), meta: read.meta(value.meta) };
}

/** The error for a name that a suite file does not have. */
export function noSuchSuite(file: string, name: string | undefined, names: readonly string[]): UserError {
  if (names.length === 0) return inputError({ file }, "the file holds no suite", "Check the file's name");
  const near = name === undefined ? undefined : suggest(name, names);
  return inputError(
    { file },
    name === undefined ? "the file holds several suites" : `there is no suite ${quoted(name)}`,
    printable(near ? `Try ${file}:${near}` : `Write ${file}:NAME, with one of ${shorten(names.join(", "), 400)}`),
  );
}
