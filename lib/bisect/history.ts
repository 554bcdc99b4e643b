// The commits between two ends, as a search needs them.
import { askGit, git, type Repository, resolveRef, UNSHALLOW } from "../build/commits/repository.ts";
import type { Line, Range } from "../compare/bisect/types.ts";
import { UserError } from "../core/errors.ts";
import { quoted, shortHash, splitLines } from "../core/text.ts";

/** How many hashes go on one command line. */
const BATCH = 1000;

async function findMistake(
  { top, isShallow }: Repository,
  { good, bad }: Range,
  refs: Range,
): Promise<string | undefined> {
  const goodName = quoted(refs.good);
  const badName = quoted(refs.bad);
  if (good === bad) return `${goodName} and ${badName} are the same commit. Give an older one as GOOD`;
  const base = await askGit(top, "merge-base", good, bad);
  if (base === bad) {
    return `The range is in the wrong order: ${goodName} comes after ${badName}. Give the older commit first, also for a gain`;
  }
  // The oldest commits of a shallow clone seem to have no parent.
  const isCut = isShallow && await git(top, "rev-list", "--max-parents=0", `${good}..${bad}`) !== "";
  if (isCut) return `${top} is a shallow clone, and lacks commits between ${goodName} and ${badName}. ${UNSHALLOW}`;
  if (base === good) return undefined;
  if (base === undefined) return `${goodName} and ${badName} have no history in common. Check the refs`;
  return `${goodName} is no ancestor of ${badName}. Give ${shortHash(base)}, where they part, as GOOD`;
}

/** The hashes of two refs, of which the first must be an ancestor of the second. */
export async function resolveRange(repository: Repository, refs: Range): Promise<Range> {
  const range = { good: await resolveRef(repository, refs.good), bad: await resolveRef(repository, refs.bad) };
  const mistake = await findMistake(repository, range, refs);
  if (mistake) throw new UserError(`${mistake}.`);
  return range;
}

/** From an ancestor to a commit, both included, along first parents wherever they lead there. */
export async function lineBetween({ top }: Repository, from: string, to: string): Promise<Line> {
  const rows = splitLines(await git(top, "rev-list", "--parents", "--ancestry-path", `${from}..${to}`));
  const parentsOf = new Map(rows.map((row) => row.split(" ")).map(([commit, ...parents]) => [commit, parents]));
  const line: string[] = [];
  let commit: string | undefined = to;
  while (commit !== undefined) {
    line.push(commit);
    commit = parentsOf.get(commit)?.find((parent) => parent === from || parentsOf.has(parent));
  }
  return line.reverse();
}

/** A line for each branch that a commit merges into `parent`. A history that has nothing in common with it has none. */
export async function branchesOf(repository: Repository, commit: string, parent: string): Promise<Line[]> {
  const parents = splitLines(await git(repository.top, "rev-parse", `${commit}^@`));
  const lines: Line[] = [];
  for (const tip of parents.filter((other) => other !== parent)) {
    const base = await askGit(repository.top, "merge-base", parent, tip);
    if (base !== undefined && base !== tip) lines.push(await lineBetween(repository, base, tip));
  }
  return lines;
}

/** The commits that `to` has and `from` lacks, oldest first. */
export async function spanBetween({ top }: Repository, from: string, to: string): Promise<string[]> {
  return splitLines(await git(top, "rev-list", "--reverse", "--topo-order", `${from}..${to}`));
}

/** The first line of each commit's message. */
export async function subjectsOf({ top }: Repository, commits: readonly string[]): Promise<Map<string, string>> {
  const subjects = new Map<string, string>();
  for (let start = 0; start < commits.length; start += BATCH) {
    const text = await git(top, "rev-list", "--no-walk", "--format=%s", ...commits.slice(start, start + BATCH), "--");
    for (const [, commit = "", subject = ""] of text.matchAll(/^commit (\w+)(?:\n(?!commit \w{40})([^\n]*))?/gm)) {
      subjects.set(commit, subject);
    }
  }
  return subjects;
}

/** The commits that `--skip` names: each value is a ref, or a range `A..B`, which leaves out A as it does in git. */
export async function resolveSkips(
  repository: Repository,
  values: readonly string[],
  ends: Range,
): Promise<Set<string>> {
  const skipped = new Set<string>();
  for (const value of values.flatMap((list) => list.split(","))) {
    const [first = "", last] = value.split("..");
    const from = await resolveRef(repository, first);
    const commits = last === undefined
      ? [from]
      : await spanBetween(repository, from, await resolveRef(repository, last));
    if (commits.length === 0) throw new UserError(`--skip ${quoted(value)} holds no commit. Give the older end first.`);
    if (commits.includes(ends.good) || commits.includes(ends.bad)) {
      throw new UserError(`--skip ${quoted(value)} holds GOOD or BAD. Choose ends that build and run.`);
    }
    for (const commit of commits) skipped.add(commit);
  }
  return skipped;
}
