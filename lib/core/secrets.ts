// Keeps secrets out of text. A mark such as `<secret:HF_TOKEN>` stands in for each.
import { literal } from "./text.ts";

/** A value that must not be stored or shown. */
export interface Secret {
  /** The variable that holds it, or a name that could be one. No two secrets have the same. */
  name: string;
  value: string;
  /**
   * What stands before a value that ordinary text may hold too, such as `MODEL=`. Elsewhere that value stays, since it
   * may be part of a path or of a case's name.
   */
  lead?: string;
}

/** Splits a text into its plain pieces, at the even places, and the names in its marks. */
export const SECRET_MARK = /<secret:(\w+)>/;

function markOf(name: string): string {
  return `<secret:${name}>`;
}

/** Adds the secrets that `known` lacks, numbering a name that is taken. */
export function joinSecrets(known: readonly Secret[], found: readonly Secret[]): Secret[] {
  const all = [...known];
  for (const secret of found) {
    if (all.some(({ value, lead }) => value === secret.value && (!lead || lead === secret.lead))) continue;
    let { name } = secret;
    for (let number = 2; all.some((other) => other.name === name); number++) name = `${secret.name}_${number}`;
    all.push({ ...secret, name });
  }
  return all;
}

/** A shorter piece of a value is in any log by chance. */
const SHORTEST_PIECE = 4;
/** What a shell's or JSON's quoting may put between two characters. */
const QUOTING = `['"\\\\]{0,8}`;

function patternOf(value: string): string {
  return value.split(/(\W)/).filter(Boolean).map(literal).join(QUOTING);
}

/** Gives a hash of a secret, by which a later run can tell whether it is the same. */
export type Seal = (value: string) => string;

/** Puts marks in place of some secrets. */
export class Concealer {
  readonly secrets: readonly Secret[];
  /** Those of the environment. No command holds them, so they are looked for only by {@link log}. */
  readonly inherited: readonly Secret[];
  /** The longest first, since it may hold another. */
  readonly #rules: readonly { secret: Secret; anywhere: RegExp; afterLead: RegExp }[];

  constructor(secrets: readonly Secret[] = [], inherited: readonly Secret[] = []) {
    this.secrets = secrets;
    this.inherited = inherited;
    this.#rules = [...secrets, ...inherited].sort((a, b) => b.value.length - a.value.length).map((secret) => {
      const { value, lead } = secret;
      const anywhere = new RegExp(patternOf(value), "g");
      const afterLead = lead && new RegExp(`(?<=${literal(lead)}${QUOTING})${patternOf(value)}(?!\\w)`, "g");
      return { secret, anywhere, afterLead: afterLead || anywhere };
    });
  }

  #replace(text: string, isLog: boolean): string {
    let result = text;
    for (const { secret, anywhere, afterLead } of this.#rules) {
      if (!isLog && this.inherited.includes(secret)) continue;
      const { name, value, lead = "" } = secret;
      const isAnywhere = isLog && value.length >= SHORTEST_PIECE;
      const mark = markOf(name);
      result = result.replace(isAnywhere ? anywhere : afterLead, mark);
      if (result.includes("…")) result = withoutCutOff(result, isAnywhere ? "" : lead, value, mark);
    }
    return result;
  }

  /** For commands, names and messages. */
  text(text: string): string {
    return this.#replace(text, false);
  }

  /** For what a program has printed, where it is kept only to be read by people. No secret stays, lead or not. */
  log(text: string): string {
    return this.#replace(text, true);
  }

  /** As {@link text}, for every text in some JSON. A key counts as a lead, since variables are stored by name. */
  json<T>(value: T): T {
    if (this.secrets.length === 0 || value === undefined) return value;
    return JSON.parse(JSON.stringify(value), (key, item) => {
      if (typeof item === "string") return this.text(`${key}=${item}`).slice(this.text(key).length + 1);
      if (typeof item !== "object" || item === null || Array.isArray(item)) return item;
      return Object.fromEntries(Object.entries(item).map(([name, inner]) => [this.text(name), inner]));
    });
  }

  /** A hash of each secret whose mark stands in some JSON, or `undefined` if none does. */
  seals(concealed: unknown, seal: Seal): Record<string, string> | undefined {
    const held = this.secrets.filter(({ name }) => JSON.stringify(concealed).includes(markOf(name)));
    return held.length > 0 ? Object.fromEntries(held.map(({ name, value }) => [name, seal(value)])) : undefined;
  }
}

/** A message may have been shortened in the middle of a secret. */
function withoutCutOff(text: string, lead: string, value: string, mark: string): string {
  const pieces = text.split("…");
  const mended = pieces.slice(0, -1).map((piece) => {
    for (let length = Math.min(value.length, piece.length); length >= SHORTEST_PIECE; length--) {
      if (piece.endsWith(lead + value.slice(0, length))) return piece.slice(0, -length) + mark;
    }
    return piece;
  });
  return [...mended, pieces.at(-1)].join("…");
}
