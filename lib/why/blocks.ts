// A review in words and tables.
import type { Verdict } from "../compare/types.ts";
import { right } from "../core/table.ts";
import { plural } from "../core/text.ts";
import { percentOf, spills } from "../kernels/change.ts";
import type { Kernel } from "../kernels/facts.ts";
import type { Occupancy } from "../kernels/occupancy.ts";
import { type Banner, type Block, group, type Medium, paragraphs, type Row } from "../report/blocks.ts";
import { NO_ANSWER_TITLE } from "../report/no_answer.ts";
import { MOST_DETAILED, type Outcome, OUTCOMES, type Review, type ReviewedKernel, sidesOf } from "./review.ts";

const TONES: Readonly<Partial<Record<Outcome, Verdict>>> = { worse: "slower", unknown: "inconclusive" };
const TITLES = { worse: "WORSE", unknown: NO_ANSWER_TITLE, changed: "CHANGED", same: "SAME" } as const;
const MOST_ROWS = { terminal: 40, comment: 500, paper: 500, page: Infinity, svg: 0 } as const;

const COLUMNS = [
  { title: "kernel", wide: true },
  { title: "outcome", toned: true },
  ...["registers", "spilled", "stack", "shared", "occupancy"].map(right),
  { title: "limited by", minor: true },
  { ...right("block"), minor: true },
  { title: "code" },
];

function describeOverall({ kernels, verdict, labels: [reference] }: Review): string {
  const all = plural(kernels.length, "kernel");
  const countOf = (holds: (kernel: ReviewedKernel) => unknown): number => kernels.filter(holds).length;
  if (verdict === "same") {
    const what = kernels.every(({ change }) => change?.sameCode) ? "machine code" : "registers and memory";
    return `${all} with the same ${what} as in ${reference}`;
  }
  if (verdict === "changed") {
    const spilling = countOf((kernel) => !kernel.reference && kernel.new && spills(kernel.new));
    const rest = spilling > 0 ? `, but ${plural(spilling, "new one spills", "new ones spill")}` : "";
    return `no kernel starts to spill or loses occupancy${rest}`;
  }
  if (verdict === "unknown") {
    return `occupancy may have fallen in ${countOf(({ outcome }) => outcome === "unknown")} of ${all}`;
  }
  const faults = [
    [countOf(({ change }) => change?.startsToSpill), "starts to spill", "start to spill"],
    [countOf(({ change }) => change?.losesOccupancy), "loses occupancy", "lose occupancy"],
  ] as const;
  return `of ${all}, ${faults.filter(([n]) => n > 0).map(([n, one, many]) => plural(n, one, many)).join(", and ")}`;
}

export function bannerOf(review: Review): Banner {
  if (review.refusal) {
    return { kind: "banner", tone: "unmatched", title: "NOTHING TO COMPARE", text: "no kernel is in both" };
  }
  const { verdict } = review;
  return { kind: "banner", tone: TONES[verdict] ?? "same", title: TITLES[verdict], text: describeOverall(review) };
}

function describeCounts({ kernels, labels: [reference, now] }: Review): string {
  const counts = OUTCOMES.map((wanted) =>
    [kernels.filter(({ outcome }) => outcome === wanted).length, wanted] as const
  );
  return `From ${reference} to ${now}: ${counts.filter(([n]) => n > 0).map((count) => count.join(" ")).join(", ")}.`;
}

/** What a kernel's change is, or that it is new or gone. */
export function describeKernel({ change, outcome }: ReviewedKernel): string {
  return change?.text ?? outcome;
}

export function describeInstructions({ instructions }: ReviewedKernel): string | undefined {
  if (instructions?.length === 0) return "Each instruction is as frequent as before.";
  const counts = instructions?.map((change) => `${change.name} ${change.reference} → ${change.new}`);
  return counts && `Instructions: ${counts.join(", ")}.`;
}

function describeSpills({ spillStoreBytes, spilledRegisters, spilledScalarRegisters }: Kernel): string {
  if (spilledRegisters === undefined) return String(spillStoreBytes ?? "?");
  const kinds = [
    spilledRegisters && `${spilledRegisters} VGPRs`,
    spilledScalarRegisters && `${spilledScalarRegisters} SGPRs`,
  ];
  return kinds.filter(Boolean).join(" + ") || "0";
}

function rowOf(kernel: ReviewedKernel): Row {
  const { label, outcome, change, occupancies } = kernel;
  const fromTo = (values: readonly (string | number)[]): string => [...new Set(values)].join(" → ");
  const known = occupancies.filter((occupancy): occupancy is Occupancy => occupancy !== undefined);
  const sides = sidesOf(kernel);
  const cells = [
    label,
    outcome,
    fromTo(sides.map(({ registers }) => registers)),
    fromTo(sides.map(describeSpills)),
    fromTo(sides.map(({ stackBytes }) => stackBytes)),
    fromTo(sides.map(({ sharedBytes }) => sharedBytes)),
    fromTo(known.map(percentOf)) || "?",
    known.at(-1)?.limitedBy ?? "",
    fromTo(known.map(({ threads }) => threads)),
    change?.sameCode === undefined ? "" : change.sameCode ? "same" : "differs",
  ];
  return { cells, tone: TONES[outcome] };
}

function detailsOf(kernels: readonly ReviewedKernel[]): Block[] {
  return kernels.slice(0, MOST_DETAILED).filter(({ change }) => change?.differs).map((kernel) => {
    const lines = [describeKernel(kernel), describeInstructions(kernel) ?? []].flat();
    return { ...group(...paragraphs(lines)), title: kernel.label, tone: TONES[kernel.outcome] };
  });
}

export function blocksOfReview(review: Review, medium: Medium | "terminal"): Block[] {
  const { kernels, warnings, notes } = review;
  const rows = kernels.slice(0, MOST_ROWS[medium]).map(rowOf);
  const more = kernels.length - rows.length;
  const remarks = [
    "Sizes are bytes. Shared memory that is asked for at the launch counts only for Triton's kernels.",
    ...more > 0 ? [`${more} more are in --html, --csv and --json. --filter narrows the list.`] : [],
    ...notes,
  ];
  return [
    group(bannerOf(review), ...paragraphs([describeCounts(review)]), ...paragraphs(warnings, "warning")),
    ...detailsOf(kernels),
    group({ kind: "table", columns: COLUMNS, rows }, ...remarks.map((text): Block => ({ kind: "footnote", text }))),
  ];
}
