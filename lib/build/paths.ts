import { relative } from "node:path";
import { compileGlob } from "../core/glob.ts";

/** Whether a relative path is `folder` or lies in it. */
export function isWithin(path: string, folder: string): boolean {
  return folder === "." || path === folder || path.startsWith(`${folder}/`);
}

/** Whether a normalised path stays inside the folder that it starts from. */
export function staysInside(path: string): boolean {
  return !path.startsWith("/") && !isWithin(path, "..");
}

/** A path as the user would type it: from the current folder, unless it lies outside. */
export function shown(path: string): string {
  const near = relative(Deno.cwd(), path) || ".";
  return staysInside(near) ? near : path;
}

/** A `**` within a name, as in `**.cuh`, reaches across folders too. These are the plain patterns that it stands for. */
function spellOut(pattern: string): string[] {
  const crossing = /(?<=[^/*])\*\*|\*\*(?=[^/*])/.exec(pattern);
  if (!crossing) return [pattern];
  const before = pattern.slice(0, crossing.index);
  const after = pattern.slice(crossing.index + 2);
  const middles = after.startsWith("/") ? ["", "*/**/"] : ["*", "*/**/*"];
  const rest = after.replace(/^\//, "");
  return middles.flatMap((middle) => spellOut(rest).map((end) => before + middle + end));
}

function matcherOf(pattern: string, anywhere: boolean): (path: string) => boolean {
  const trimmed = pattern.replace(/\/$/, "").replace(/\*{3,}/g, "**");
  const start = anywhere && !trimmed.includes("/") ? "**/" : "";
  // `data/**` means what is in the folder, and not the folder itself.
  const forms = spellOut(trimmed.replace(/^\.?\//, ""))
    .map((form) => compileGlob(start + form.replace(/\/\*\*$/, "/**/*")));
  return (path) => forms.some((fits) => fits(path));
}

/** Tests relative paths against patterns with `*`, `?` and `**`. With `anywhere`, one without a slash fits any depth. */
export function globMatcher(patterns: readonly string[], { anywhere = false } = {}): (path: string) => boolean {
  const matchers = patterns.map((pattern) => matcherOf(pattern, anywhere));
  return (path) => matchers.some((fits) => fits(path));
}
