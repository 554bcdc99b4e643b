import { nameOf } from "../core/sweep/parameters.ts";
import { isTuning, type SweepSide } from "../core/sweep/sweep.ts";
import { gpusOf, type PlanDraft } from "../experiment/measure.ts";
import { recordFiles } from "../kernels/record.ts";
import type { Work } from "../run/plan.ts";
import { fingerprintFile } from "../system/fingerprint.ts";
import type { DuelJob, DuelSide } from "./job.ts";
import type { DuelSettings } from "./settings.ts";
import { findUses } from "./sources.ts";

/** Cases share a process, since starting a GPU takes longer than timing them. Each GPU or Slurm job gets a share. */
function shareOut(job: DuelJob, shares: number): Work<DuelJob>[] {
  return Array.from({ length: shares }, (_, share) => {
    const cases = job.cases.filter((_, i) => i % shares === share);
    return {
      id: `cases ${share + 1} of ${shares}`,
      cases: cases.map(({ id }) => ({ id, name: id })),
      jobs: [{ sides: job.sides.map(({ name }) => name), isDivisible: true, data: { ...job, cases } }],
    };
  });
}

export async function planDuel({ job, sweep, run: { where } }: DuelSettings): Promise<PlanDraft<DuelJob>> {
  const { sides, inputs, method, python, cases } = job;
  const sources = [...sides.map(({ source }) => source), ...inputs ? [inputs] : []];
  const { files, nativeFiles, preload } = findUses(sources);
  const seats = where.kind === "slurm" ? where.shards : (await gpusOf(where)).length;
  const shares = Math.max(1, Math.min(seats, cases.length));
  const libraries = new Map(sides.map(({ name, source }) => [name, findUses([source]).nativeFiles]));
  return {
    tool: "duel",
    goal: isTuning(sweep) ? "winner" : undefined,
    work: shareOut({ ...job, files, preload }, shares),
    extra: await recordFiles(libraries),
    settings: { ...method, python, inputs },
    inputs: {
      functions: [...new Set(sides.map(({ text }) => text))],
      numberOfGpusOrShards: shares,
      nativeFiles: nativeFiles.map((path) => `${path} ${fingerprintFile(path)}`),
    },
  };
}

/** The sides as a sweep's reports know them. `side` says which function, where the values alone would not. */
export function toSweepSides(sides: readonly DuelSide[]): SweepSide[] {
  return sides.map(({ name, values }, place) => {
    if (place === 0) return { name, values: { side: name }, isOutsider: true };
    const own = nameOf(values);
    return { name, values: name === own ? values : { side: name.slice(0, -own.length - 1), ...values } };
  });
}
