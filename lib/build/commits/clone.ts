import { join, resolve } from "node:path";
import { withoutCredentials } from "../../core/addresses.ts";
import { UserError } from "../../core/errors.ts";
import { quoted } from "../../core/text.ts";
import { attempt } from "../../system/file_errors.ts";
import { makeFolder, removeIfPresent, statOf } from "../../system/files.ts";
import { sha256 } from "../../system/fingerprint.ts";
import { requireProgram } from "../../system/programs.ts";
import type { Source } from "../source.ts";
import { Steps } from "../steps.ts";
import { openView } from "../view/confine.ts";
import { commitView } from "./commit_view.ts";
import { type Commit, makeClone } from "./fresh_clone.ts";
import { findOrigin, findRef } from "./repository.ts";
import { listIgnored } from "./working_tree.ts";

const REMOTE_HEAD = "refs/wavekit/head";

function lookUp(steps: Steps, holder: string, ref: string): Promise<string | undefined> {
  return steps.ask(["git", "rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`], holder);
}

/** Looks a ref up in a mirror, which is brought up to date first unless the ref cannot have moved. */
async function lookUpRemote(steps: Steps, holder: string, origin: string, ref: string): Promise<string | undefined> {
  makeFolder(holder);
  await steps.ask(["git", "init", "--bare", "--quiet", "."], holder);
  const known = /^[\da-f]{40,}$/.test(ref) ? await lookUp(steps, holder, ref) : undefined;
  if (known) return known;
  const fetch = ["git", "fetch", "--quiet", "--force", "--prune", "--update-head-ok", "--", origin];
  await steps.must([
    ...fetch,
    "refs/heads/*:refs/heads/*",
    "refs/heads/*:refs/remotes/origin/*",
    "refs/tags/*:refs/tags/*",
  ], holder);
  await steps.ask([...fetch, `HEAD:${REMOTE_HEAD}`], holder);
  await steps.ask(["git", "symbolic-ref", "HEAD", REMOTE_HEAD], holder);
  const found = await lookUp(steps, holder, ref.replace(/^origin\/HEAD\b/, "HEAD"));
  if (found) return found;
  // A pull request's ref, or a commit that is on no branch. It gets no name here, so it is never found stale.
  const [, name, ancestry] = /^([^~^:]+)([~^].*)?$/.exec(ref) ?? [];
  if (name === undefined || await steps.ask([...fetch, name], holder) === undefined) return undefined;
  return lookUp(steps, holder, `FETCH_HEAD${ancestry ?? ""}`);
}

/** The commit that a branch, tag, hash or any other ref names now. A remote repository is mirrored in `workdir`. */
export async function resolveCommit(repository: string, ref: string, workdir: string): Promise<Commit> {
  requireProgram("git", "the program");
  const shown = withoutCredentials(repository);
  const steps = new Steps(join(workdir, "git.log"), `fetch from ${shown}`);
  // The original reads a relative path from the working directory.
  const path = [resolve(repository), resolve(workdir, repository)].find((candidate) => statOf(candidate));
  const origin = path ?? repository;
  const local = path === undefined ? undefined : statOf(path);
  if (local?.isDirectory && !statOf(join(origin, ".git")) && !statOf(join(origin, "HEAD"))) {
    throw new UserError(
      `${repository} is not the top of a git repository. Name that, and the folder with --source_dir.`,
    );
  }
  const holder = local?.isDirectory
    ? origin
    : join(workdir, `mirror-${sha256(withoutCredentials(origin)).slice(0, 8)}.git`);
  const id = local?.isDirectory ? await findRef(holder, ref) : await lookUpRemote(steps, holder, origin, ref);
  if (id !== undefined && /^[\da-f]+$/.test(id)) {
    return { id, origin: local?.isDirectory ? await findOrigin(holder) ?? origin : origin, holder };
  }
  const log = join(workdir, "git.log");
  const nextStep = `Check the branch, tag or hash; git's words are in ${log}.`;
  throw new UserError(`${quoted(ref)} names no commit of ${shown}. ${nextStep}`);
}

/** Makes `folder` a clone at the commit. One that is there already must be at that commit, and unchanged. */
export async function checkOut(commit: Commit, folder: string, steps: Steps): Promise<void> {
  const { id } = commit;
  if (statOf(folder)) {
    const head = statOf(join(folder, ".git")) && await lookUp(steps, folder, "HEAD");
    if (head === id && await steps.ask(["git", "status", "--porcelain", "--untracked-files=no"], folder) === "") return;
    const cause = head === id ? "has changes that are not committed" : `is not a clone at ${id}`;
    throw new UserError(`${folder} ${cause}. Move it away or delete it, and it will be cloned again.`);
  }
  // The name is taken last, so that a clone that was cut short is never built.
  const partial = `${folder}.partial`;
  removeIfPresent(partial, { recursive: true });
  await makeClone(commit, partial, steps);
  attempt("create", folder, () => Deno.renameSync(partial, folder));
}

/** Shows a clone in place of the checkout that it was made from, if there is one. `output` is the build's folder. */
async function viewOfClone(
  { holder }: Commit,
  clone: string,
  output: string,
): Promise<ReturnType<typeof commitView> | undefined> {
  if (!statOf(join(holder, ".git"))) return undefined;
  const [top = "", tree = "", cache = ""] = [holder, clone, output].map((path) => Deno.realPathSync(path));
  return commitView({ top, ignored: await listIgnored(top), worktrees: [], cache }, cache, [], tree);
}

/** A commit as the source of a build, which clones it into `folder`, and installs it into `output`. */
export function commitSource(commit: Commit, folder: string, output: string): Source {
  return {
    identity: { commit: commit.id },
    async prepare(steps) {
      await checkOut(commit, folder, steps);
      const view = await viewOfClone(commit, folder, output);
      const confine = view && await openView(view, "build");
      return async (run) => {
        try {
          return { tree: await run({ tree: folder, confine }), borrowed: view?.lender.takeBack() };
        } catch (error) {
          // The clone is built again, and what it was lent must not pass for its own.
          view?.lender.takeBack();
          throw error;
        }
      };
    },
  };
}
