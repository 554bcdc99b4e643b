// Reads the rules under `cases`.
import type { CaseRule } from "../../core/case_rule.ts";
import { formatPlace, inputError } from "../../core/errors.ts";
import { isRecord } from "../../core/json.ts";
import { quoted } from "../../core/text.ts";
import { parseFilter, parseThreshold } from "../flags/judging.ts";
import { isEmpty, type Item, plainKey, unknownKey } from "./document.ts";
import { readString, readSwitch, refusal } from "./section.ts";

const KEYS = ["match", "threshold", "direction", "higher_is_better", "gate"];

function readDirection(item: Item): boolean {
  const word = /^(higher|lower)([-_ ]is[-_ ]better)?$/i.exec(readString(item))?.[1];
  if (word === undefined) throw refusal(item, quoted(readString(item)), "Write higher or lower, for what is better");
  return word.toLowerCase() === "higher";
}

/** `t*` and `tiny|` seem to choose some cases, but match every name, and could take them all out of the gate. */
function readMatch(item: Item, name: string): string {
  const match = readString(item);
  const seemsToChoose = /[a-z]/i.test(match) && !/[![\\]/.test(match);
  if (!parseFilter(match, name).test("\0") || !seemsToChoose) return match;
  const advice = "Write a regular expression, such as ^tiny for the names that begin so, or . for all";
  throw refusal(item, `${quoted(match)}, which matches every case`, advice);
}

function readPart(item: Item): Partial<CaseRule> {
  const name = `${formatPlace(item.place)}: ${item.key}`;
  switch (plainKey(item.key)) {
    case "match":
      return { match: readMatch(item, name) };
    case "threshold":
      return { threshold: parseThreshold(readString(item), name) };
    case "direction":
      return { higherIsBetter: readDirection(item) };
    case "higherisbetter":
      return { higherIsBetter: readSwitch(item) };
    case "gate":
      return { gate: readSwitch(item) };
    default:
      throw unknownKey(item, "setting", KEYS);
  }
}

export function readRules(cases: Item): CaseRule[] {
  if (isEmpty(cases.value)) return [];
  if (!Array.isArray(cases.value) || !cases.value.every(isRecord)) {
    throw refusal(cases, "no list of rules", "Write lines such as `- {match: ^tiny, threshold: 10%}` below it");
  }
  return cases.below().map((items) => {
    const { place } = items[0] ?? cases;
    const parts = items.map(readPart);
    const { match, threshold, higherIsBetter, gate }: Partial<CaseRule> = Object.assign({}, ...parts);
    const rule = { match, threshold, higherIsBetter, gate };
    const count = Object.values(rule).filter((value) => value !== undefined).length;
    if (!match) throw inputError(place, "the rule has no match", "Give it a pattern for the names of its cases");
    if (count === 1) throw inputError(place, "the rule sets nothing", "Add threshold, direction or gate");
    if (count < parts.length) throw inputError(place, "the rule sets one thing twice", "Keep one");
    return { ...rule, match };
  });
}
