// The reasons to doubt a comparison. Each function looks for one, and gives a sentence or nothing.
import { distinct, groupBy } from "../core/collections.ts";
import { sum } from "../core/numbers.ts";
import { listSome, plural, quoted } from "../core/text.ts";
import { contextOf } from "./chosen_rounds.ts";
import { gapBetween, leastP, loneAlpha, spreadOf } from "./evidence.ts";
import { BEYOND_NOISE } from "./limits.ts";
import { differentDevices, specDifferences } from "./machines.ts";
import { pairSides } from "./pairing.ts";
import { fewestRoundsForChange, RULE_NAME } from "./stopping.ts";
import { isMismatched, type Sets } from "./triage.ts";
import type { CaseComparison, CompareOptions, MeasuredCase, Settings } from "./types.ts";

const MORE_ROUNDS = "Run both sides in turn, 10 times or more.";

/** A comparison whose cases have their verdicts. */
export interface Judged {
  sets: Sets;
  cases: readonly CaseComparison[];
  /** Those of the cases that have a speedup. */
  measured: readonly MeasuredCase[];
  settings: Settings;
  options: CompareOptions;
  /** How many cases were tested, over all candidates. */
  comparisons: number;
}

/** Words such as " in 3 of 24 cases". None where it is all of them. */
function shareOf(some: readonly unknown[], { measured }: Judged): string {
  return some.length === measured.length ? "" : ` in ${some.length} of ${plural(measured.length, "case")}`;
}

function adviceOf({ options }: Judged): string {
  return options.moreRounds ?? MORE_ROUNDS;
}

/** The cases that the test of fixed rounds judged. */
function withFixedRounds({ measured }: Judged): MeasuredCase[] {
  return measured.filter(({ rounds }) => rounds === undefined);
}

function oneProcess(judged: Judged): string | undefined {
  if (judged.settings.by === "sample" && judged.measured.length > 0) {
    return "With one process a case, this test cannot tell a change from noise between processes, and often calls " +
      `unchanged code slower. ${adviceOf(judged)}`;
  }
  const single = withFixedRounds(judged).filter(({ p }) => p === undefined);
  if (single.length === 0) return undefined;
  const { factor, shortFactor, shortMs } = BEYOND_NOISE;
  const short = single.some(({ unit }) => unit === "ms") ? ` (${shortFactor} times under ${shortMs * 1000} µs)` : "";
  return `A side has only one process${shareOf(single, judged)}, so noise between processes is unknown, and only a ` +
    `change of ${factor} times or more${short} is called. ${adviceOf(judged)}`;
}

function sizesOf({ reference, candidate }: MeasuredCase): [number, number] {
  return [reference.values.length, candidate.values.length];
}

function tooFewForRanks(judged: Judged): string | undefined {
  const { settings, measured, comparisons } = judged;
  const { by, method } = settings;
  if (method === "log-t") return undefined;
  const alpha = loneAlpha(settings, comparisons);
  const bySizes = groupBy(measured.filter(({ p }) => p !== undefined), (item) => String(sizesOf(item)));
  const blind = [...bySizes.values()].filter(([item]) => item && leastP(method, ...sizesOf(item)) >= alpha).flat();
  if (blind.length === 0) return undefined;
  const what = by === "sample" ? "samples" : "processes";
  const advice = by === "sample" ? "Take more" : "Run more rounds, or leave out --method";
  return `With so few ${what}${shareOf(blind, judged)}, the ${method} test cannot find a lone change significant, ` +
    `however large it is. ${advice}.`;
}

/** The highest chance that noise of two levels puts all of the reference on one, and all of the candidate on the other. */
function chanceOfSplit(item: MeasuredCase): number {
  const [first, second] = sizesOf(item);
  const share = first / (first + second);
  return share ** first * (1 - share) ** second;
}

/** The most by which two processes of one side differ, here or on the GPUs that were measured. */
function widestNoise(cases: readonly MeasuredCase[]): number {
  return cases.reduce<number>(
    (widest, { reference, candidate }) => Math.max(widest, spreadOf(reference.values), spreadOf(candidate.values)),
    BEYOND_NOISE.shortFactor,
  );
}

/** A few processes that split between two levels look just like a change, so no test can tell them from one. */
function tooFewForLevels(judged: Judged): string | undefined {
  const { settings, measured, comparisons } = judged;
  if (settings.by === "sample") return undefined;
  const tested = withFixedRounds(judged).filter(({ p }) => p !== undefined);
  const byChance = sum(tested.map(chanceOfSplit)) * comparisons / measured.length;
  const calls = ["slower", "faster"].flatMap((verdict) => {
    const called = tested.filter((item) => item.verdict === verdict);
    return byChance > called.length * settings.significance / 2 ? called : [];
  });
  if (calls.length === 0) return undefined;
  const noise = widestNoise(tested);
  const doubtful = calls.filter(({ reference, candidate }) => gapBetween(reference.values, candidate.values) < noise);
  if (doubtful.length === 0) return undefined;
  const names = listSome(doubtful.map(({ label }) => quoted(label)));
  return `The change in ${names} cannot be trusted yet: so few processes can differ like this by chance, if they ` +
    `settle at two levels or the timer is coarse. ${adviceOf(judged)}`;
}

function stoppedEarly(judged: Judged): string | undefined {
  const { settings: { rule }, measured, comparisons } = judged;
  if (!rule) return undefined;
  const fewestFor = (item: MeasuredCase): number => fewestRoundsForChange(contextOf(item, rule, comparisons));
  const early = measured.filter((item) =>
    item.verdict === "inconclusive" && item.rounds !== undefined && item.rounds < fewestFor(item)
  );
  const [first] = early;
  if (!first) return undefined;
  return `The run ended too soon${shareOf(early, judged)}: its stopping rule calls no change, however large, in ` +
    `fewer than ${fewestFor(first)} rounds.`;
}

function otherRule({ sets, settings: { rule } }: Judged): string | undefined {
  const stored = sets[1].rule;
  if (!rule || !stored) return undefined;
  if (stored.name !== RULE_NAME) {
    return `This version does not know the run's stopping rule, ${quoted(stored.name)}, and used its own. The ` +
      "verdicts are valid, but may differ from the run's. Upgrade wavekit to get those.";
  }
  const changed = (["threshold", "significance", "measure"] as const).filter((key) => rule[key] !== stored[key]);
  if (changed.length === 0) return undefined;
  return `The run chose its rounds under another ${changed.map((key) => `--${key}`).join(" and ")}. These verdicts ` +
    "are valid, but may differ from the run's, and a case that it stopped may be open again.";
}

function unusedOptions({ settings, options }: Judged): string | undefined {
  if (!settings.rule) return undefined;
  const unused: string[] = [];
  if (options.method !== undefined) unused.push(`--method ${options.method}`);
  if ((options.correction ?? "bonferroni") !== "bonferroni") unused.push(`--multitest ${options.correction}`);
  if (unused.length === 0) return undefined;
  return `${unused.join(" and ")} ${unused.length > 1 ? "were" : "was"} not used. The run chose its own rounds, and ` +
    "only its stopping rule allows for that. Other tests need a run with a fixed number of rounds.";
}

function notInterleaved(judged: Judged): string | undefined {
  if (judged.settings.by === "sample") return undefined;
  const apart = withFixedRounds(judged).filter(({ reference, candidate }) =>
    pairSides(reference, candidate).positions.length === 0
  );
  if (apart.length === 0) return undefined;
  return `The sides were not interleaved${shareOf(apart, judged)}, as far as their files show, so drift in the ` +
    "machine can pass for a change.";
}

function otherDevices({ sets, measured }: Judged): string | undefined {
  const devices = differentDevices(sets, measured);
  if (devices.length === 0) return undefined;
  return `The sides ran on different devices (${listSome(devices)}), so a change may be the machine's.`;
}

function otherThreadedTimes({ sets }: Judged): string | undefined {
  if (!specDifferences(...sets).some(({ name }) => name === "threaded times")) return undefined;
  return "The sides use versions of Google Benchmark from before and after 1.9.0, which stopped dividing a threaded " +
    "benchmark's time by its threads. Equal code then differs by that factor. Build both with one version.";
}

function otherTimings(judged: Judged): string | undefined {
  const [before, after] = judged.sets;
  const differences = judged.measured.flatMap(({ reference, candidate }) => {
    const first = reference.result.timing ?? before.timing;
    const second = candidate.result.timing ?? after.timing;
    if (first === undefined || second === undefined || first === second) return [];
    return [`${first} in ${before.label}, ${second} in ${after.label}`];
  });
  if (differences.length === 0) return undefined;
  const ways = distinct(differences).join("; ");
  return `The sides were timed in different ways${shareOf(differences, judged)} (${ways}), ` +
    "which alone can double a short time. Time both in the same way.";
}

function otherUnits({ sets, cases }: Judged): string | undefined {
  const mismatched = cases.filter((item) => item.speedup === undefined && isMismatched(item, sets));
  if (mismatched.length === 0) return undefined;
  const names = listSome(mismatched.map(({ label }) => quoted(label)));
  const both = `${sets[0].label} and ${sets[1].label}`;
  return `${both} differ in the unit or direction of ${names}, so no change was judged there.`;
}

function newlySkipped({ sets, cases }: Judged): string | undefined {
  const dropped = cases.filter(({ verdict, reference }) => verdict === "skipped" && reference?.centre !== undefined);
  if (dropped.length === 0) return undefined;
  return `${sets[1].label} skipped ${plural(dropped.length, "case")} that ran in ${sets[0].label}.`;
}

const CHECKS: readonly ((judged: Judged) => string | undefined)[] = [
  oneProcess,
  tooFewForRanks,
  tooFewForLevels,
  stoppedEarly,
  otherRule,
  unusedOptions,
  notInterleaved,
  otherDevices,
  otherThreadedTimes,
  otherTimings,
  otherUnits,
  newlySkipped,
];

/** The readers' warnings and the comparison's own, as sentences. */
export function findDoubts(judged: Judged): string[] {
  const ofReaders = judged.sets.flatMap(({ warnings = [] }) => warnings);
  return distinct([...ofReaders, ...CHECKS.map((check) => check(judged))]);
}
