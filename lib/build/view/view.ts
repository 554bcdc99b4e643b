// A side runs in a copy of the user's project, but much leads back to the live one: arguments, variables, editable
// installs, links, and paths written into scripts and binaries. A view makes them all lead to the copy.
import { join, relative } from "node:path";
import { literal } from "../../core/text.ts";
import { realPathOf } from "../../system/peek.ts";
import { staysInside } from "../paths.ts";

/** How a path came to be named. */
export interface Naming {
  /** A command's word says what to run. A variable or a script's text only says where to look. */
  by: "word" | "text";
  /** An earlier command, such as `--prepare`, may make it. */
  mayBeMade: boolean;
}

/** What a side's finished build has left. All paths are absolute. */
export interface Made {
  /** The tree's files of some name. */
  named(name: string): string[];
  hasCopyOf(path: string): boolean;
  /** Whether a file was last written while the build ran. */
  wasWrittenByBuild(path: string): boolean;
}

export interface View {
  /** The user's project: absolute, with no link in it. */
  live: string;
  tree: string;
  /** Holds the view's own files. */
  folder: string;
  /** Where a path of the live project must lead, given from its top. `undefined` leaves it as it is. */
  place(path: string, naming: Naming): string | undefined;
  /** Whether it matters that a path of the live project is read there. It does not for shared data. */
  isOwnToSide(path: string): boolean;
  /** The shell commands that, in a mount namespace, show the tree at the project's path. */
  mounts(): string[][];
  /** The other copy of the project that a path lies in, and whether the tree may be shown in its place. */
  rivalOf?(path: string): { root: string; canCover: boolean } | undefined;
  /** Its mounts show only where the tree differs, and are made only for commands that are seen to need them. */
  isPartial?: boolean;
  records?: readonly string[];
  made?: Made;
  /** A folder for what the side compiles as it runs. */
  caches?: string;
  /** Tells it of the code that a benchmark runs, so that it lends nothing that this computes. */
  willRun?(files: readonly string[], commands: string): void;
  /** What else the user can do where a namespace is needed, and cannot be had. */
  otherRemedy?: string;
  /** More files in which a path of the live project would matter. */
  scripts?(): readonly string[];
}

export function liesIn(folder: string, path: string): boolean {
  return staysInside(relative(folder, path));
}

/** An absolute path from the project's top, if it leads there by any links. Links within the project are not followed. */
export function locate(live: string, path: string): string | undefined {
  const parts = path.split("/").filter(Boolean);
  let reached: string | undefined = "/";
  while (reached !== undefined && !liesIn(live, reached)) {
    const part = parts.shift();
    reached = part === undefined ? undefined : realPathOf(join(reached, part));
  }
  const inside = reached === undefined ? undefined : relative(live, join(reached, ...parts)) || ".";
  return inside !== undefined && staysInside(inside) ? inside : undefined;
}

const ENDS_A_PATH = "\\s:;,'\"`=()<>|&\\]\\0";
/** A path starts a word or a list's item, or follows a flag such as `-I`. */
const STARTS_A_PATH = "(?<=^|[^\\w.~/})*]|(?:^|[\\s,'\"=])-[A-Za-z]|file://)";

/** Replaces each path in a text that leads into the project. `replace` gets it from the top, and may leave it. */
export function replacePaths(text: string, live: string, replace: (path: string) => string | undefined): string {
  const pattern = new RegExp(`${STARTS_A_PATH}(?:${literal(live)}|/(?!/))[^${ENDS_A_PATH}]*`, "g");
  return text.replace(pattern, (found) => {
    const inside = locate(live, found);
    const replaced = inside === undefined ? undefined : replace(inside);
    return replaced === undefined ? found : replaced + (found.endsWith("/") ? "/" : "");
  });
}

/** Fills in `~` and the variables that name a folder above the project. Those that lead into it get turned. */
function withFoldersAbove(live: string, text: string): string {
  return text.replace(/(?:~|\$(\w+)|\$[{(](\w+)[})])"?(?=\/)/g, (found, bare?: string, enclosed?: string) => {
    const name = bare ?? enclosed ?? "HOME";
    const value = name === "PWD" ? undefined : Deno.env.get(name);
    const folder = value?.startsWith("/") ? realPathOf(value) : undefined;
    const isAbove = folder !== undefined && folder !== live && liesIn(folder, live);
    return value !== undefined && (isAbove || name === "HOME") ? value : found;
  });
}

/** The paths in a text that lead into the project, from its top. */
export function pathsInto(live: string, text: string): string[] {
  const paths: string[] = [];
  replacePaths(withFoldersAbove(live, text), live, (path) => void paths.push(path));
  return paths;
}

/** Whether an absolute path leads to something in the live project of which the side has its own. */
export function leadsToLiveCode(view: View, path: string): boolean {
  const inside = locate(view.live, realPathOf(path) ?? path);
  return inside !== undefined && view.isOwnToSide(inside);
}
