import { type CaseName, formatKeys, type Keys } from "../../core/case_keys.ts";
import { distinct, groupBy } from "../../core/collections.ts";
import { caseOf, poolRepeats } from "./cases.ts";
import { findJson, type JsonObject, refuseBroken } from "./embedded_json.ts";
import { type Settings, varyingSettings } from "./names.ts";
import { cutShortWarning, type Extracted, formatFacts, type Input, isoTime, textOf, unknownValue } from "./reader.ts";
import { NANOSECONDS, rate } from "./scales.ts";

const SCALES = new Map([
  ["avg_ts", rate("t/s")],
  ["samples_ts", rate("t/s")],
  ["avg_ns", NANOSECONDS],
  ["samples_ns", NANOSECONDS],
]);
/** What was measured, where and when, and what the start of a name already says. */
const NO_SETTING = /^(avg|stddev|samples|build|model)_|^(test_time|cpu_info|gpu_info|backends|n_prompt|n_gen|n_depth)$/;

/** As in llama-bench's own table: `pp512`, `tg128` or `pp512+tg128 @ d1024`. */
function testName({ n_prompt: prompt, n_gen: generated, n_depth: depth }: JsonObject): string {
  const parts = [Number(prompt) > 0 ? `pp${prompt}` : "", Number(generated) > 0 ? `tg${generated}` : ""];
  return parts.filter(Boolean).join("+") + (Number(depth) > 0 ? ` @ d${depth}` : "");
}

/** Whether the models' types tell them apart. Otherwise their files must. */
function areTypesEnough(tests: readonly JsonObject[]): boolean {
  const byType = [...groupBy(tests, (test) => test.model_type).values()];
  return byType.every((own) => distinct(own.map((test) => test.model_filename)).length <= 1);
}

function settingsOf(test: JsonObject): Settings {
  const settings = Object.entries(test).filter(([name]) => !NO_SETTING.test(name));
  return new Map(settings.map(([name, value]) => [name, textOf(value) ?? JSON.stringify(value)]));
}

/** Reads tests that have the fields of the JSON. */
export function readTests(tests: readonly JsonObject[], input: Input): Extracted {
  const [first] = tests;
  if (!first) return { cases: [] };
  const field = input.options.value ?? "avg_ts";
  const scale = SCALES.get(field);
  if (!scale || !(field in first)) throw unknownValue(input, [...SCALES.keys()].filter((name) => name in first));

  // Only the settings that vary are named, since new builds add settings, and two sides may differ in one on purpose.
  const varying = varyingSettings(tests.map(settingsOf));
  const byType = areTypesEnough(tests);
  const cases = tests.map((test) => {
    const all = [...settingsOf(test)];
    const keys = all.filter(([name]) => varying.has(name));
    const settings = Object.fromEntries(all.filter(([name]) => !varying.has(name)));
    const type = textOf(test.model_type) ?? "";
    const path = textOf(test.model_filename) ?? "";
    const file: Keys = path === "" ? {} : { model_file: path.replace(/.*[\\/]/, "") };
    const name: CaseName = {
      name: `${byType ? type : path} ${testName(test)} ${formatKeys(keys)}`.trim(),
      stem: `${type} ${testName(test)}`.trim(),
      keys: { ...Object.fromEntries(keys), ...byType ? {} : file },
      settings: { ...settings, ...byType ? file : {} },
    };
    return caseOf(name, [test[field]].flat(), scale);
  });
  return {
    cases: poolRepeats(cases),
    specs: formatFacts({ "cpu info": first.cpu_info, "device": first.gpu_info, "backends": first.backends }),
    startedAt: isoTime(first.test_time),
    commit: /^[0-9a-f]{7,64}$/.exec(textOf(first.build_commit) ?? "")?.[0],
  };
}

/** Reads `-o json` and `-o jsonl`. After a failure the list is left open, and its finished tests still count. */
export function readLlamaBench(input: Input): Extracted | undefined {
  const { objects, broken } = findJson(input.text);
  const tests = objects.filter((object) => "n_prompt" in object && "avg_ts" in object);
  if (tests.length === 0) return broken[0] === undefined ? undefined : refuseBroken(input, broken[0]);
  const isOpenList = /^\[\s*\{/m.test(input.text) && !/\}\s*\]|^\]/m.test(input.text);
  const warnings = broken.length > 0 || isOpenList ? [cutShortWarning(input.source)] : [];
  return { ...readTests(tests, input), warnings };
}
