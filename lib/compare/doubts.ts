// The reasons to doubt a comparison. Each function looks for one, and gives a sentence or nothing.
import { distinct, groupBy } from "../core/collections.ts";
import { listSome, plural, quoted } from "../core/text.ts";
import { leastP, loneAlpha } from "./evidence.ts";
import { BEYOND_NOISE } from "./limits.ts";
import { differentDevices } from "./machines.ts";
import { pairSides } from "./pairing.ts";
import { describeUnsteady } from "./parts/breakdown.ts";
import { RULE_NAME } from "./stopping.ts";
import type { CompareOptions, MeasuredCase, Sets, Settings } from "./types.ts";

const MORE_ROUNDS = "Run both sides in turn, 10 times or more.";

/** A comparison whose cases have their verdicts. */
export interface Judged {
  sets: Sets;
  /** The cases that have a speedup. */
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
  return `With so few ${what}${shareOf(blind, judged)}, the ${method} test cannot find a lone change significant` +
    `${by === "sample" ? ", however large it is" : ", so only a plainly large one is called"}. ${advice}.`;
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

const CHECKS: readonly ((judged: Judged) => string | undefined)[] = [
  oneProcess,
  tooFewForRanks,
  otherRule,
  unusedOptions,
  notInterleaved,
  otherDevices,
];

/** The readers' warnings and the comparison's own, as sentences. */
export function findDoubts(judged: Judged): string[] {
  const ofReaders = judged.sets.flatMap(({ warnings = [] }) => warnings);
  const unsteady = judged.sets.flatMap(({ cases, label }) => cases.map((item) => describeUnsteady(item, label)));
  return distinct([...ofReaders, ...unsteady, ...CHECKS.map((check) => check(judged))]);
}
