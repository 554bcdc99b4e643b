// Questions to the user's own repository. None of them changes it.
import { resolve } from "node:path";
import { withoutCredentials } from "../../core/addresses.ts";
import { distinct } from "../../core/collections.ts";
import { UserError } from "../../core/errors.ts";
import { lastWords, type ProcessResult } from "../../core/process_result.ts";
import { printable, quoted, splitLines } from "../../core/text.ts";
import { statOf } from "../../system/files.ts";
import { runProcess } from "../../system/process.ts";
import { requireProgram } from "../../system/programs.ts";
import { gitEnvironment } from "../steps.ts";

export interface Repository {
  /** The top of the checkout, or the whole of a bare repository. */
  top: string;
  isBare: boolean;
  /** The folder that the user is in or named, from the top. Commands run in the same folder of each commit. */
  subfolder: string;
  /** Git's own folder, which all the worktrees of a repository share. */
  gitFolder: string;
  isShallow: boolean;
  /** The address against which the relative addresses of submodules resolve. */
  origin: string;
}

export const UNSHALLOW = "Get the whole history with `git fetch --unshallow`";

function runGit(folder: string, args: readonly string[]): Promise<ProcessResult> {
  // Without optional locks, `git status` does not refresh the index.
  const env = { ...gitEnvironment(), GIT_OPTIONAL_LOCKS: "0" };
  return runProcess(["git", ...args], { cwd: folder, env, maxOutputBytes: Infinity });
}

/** What git prints, or `undefined` if its answer is no. */
export async function askGit(folder: string, ...args: string[]): Promise<string | undefined> {
  const { code, stdout } = await runGit(folder, args);
  return code === 0 ? stdout.replace(/\n$/, "") : undefined;
}

/** What git prints. A failure is an error. */
export async function git(folder: string, ...args: string[]): Promise<string> {
  const result = await runGit(folder, args);
  if (result.code === 0) return result.stdout.replace(/\n$/, "");
  throw new UserError(`git ${args[0]} failed in ${folder}: ${printable(withoutCredentials(lastWords(result)))}`);
}

export function splitAtZero(text: string): string[] {
  return text.split("\0").filter(Boolean);
}

/** The repository that holds a folder. */
export async function openRepository(path: string = "."): Promise<Repository> {
  requireProgram("git", "the program");
  if (!statOf(path)?.isDirectory) {
    throw new UserError(`--repository ${quoted(path)} is no folder. Name a clone on this machine.`);
  }
  const questions = ["--git-common-dir", "--is-inside-work-tree", "--is-shallow-repository", "--show-prefix"];
  const answer = await runGit(path, ["rev-parse", ...questions]);
  if (answer.code !== 0) {
    const cause = printable(answer.stderr.split("\n")[0] ?? "").replace(/^fatal: /, "");
    throw new UserError(`Git cannot open ${resolve(path)}: ${cause}. Name a clone with --repository.`);
  }
  const [common = "", inside, shallow, subfolder = ""] = answer.stdout.split("\n");
  const gitFolder = resolve(Deno.realPathSync(path), common);
  const isBare = inside !== "true";
  const top = isBare ? gitFolder : await git(path, "rev-parse", "--show-toplevel");
  const origin = await findOrigin(top) ?? top;
  return { top, isBare, subfolder, gitFolder, isShallow: shallow === "true", origin };
}

/** The remotes, with the one that git would take first: the branch's own, or else `origin`. */
async function listRemotes(top: string): Promise<string[]> {
  const all = splitLines(await askGit(top, "remote") ?? "");
  const branch = await askGit(top, "symbolic-ref", "--quiet", "--short", "HEAD");
  const own = branch && await askGit(top, "config", `branch.${branch}.remote`);
  return distinct([own, "origin", ...all]).filter((name) => all.includes(name));
}

/** The address of a repository's remote, if it has one. */
export async function findOrigin(top: string): Promise<string | undefined> {
  const [remote] = await listRemotes(top);
  const address = remote && await askGit(top, "config", `remote.${remote}.url`);
  return address?.startsWith(".") ? resolve(top, address) : address;
}

/** The whole hash that a branch, tag or other ref names now, if any. */
export async function findRef(top: string, ref: string): Promise<string | undefined> {
  async function lookUp(name: string): Promise<string | undefined> {
    const id = await askGit(top, "rev-parse", "--verify", "--quiet", "--end-of-options", `${name}^{commit}`);
    return id !== undefined && /^[\da-f]+$/.test(id) ? id : undefined;
  }
  let id = await lookUp(ref);
  // A checkout in CI often has other branches only under a remote's name.
  for (const remote of id ? [] : await listRemotes(top)) id ??= await lookUp(`${remote}/${ref}`);
  return id;
}

/** As {@link findRef}, but a ref that names no commit is an error. */
export async function resolveRef({ top, isShallow }: Repository, ref: string): Promise<string> {
  const id = await findRef(top, ref);
  if (id !== undefined) return id;
  const advice = isShallow
    ? `, which is a shallow clone. ${UNSHALLOW}`
    : ". Check the branch, tag or hash, or fetch it";
  throw new UserError(`${quoted(ref)} names no commit of ${top}${advice}.`);
}

/** The other checkouts of the repository. */
export async function listWorktrees(top: string): Promise<string[]> {
  const lines = splitLines(await askGit(top, "worktree", "list", "--porcelain") ?? "");
  return lines.flatMap((line) => /^worktree (.*)/.exec(line)?.[1] ?? []).filter((path) => path !== top);
}
