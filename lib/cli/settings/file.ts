// The parts of one settings file.
import type { CaseRule } from "../../core/case_rule.ts";
import { inputError } from "../../core/errors.ts";
import { isRecord } from "../../core/json.ts";
import { isEmpty, type Item, parseSettings, plainKey, unknownKey } from "./document.ts";
import { readRules } from "./rules.ts";
import { isRules, refusal } from "./section.ts";

const VERSION = "1";

export interface FileShape {
  /** The names that a section may have. */
  sections: readonly string[];
  /** A file without sections and rules is taken for the section of this script. */
  owner?: string;
}

export interface SettingsFile {
  /** It holds one script's keys alone, as kernel_swap.yaml does. */
  isOwn: boolean;
  /** The items of a section, such as that of `["rocfft_perf", "run"]`. */
  itemsOf(names: readonly string[]): Item[];
  caseRules?: CaseRule[];
}

function itemNamed(items: readonly Item[], name: string): Item | undefined {
  const [first, second] = items.filter(({ key }) => plainKey(key) === plainKey(name));
  if (second) throw refusal(second, "set twice", "Keep one");
  return first;
}

function itemsBelow(items: readonly Item[], name: string): Item[] {
  const section = itemNamed(items, name);
  if (!section || isEmpty(section.value)) return [];
  if (isRecord(section.value)) return section.below().flat();
  throw refusal(section, "no section", "Write its flags below it, indented, as in `threshold: 3%`");
}

export function parseSettingsFile(text: string, file: string, { sections, owner }: FileShape): SettingsFile {
  const isSection = ({ key }: Item): boolean => sections.some((name) => plainKey(name) === plainKey(key));
  const all = parseSettings(text, file);
  const version = itemNamed(all, "version");
  if (version && version.value !== VERSION) {
    throw inputError(version.place, `the version is not ${VERSION}`, "Read it with a newer wavekit");
  }
  const items = all.filter((item) => item !== version);
  if (owner !== undefined && !items.some((item) => isSection(item) || isRules(item))) {
    return { isOwn: true, itemsOf: (names) => String(names) === owner ? items : [] };
  }
  const cases = itemNamed(items, "cases");
  const unknown = items.find((item) => item !== cases && !isSection(item));
  if (unknown) throw unknownKey(unknown, "section", [...sections, "cases", "version"]);
  return { isOwn: false, itemsOf: (names) => names.reduce(itemsBelow, items), caseRules: cases && readRules(cases) };
}
