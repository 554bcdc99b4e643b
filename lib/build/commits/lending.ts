// What a commit's tree takes from the live checkout: environments, settings, data, and benchmark scripts that it is too
// old to have. Nothing that the user's own build made is ever lent.
import { basename, dirname, extname, join, relative } from "node:path";
import { distinct } from "../../core/collections.ts";
import type { Command } from "../../core/command_text.ts";
import { UserError } from "../../core/errors.ts";
import { listSome } from "../../core/text.ts";
import { makeFolder, removeIfPresent } from "../../system/files.ts";
import { infoOf, namesIn, realPathOf, textOf } from "../../system/peek.ts";
import { note } from "../../system/terminal.ts";
import { isCode, isRecipe, isSource } from "../file_kinds.ts";
import { isWithin, shown } from "../paths.ts";
import { isEnvironment } from "../project/survey.ts";
import { copyTree, linkStatOf, listTree, LONG_AGO_MS, placeCopy, placeLink } from "../tree.ts";
import { locate, type Naming } from "../view/view.ts";
import {
  BUILD_FOLDER,
  filesAt,
  type IgnoredInputs,
  isByproduct,
  type Kind,
  kindOf,
  LARGE_BYTES,
  STORED_RESULTS,
} from "./ignored.ts";
import { type Code, mentions, writes } from "./writers.ts";

const HARNESS_FOLDER = /bench|test|perf|script|example|tool/i;
/** Such a build would write into the user's environment through its link. */
const MAKES_ENVIRONMENT = /-m venv|virtualenv|\buv (sync|venv|run)/;
/** Packaging tools write this, and the package cannot be imported without it. */
const VERSION_FILE = /(^|\/)_?_?version_?_?\.py$/;
/** A cache that a command or a variable names. Models and packages are the same whatever code has fetched them. */
const CACHE = /^(?!.*(hf|hugging|model|dataset|pip|uv|ccache))(.*cache[\w-]*(\/|$|\.(bin|pkl|npy|pt|db)$)|\.triton)/i;
const READS_FILES = /fopen\(.*"r|ifstream|\b(exists|access|stat)\(/;
const MOST_WATCHED = 16;

const said = new Set<string>();

function noteOnce(start: string, paths: readonly string[], end: string): void {
  const text = `${start} ${listSome(distinct(paths))}${end}`;
  if (paths.length > 0 && !said.has(text)) note(text);
  said.add(text);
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
  /** The date that each copied file was given. */
  readonly #dates = new Map<string, number | undefined>();
  /** What the benchmark computes, and so must not get from the checkout. */
  readonly #withheld = new Set<string>();
  readonly #benchmark = new Map<string, Code>();
  /** The checkout's sources that name ignored files. No reading of a compiled program leads to them. */
  #sources: readonly Code[] = [];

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

  /** Takes back what was lent, so that it does not pass for the build's own. Gives the originals of the copies. */
  takeBack(): string[] {
    const { live } = this.#options;
    for (const path of this.#lent.keys()) this.#takeBack(path);
    return [...this.#lent].filter(([, how]) => how === "copy").map(([path]) => join(live, path));
  }

  /** What the side has written over is its own. */
  #takeBack(path: string): void {
    const copy = join(this.#options.tree, path);
    const info = linkStatOf(copy);
    if (!info?.isFile || info.mtime?.getTime() === this.#dates.get(path)) removeIfPresent(copy, { recursive: true });
  }

  #isKept(path: string): boolean {
    return [".git", ...this.#options.ours].some((folder) => isWithin(path, folder));
  }

  #isBelowLink(path: string): boolean {
    const above = dirname(path);
    return above !== "." &&
      (linkStatOf(join(this.#options.tree, above))?.isDirectory === false || this.#isBelowLink(above));
  }

  #lend(path: string, how: "copy" | "link", { dateMs, keepsOwn }: { dateMs?: number; keepsOwn?: boolean } = {}): void {
    const { live, tree, door } = this.#options;
    const [from, to] = [join(live, path), join(tree, path)];
    if (this.#isLent(path) || this.#owns(path) || this.#isBelowLink(path) || this.#withheld.has(path)) return;
    this.#lent.set(path, how);
    const info = infoOf(from);
    const there = linkStatOf(to);
    this.#dates.set(path, info?.mtime?.getTime());
    // Jobs of a run that is being resumed may be using it.
    if (there && (keepsOwn || how === "link" || !info?.isFile || there.mtime?.getTime() === this.#dates.get(path))) {
      return;
    }
    makeFolder(dirname(to));
    const target = locate(live, realPathOf(from) ?? from);
    if (target !== undefined && this.#owns(target)) placeLink(join(tree, target), to);
    else if (how === "link") placeLink(join(door, path), to);
    else if (info?.isFile) placeCopy(from, to, dateMs ?? info.mtime?.getTime());
    else copyTree(from, to);
    if (dateMs !== undefined) this.#dates.set(path, linkStatOf(to)?.mtime?.getTime());
  }

  /** A side gets folders of its own, so that what it adds stays with it, and its own copy of the small files. */
  #lendData(path: string): void {
    const { live, tree } = this.#options;
    if (this.#owns(path) || this.#isBelowLink(path)) return;
    const files = filesAt(live, path);
    if (files.length === 0) makeFolder(join(tree, path));
    let room = 16 * LARGE_BYTES;
    for (const file of files) {
      const info = infoOf(join(live, file));
      const isCopied = info?.isFile && info.size < Math.min(room, LARGE_BYTES);
      if (isCopied) room -= info.size;
      this.#lend(file, isCopied ? "copy" : "link", { keepsOwn: true });
    }
  }

  /** Each package gets a link of its own, since some are links to the project's code. */
  #lendPackages(folder: string): void {
    if (this.#owns(folder)) return;
    for (const name of namesIn(join(this.#options.live, folder))) {
      if (name.startsWith("@") || name === ".bin") this.#lendPackages(join(folder, name));
      else if (!isByproduct(name) || !name.startsWith(".")) this.#lend(join(folder, name), "link");
    }
  }

  /** Lends a build the user's own ignored files. They are dated so that any rule that can make one does so. */
  lendInputs({ given, edited }: IgnoredInputs): void {
    const lacking = given.filter((path) => !this.#owns(path));
    for (const path of lacking) this.#lend(path, "copy", { dateMs: edited.includes(path) ? Date.now() : LONG_AGO_MS });
    noteOnce(
      "Builds get the checkout's",
      lacking.map((path) => this.#ignoredAbove(path) ?? path),
      ", which git ignores.",
    );
  }

  /** Lends a benchmark the environments, the data and the user's own code that git ignores. */
  lendIgnored({ given, code }: IgnoredInputs): void {
    const { tree, ignored, ours } = this.#options;
    // A program that only writes a file is a tool that makes an input. One that also looks for it keeps a cache.
    this.#sources = code.filter(({ path, text }) => !isRecipe(path) && isSource(path) && READS_FILES.test(text));
    for (const path of given.filter(isCode)) this.#lend(path, "copy");
    for (const path of ignored) {
      const holdsOurs = ours.some((folder) => isWithin(folder, path));
      if (holdsOurs || this.#isKept(path) || !infoOf(join(tree, dirname(path)))) continue;
      if (isEnvironment(join(this.#options.live, path))) this.#lend(path, "link");
      else if (basename(path) === "node_modules") this.#lendPackages(path);
      else if (isByproduct(path)) continue;
      else if (this.#kindOf(path) === "environment") this.#lend(path, "link");
      else if (this.#kindOf(path).endsWith("data")) this.#lendData(path);
      else if (VERSION_FILE.test(path)) this.#lend(path, "copy");
    }
    for (const path of given) this.#lend(path, "copy", { keepsOwn: true });
  }

  #isNamed(name: string): boolean {
    return [...this.#benchmark.values(), ...this.#sources].some((code) => mentions(code, name));
  }

  /** The lent paths that git ignores, and that the benchmark names or names a folder of. */
  #namedLoans(): string[] {
    const named = this.#options.ignored.filter((path) => this.#isNamed(basename(path)))
      .filter((path) => this.#kindOf(path) !== "environment");
    return [...this.#lent.keys()].filter((path) => named.some((top) => isWithin(path, top)));
  }

  /** Takes back what the benchmark writes, since the checkout's was computed by other code, and says what it gets. */
  willRun(files: readonly string[], commands: string): void {
    const added = [{ path: "", text: commands }, ...files.map((path) => ({ path, text: textOf(path) }))];
    const known = this.#benchmark.size;
    for (const file of added) this.#benchmark.set(file.path || file.text, file);
    if (this.#benchmark.size === known) return;
    const code = [...added, ...this.#sources];
    const topOf = (path: string): string => this.#ignoredAbove(path) ?? path;
    const loans = this.#namedLoans();
    const folders = distinct(loans.flatMap((path) => relative(dirname(topOf(path)), dirname(path)).split("/")));
    const isWritten = (name: string): boolean => name !== "" && code.some((file) => writes(file, name));
    const written = folders.filter(isWritten);
    const computed = loans.filter((path) => {
      const isPickedOut = (): boolean =>
        this.#isNamed(basename(path)) || code.some(({ text }) => text.includes(`*${extname(path)}`));
      return isWritten(basename(path)) ||
        (dirname(path).split("/").some((name) => written.includes(name)) && !isPickedOut());
    });
    for (const path of computed) {
      this.#takeBack(path);
      this.#lent.delete(path);
      this.#withheld.add(path);
    }
    const caches = this.#options.ignored.filter((path) =>
      STORED_RESULTS.test(basename(path)) && !this.#isLent(path) && this.#isNamed(basename(path))
    );
    noteOnce("Each side gets the checkout's", this.#namedLoans().map(topOf), ", which git ignores.");
    const remedy = ", as other code may have computed it. Keep what all sides must share outside the checkout.";
    noteOnce("No side gets the checkout's", [...computed, ...caches], remedy);
  }

  /** The originals of the links that a benchmark is likeliest to write through, which would reach the other sides. */
  get watched(): string[] {
    const { live } = this.#options;
    const links = this.#namedLoans().filter((path) => this.#lent.get(path) === "link");
    const dateOf = (path: string): number => this.#dates.get(path) ?? 0;
    return links.sort((a, b) => dateOf(b) - dateOf(a)).slice(0, MOST_WATCHED).map((path) => join(live, path));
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

  #isCache(path: string): boolean {
    return CACHE.test(path) && (this.#ignoredAbove(path) !== undefined || !infoOf(join(this.#options.live, path)));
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
    if (this.#isCache(path)) return own;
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
      if (this.#ignoredAbove(path) === undefined) this.#lend(path, "link");
      else if (by === "text") this.#lendData(path);
      return join(door, path);
    }
    return own;
  }

  /** Whether reading a path in the checkout would differ from reading it in the tree. */
  isOwnToSide(path: string): boolean {
    const { live, tree } = this.#options;
    if (this.#isKept(path) || this.#environmentAbove(path) !== undefined) return false;
    const isWithheld = [...this.#withheld].some((file) => isWithin(file, path));
    if (this.#owns(path) || this.#isCache(path) || isWithheld) return true;
    if (!infoOf(join(live, path))) return isCode(path);
    const isLinked = this.#isBelowLink(path) || linkStatOf(join(tree, path))?.isSymlink;
    return !isLinked && !this.#kindOf(path).endsWith("data");
  }
}
