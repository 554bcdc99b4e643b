// The judge of two builds.
import { distinct } from "../core/collections.ts";
import { UserError } from "../core/errors.ts";
import { labelKernels } from "../core/kernel_names/labels.ts";
import { listSome, numberedNames, plural, quoted } from "../core/text.ts";
import { type Change, changeOf } from "../kernels/change.ts";
import type { Contents, Kernel } from "../kernels/facts.ts";
import { type Match, matchKernels } from "../kernels/match.ts";
import { type Occupancy, occupancyOf } from "../kernels/occupancy.ts";
import { NO_ANSWER_STATUS } from "../report/no_answer.ts";

/** In the order in which they are shown. `unknown` needs more of a processor whose limits we do not know. */
export const OUTCOMES = ["worse", "unknown", "changed", "new", "gone", "same"] as const;
export type Outcome = typeof OUTCOMES[number];
export const STATUSES = { worse: 1, unknown: NO_ANSWER_STATUS, changed: 0, same: 0 } as const;
/** So many kernels are shown in detail, with their instructions. */
export const MOST_DETAILED = 10;

export interface Build extends Contents {
  label: string;
}

export interface ReviewOptions {
  filter?: RegExp;
  /** The size of block, where the user gave one. */
  threads?: number;
}

export interface InstructionChange {
  name: string;
  reference: number;
  new: number;
}

export interface ReviewedKernel extends Match<Kernel> {
  /** No two kernels have the same. */
  label: string;
  outcome: Outcome;
  /** Absent where it is new or gone. */
  change?: Change;
  occupancies: readonly [Occupancy | undefined, Occupancy | undefined];
  /** Those whose counts changed most. */
  instructions?: readonly InstructionChange[];
}

export interface Review {
  labels: readonly [reference: string, now: string];
  verdict: keyof typeof STATUSES;
  /** The worst first. */
  kernels: readonly ReviewedKernel[];
  warnings: readonly string[];
  /** Remarks that bear on no verdict. */
  notes: readonly string[];
  refusal?: UserError;
}

export function sidesOf({ reference, new: now }: Match<Kernel>): Kernel[] {
  return [reference, now].filter((side) => side !== undefined);
}

function outcomeOf(reference: Kernel, now: Kernel, change: Change): Outcome {
  if (change.startsToSpill || change.losesOccupancy) return "worse";
  const needsMore = now.registers > reference.registers || now.sharedBytes > reference.sharedBytes;
  if (needsMore && change.occupancies.includes(undefined)) return "unknown";
  return change.differs ? "changed" : "same";
}

function judge(match: Match<Kernel>, label: string, threads?: number): ReviewedKernel {
  const { reference, new: now } = match;
  if (!reference || !now) {
    const occupancies = [reference && occupancyOf(reference, threads), now && occupancyOf(now, threads)] as const;
    return { ...match, label, outcome: now ? "new" : "gone", occupancies };
  }
  const change = changeOf(reference, now, threads);
  return { ...match, label, outcome: outcomeOf(reference, now, change), change, occupancies: change.occupancies };
}

function targetsOf(kernels: readonly Kernel[]): string[] {
  return distinct(kernels.map(({ target }) => target));
}

/** A kernel that was built several times is told apart by its processor, and then by its configuration. */
function labelsOf(matches: readonly Match<Kernel>[]): string[] {
  const short = labelKernels(matches.flatMap(({ name, formerName = name }) => [name, formerName]));
  const namesOf = ({ name, formerName = name }: Match<Kernel>): string =>
    distinct([short.get(formerName), short.get(name)]).join(" → ");
  const latest = matches.map((match) => sidesOf(match).at(-1)!);
  const hasTargets = targetsOf(latest).length > 1;
  const labels = matches.map((match, i) => `${namesOf(match)}${hasTargets ? ` on ${latest[i]!.target}` : ""}`);
  const uses = new Map<string, number>();
  for (const label of labels) uses.set(label, (uses.get(label) ?? 0) + 1);
  const variantAt = (i: number): string => latest[i]!.variant ? ` (${latest[i]!.variant})` : "";
  return numberedNames(labels.map((label, i) => uses.get(label) === 1 ? label : label + variantAt(i)));
}

function warningsOf(builds: readonly Build[], kernels: readonly ReviewedKernel[]): string[] {
  const about = (holds: (kernel: ReviewedKernel) => unknown, text: string): string[] => {
    const labels = kernels.filter(holds).map(({ label }) => label);
    return labels.length === 0 ? [] : [`${text}: ${listSome(labels)}.`];
  };
  const hidesSpills = (side: Kernel): boolean => (side.spillStoreBytes ?? side.spilledRegisters) === undefined;
  return [
    ...builds.filter(({ uncompiled }) => uncompiled > 0).map(({ label, uncompiled }) =>
      `${label} has ${plural(uncompiled, "module")} of only PTX or bitcode, whose kernels are left out.`
    ),
    ...about((kernel) => targetsOf(sidesOf(kernel)).length > 1, "The two builds are for different processors"),
    ...about(({ isByRank }) => isByRank, "Builds of one kernel that nothing tells apart are paired by their registers"),
    ...about(
      (kernel) => sidesOf(kernel).some(({ isUnlinked }) => isUnlinked),
      "Relocatable code does not count what it calls until it is linked",
    ),
    ...about(
      (kernel) => kernel.outcome === "worse" && sidesOf(kernel).some(hidesSpills),
      "Older cubins do not tell spills from local arrays, so a stack that grows counts as spilling",
    ),
    ...about(
      (kernel) => kernel.occupancies.filter(Boolean).length < sidesOf(kernel).length,
      "Occupancy is not known for this processor",
    ),
  ];
}

function refusalOf(reference: Build, now: Build, kernels: readonly ReviewedKernel[]): UserError | undefined {
  if (kernels.some(({ change }) => change)) return undefined;
  const [before, after] = [reference, now].map((build) => `${build.label} (${listSome(targetsOf(build.kernels))})`);
  return new UserError(`Nothing to compare: no kernel is in both ${before} and ${after}. Give two builds of one code.`);
}

export function reviewBuilds(reference: Build, now: Build, { filter, threads }: ReviewOptions): Review {
  const all = matchKernels(reference.kernels, now.kernels);
  const labels = labelsOf(all);
  const namesOf = (
    kernel: ReviewedKernel,
  ): string[] => [kernel.name, kernel.label, ...sidesOf(kernel).flatMap(({ name, target }) => [name, target])];
  const kernels = all.map((match, i) => judge(match, labels[i]!, threads))
    .filter((kernel) => !filter || namesOf(kernel).some((name) => filter.test(name)))
    .sort((a, b) => OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome) || (a.label < b.label ? -1 : 1));
  const worst = kernels[0]?.outcome;
  if (!worst) throw new UserError(`--filter ${quoted(filter?.source ?? "")} matches no kernel. Try a shorter one.`);
  return {
    labels: [reference.label, now.label],
    verdict: worst === "new" || worst === "gone" ? "changed" : worst,
    kernels,
    warnings: warningsOf([reference, now], kernels),
    notes: [],
    refusal: refusalOf(reference, now, kernels),
  };
}
