import { UserError } from "../errors.ts";
import { product } from "../numbers.ts";
import { quoted } from "../text.ts";

/** A name, and the values that it takes in turn. Values are text, even where they look like numbers. */
export interface Parameter {
  name: string;
  values: readonly string[];
}

/** One value for each parameter, in the parameters' order. */
export type Combination = Readonly<Record<string, string>>;

const MOST_VALUES = 10_000;
const DEFINITION = /^\s*([A-Za-z]\w*)\s*=(.*)$/s;
const RANGE = /^(-?\d+)\.\.(-?\d+)(?::([x*]?)(\d+))?$/;
/** A slip in a range must not pass for a value. */
const LIKE_A_RANGE = /^-?[\d.]*\d\s*\.\.+\s*-?\d/;
const RANGE_ADVICE = "Write whole numbers, such as 1..8, 16..128:16 for steps of 16, or 16..256:x2 for doubling";

function expandRange(item: string, flag: string): string[] {
  const refuse = (cause: string): UserError => new UserError(`${flag}: ${quoted(item)} ${cause}. ${RANGE_ADVICE}.`);
  const match = RANGE.exec(item);
  if (!match) throw refuse("is no range");
  const first = Number(match[1]);
  const last = Number(match[2]);
  const multiplies = Boolean(match[3]);
  const step = Number(match[4] ?? 1);
  if (![first, last, step].every(Number.isSafeInteger)) throw refuse("has too large a number");
  if (first > last) throw refuse("ends before it starts");
  if (multiplies ? step < 2 || first < 1 : step < 1) throw refuse("never reaches its end");

  const values: string[] = [];
  for (let value = first; value <= last; value = multiplies ? value * step : value + step) {
    if (values.push(String(value)) > MOST_VALUES) throw refuse(`has more than ${MOST_VALUES} values`);
  }
  return values;
}

/** Reads `NAME=A,B,1..4`, where `\,` is a comma within a value. `flag` names the flag in messages. */
export function parseParameter(text: string, flag: string): Parameter {
  const [, name, list = ""] = DEFINITION.exec(text) ?? [];
  if (name === undefined || list.trim() === "") {
    throw new UserError(`${flag}: cannot read ${quoted(text)}. Give a name and its values, such as N=256,4096.`);
  }
  const items = list.split(/(?<!\\),/).map((item) => item.trim().replaceAll("\\,", ","));
  const values = items.flatMap((item) => LIKE_A_RANGE.test(item) ? expandRange(item, flag) : item);
  // Ranges may well overlap, as in 1..4,4..64:x2.
  return { name, values: [...new Set(values)] };
}

/** Fails if two parameters share a name, or one takes a name that already has a meaning. */
export function checkNames(parameters: readonly Parameter[], reserved: readonly string[]): void {
  const seen = new Set<string>();
  for (const { name } of parameters) {
    if (reserved.includes(name)) throw new UserError(`{${name}} already has a meaning. Choose another name.`);
    if (seen.has(name)) throw new UserError(`${name} is given values twice. List them all at once, as ${name}=A,B.`);
    seen.add(name);
  }
}

export function countCombinations(parameters: readonly Parameter[]): number {
  return product(parameters.map(({ values }) => values.length));
}

/** Every combination, the last parameter changing fastest. With no parameter there is one, which is empty. */
export function* combinationsOf([first, ...others]: readonly Parameter[]): Generator<Combination> {
  if (!first) {
    yield {};
    return;
  }
  for (const value of first.values) {
    for (const rest of combinationsOf(others)) yield { [first.name]: value, ...rest };
  }
}

/** Such as `T=16 U=2`. Two combinations of the same parameters never share a name. */
export function nameOf(combination: Combination): string {
  const spell = (value: string): string => /[\s"]/.test(value) ? JSON.stringify(value) : value;
  return Object.entries(combination).map(([name, value]) => `${name}=${spell(value)}`).join(" ");
}
