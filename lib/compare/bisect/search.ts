// Finds the commit at which a case changed. It halves a line of commits, confirms what that leads to, and, if that is a
// merge, goes on along the merged branch. A branch is judged between its own ends, since it may lack changes of speed
// that the main line had meanwhile.
import { distinct } from "../../core/collections.ts";
import { UserError } from "../../core/errors.ts";
import { compareSets } from "../compare.ts";
import type { CaseComparison, Comparison } from "../types.ts";
import { currentEnds, narrowed, nextCommit, rangeOf } from "./choice.ts";
import { findFault, idOf, lostCommit, readCheck, readStep, sizeOf, sizesOf, soughtChangeOf } from "./reading.ts";
import type {
  Bisection,
  Broken,
  Culprit,
  Line,
  OpenRange,
  Range,
  SearchOptions,
  SearchSpace,
  SoughtChange,
  Step,
  Timed,
  Timing,
} from "./types.ts";

/** An undecided step uses up all its rounds, so after this many the noise is taken to be too high. */
const MOST_UNDECIDED = 3;
/** How often the steps may lead to a commit that is then not confirmed. */
const MOST_CHECKS = 3;
const FEWEST_CHECK_ROUNDS = 10;
/** A smaller part of a change is not named, since any two builds differ a little. */
const LEAST_SHARE = 0.1;

type Answer = Culprit | OpenRange;
type Doubt = OpenRange["cause"];

interface Branch {
  merge: string;
  line: Line;
}

/** The changed cases between any two commits of a check, the lead case first. */
type Check = { kind: "checked"; between(before: string, after: string): CaseComparison[] };

/** As `space.time`, but a commit that gives no figure for the case, or for any, is broken too. */
async function timeOrBroken(space: SearchSpace, timing: Timing): Promise<Timed> {
  const timed = await space.time(timing);
  if (timed.kind === "broken") return timed;
  const faults = timed.sets.flatMap((set, i): Broken | [] => {
    const detail = findFault(set, timing.cases?.[0]);
    return detail === undefined ? [] : { kind: "broken", commit: timing.commits[i] ?? "", detail };
  });
  // If every side fails, naming the first keeps the blame off the commit under test.
  return faults[0] ?? timed;
}

class Search {
  readonly steps: Step[] = [];
  readonly #space: SearchSpace;
  readonly #sought: SoughtChange;
  readonly #options: SearchOptions;

  constructor(space: SearchSpace, sought: SoughtChange, options: SearchOptions) {
    this.#space = space;
    this.#sought = sought;
    this.#options = options;
  }

  #record(step: Step): Step {
    this.steps.push(step);
    this.#space.onStep?.(step);
    return step;
  }

  async #takeStep(commit: string, { good, bad }: Range): Promise<Step> {
    const sought = this.#sought;
    const timed = await timeOrBroken(this.#space, {
      purpose: "step",
      commits: [good, commit, bad],
      cases: [idOf(sought.lead)],
    });
    if (timed.kind === "timed") return this.#record(readStep(commit, timed.sets, { ...this.#options, sought }));
    if (timed.commit !== commit) throw lostCommit(timed);
    return this.#record({ commit, verdict: "skipped", detail: timed.detail });
  }

  async #halve(line: Line, known: Map<string, Step>): Promise<void> {
    for (let commit = nextCommit(line, known); commit !== undefined; commit = nextCommit(line, known)) {
      const open = narrowed(line, known);
      if (open.filter((other) => known.get(other)?.verdict === "undecided").length >= MOST_UNDECIDED) return;
      known.set(commit, await this.#takeStep(commit, currentEnds(line, known)));
    }
  }

  /** Its rounds are fixed beforehand, at twice what the search needed, so that stopping cannot flatter the figures. */
  async #check(given: readonly string[]): Promise<Check | Broken> {
    const sought = this.#sought;
    const lastDecided = this.steps.findLast((step) => "position" in step);
    const needed = Math.max(sought.lead.rounds ?? 0, lastDecided?.rounds ?? 0);
    const rounds = Math.min(this.#options.maxRounds, Math.max(FEWEST_CHECK_ROUNDS, 2 * needed));
    const commits = distinct(given);
    const timed = await timeOrBroken(this.#space, {
      purpose: "check",
      commits,
      cases: sought.changed.map(idOf),
      rounds,
    });
    if (timed.kind === "broken") return timed;
    const between = (before: string, after: string): CaseComparison[] => {
      const [first, second] = [before, after].map((commit) => timed.sets[commits.indexOf(commit)]);
      return first && second && first !== second ? readCheck([first, second], { ...this.#options, sought }) : [];
    };
    return { kind: "checked", between };
  }

  /** Times a commit against its parent, and in the same rounds the ends, of whose change it has a share. */
  async #confirm({ good: parent, bad: commit }: Range, { good, bad }: Range): Promise<Culprit | undefined> {
    const { direction } = this.#sought;
    const check = await this.#check([good, parent, commit, bad]);
    if (check.kind === "broken") throw lostCommit(check);
    const cases = check.between(parent, commit);
    const [lead] = cases;
    const [whole] = check.between(good, bad);
    if (lead?.verdict !== direction || whole?.verdict !== direction) return undefined;
    const shareOf = (part: CaseComparison): number =>
      sizeOf(part.speedup, direction) / sizeOf(whole.speedup, direction);
    if (shareOf(lead) < LEAST_SHARE) return undefined;
    const rest = [{ good, bad: parent }, { good: commit, bad }].filter((range) => {
      const [part] = check.between(range.good, range.bad);
      return part?.verdict === direction && shareOf(part) >= LEAST_SHARE;
    });
    return { kind: "found", commit, parent, cases, lead, share: shareOf(lead), rest };
  }

  /** Compares the ends of a branch, after cutting off those that do not build or run. */
  async #checkBranch(branch: Line): Promise<{ line: Line; lead?: CaseComparison }> {
    let line = branch;
    while (line.length > 1) {
      const { good, bad } = rangeOf(line);
      const check = await this.#check([good, bad]);
      if (check.kind === "checked") return { line, lead: check.between(good, bad)[0] };
      this.#record({ commit: check.commit, verdict: "skipped", detail: check.detail });
      line = line.filter((commit) => commit !== check.commit);
    }
    return { line };
  }

  /** The branches that the commits of a line merge into it. */
  async #branchesAlong(line: Line): Promise<Branch[]> {
    const branches: Branch[] = [];
    if (this.#options.firstParent) return branches;
    for (const [i, merge] of line.entries()) {
      const parent = line[i - 1];
      if (parent === undefined) continue;
      for (const own of await this.#space.branches(merge, parent)) branches.push({ merge, line: own });
    }
    return branches;
  }

  /** Follows a confirmed change into the branch that has most of it. If none has, `doubt` says why one still might. */
  async #searchBranches(change: Culprit, branches: readonly Branch[]): Promise<{ inner?: Answer; doubt?: Doubt }> {
    const { direction } = this.#sought;
    const size = sizeOf(change.lead.speedup, direction);
    let doubt: Doubt | undefined;
    for (const branch of branches) {
      const { line, lead } = await this.#checkBranch(branch.line);
      const own = sizeOf(lead?.speedup, direction);
      if (lead?.verdict === direction && own >= size / 2) {
        const inner = { ...await this.along(line), merge: branch.merge };
        if (inner.kind === "open") return { inner };
        const share = inner.share * change.share * own / size;
        return { inner: { ...inner, share, rest: [...change.rest, ...inner.rest] } };
      }
      if (!lead || line.length < branch.line.length) doubt = "skipped";
      else if (lead.noiseUnknown || sizesOf(lead, direction).most >= sizesOf(change.lead, direction).least) {
        doubt ??= "undecided";
      }
    }
    return { doubt };
  }

  /** A merge is the culprit itself only if its branches plainly lack the change. */
  async #lookInto(culprit: Culprit): Promise<Answer> {
    const step = [culprit.parent, culprit.commit];
    const { inner, doubt } = await this.#searchBranches(culprit, await this.#branchesAlong(step));
    if (inner) return inner;
    return doubt ? { ...await this.#leftOpen(step, doubt), merge: culprit.commit } : culprit;
  }

  /** A merge that does not build may still bring in a branch that does. */
  async #lookPastSkipped(open: Line, ends: Range): Promise<Answer> {
    const branches = await this.#branchesAlong(open);
    const change = branches.length > 0 ? await this.#confirm(rangeOf(open), ends) : undefined;
    const found = change && await this.#searchBranches(change, branches);
    return found?.inner ?? await this.#leftOpen(open, "skipped");
  }

  async #leftOpen(open: Line, cause: Doubt): Promise<OpenRange> {
    const { good, bad } = rangeOf(open);
    return {
      kind: "open",
      cause,
      candidates: this.#options.firstParent ? open.slice(1) : await this.#space.span(good, bad),
    };
  }

  /** Searches a line whose ends are known to differ. */
  async along(line: Line): Promise<Answer> {
    const known = new Map<string, Step>();
    for (let checks = 0; checks < MOST_CHECKS; checks++) {
      await this.#halve(line, known);
      const open = narrowed(line, known);
      const isNoisy = open.some((commit) => known.get(commit)?.verdict === "undecided");
      if (isNoisy) return await this.#leftOpen(open, "undecided");
      if (open.length > 2) return await this.#lookPastSkipped(open, rangeOf(line));
      const culprit = await this.#confirm(rangeOf(open), rangeOf(line));
      if (culprit) return await this.#lookInto(culprit);
      // A search that takes one wrong step ends right beside it, so these two are timed again.
      for (const commit of open) known.delete(commit);
    }
    return await this.#leftOpen(line, "unconfirmed");
  }
}

async function compareEnds({ good, bad }: Range, space: SearchSpace, { compare }: SearchOptions): Promise<Comparison> {
  const timed = await timeOrBroken(space, { purpose: "ends", commits: [good, bad] });
  if (timed.kind === "broken") {
    const name = timed.commit === good ? "GOOD" : "BAD";
    throw new UserError(`${name}, ${timed.commit.slice(0, 12)}, ${timed.detail}. Both ends must build and run.`);
  }
  const [before, after] = timed.sets;
  if (!before || !after) throw new RangeError("Cannot compare the ends: expected a set for each");
  return compareSets(before, after, compare);
}

/** Searches the history from `good` to `bad`, of which it must be an ancestor. The same answers give the same search. */
export async function bisect(range: Range, space: SearchSpace, options: SearchOptions): Promise<Bisection> {
  const line = await space.line(range.good, range.bad);
  const ends = await compareEnds(range, space, options);
  const sought = soughtChangeOf(ends, options.direction);
  if (!sought) return { ...range, ends, steps: [], kind: "unchanged" };
  space.onSought?.(sought);
  const search = new Search(space, sought, options);
  const answer = await search.along(line);
  return { ...range, ...sought, ends, steps: search.steps, answer, kind: "searched" };
}
