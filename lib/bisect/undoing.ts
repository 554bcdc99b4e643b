// Which commits look, by their edits, like the revert of another.
import { git, type Repository } from "../build/commits/repository.ts";
import type { Line, Range } from "../compare/bisect/types.ts";
import { splitLines } from "../core/text.ts";

/** How many of a commit's files are followed. They all go on one command line. */
const MOST_FILES = 200;
const PATCH_FLAGS = ["--no-color", "--no-ext-diff", "--no-textconv", "--no-renames", "--full-index", "--unified=0"];

/** The lines that a patch adds and removes, each with its sign and its file. A file's hash counts as a line. */
function editsOf(patch: string): Set<string> {
  const edits = new Set<string>();
  let file = "";
  for (const line of splitLines(patch)) {
    if (line.startsWith("diff --git ")) file = line;
    const [, before, after] = /^index (\w+)\.\.(\w+)/.exec(line) ?? [];
    // Any next edit of the file starts from `after`, so only a return to `before` is telling.
    if (before) edits.add(`<${file}\n${before}`).add(`>${file}\n${after}`);
    else if (/^(?!---|\+\+\+)[-+].*\w/.test(line)) edits.add(`${line[0]}${file}\n${line.slice(1).trim()}`);
  }
  return edits;
}

const UNDONE_BY: Readonly<Record<string, string>> = { "+": "-", "-": "+", "<": ">" };

/** Those of `later` whose edits take back some of those within `range`, the likeliest revert first. */
export async function undoingOf({ top }: Repository, { good, bad }: Range, later: Line): Promise<string[]> {
  const names = await git(top, "diff", "--name-only", "--no-renames", "-z", good, bad);
  const files = names.split("\0").filter(Boolean).slice(0, MOST_FILES).map((name) => `:(literal)${name}`);
  if (files.length === 0 || later.length === 0) return [];
  const own = editsOf(await git(top, "diff", ...PATCH_FLAGS, good, bad, "--", ...files));
  const opposites = [...own].map((edit) => `${UNDONE_BY[edit.charAt(0)]}${edit.slice(1)}`);
  const history = ["log", "--first-parent", "-m", "--reverse", "--format=%x00%H", "--patch", ...PATCH_FLAGS];
  const log = await git(top, ...history, `${bad}..${later.at(-1)}`, "--", ...files);
  const scored = log.split(/^\0/m).map((entry) => {
    const edits = editsOf(entry);
    return { commit: entry.slice(0, entry.indexOf("\n")), score: opposites.filter((edit) => edits.has(edit)).length };
  });
  const suspects = scored.filter(({ commit, score }) => score > 0 && later.includes(commit));
  return suspects.sort((a, b) => b.score - a.score).map(({ commit }) => commit);
}
