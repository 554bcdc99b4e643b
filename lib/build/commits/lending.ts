// What a commit's tree takes from the live checkout: environments, data, and benchmark scripts that it is too old to
// have. Nothing that the user's own build made is ever lent.
import { basename, dirname, join, relative } from "node:path";
import type { Command } from "../../core/command_text.ts";
import { UserError } from "../../core/errors.ts";
import { makeFolder, removeIfPresent } from "../../system/files.ts";
import { ifAllowed, infoOf, namesIn, textOf } from "../../system/peek.ts";
import { note } from "../../system/terminal.ts";
import { isCode, isCompiled, isLitter, isLog } from "../file_kinds.ts";
import { isWithin, shown } from "../paths.ts";
import { isConfigured, isEnvironment } from "../project/survey.ts";
import { copyTree, linkStatOf, listTree, placeCopy, placeLink } from "../tree.ts";
import { locate, type Naming } from "../view/view.ts";

/** In rising order of what lending it would risk. */
const KINDS = ["data", "large data", "script", "environment", "built"] as const;
type Kind = typeof KINDS[number];

const LARGE_BYTES = 4 * 2 ** 20;
const MOST_LOOKED_AT = 500;
const HARNESS_FOLDER = /bench|test|perf|script|example|tool/i;
const BUILD_FOLDER = /(^|\/)(_?build[^/]*|cmake-build[^/]*|out|dist|target|bin)(\/|$)/;
/** Results that another commit's code has stored would pass for this side's. */
const STORED_RESULTS = /cache|tun(e|ing)|^\.(triton|nv|kernel_swap)$|-results$/i;
/** Such a build would write into the user's environment through its link. */
const MAKES_ENVIRONMENT = /-m venv|virtualenv|\buv (sync|venv|run)/;
/** Packaging tools write this, and the package cannot be imported without it. */
const VERSION_FILE = /(^|\/)_?_?version_?_?\.py$/;

function kindOfFile(path: string, { mode }: Deno.FileInfo): Kind {
  if (ifAllowed(() => isCompiled(path))) return "built";
  const mayBeRun = !basename(path).includes(".") && (((mode ?? 0) & 0o100) !== 0 || textOf(path).startsWith("#!"));
  return isCode(path) || mayBeRun ? "script" : "data";
}

/** Of a large folder, only a sample is looked at. */
function kindOf(top: string): Kind {
  const paths = [top];
  let rank = 0;
  let bytes = 0;
  for (const [seen, path] of paths.entries()) {
    if (seen > MOST_LOOKED_AT) bytes = Infinity;
    if (seen > MOST_LOOKED_AT) break;
    const info = infoOf(path);
    if (info?.isDirectory && isEnvironment(path)) return "environment";
    if (info?.isDirectory && isConfigured(path)) return "built";
    if (info?.isDirectory) {
      const names = namesIn(path).filter((name) => name !== "__pycache__" && name !== ".git");
      paths.push(...names.slice(0, MOST_LOOKED_AT).map((name) => join(path, name)));
    } else if (info?.isFile) {
      rank = Math.max(rank, KINDS.indexOf(kindOfFile(path, info)));
      bytes += info.size;
    }
  }
  return rank === 0 && bytes >= LARGE_BYTES ? "large data" : KINDS[rank] ?? "built";
}

/** Makes the links in a folder of the tree that lead into the checkout lead to the same place in the tree. */
export function turnLinks(folder: string, { live, tree }: { live: string; tree: string }): string[] {
  const targets: string[] = [];
  for (const entry of Deno.readDirSync(folder)) {
    const path = join(folder, entry.name);
    if (entry.isDirectory && entry.name !== ".git") targets.push(...turnLinks(path, { live, tree }));
    if (!entry.isSymlink) continue;
    const target = Deno.readLinkSync(path);
    const asInCheckout = join(live, relative(tree, folder), target);
    const inside = locate(live, target.startsWith("/") ? target : asInCheckout);
    if (inside === undefined) {
      // A relative link that leaves the checkout must still find its way.
      if (!target.startsWith("/")) placeLink(asInCheckout, path);
      continue;
    }
    const turned = relative(folder, join(tree, inside)) || ".";
    if (turned !== join(target)) placeLink(turned, path);
    targets.push(inside);
  }
  return targets;
}

function refuseProduct(path: string): UserError {
  return new UserError(
    `${path} was built in the checkout, and would be one program for all commits. ` +
      "Make each commit's own with --build, or move it out of the checkout.",
  );
}

export interface LenderOptions {
  live: string;
  tree: string;
  /** Leads to the checkout even where the tree is shown in its place. */
  door: string;
  ignored: readonly string[];
  /** The folder of the builds, if it lies in the checkout. */
  ours: readonly string[];
  /** Whether the commit or its build has a path. */
  has(path: string): boolean;
  /** The commands, if it lends to a build. That must not write to the user's files, so it gets copies where it can. */
  build?: readonly Command[];
}

export class Lender {
  readonly #options: LenderOptions;
  readonly #kinds = new Map<string, Kind>();
  readonly #lent = new Map<string, "copy" | "link">();

  constructor(options: LenderOptions) {
    this.#options = options;
  }

  #kindOf(path: string): Kind {
    const kind = this.#kinds.get(path) ?? kindOf(join(this.#options.live, path));
    this.#kinds.set(path, kind);
    return kind;
  }

  #ignoredAbove(path: string): string | undefined {
    return this.#options.ignored.find((folder) => isWithin(path, folder));
  }

  #environmentAbove(path: string): string | undefined {
    if (path === ".") return undefined;
    return this.#environmentAbove(dirname(path)) ?? (isEnvironment(join(this.#options.live, path)) ? path : undefined);
  }

  #isLent(path: string): boolean {
    return path !== "." && (this.#lent.has(path) || this.#isLent(dirname(path)));
  }

  #owns(path: string): boolean {
    return path === "." || (this.#options.has(path) && !this.#isLent(path));
  }

  /** Takes back all that was lent, so that it does not pass for the build's own. Gives the originals of the copies. */
  takeBack(): string[] {
    const { live, tree } = this.#options;
    for (const path of this.#lent.keys()) removeIfPresent(join(tree, path), { recursive: true });
    return [...this.#lent].filter(([, how]) => how === "copy").map(([path]) => join(live, path));
  }

  #isKept(path: string): boolean {
    return [".git", ...this.#options.ours].some((folder) => isWithin(path, folder));
  }

  #isBelowLink(path: string): boolean {
    const above = dirname(path);
    return above !== "." &&
      (linkStatOf(join(this.#options.tree, above))?.isDirectory === false || this.#isBelowLink(above));
  }

  #lend(path: string, how: "copy" | "link"): void {
    const { live, tree, door } = this.#options;
    const [from, to] = [join(live, path), join(tree, path)];
    if (this.#owns(path) || this.#isLent(path) || this.#isBelowLink(path)) return;
    this.#lent.set(path, how);
    const info = infoOf(from);
    const there = linkStatOf(to);
    // Jobs of a run that is being resumed may be using it.
    if (there && (how === "link" || !info?.isFile || there.mtime?.getTime() === info.mtime?.getTime())) return;
    makeFolder(dirname(to));
    if (how === "link") placeLink(join(door, path), to);
    else if (info?.isFile) placeCopy(from, to, info.mtime?.getTime());
    else copyTree(from, to);
  }

  /** Lends the environments and the data that git ignores. Each side gets its own copy of what is small. */
  lendIgnored(): void {
    const { tree, ignored, ours } = this.#options;
    for (const path of ignored) {
      const isUnwanted = STORED_RESULTS.test(basename(path)) || isLog(path) || isLitter(path);
      const holdsOurs = ours.some((folder) => isWithin(folder, path));
      if (isUnwanted || holdsOurs || this.#isKept(path) || !infoOf(join(tree, dirname(path)))) continue;
      const kind = this.#kindOf(path);
      if (kind === "environment") this.#lend(path, "link");
      else if (BUILD_FOLDER.test(basename(path))) continue;
      else if (kind === "large data") this.#lend(path, "link");
      else if (kind === "data" || VERSION_FILE.test(path)) this.#lend(path, "copy");
    }
  }

  /** A script goes where it lies in the checkout, so that it finds the side's code beside it. */
  #lendScript(path: string): void {
    const { live, tree } = this.#options;
    const isFolder = infoOf(join(live, path))?.isDirectory;
    const folder = isFolder ? path : dirname(path);
    const isNew = !this.#lent.has(path);
    this.#lend(path, "copy");
    const siblings = HARNESS_FOLDER.test(basename(folder)) ? namesIn(join(live, folder)) : [];
    for (const sibling of siblings.filter((name) => name !== "__pycache__").map((name) => join(folder, name))) {
      const kind = this.#kindOf(sibling);
      if (kind === "data" || (kind === "script" && !this.#ignoredAbove(sibling))) this.#lend(sibling, "copy");
    }
    if (isNew) {
      note(`${shown(join(live, path))} is taken from the checkout, since ${basename(dirname(tree))} lacks it.`);
    }
  }

  /** setuptools' strict editable install is a folder of links to the sources. */
  #lendLinks(path: string): void {
    const { live, tree } = this.#options;
    if (linkStatOf(join(tree, path))) return;
    for (const found of listTree(join(live, path))) {
      const target = found.isLink ? locate(live, found.source) : undefined;
      if (target !== undefined) placeLink(join(tree, target), join(tree, path, found.path));
    }
  }

  /** Whether something that the side lacks is what the user's own build made of the checkout. */
  #isProduct(path: string, { isFile }: Deno.FileInfo): boolean {
    const kind = this.#kindOf(path);
    if (kind === "built") return true;
    if (this.#ignoredAbove(path) === undefined) return false;
    if (BUILD_FOLDER.test(path)) return kind === "script" || this.#options.build !== undefined;
    return kind === "script" && isFile && !isCode(path);
  }

  /** Code that is newer than the side is lent only as its benchmark, or where git ignores it. */
  #lendCode(path: string, { isFile }: Deno.FileInfo, by: Naming["by"]): void {
    const isIgnored = this.#ignoredAbove(path) !== undefined;
    if (isIgnored && !isFile) return this.#lend(path, "link");
    const isBenchmark = isFile ? by === "word" || HARNESS_FOLDER.test(path) : HARNESS_FOLDER.test(basename(path));
    if (isIgnored || isBenchmark) this.#lendScript(path);
  }

  /** Where a path of the checkout must lead, once what the side lacks is supplied. */
  place(path: string, { by, mayBeMade }: Naming): string | undefined {
    const { live, tree, door, ours, build } = this.#options;
    const own = join(tree, path);
    // In a namespace, git's folder at the checkout's path is the side's. Only the builds keep their place.
    if (this.#isKept(path)) return ours.some((folder) => isWithin(path, folder)) ? undefined : join(door, path);
    if (this.#owns(path)) return own;
    const environment = this.#environmentAbove(path);
    if (environment !== undefined) {
      if (!MAKES_ENVIRONMENT.test(build?.flat().join(" ") ?? "")) this.#lend(environment, "link");
      return undefined;
    }
    const isToRun = by === "word" && !mayBeMade;
    const info = infoOf(join(live, path));
    if (!info) {
      // A file that the benchmark is to write lands where the user said.
      const mayBeCode = isCode(path) || BUILD_FOLDER.test(path) || /^lib/.test(basename(path));
      const isOutput = !build && !mayBeCode && (by === "text" || isToRun) && infoOf(join(live, dirname(path)));
      return isOutput ? join(door, path) : own;
    }

    const kind = this.#kindOf(path);
    if (basename(path).startsWith("__editable__")) this.#lendLinks(path);
    else if (this.#isProduct(path, info)) {
      if (isToRun && info.isFile) throw refuseProduct(join(live, path));
    } else if (kind === "script") this.#lendCode(path, info, by);
    else if (build) this.#lend(path, kind === "data" ? "copy" : "link");
    else {
      this.#lend(path, "link");
      return join(door, path);
    }
    return own;
  }

  /** Whether reading a path in the checkout would differ from reading it in the tree. */
  isOwnToSide(path: string): boolean {
    const { live, tree } = this.#options;
    if (this.#isKept(path) || this.#environmentAbove(path) !== undefined) return false;
    if (this.#owns(path)) return true;
    if (!infoOf(join(live, path))) return isCode(path);
    const isLinked = this.#isBelowLink(path) || linkStatOf(join(tree, path))?.isSymlink;
    return !isLinked && !this.#kindOf(path).endsWith("data");
  }
}
