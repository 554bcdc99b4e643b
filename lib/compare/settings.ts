import type { ResultSet } from "../core/result_set.ts";
import type { StoppingRule } from "../core/stopping_rule.ts";
import { DEFAULT_SIGNIFICANCE, SAME_WITHIN } from "./limits.ts";
import type { Pair } from "./pairing.ts";
import { marginOf, stoppingRuleOf } from "./stopping.ts";
import type { CaseComparison, CompareOptions, Settings } from "./types.ts";

function hasRounds({ reference, candidate }: Pair): boolean {
  if (!reference || !candidate) return false;
  return [reference, candidate].some(({ observations, failures }) => observations.length + failures.length > 1);
}

function sharesRun({ reference, candidate }: Pair): boolean {
  const run = reference?.observations.at(-1)?.run;
  return run !== undefined && candidate !== undefined && candidate.observations.some((other) => other.run === run);
}

/** The rule holds at any stop and any level, so the options may replace its figures. They cannot replace its test. */
function settingsByRule(stored: StoppingRule, options: CompareOptions): Settings {
  const { significance = stored.significance, threshold = stored.threshold, measure = stored.measure } = options;
  const rule = stoppingRuleOf({ significance, threshold, measure });
  const margin = marginOf(rule);
  return {
    by: "process",
    method: "log-t",
    measure: rule.measure,
    correction: "bonferroni",
    significance,
    threshold,
    margin,
    rule,
  };
}

/** Fills in what the options leave open, from the sets and the defaults. */
export function settingsOf(
  [reference, candidate]: readonly [ResultSet, ResultSet],
  pairs: readonly Pair[],
  options: CompareOptions,
): Settings {
  if (reference.rule && candidate.rule && options.by !== "sample" && pairs.some(sharesRun)) {
    return settingsByRule(candidate.rule, options);
  }
  const { by: wanted = "process", measure, significance = DEFAULT_SIGNIFICANCE, threshold = 0 } = options;
  const found = pairs.some(hasRounds) ? "process" : "sample";
  const by = wanted === "auto" ? found : wanted;
  return {
    by,
    method: options.method ?? (by === "sample" ? "moods" : "log-t"),
    measure,
    correction: options.correction ?? (by === "sample" ? "bonferroni" : "bh-by-direction"),
    significance,
    threshold,
    margin: Math.max(SAME_WITHIN, threshold),
  };
}

/** The settings for one case, whose rule may give it a threshold of its own. */
export function settingsOfCase<Given extends Settings>(settings: Given, item: Pick<CaseComparison, "rule">): Given {
  const threshold = item.rule?.threshold;
  if (threshold === undefined) return settings;
  const rule = settings.rule && { ...settings.rule, threshold };
  return { ...settings, threshold, rule, margin: rule ? marginOf(rule) : Math.max(SAME_WITHIN, threshold) };
}
