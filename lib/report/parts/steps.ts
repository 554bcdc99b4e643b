// The steps from one total to the other: the parts that matter, and then the rest as one.
import { isSlowerPart } from "../../compare/gate.ts";
import { SAME_WITHIN } from "../../compare/limits.ts";
import { type CaseComparison, isChange, type PartComparison, type Verdict } from "../../compare/types.ts";
import { sum } from "../../core/numbers.ts";
import { plural } from "../../core/text.ts";
import { describeChange } from "../wording.ts";

const MOST_STEPS = 12;
/** A step below this share of the total is left to the rest, unless it fails the gate. */
const LEAST_SHARE = 0.001;

export interface Step {
  label: string;
  /** Its whole time on each side. */
  ms: readonly [number, number];
  addedMs: number;
  part?: PartComparison;
  tone?: Verdict;
}

const CHANGES = { new: "new", gone: "gone", more: "launched more often", fewer: "launched less often" } as const;

/** Such as `new`, or `launched more often, 15.0% slower`. */
export function describePart(part: PartComparison): string {
  const isCalled = isChange(part.verdict);
  const words = [part.change && CHANGES[part.change], isCalled && describeChange(part)].filter(Boolean);
  return words.join(", ") || (part.verdict === "unmatched" ? "" : part.verdict);
}

/** `all` are largest first. `what` is the word for one of them. */
function withRest(all: readonly Step[], what: string, isNeeded: (step: Step) => boolean = () => false): Step[] {
  const least = LEAST_SHARE * sum(all.map(({ ms }) => ms[0]));
  const isShown = (step: Step, i: number): boolean =>
    (i < MOST_STEPS && Math.abs(step.addedMs) >= least) || isNeeded(step);
  const shown = all.filter(isShown);
  const rest = all.filter((step, i) => !isShown(step, i));
  if (rest.length <= 1) return [...shown, ...rest];
  const ms = [sum(rest.map(({ ms }) => ms[0])), sum(rest.map(({ ms }) => ms[1]))] as const;
  return [...shown, {
    label: plural(rest.length, shown.length > 0 ? `other ${what}` : what),
    ms,
    addedMs: ms[1] - ms[0],
  }];
}

/** Whether it may be only a rule that keeps a part from being called slower. */
function isExcused({ rule, high = 1 }: PartComparison): boolean {
  return rule !== undefined && high * (1 + SAME_WITHIN) < 1;
}

export function stepsOfParts(total: CaseComparison): Step[] {
  const steps = (total.breakdown?.parts ?? []).map((part): Step => {
    const { label, ms, addedMs, change, verdict } = part;
    const isChanged = change !== undefined || isChange(verdict);
    return { label, ms, addedMs, part, tone: !isChanged ? undefined : addedMs > 0 ? "slower" : "faster" };
  });
  const failing = steps.filter(({ part }) => part && (isSlowerPart(part, total) || part.holdup)).slice(0, MOST_STEPS);
  const excused = steps.filter(({ part }) => part && isExcused(part)).slice(0, MOST_STEPS);
  return withRest(steps, "part", (step) => failing.includes(step) || excused.includes(step));
}

export function stepsOfOperators({ breakdown }: CaseComparison): Step[] {
  return withRest((breakdown?.operators ?? []).map(({ name, ...step }) => ({ label: name, ...step })), "operator");
}
