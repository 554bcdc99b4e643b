// Whether the new side fails more often than the reference.
import { type CaseResult, isFailure } from "../core/result_set.ts";
import { moreOftenP, type Share } from "../stats/counts.ts";

/** Where both sides fail at times, the candidate now fails if chance explains its excess less often than this. */
const FAILS_MORE_P = 0.025;

/** Short of that, the question stays open while it fails this often, and this many times as often as the reference. */
const SUSPECT = { count: 2, share: 0.2, times: 2 } as const;

/** How many processes gave a figure and did not fail. One that fails after its figure is in both lists. */
export function countSound({ observations, failures }: CaseResult): number {
  const failed = new Set(failures.flatMap(({ run, round }) => round === undefined ? [] : `${run} ${round}`));
  return observations.filter(({ run, round }) => !failed.has(`${run} ${round}`)).length;
}

function failedShare(result: CaseResult): Share {
  const count = result.failures.filter(isFailure).length;
  return { count, of: count + countSound(result) };
}

/** Whether the reference ran, and the candidate fails where it did not, or always, or far more often. */
export function nowFails(reference: CaseResult, candidate: CaseResult): boolean {
  if (reference.observations.length === 0 || !candidate.failures.some(isFailure)) return false;
  const before = failedShare(reference);
  const after = failedShare(candidate);
  return before.count === 0 || after.count === after.of || moreOftenP(before, after) <= FAILS_MORE_P;
}

/** Whether the candidate seems to fail far more often than the reference, and it takes more rounds to be sure. */
export function mayFailMore(reference: CaseResult, candidate: CaseResult): boolean {
  if (reference.observations.length === 0 || candidate.failures.length < SUSPECT.count) return false;
  const before = failedShare(reference);
  const after = failedShare(candidate);
  const least = Math.max(SUSPECT.share, SUSPECT.times * before.count / before.of);
  return after.count >= SUSPECT.count && after.count / after.of >= least && !nowFails(reference, candidate);
}
