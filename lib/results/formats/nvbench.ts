import { type CaseName, DEVICE } from "../../core/case_keys.ts";
import { distinct } from "../../core/collections.ts";
import { inputError } from "../../core/errors.ts";
import { fieldsOf } from "../../core/json.ts";
import type { CaseResult } from "../../core/result_set.ts";
import { quoted } from "../../core/text.ts";
import { caseOf, caseWithout, failed, numberOf, numberRepeats, skipped } from "./cases.ts";
import { findDocuments, type JsonObject, objectsIn } from "./embedded_json.ts";
import { type Extracted, formatFacts, type Input, textOf, unknownValue } from "./reader.ts";
import { rate, type Scale, scaleOf, SECONDS } from "./scales.ts";

const COLD_TIME = "nv/cold/time/gpu/mean";
const CPU_ONLY_TIME = "nv/cpu_only/time/cpu/mean";
/** The `--value` that takes each launch's time from the files of `--jsonbin`. */
const SAMPLES = "samples";
/** An axis may have blanks in its name, as `Duration (us)` has. They can be told from its value's only after a number. */
const AXIS = /(?:^| )([^=]+?)=([\d.^e+-]+(?= [^=]+=)|.*?(?= [^\s=]+=|$))/g;

/** The layout of 2021 has titles where later ones have tags. */
const TAG_OF_TITLE = new Map([
  ["Average GPU Time (Cold)", COLD_TIME],
  ["Average CPU Time (Cold)", "nv/cold/time/cpu/mean"],
  ["Average GPU Time (Batch)", "nv/batch/time/gpu/mean"],
]);
const SCALE_OF_HINT = new Map<unknown, Scale>([
  ["duration", SECONDS],
  ["item_rate", rate("items/s")],
  ["byte_rate", rate("B/s")],
]);

interface Summary {
  hint: unknown;
  /** Such as `value`, or `filename` and `size`. */
  data: JsonObject;
}

interface State {
  benchmark: string;
  name: string;
  fields: JsonObject;
  summaries: Map<string, Summary>;
}

/** The items of a list by their `key`. In the layout of 2021 the list is an object with those keys. */
function itemsBy(list: unknown, key: string): [string, JsonObject][] {
  if (Array.isArray(list)) return objectsIn(list).map((item) => [textOf(item[key]) ?? "", item]);
  return Object.entries(fieldsOf(list)).map(([name, item]) => [name, fieldsOf(item)]);
}

function summariesOf(state: JsonObject): Map<string, Summary> {
  return new Map(
    itemsBy(state.summaries, "tag").map(([tag, summary]) => {
      const data = Object.fromEntries(
        itemsBy(summary.data ?? summary, "name").map(([name, { value }]) => [name, value]),
      );
      return [TAG_OF_TITLE.get(tag) ?? tag, { hint: data.hint ?? summary.hint, data }];
    }),
  );
}

function statesOf(benchmark: JsonObject): State[] {
  return itemsBy(benchmark.states, "name").map(([name, fields]) => ({
    benchmark: textOf(benchmark.name) ?? "",
    name,
    fields,
    summaries: summariesOf(fields),
  }));
}

/** Each launch's time in seconds, from the file of little-endian floats that the state names. */
function samplesOf({ summaries }: State, name: string, input: Input): number[] {
  const { filename, size } = [...summaries.values()].find(({ hint }) => hint === "file/sample_times")?.data ?? {};
  const path = textOf(filename);
  const place = { file: input.source };
  if (!input.readNamedFile) {
    throw inputError(place, "its samples can be read only from saved files", "Leave out --value");
  }
  if (path === undefined) {
    throw inputError(
      place,
      `${quoted(name)} has no samples`,
      "Run the program with --jsonbin FILE, or leave out --value",
    );
  }
  const bytes = input.readNamedFile(path);
  if (bytes?.length !== 4 * numberOf(size)) {
    const cause = `the samples in ${quoted(path)} are missing or of another size`;
    throw inputError(place, cause, "Keep that folder beside the JSON, or leave out --value");
  }
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  return Array.from({ length: bytes.length / 4 }, (_, i) => view.getFloat32(4 * i, true));
}

/** A state is called `Device=0 T=I32 Elements=2^20`. The number of a lone GPU is only where the case ran. */
export function nameOfState({ benchmark, name }: Pick<State, "benchmark" | "name">, hasOneDevice: boolean): CaseName {
  const axes = [...name.matchAll(AXIS)].map(([, key = "", value = ""]) => [key, value] as const);
  const device = hasOneDevice ? axes.find(([key]) => key === DEVICE) : undefined;
  if (axes.length === 0) return { name: `${benchmark} ${name}`.trim() };
  return {
    name: `${benchmark} ${device ? name.replace(/^Device=\d+ ?/, "") : name}`.trim(),
    stem: benchmark,
    keys: Object.fromEntries(axes.filter((axis) => axis !== device)),
    settings: device && Object.fromEntries([device]),
  };
}

function caseOfState(state: State, name: CaseName, scale: Scale, input: Input): CaseResult {
  const { fields, summaries } = state;
  if (fields.is_skipped === true) {
    // nvbench stores an exception as a skip.
    const reason = textOf(fields.skip_reason);
    return caseWithout(name, reason?.startsWith("Unexpected error") ? failed("error", reason) : skipped(reason), scale);
  }
  const { value } = input.options;
  const usual = summaries.has(CPU_ONLY_TIME) ? CPU_ONLY_TIME : COLD_TIME;
  const tag = value === undefined || value === SAMPLES ? usual : TAG_OF_TITLE.get(value) ?? value;
  const summary = summaries.get(tag);
  if (!summary) {
    if (summaries.has(usual)) return caseWithout(name, skipped(`it has no ${tag}`), scale);
    const isThrottled = numberOf(summaries.get("nv/cold/sample_size")?.data.value) === 0;
    const detail = isThrottled ? "the GPU was throttled in every trial" : "nvbench gives it no time";
    return caseWithout(name, failed("no_time", detail), scale);
  }
  if (value === SAMPLES) return caseOf(name, samplesOf(state, name.name, input), scale);
  // Its numbers are strings, but with all their digits.
  const figure = summary.data.value;
  return caseOf(name, [numberOf(figure) || figure], scale);
}

function scaleOfValue(states: readonly State[], input: Input): Scale {
  const { value } = input.options;
  if (value === undefined || value === SAMPLES) return SECONDS;
  const tag = TAG_OF_TITLE.get(value) ?? value;
  const [summary] = states.flatMap(({ summaries }) => summaries.get(tag) ?? []);
  if (summary) return SCALE_OF_HINT.get(summary.hint) ?? scaleOf("", input.options, { file: input.source }, tag);
  const figures = states.flatMap(({ summaries }) => [...summaries]).filter(([, { hint }]) => SCALE_OF_HINT.has(hint));
  if (figures.length === 0) return SECONDS;
  throw unknownValue(input, [SAMPLES, ...distinct(figures.map(([name]) => name))]);
}

export function readNvbench(input: Input): Extracted | undefined {
  const documents = findDocuments(input, "benchmarks");
  const benchmarks = documents.flatMap((document) => objectsIn(document.benchmarks));
  if (documents.length === 0 || !benchmarks.every((benchmark) => "states" in benchmark)) return undefined;
  const states = benchmarks.flatMap(statesOf);
  const scale = scaleOfValue(states, input);
  const used = distinct(states.map(({ fields }) => typeof fields.device === "number" ? fields.device : undefined));
  const cases = states.map((state) => caseOfState(state, nameOfState(state, used.length <= 1), scale, input));
  const devices = objectsIn(documents[0]?.devices).filter(({ id }) => used.some((device) => device === id));
  return {
    cases: numberRepeats(cases),
    specs: formatFacts({ device: distinct(devices.map(({ name }) => textOf(name))).join(", ") }),
  };
}
