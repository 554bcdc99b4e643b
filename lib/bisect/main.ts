import { join } from "node:path";
import { openProject, type Project } from "../build/commits/checkouts.ts";
import type { Repository } from "../build/commits/repository.ts";
import { bisect } from "../compare/bisect/search.ts";
import type { Bisection, Range, SearchSpace } from "../compare/bisect/types.ts";
import { distinct } from "../core/collections.ts";
import { UserError } from "../core/errors.ts";
import { printable } from "../core/text.ts";
import { checkCluster, gpusOf } from "../experiment/measure.ts";
import { publish } from "../experiment/publish.ts";
import { checkReports } from "../experiment/report_files.ts";
import { hasNothingToAdd, measuringAgain } from "../experiment/resuming.ts";
import { LeftAsAsked } from "../run/executor.ts";
import { makeFolder } from "../system/files.ts";
import { tryLock } from "../system/lock.ts";
import { note } from "../system/terminal.ts";
import { CommitTimer } from "./commit_timer.ts";
import type { BisectFlags } from "./flags.ts";
import { branchesOf, lineBetween, resolveRange, resolveSkips, spanBetween, subjectsOf } from "./history.ts";
import { describeSought, describeStep } from "./report/blocks.ts";
import { judgeBisection } from "./report/findings.ts";
import { type BisectSettings, bisectSettingsOf } from "./settings.ts";
import { type BisectState, readState, statePath, stateToUse, timingPrefixes } from "./state.ts";
import { undoingOf } from "./undoing.ts";

function searchSpaceOf(repository: Repository, timer: CommitTimer, skipped: ReadonlySet<string>): SearchSpace {
  return {
    line: (from, to) => lineBetween(repository, from, to),
    branches: (commit, parent) => branchesOf(repository, commit, parent),
    span: (from, to) => spanBetween(repository, from, to),
    undoing: (range, later) => undoingOf(repository, range, later),
    time(timing) {
      const commit = timing.commits.find((one) => skipped.has(one));
      return commit ? Promise.resolve({ kind: "broken", commit, detail: "is named by --skip" }) : timer.time(timing);
    },
    onSought: (sought) => note(printable(describeSought(sought))),
    onStep: (step) => note(printable(describeStep(step))),
  };
}

/** This takes no lock, so that it works while another process waits for the jobs. */
async function cancelJobs(project: Project, settings: BisectSettings): Promise<never> {
  const state = readState(settings.out);
  if (state?.latest) await new CommitTimer(project, settings, state).time(state.latest, state.latest.name);
  throw new LeftAsAsked("The output has no Slurm jobs, so nothing was cancelled.");
}

async function search(project: Project, range: Range, settings: BisectSettings): Promise<Bisection> {
  const { out, run } = settings;
  const skipped = await resolveSkips(project.repository, settings.skips, range);
  makeFolder(out);
  const lock = await tryLock(`${statePath(out)}.lock`);
  if (!lock) throw new UserError(`Another bisect is writing to ${out}. Wait for it to end, or choose another -o.`);
  try {
    const earlier = readState(out);
    await checkCluster(run, earlier?.latest ? [join(out, earlier.id, earlier.latest.name, "/")] : []);
    const isOver = (state: BisectState): boolean =>
      timingPrefixes(out, state).every((prefix) => hasNothingToAdd(run, [prefix])) &&
      (run.action === "resume" || (run.action === "retry" && state.unbuilt.length === 0));
    const due = earlier?.isDone && isOver(earlier) ? measuringAgain(run) : run;
    const state = stateToUse(range, earlier, { out, action: due.action });
    const timer = new CommitTimer(project, { ...settings, run: { ...run, action: due.action } }, state);
    timer.save({ isDone: undefined });
    const bisection = await bisect(range, searchSpaceOf(project.repository, timer, skipped), settings.search);
    timer.save({ isDone: true });
    note(`The results of each timing are in ${timer.folder}.`);
    if (bisection.kind !== "searched" || bisection.answer.kind !== "found") return bisection;
    return { ...bisection, answer: { ...bisection.answer, notes: timer.describeKernels(bisection.answer) } };
  } finally {
    lock.release();
  }
}

function commitsIn(bisection: Bisection): string[] {
  const tried = bisection.steps.map(({ commit }) => commit);
  if (bisection.kind !== "searched") return tried;
  const { answer } = bisection;
  const reverted = bisection.reverted.map(({ commit }) => commit);
  return distinct([
    ...tried,
    ...reverted,
    answer.merge,
    ...answer.kind === "found" ? [answer.commit] : answer.candidates,
  ]);
}

/** Finds the commit that changed a benchmark's speed. Gives the exit status. */
export async function runBisect(flags: BisectFlags): Promise<number> {
  const settings = await bisectSettingsOf(flags);
  const { run, out, reports } = settings;
  await checkReports(reports, [statePath(out)]);
  await gpusOf(run.where);

  const project = await openProject(settings.builds);
  const { repository } = project;
  const range = await resolveRange(repository, settings.refs);
  if (run.action === "cancel") return await cancelJobs(project, settings);
  const bisection = await search(project, range, settings);

  const messages = await subjectsOf(repository, commitsIn(bisection));
  return await publish(judgeBisection(bisection, { messages, hasAutoRounds: run.rounds.kind === "auto" }), reports);
}
