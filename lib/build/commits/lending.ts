// What a commit's tree takes from the live checkout: environments, data, and benchmark scripts that it is too old to
// have. Nothing that the user's own build made is ever lent.
import { basename, dirname, join, relative } from "node:path";
import { UserError } from "../../core/errors.ts";
import { makeFolder } from "../../system/files.ts";
import { ifAllowed, infoOf, namesIn } from "../../system/peek.ts";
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
/** Packaging tools write this, and the package cannot be imported without it. */
const VERSION_FILE = /(^|\/)_?_?version_?_?\.py$/;

function kindOfFile(path: string, { mode }: Deno.FileInfo): Kind {
  if (ifAllowed(() => isCompiled(path))) return "built";
  return isCode(path) || (((mode ?? 0) & 0o100) !== 0 && !basename(path).includes(".")) ? "script" : "data";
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

export interface LenderOptions {
  live: string;
  tree: string;
  /** Leads to the checkout even where the tree is shown in its place. */
  door: string;
  ignored: readonly string[];
  /** The paths of the checkout that are git's and ours. */
  kept: readonly string[];
  /** Whether the commit or its build has a path. */
  owns(path: string): boolean;
  /** A build must not write to the user's files, so it gets copies where it can. */
  isBuild: boolean;
}

export class Lender {
  readonly #options: LenderOptions;
  readonly #kinds = new Map<string, Kind>();
  readonly #lent = new Set<string>();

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

  #isKept(path: string): boolean {
    return this.#options.kept.some((folder) => isWithin(path, folder));
  }

  #isBelowLink(path: string): boolean {
    const above = dirname(path);
    return above !== "." &&
      (linkStatOf(join(this.#options.tree, above))?.isDirectory === false || this.#isBelowLink(above));
  }

  #lend(path: string, how: "copy" | "link"): void {
    const { live, tree, door, owns } = this.#options;
    const [from, to] = [join(live, path), join(tree, path)];
    if (owns(path) || this.#lent.has(path) || this.#isBelowLink(path)) return;
    this.#lent.add(path);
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
    const { tree, ignored, kept } = this.#options;
    for (const path of ignored) {
      const isUnwanted = STORED_RESULTS.test(basename(path)) || isLog(path) || isLitter(path);
      const holdsOurs = kept.some((folder) => isWithin(folder, path));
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
      if (kind === "script" && !this.#ignoredAbove(sibling) || kind === "data") this.#lend(sibling, "copy");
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

  /** Where a path of the checkout must lead, once what the side lacks is supplied. */
  place(path: string, { by, mayBeMade }: Naming): string | undefined {
    const { live, tree, door, owns, isBuild } = this.#options;
    const own = join(tree, path);
    if (this.#isKept(path)) return undefined;
    if (path === "." || owns(path)) return own;
    const environment = this.#environmentAbove(path);
    if (environment !== undefined) return void this.#lend(environment, "link");
    const info = infoOf(join(live, path));
    if (!info) {
      // A file that the benchmark is to write lands where the user said.
      const isOutput = !mayBeMade && by === "word" && infoOf(join(live, dirname(path))) && !isCode(path);
      return isOutput ? join(door, path) : own;
    }
    const kind = this.#kindOf(path);
    const isIgnored = this.#ignoredAbove(path) !== undefined;
    const isProduct = kind === "built" || (isIgnored && BUILD_FOLDER.test(path) && (isBuild || kind === "script")) ||
      (isIgnored && kind === "script" && info.isFile && !isCode(path));
    if (basename(path).startsWith("__editable__")) this.#lendLinks(path);
    else if (isProduct && info.isFile && by === "word" && !mayBeMade) {
      throw new UserError(
        `${join(live, path)} was built in the checkout, and would be one program for all commits. ` +
          "Make each commit's own with --build, or move it out of the checkout.",
      );
    } else if (isProduct) return own;
    else if (kind !== "script") {
      this.#lend(path, isBuild && kind === "data" ? "copy" : "link");
      if (!isBuild) return join(door, path);
    } else if (info.isDirectory && isIgnored) this.#lend(path, "link");
    else if (
      info.isFile ? by === "word" || isIgnored || HARNESS_FOLDER.test(path) : HARNESS_FOLDER.test(basename(path))
    ) {
      this.#lendScript(path);
    }
    return own;
  }

  /** Whether reading a path in the checkout would differ from reading it in the tree. */
  isOwnToSide(path: string): boolean {
    const { live, tree, owns } = this.#options;
    if (this.#isKept(path) || this.#environmentAbove(path) !== undefined) return false;
    if (path === "." || owns(path)) return true;
    if (!infoOf(join(live, path))) return isCode(path);
    const isLinked = this.#isBelowLink(path) || linkStatOf(join(tree, path))?.isSymlink;
    return !isLinked && !this.#kindOf(path).endsWith("data");
  }
}
