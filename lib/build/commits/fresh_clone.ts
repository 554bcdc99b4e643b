// Makes a clone at a commit. The user's own repository writes the files, with its own settings, so whatever git can
// check out there works here: partial and shallow clones, LFS and other filters. The clone only borrows its objects.
import { join, resolve } from "node:path";
import { withoutCredentials } from "../../core/addresses.ts";
import { joinLines, listSome, splitLines } from "../../core/text.ts";
import { makeFolder, statOf, writeAtomic } from "../../system/files.ts";
import { namesIn, textOf } from "../../system/peek.ts";
import { readText } from "../../system/text_files.ts";
import type { Steps } from "../steps.ts";
import { linkStatOf } from "../tree.ts";
import { askGit, findOrigin, git, splitAtZero } from "./repository.ts";

/** A commit, and where to get it. */
export interface Commit {
  /** The whole hash. */
  id: string;
  /** The address against which submodules' relative addresses resolve. It may hold a credential. */
  origin: string;
  /** A repository on this machine that holds the commit. */
  holder: string;
}

type Setting = readonly [key: string, value: string];

/** A repository that has a commit's objects, or can fetch them. */
interface Holder {
  gitFolder: string;
  /** The part that its worktrees share. */
  common: string;
  /** Its checkout, if it has one. */
  top?: string;
  /** What it needs beyond its own settings. */
  settings: readonly Setting[];
}

/** The index that is written is the clone's, and must stand alone and cover every file. */
const WHOLE_CHECKOUT: readonly Setting[] = ["sparseCheckout", "splitIndex", "fsmonitor", "ignoreStat", "bare"]
  .map((name) => [`core.${name}`, "false"]);
const WITH_LFS: readonly Setting[] = [
  ["filter.lfs.process", "git-lfs filter-process"],
  ["filter.lfs.required", "true"],
  ["lfs.fetchexclude", ""],
  ["lfs.fetchinclude", ""],
];
/** The settings with which a repository reaches its servers. */
const FOR_FETCHING = "^(url|credential|http|protocol|filter)\\.|^core\\.(sshcommand|askpass)$";
const LFS_POINTER = "version https://git-lfs.github.com/spec/";

/** Settings as variables, which no log and no file holds. */
function asVariables(settings: readonly Setting[]): Record<string, string> {
  const first = Number(Deno.env.get("GIT_CONFIG_COUNT") ?? 0);
  const pairs = settings.flatMap(([key, value], i) => [
    [`GIT_CONFIG_KEY_${first + i}`, key],
    [`GIT_CONFIG_VALUE_${first + i}`, value],
  ]);
  return { ...Object.fromEntries(pairs), GIT_CONFIG_COUNT: String(first + settings.length) };
}

function ask({ gitFolder }: Pick<Holder, "gitFolder">, ...args: string[]): Promise<string | undefined> {
  // A submodule's settings name a checkout that may be gone.
  return askGit(gitFolder, `--git-dir=${gitFolder}`, `--work-tree=${gitFolder}`, ...args);
}

/** `place` is a checkout, or git's own folder. */
async function openHolder(place: string): Promise<Holder> {
  const top = statOf(join(place, ".git")) ? place : undefined;
  const gitFolder = top ? await git(top, "rev-parse", "--resolve-git-dir", join(top, ".git")) : place;
  return { gitFolder, common: resolve(gitFolder, textOf(join(gitFolder, "commondir")).trim()), top, settings: [] };
}

async function initialise(folder: string, id: string, steps: Steps): Promise<void> {
  makeFolder(folder);
  const format = id.length > 40 ? ["--object-format=sha256"] : [];
  await steps.must(["git", "init", "--quiet", "--template=", ...format], folder, { GIT_DEFAULT_REF_FORMAT: "files" });
  writeAtomic(join(folder, ".git", "HEAD"), `${id}\n`, { durable: false });
}

/** Gives the clone the holder's history and names, which a build may ask for, as by `git describe`. */
async function borrowHistory(holder: Holder, folder: string): Promise<void> {
  const write = (path: string, text: string): void => writeAtomic(join(folder, ".git", path), text, { durable: false });
  write("objects/info/alternates", `${join(holder.common, "objects")}\n`);
  if (statOf(join(holder.common, "shallow"))) write("shallow", readText(join(holder.common, "shallow")));
  const refs = await ask(holder, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags");
  write("packed-refs", joinLines(splitLines(refs ?? "").map((line) => line.replace("/heads/", "/remotes/origin/"))));
}

function isPointer(path: string): boolean {
  return (linkStatOf(path)?.size ?? Infinity) < 1024 && textOf(path).startsWith(LFS_POINTER);
}

interface TreeEntry {
  path: string;
  id: string;
  isSubmodule: boolean;
}

async function listEntries(folder: string): Promise<TreeEntry[]> {
  return splitAtZero(await git(folder, "ls-tree", "-r", "-z", "HEAD")).map((line) => {
    const [, type, id = "", path = ""] = /^\d+ (\w+) (\w+)\t(.*)$/s.exec(line) ?? [];
    return { path, id, isSubmodule: type === "commit" };
  });
}

/** Writes a commit's files, and checks that all are there: git can end well with some missing. */
async function writeFiles(holder: Holder, id: string, folder: string, steps: Steps): Promise<TreeEntry[]> {
  function run(args: readonly string[], settings: readonly Setting[], env: Record<string, string> = {}): Promise<void> {
    return steps.must(["git", `--git-dir=${holder.gitFolder}`, `--work-tree=${folder}`, ...args], folder, {
      ...asVariables([...holder.settings, ...WHOLE_CHECKOUT, ["core.hooksPath", "/dev/null"], ...settings]),
      ...env,
      GIT_INDEX_FILE: join(folder, ".git", "index"),
    });
  }

  await run(["read-tree", "--reset", "-u", "--no-recurse-submodules", id], []);
  const entries = await listEntries(folder);
  const paths = entries.map(({ path }) => path);
  const missing = paths.filter((path) => !linkStatOf(join(folder, path)));
  if (missing.length > 0) throw steps.error(`git did not write ${listSome(missing)}`);

  // A CI service may skip LFS in the checkout, and pull it afterwards. What the user has left a pointer stays one.
  const { top } = holder;
  const isDue = (path: string): boolean =>
    isPointer(join(folder, path)) && top !== undefined && !!statOf(join(top, path)) && !isPointer(join(top, path));
  const due = paths.filter(isDue);
  for (const path of due) {
    Deno.removeSync(join(folder, path));
    await run(["checkout-index", "-u", "--", path], WITH_LFS, { GIT_LFS_SKIP_SMUDGE: "0" });
  }
  const left = due.filter(isDue);
  if (left.length > 0) throw steps.error(`Git LFS left only a pointer for ${listSome(left)}. Try \`git lfs fetch\``);
  return entries;
}

async function readSettings(holder: Pick<Holder, "gitFolder">, ...args: string[]): Promise<Setting[]> {
  return splitAtZero(await ask(holder, "config", "-z", ...args) ?? "").map((entry) => {
    const [key = "", ...value] = entry.split("\n");
    return [key, value.length > 0 ? value.join("\n") : "true"];
  });
}

/** Where the holder keeps a submodule's commit, if it has it. That needs no network, and has what is not yet pushed. */
async function findSubmodule(holder: Holder, name: string, { path, id }: TreeEntry): Promise<Holder | undefined> {
  const { top, gitFolder, common } = holder;
  const worktrees = namesIn(join(common, "worktrees")).map((worktree) => join(common, "worktrees", worktree));
  // Git keeps a submodule under its name even while the checkout has none.
  const stores = [gitFolder, common, ...worktrees].map((folder) => join(folder, "modules", name));
  const checkouts = top && statOf(join(top, path, ".git")) ? [join(top, path)] : [];
  for (const place of [...checkouts, ...stores.filter((store) => statOf(join(store, "HEAD")))]) {
    const own = await openHolder(place);
    if (await ask(own, "cat-file", "-e", `${id}^{commit}`) !== undefined) return own;
  }
  return undefined;
}

/** Resolves `../part` as git does: against the address itself, be that a URL, a path or `host:path`. */
export function resolveAddress(address: string, origin: string): string {
  const [, steps = "", rest] = /^((?:\.\.?\/)*)(.*)$/s.exec(address) ?? [];
  if (steps === "") return address;
  const ups = steps.match(/\.\.\//g) ?? [];
  return ups.reduce((base) => base.replace(/[^/:]+\/$/, ""), origin.replace(/\/*$/, "/")) + rest;
}

/** Fetches a submodule's commit into its clone, with the credentials and rewritten addresses of the user's repository. */
async function fetchInto(folder: string, commit: Omit<Commit, "holder">, user: Holder, steps: Steps): Promise<Holder> {
  const { id, origin } = commit;
  const own = await readSettings(user, "--local", "--includes", "--get-regexp", FOR_FETCHING);
  const settings: Setting[] = [...user.settings.filter(([key]) => !key.startsWith("remote.")), ...own, [
    "remote.origin.url",
    origin,
  ]];
  const holder = { gitFolder: join(folder, ".git"), common: join(folder, ".git"), settings };
  // As for `git submodule`, the address comes from a file of the project, and not from the user.
  const env = { ...asVariables(settings), GIT_PROTOCOL_FROM_USER: "0" };
  const fetch = ["git", "fetch", "--quiet", "--no-recurse-submodules", "origin"];
  const { code } = await steps.run([...fetch, id], { tree: folder, env });
  // Some servers give only what a branch or tag names.
  if (code !== 0) await steps.must([...fetch, "--tags", "+refs/heads/*:refs/remotes/origin/*"], folder, env);
  return holder;
}

async function fill(folder: string, commit: Omit<Commit, "holder">, holder: Holder, steps: Steps): Promise<void> {
  const submodules = (await writeFiles(holder, commit.id, folder, steps)).filter(({ isSubmodule }) => isSubmodule);
  await git(folder, "remote", "add", "--", "origin", withoutCredentials(commit.origin));
  if (submodules.length === 0) return;
  const declared = await readSettings(holder, "-f", join(folder, ".gitmodules"), "--list");
  const settings = new Map([...declared, ...await readSettings(holder, "--get-regexp", "^submodule\\.")]);
  for (const entry of submodules) {
    const [key] = declared.find(([key, value]) => key.endsWith(".path") && value === entry.path) ?? [];
    const name = key?.slice("submodule.".length, -".path".length);
    // Git leaves such a folder empty too.
    if (name === undefined) continue;
    const own = await findSubmodule(holder, name, entry);
    if (!own && settings.get(`submodule.${name}.update`) === "none") continue;
    const address = resolveAddress(settings.get(`submodule.${name}.url`) ?? "", commit.origin);
    const inner = { id: entry.id, origin: (own?.top && await findOrigin(own.top)) ?? address };
    const clone = join(folder, entry.path);
    await initialise(clone, inner.id, steps);
    if (own) await borrowHistory(own, clone);
    await fill(clone, inner, own ?? await fetchInto(clone, inner, holder, steps), steps);
    await git(folder, "config", `submodule.${name}.url`, withoutCredentials(inner.origin));
  }
}

/** Makes a new folder a clone at the commit, with its submodules. */
export async function makeClone(commit: Commit, folder: string, steps: Steps): Promise<void> {
  const holder = await openHolder(commit.holder);
  await initialise(folder, commit.id, steps);
  await borrowHistory(holder, folder);
  await fill(folder, commit, holder, steps);
}
