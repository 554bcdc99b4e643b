import { parseInteger, parseNumber } from "../core/numbers.ts";
import type { Argument } from "./command.ts";

export type NumberArgument = Extract<Argument, { type: "integer" | "number" }>;

/** Gives `undefined` for a text that the argument does not take. */
export function readNumber(argument: NumberArgument, text: string): number | string | undefined {
  const { type, min = -Infinity, max = Infinity } = argument;
  if (text === argument.or) return text;
  const value = type === "integer" ? parseInteger(text) : parseNumber(text);
  return value !== undefined && value >= min && value <= max ? value : undefined;
}

/** What the argument takes, as in `a whole number of at least 1`. */
export function describeNumber({ type, min = -Infinity, max = Infinity, or }: NumberArgument): string {
  const range = max < Infinity ? ` from ${min} to ${max}` : min > -Infinity ? ` of at least ${min}` : "";
  return `${type === "integer" ? "a whole number" : "a number"}${range}${or ? ` or ${or}` : ""}`;
}
