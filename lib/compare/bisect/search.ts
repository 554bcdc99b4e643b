// Finds the commit at which a case changed. It halves a line of commits, confirms what that leads to, and, if that is a
// merge, goes on along the merged branch. A branch is judged between its own ends, since it may lack changes of speed
// that the main line had meanwhile.
import { UserError } from "../../core/errors.ts";
import { shortHash } from "../../core/text.ts";
import { compareSets } from "../compare.ts";
import type { CaseComparison, Comparison } from "../types.ts";
import { currentEnds, narrowed, nextCommit, rangeOf } from "./choice.ts";
import {
  findFault,
  isPastLimit,
  lostCommit,
  oppositeOf,
  sizeOfCase,
  sizesOf,
  soughtChangeOf,
  unjudgedOf,
} from "./reading.ts";
import { findRevert } from "./reverts.ts";
import { timeOrBroken, Timings } from "./timings.ts";
import type {
  Bisection,
  Culprit,
  Line,
  OpenRange,
  Range,
  Reverted,
  SearchOptions,
  SearchSpace,
  SoughtChange,
  Step,
} from "./types.ts";

/** An undecided step uses up all its rounds, so after this many the noise is taken to be too high. */
const MOST_UNDECIDED = 3;
/** How often the steps may lead to a commit that is then not confirmed. */
const MOST_CHECKS = 3;
/** A smaller part of a change is not named, since any two builds differ a little. */
const LEAST_SHARE = 0.1;
/** With a larger share, much of a commit's change is gone, and what stands may well be another's. */
const MOST_SHARE = 1.5;

type Answer = Culprit | OpenRange;
type Doubt = OpenRange["cause"];

interface Branch {
  merge: string;
  line: Line;
}

class Search {
  readonly reverted: Reverted[] = [];
  readonly timings: Timings;
  readonly #space: SearchSpace;
  readonly #sought: SoughtChange;
  readonly #options: SearchOptions;

  constructor(space: SearchSpace, sought: SoughtChange, range: Range, options: SearchOptions) {
    this.#space = space;
    this.#sought = sought;
    this.#options = options;
    this.timings = new Timings(space, sought, range, options);
  }

  async #halve(line: Line, known: Map<string, Step>): Promise<void> {
    for (let commit = nextCommit(line, known); commit !== undefined; commit = nextCommit(line, known)) {
      const open = narrowed(line, known);
      if (open.filter((other) => known.get(other)?.verdict === "undecided").length >= MOST_UNDECIDED) return;
      known.set(commit, await this.timings.step(commit, currentEnds(line, known)));
    }
  }

  async #confirmPastLimit(range: Range): Promise<Culprit | undefined> {
    const lead = await this.timings.checkLimit(range);
    if (lead && "kind" in lead) throw lostCommit(lead);
    return lead && { kind: "found", commit: range.bad, parent: range.good, cases: [lead], lead, rest: [] };
  }

  /** Times a commit against its parent, and in the same rounds the ends, of whose change it has a share. */
  async #confirm({ good: parent, bad: commit }: Range, { good, bad }: Range): Promise<Culprit | undefined> {
    const { direction } = this.#sought;
    const change = { good: parent, bad: commit };
    if (this.timings.isHidden(change)) return await this.#confirmPastLimit(change);
    const check = await this.timings.check([good, parent, commit, bad]);
    if (check.kind === "broken") throw lostCommit(check);
    const cases = check.between(parent, commit);
    const [lead] = cases;
    const [whole] = check.between(good, bad);
    if (lead?.verdict !== direction || whole?.verdict !== direction) return undefined;
    const shareOf = (part: CaseComparison): number => sizeOfCase(part, direction) / sizeOfCase(whole, direction);
    if (shareOf(lead) < LEAST_SHARE) return undefined;
    const rest = [{ good, bad: parent }, { good: commit, bad }].filter((range) => {
      const [part] = check.between(range.good, range.bad);
      return part?.verdict === direction && shareOf(part) >= LEAST_SHARE;
    });
    const [later] = check.between(commit, bad);
    const isUndone = shareOf(lead) > MOST_SHARE && later?.verdict === oppositeOf(direction);
    return { kind: "found", commit, parent, cases, lead, share: shareOf(lead), rest, isUndone };
  }

  /** Compares the ends of a branch, after cutting off those that do not build or run. */
  async #checkBranch(branch: Line): Promise<{ line: Line; lead?: CaseComparison }> {
    let line = branch;
    while (line.length > 1) {
      const { good, bad } = rangeOf(line);
      const check = await this.timings.check([good, bad]);
      if (check.kind === "checked") return { line, lead: check.between(good, bad)[0] };
      this.timings.record({ commit: check.commit, verdict: "skipped", detail: check.detail });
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
    const size = sizeOfCase(change.lead, direction);
    let doubt: Doubt | undefined;
    for (const branch of branches) {
      if (change.share === undefined) {
        const lead = await this.timings.checkLimit(rangeOf(branch.line));
        if (lead && "kind" in lead) doubt = "skipped";
        else if (lead) return { inner: { ...await this.along(branch.line), merge: branch.merge } };
        continue;
      }
      const { line, lead } = await this.#checkBranch(branch.line);
      const own = sizeOfCase(lead, direction);
      if (lead?.verdict === direction && own >= size / 2) {
        const inner = { ...await this.along(line), merge: branch.merge };
        if (inner.kind === "open") return { inner };
        const share = inner.share && inner.share * change.share * own / size;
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

  /** A confirmed commit is the answer only if its change still stands at the end of the line. */
  async #followUp(
    culprit: Culprit,
    { line, known, ends }: { line: Line; known: Map<string, Step>; ends: Range },
  ): Promise<Answer> {
    const { direction } = this.#sought;
    const revert = await findRevert(culprit, { space: this.#space, timings: this.timings, direction, line, known });
    if (revert && revert.rest.length > 0) {
      this.reverted.push({ commit: culprit.commit, goneAt: revert.goneAt });
      return await this.along(revert.rest, ends);
    }
    if (revert || culprit.isUndone) return await this.#leftOpen(line.slice(line.indexOf(culprit.parent)), "undone");
    return await this.#lookInto(culprit);
  }

  /** Searches a line whose ends are known to differ. Shares are of the change between `ends`. */
  async along(line: Line, ends: Range = rangeOf(line)): Promise<Answer> {
    const known = new Map<string, Step>();
    for (let checks = 0; checks < MOST_CHECKS; checks++) {
      await this.#halve(line, known);
      const open = narrowed(line, known);
      const isNoisy = open.some((commit) => known.get(commit)?.verdict === "undecided");
      if (isNoisy) return await this.#leftOpen(open, "undecided");
      if (open.length > 2) return await this.#lookPastSkipped(open, ends);
      const culprit = await this.#confirm(rangeOf(open), ends);
      if (culprit) return await this.#followUp(culprit, { line, known, ends });
      // A search that takes one wrong step ends right beside it, so these two are timed again.
      for (const commit of open) known.delete(commit);
    }
    return await this.#leftOpen(line, "unconfirmed");
  }
}

async function compareEnds({ good, bad }: Range, space: SearchSpace, { compare }: SearchOptions): Promise<Comparison> {
  let timed = await timeOrBroken(space, { purpose: "ends", commits: [good, bad] }, [good, bad]);
  if (timed.kind === "timed" && isPastLimit(timed.sets[0]) && !isPastLimit(timed.sets[1])) {
    // The first side shows which cases there are, and GOOD did not get that far.
    const turned = await timeOrBroken(space, { purpose: "ends", commits: [bad, good] }, [good]);
    timed = turned.kind === "timed" ? { ...turned, sets: [...turned.sets].reverse() } : turned;
  }
  if (timed.kind === "broken") {
    const name = timed.commit === good ? "GOOD" : "BAD";
    throw new UserError(`${name}, ${shortHash(timed.commit)}, ${timed.detail}. Both ends must build and run.`);
  }
  const [before, after] = timed.sets;
  if (!before || !after) throw new RangeError("Cannot compare the ends: expected a set for each");
  if (findFault(before) && findFault(after)) throw new UserError("Both ends pass the time limit. Raise --timeout.");
  return compareSets(before, after, compare);
}

/** Searches the history from `good` to `bad`, of which it must be an ancestor. The same answers give the same search. */
export async function bisect(range: Range, space: SearchSpace, options: SearchOptions): Promise<Bisection> {
  const line = await space.line(range.good, range.bad);
  const ends = await compareEnds(range, space, options);
  const sought = soughtChangeOf(ends, options.direction);
  if (!sought) {
    const isShown = unjudgedOf(ends).length === 0 && ends.holdups.length === 0;
    return { ...range, ends, steps: [], kind: isShown ? "unchanged" : "no-answer" };
  }
  space.onSought?.(sought);
  const search = new Search(space, sought, range, options);
  const answer = await search.along(line);
  return {
    ...range,
    ...sought,
    ends,
    steps: search.timings.steps,
    answer,
    reverted: search.reverted,
    kind: "searched",
  };
}
