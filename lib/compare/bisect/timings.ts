// The timings that a search asks for, and what each of them tells it.
import { distinct } from "../../core/collections.ts";
import type { CaseComparison } from "../types.ts";
import { directionByLimit, findFault, idOf, isPastLimit, lostCommit, readCheck, readStep } from "./reading.ts";
import type { Broken, Line, Range, SearchOptions, SearchSpace, SoughtChange, Step, Timed, Timing } from "./types.ts";

const FEWEST_CHECK_ROUNDS = 10;
/** Each of these costs the time limit. */
const ROUNDS_PAST_LIMIT = 2;

/** The changed cases between any two commits of a check, the lead case first. */
export interface Check {
  kind: "checked";
  between(before: string, after: string): CaseComparison[];
}

/**
 * As `space.time`, but a commit that gives no figure for the case, or for any, is broken too. One of `mayBeSlow` that
 * only passes the time limit is not.
 */
export async function timeOrBroken(space: SearchSpace, timing: Timing, mayBeSlow: Line = []): Promise<Timed> {
  const timed = await space.time(timing);
  if (timed.kind === "broken") return timed;
  const id = timing.cases?.[0];
  const faults = timed.sets.flatMap((set, i): Broken | [] => {
    const commit = timing.commits[i] ?? "";
    const detail = mayBeSlow.includes(commit) && isPastLimit(set, id) ? undefined : findFault(set, id);
    return detail === undefined ? [] : { kind: "broken", commit, detail };
  });
  // If every side fails, naming the first keeps the blame off the commit under test.
  return faults[0] ?? timed;
}

/** Times commits for one search, and keeps its steps. */
export class Timings {
  readonly steps: Step[] = [];
  readonly #space: SearchSpace;
  readonly #sought: SoughtChange;
  readonly #options: SearchOptions;
  /** The end of the whole range that is within the time limit. */
  readonly #fastEnd: string;

  constructor(space: SearchSpace, sought: SoughtChange, range: Range, options: SearchOptions) {
    this.#space = space;
    this.#sought = sought;
    this.#options = options;
    this.#fastEnd = this.#bySpeed(range).fast;
  }

  #bySpeed({ good, bad }: Range): { fast: string; slow: string } {
    return this.#sought.direction === "slower" ? { fast: good, slow: bad } : { fast: bad, slow: good };
  }

  record(step: Step): Step {
    this.steps.push(step);
    this.#space.onStep?.(step);
    return step;
  }

  /** Whether the time limit hides the size of the change across a range. */
  isHidden(range: Range): boolean {
    const { slow } = this.#bySpeed(range);
    const step = this.steps.findLast(({ commit }) => commit === slow);
    return Boolean(this.#sought.pastLimit || (step && "pastLimit" in step && step.pastLimit));
  }

  /** Finds which of two ends a commit resembles. An end that passes the time limit is not run again. */
  async step(commit: string, { good, bad }: Range): Promise<Step> {
    const sought = this.#sought;
    const id = idOf(sought.lead);
    const timing: Timing = sought.pastLimit
      ? { purpose: "step", commits: [this.#fastEnd, commit], cases: [id], rounds: 1 }
      : { purpose: "step", commits: [good, commit, bad], cases: [id] };
    const timed = await timeOrBroken(this.#space, timing, [commit]);
    if (timed.kind === "broken") {
      if (timed.commit !== commit) throw lostCommit(timed);
      return this.record({ commit, verdict: "skipped", detail: timed.detail });
    }
    const pastLimit = isPastLimit(timed.sets[1], id);
    if (!pastLimit && !sought.pastLimit) return this.record(readStep(commit, timed.sets, { ...this.#options, sought }));
    const isBad = pastLimit === (sought.direction === "slower");
    return this.record({ commit, verdict: isBad ? "bad" : "good", rounds: 1, position: Number(isBad), pastLimit });
  }

  /** Its rounds are fixed beforehand, at twice what the search needed, so that stopping cannot flatter the figures. */
  async check(given: readonly string[]): Promise<Check | Broken> {
    const sought = this.#sought;
    const lastDecided = this.steps.findLast((step) => "position" in step);
    const needed = Math.max(sought.lead.rounds ?? 0, lastDecided?.rounds ?? 0);
    const rounds = Math.min(this.#options.maxRounds, Math.max(FEWEST_CHECK_ROUNDS, 2 * needed));
    return await this.#compare({ purpose: "check", commits: distinct(given), cases: sought.changed.map(idOf), rounds });
  }

  /** The lead case across a range, if its slower end passes the time limit every time, and the other never does. */
  async checkLimit(range: Range): Promise<CaseComparison | Broken | undefined> {
    const { fast, slow } = this.#bySpeed(range);
    const cases = [idOf(this.#sought.lead)];
    // The first side shows which cases there are.
    const commits = distinct([this.#fastEnd, fast, slow]);
    const check = await this.#compare({ purpose: "check", commits, cases, rounds: ROUNDS_PAST_LIMIT }, [fast, slow]);
    if (check.kind === "broken") return check;
    const [lead] = check.between(range.good, range.bad);
    return lead && directionByLimit(lead) === this.#sought.direction ? lead : undefined;
  }

  async #compare(timing: Timing, mayBeSlow?: Line): Promise<Check | Broken> {
    const timed = await timeOrBroken(this.#space, timing, mayBeSlow);
    if (timed.kind === "broken") return timed;
    const context = { ...this.#options, sought: this.#sought };
    const between = (before: string, after: string): CaseComparison[] => {
      const [first, second] = [before, after].map((commit) => timed.sets[timing.commits.indexOf(commit)]);
      return first && second && first !== second ? readCheck([first, second], context) : [];
    };
    return { kind: "checked", between };
  }
}
