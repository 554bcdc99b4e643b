import { hashText, seededRandom, shuffled } from "../core/random.ts";
import { isUnlisted, type Job, type Work } from "./plan.ts";

/**
 * The jobs of a work in the order of one round. Each block of as many rounds as there are jobs rotates one shuffle, so
 * that every side takes every place equally often.
 */
export function jobsInOrder<Data>(work: Work<Data>, round: number, seed: number): readonly Job<Data>[] {
  const { id, jobs } = work;
  if (jobs.length < 2) return jobs;
  const block = Math.floor(round / jobs.length);
  // The reference goes first at the very start, since it shows which cases the other sides must have.
  const isFixed = block === 0 && isUnlisted(work);
  const order = isFixed ? jobs : shuffled(jobs, seededRandom(`${seed} ${block} ${id}`));
  const turn = round % jobs.length;
  return [...order.slice(turn), ...order.slice(0, turn)];
}

/** Shuffles the cases of a process anew for each round. Any two keep their order on every side, whichever others run. */
export function casesInOrder(ids: readonly string[], round: number, seed: number): readonly string[] {
  if (ids.length < 2) return ids;
  const ranked = ids.map((id) => ({ id, rank: hashText(`${seed} ${round} ${id}`) }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ id }) => id);
}
