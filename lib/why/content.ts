// A review for other programs, as docs/why.md describes it.
import type { Cell } from "../core/csv.ts";
import { factsOf, type Kernel } from "../kernels/facts.ts";
import type { Occupancy } from "../kernels/occupancy.ts";
import type { Content, Test, TestSuite } from "../report/findings.ts";
import { noAnswerTest } from "../report/no_answer.ts";
import { bannerOf, blocksOfReview, describeInstructions, describeKernel } from "./blocks.ts";
import type { Review, ReviewedKernel } from "./review.ts";

const SIDE_COLUMNS = [
  "target",
  "registers",
  "spillStoreBytes",
  "spilledRegisters",
  "stackBytes",
  "sharedBytes",
  "occupancy",
  "limitedBy",
  "blockThreads",
] as const;

type SideRecord = Readonly<Record<string, string | number | boolean | null>>;

function recordOf(kernel: Kernel | undefined, occupancy: Occupancy | undefined): SideRecord | null {
  if (!kernel) return null;
  const { name: symbol, ...facts } = factsOf(kernel);
  return {
    symbol,
    ...facts,
    occupancy: occupancy ? occupancy.warps / occupancy.mostWarps : null,
    warps: occupancy?.warps ?? null,
    limitedBy: occupancy?.limitedBy ?? null,
    blockThreads: occupancy?.threads ?? null,
  };
}

function recordsOf(
  { reference, new: now, occupancies }: ReviewedKernel,
): Record<"reference" | "new", SideRecord | null> {
  return { reference: recordOf(reference, occupancies[0]), new: recordOf(now, occupancies[1]) };
}

function jsonOf({ verdict, labels: [reference, now], kernels, warnings, refusal }: Review): object {
  return {
    format: "wavekit-why",
    version: 1,
    verdict: refusal ? "empty" : verdict,
    reference,
    new: now,
    warnings,
    kernels: kernels.map((kernel) => ({
      name: kernel.name,
      label: kernel.label,
      outcome: kernel.outcome,
      sameCode: kernel.change?.sameCode ?? null,
      startsToSpill: kernel.change?.startsToSpill ?? false,
      losesOccupancy: kernel.change?.losesOccupancy ?? false,
      change: describeKernel(kernel),
      ...recordsOf(kernel),
      instructions: kernel.instructions,
    })),
  };
}

function rowsOf({ kernels }: Review): Cell[][] {
  const sideTitles = ["reference", "new"].flatMap((side) => SIDE_COLUMNS.map((column) => `${side}.${column}`));
  const rows = kernels.map((kernel) => {
    const sides = Object.values(recordsOf(kernel)).flatMap((side) => SIDE_COLUMNS.map((column) => side?.[column]));
    const cells = [
      kernel.label,
      kernel.outcome,
      kernel.change?.sameCode,
      describeKernel(kernel),
      ...sides,
      kernel.name,
    ];
    return cells.map((cell) => typeof cell === "boolean" ? Number(cell) : cell ?? undefined);
  });
  return [["label", "outcome", "sameCode", "change", ...sideTitles, "name"], ...rows];
}

function testOf(kernel: ReviewedKernel): Test {
  const { label: name, outcome, change } = kernel;
  const message = [describeKernel(kernel), describeInstructions(kernel)].filter(Boolean).join(". ");
  if (outcome === "unknown") return noAnswerTest({ name }, message);
  return {
    name,
    outcome: outcome === "worse" ? "failure" : change ? "passed" : "skipped",
    type: change?.startsToSpill ? "spills" : "occupancy",
    message,
  };
}

function testsOf(review: Review): TestSuite[] {
  const { title, text } = bannerOf(review);
  return [{ name: "why", tests: review.kernels.map(testOf), output: [`${title}: ${text}`, ...review.warnings] }];
}

export function contentOfReview(review: Review): Content {
  return {
    title: `Kernels from ${review.labels[0]} to ${review.labels[1]}`,
    blocks: (medium) => blocksOfReview(review, medium),
    json: () => jsonOf(review),
    rows: () => rowsOf(review),
    tests: () => testsOf(review),
  };
}
