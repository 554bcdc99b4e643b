import { type CaseName, withKeys } from "../../core/case_keys.ts";
import { distinct } from "../../core/collections.ts";
import type { Failure } from "../../core/result_set.ts";
import { caseOf, caseWithout, failed, isNumeric, poolRepeats, skipped } from "./cases.ts";
import { findJson } from "./embedded_json.ts";
import { type Extracted, formatFacts, type Input, textOf, unknownValue } from "./reader.ts";
import { scaleOf } from "./scales.ts";
import { wholeLines } from "./whole_lines.ts";

interface Entry {
  /** As printed. That of a result ends in GOMAXPROCS, unless that is 1. */
  name: string;
  pkg: string;
  line: number;
  /** The printed numbers by their units. */
  figures?: ReadonlyMap<string, string>;
  failure?: Failure;
}

const NAME = /^(Benchmark(?!\p{Ll})\S*)\s(.*)/u;
const OUTCOME = /--- (FAIL|SKIP): (Benchmark\S*)/;
const MESSAGE = /^\s+\S+\.go:\d+: (.*)/;
const KEY_PART = /\/([^/=]+)=([^/]*)/g;

/** The count of iterations, and then numbers with their units. */
function figuresIn(text: string): Map<string, string> | undefined {
  const [iterations = "", ...words] = text.trim().split(/\s+/);
  const pairs = words.flatMap((word, i) => i % 2 === 0 ? [[words[i + 1] ?? "", word] as const] : []);
  const areFigures = pairs.length > 0 && pairs.every(([unit, number]) => unit !== "" && isNumeric(number));
  return /^\d+$/.test(iterations) && areFigures ? new Map(pairs) : undefined;
}

function findEntries(lines: readonly string[]): Entry[] {
  const entries: Entry[] = [];
  let pkg = "";
  // What a benchmark prints stands between its name and its figures.
  let open: string | undefined;
  for (const [i, text] of lines.entries()) {
    pkg = /^pkg: (\S+)/.exec(text)?.[1] ?? pkg;
    const place = { pkg, line: i + 1 };
    const [, name = open, rest = text] = NAME.exec(text) ?? [];
    const [, outcome, ended] = OUTCOME.exec(text) ?? [];
    const figures = name === undefined ? undefined : figuresIn(rest);
    const panic = /^\s*(panic: .*)/.exec(rest)?.[1];
    if (ended) {
      // With -v the message comes first.
      const detail = MESSAGE.exec(lines[i + 1] ?? "")?.[1] ?? MESSAGE.exec(lines[i - 1] ?? "")?.[1];
      entries.push({ ...place, name: ended, failure: outcome === "FAIL" ? failed("error", detail) : skipped(detail) });
    } else if (name && figures) entries.push({ ...place, name, figures });
    else if (name && panic) entries.push({ ...place, name, failure: failed("crash", panic) });
    open = ended || figures || panic ? undefined : name;
  }
  // A benchmark fails along with any of its parts.
  const failures = entries.filter(({ failure }) => failure);
  return entries.filter(({ name, failure }) => !failure || !failures.some((part) => part.name.startsWith(`${name}/`)));
}

/** The `-8` that ends every name is the machine's. Where endings differ, as with `-cpu 1,8`, they tell cases apart. */
function sharedEnding(entries: readonly Entry[]): string {
  const endings = distinct(entries.flatMap(({ name, figures }) => figures ? /-\d+$/.exec(name)?.[0] ?? "" : []));
  return endings.length === 1 ? endings[0] ?? "" : "";
}

function nameOf({ name: printed, pkg }: Entry, ending: string, hasOnePackage: boolean): CaseName {
  const name = printed.endsWith(ending) ? printed.slice(0, printed.length - ending.length) : printed;
  const keys = Object.fromEntries([...name.matchAll(KEY_PART)].map(([, key = "", value = ""]) => [key, value]));
  const settings = { gomaxprocs: ending.slice(1) || "1", ...hasOnePackage ? { pkg } : {} };
  const own = { name, stem: name.replace(KEY_PART, ""), keys, settings };
  return hasOnePackage ? own : withKeys(own, { pkg });
}

/** `go test -json` carries the same text in pieces. */
function unwrapped(input: Input): Input {
  if (!/"Action": ?"output"/.test(input.text)) return input;
  return { ...input, text: findJson(input.text).objects.map(({ Output }) => textOf(Output) ?? "").join("") };
}

/** Reads `go test -bench`. The repeats of `-count` are samples of one process. */
export function readGoBench(input: Input): Extracted | undefined {
  const { lines, warnings } = wholeLines(unwrapped(input));
  const entries = findEntries(lines);
  if (entries.length === 0) return undefined;
  const unit = input.options.value ?? "ns/op";
  const units = distinct(entries.flatMap(({ figures }) => [...figures?.keys() ?? []]));
  if (units.length > 0 && !units.includes(unit)) throw unknownValue({ ...input, options: { value: unit } }, units);
  const scale = scaleOf(unit, input.options, { file: input.source, line: entries[0]?.line }, unit);
  const ending = sharedEnding(entries);
  const hasOnePackage = distinct(entries.map(({ pkg }) => pkg || undefined)).length <= 1;
  const cases = entries.map((entry) => {
    const name = nameOf(entry, ending, hasOnePackage);
    const figure = entry.figures?.get(unit);
    return figure
      ? caseOf(name, [figure], scale)
      : caseWithout(name, entry.failure ?? skipped(`it has no ${unit}`), scale);
  });
  const cpu = lines.find((line) => line.startsWith("cpu: "))?.slice("cpu: ".length).trim();
  return { cases: poolRepeats(cases), specs: formatFacts({ "cpu info": cpu }), warnings };
}
