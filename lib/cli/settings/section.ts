// Reads a script's section by its table of flags.
import { inputError } from "../../core/errors.ts";
import { isRecord } from "../../core/json.ts";
import { quoted } from "../../core/text.ts";
import { joinWords } from "../../core/words.ts";
import type { Argument, Arguments } from "../command.ts";
import { isPositional } from "../help.ts";
import type { Setting } from "../levels.ts";
import { describeNumber, readNumber } from "../number_values.ts";
import { type Item, plainKey, unknownKey } from "./document.ts";

/** The keys of an argument, the usual one first. One that takes several values may be named in the plural. */
function keysOf(name: string, argument: Argument): string[] {
  const flags = isPositional(argument)
    ? [name, ...argument.flags]
    : [...argument.flags.filter((flag) => flag.startsWith("--")), ...argument.flags];
  const keys = flags.map((flag) => flag.replace(/^-+/, "").replace(/(?<=[a-z])[A-Z]/g, "_$&").replaceAll("-", "_"));
  const words = keys.filter((key) => key.length > 1).map((key) => key.toLowerCase());
  if (words.includes("param")) words.push("parameter");
  return argument.many ? [...words, ...words.map((word) => `${word}s`)] : words;
}

export function refusal({ key, place }: Item, cause: string, nextStep: string): Error {
  return inputError(place, `${key} is ${cause}`, nextStep);
}

function isText(value: unknown): value is string {
  return typeof value === "string" && !value.includes("\0");
}

export function readString(item: Item, value: unknown = item.value): string {
  if (isText(value)) return value;
  throw refusal(item, "not text", "Give it one value, in quotes if it starts with { or * or holds a colon and a blank");
}

export function readSwitch(item: Item): boolean {
  const text = isText(item.value) ? item.value : "";
  if (/^(true|yes|on)$/i.test(text)) return true;
  if (/^(false|no|off)$/i.test(text)) return false;
  throw refusal(item, "no switch", "Write true or false");
}

/** Gives each parameter as its flag would: `T: [16, 32]` becomes `T=16,32`. */
function readParameters(item: Item, parameters: Record<string, unknown>): string[] {
  return Object.entries(parameters).map(([name, values]) => {
    if (isText(values)) return `${name}=${values}`;
    if (Array.isArray(values) && values.every(isText)) {
      return `${name}=${values.map((value) => value.replaceAll(",", "\\,")).join(",")}`;
    }
    throw refusal(item, "no list of names and values", "Write lines such as `T: [16, 32]` below it");
  });
}

/** The texts that the flag would be given. */
function textsOf(item: Item, { many, flags, metavar }: Argument): string[] {
  const { value } = item;
  if (metavar === "NAME=A,B" && isRecord(value)) return readParameters(item, value);
  return (many && Array.isArray(value) ? value : [value]).map((one: unknown) =>
    flags.includes("--env") && isRecord(one)
      ? joinWords(Object.entries(one).map(([name, text]) => `${name}=${readString(item, text)}`))
      : readString(item, one)
  );
}

function readOne(item: Item, argument: Argument, text: string): unknown {
  const takesNumber = argument.type === "integer" || argument.type === "number";
  const value = takesNumber ? readNumber(argument, text) : text;
  const choices: readonly unknown[] | undefined = "choices" in argument ? argument.choices : undefined;
  if (choices && !choices.includes(value)) throw refusal(item, quoted(text), `Give one of ${choices.join(", ")}`);
  if (takesNumber && value === undefined) throw refusal(item, quoted(text), `Give ${describeNumber(argument)}`);
  return value;
}

/** Gives `undefined` for a key that is left empty. */
function readValue(item: Item, argument: Argument): unknown {
  if (argument.type === "switch" || argument.type === "toggle") return readSwitch(item);
  if (item.value === "") return undefined;
  const values = textsOf(item, argument).map((text) => readOne(item, argument, text));
  return argument.many ? values : values[0];
}

/** In a section, `cases` is `--case`, which holds no list of mappings. */
export function isRules({ key, value }: Item): boolean {
  return plainKey(key) === "cases" && Array.isArray(value) && value.some(isRecord);
}

/** The settings by the names of their arguments. `others` are the keys that stand for sections within this one. */
export function readSection(
  items: readonly Item[],
  all: Arguments,
  others: readonly string[] = [],
): Map<string, Setting> {
  const known = Object.entries(all).map(([name, argument]) => ({ name, argument, keys: keysOf(name, argument) }));
  const section = new Map<string, Setting>();
  for (const item of items) {
    const isNamed = (key: string): boolean => plainKey(key) === plainKey(item.key);
    if (others.some(isNamed)) continue;
    if (isRules(item)) throw refusal(item, "within a section", "Rules hold for every script, so take the indent away");
    const found = known.find(({ keys }) => keys.slice(0, 1).some(isNamed)) ??
      known.find(({ keys }) => keys.some(isNamed));
    if (!found) throw unknownKey(item, "setting", [...known.flatMap(({ keys }) => keys.slice(0, 1)), ...others]);
    if (section.has(found.name)) throw refusal(item, "set twice", "Keep one");
    const value = readValue(item, found.argument);
    if (value !== undefined) section.set(found.name, { value, place: item.place });
  }
  return section;
}
