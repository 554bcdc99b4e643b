import picomatch from "npm:picomatch@4.0.7";

/** Brackets, braces and the like are common in the names of results and of source files, so they stay literal. */
function escapeAllButWildcards(pattern: string): string {
  return pattern.replace(
    /[^\w\s*?/\u0080-\uffff]/g,
    (char) => `\\x${char.charCodeAt(0).toString(16).padStart(2, "0")}`,
  );
}

/**
 * Tests whole paths against a pattern. `*` stands for any part of a name, `?` for one character, and `**` between
 * slashes for any number of folders. Hidden names match like any other.
 */
export function compileGlob(pattern: string): (path: string) => boolean {
  if (pattern === "") return (path) => path === "";
  const isMatch = picomatch(escapeAllButWildcards(pattern.replace(/\*{3,}/g, "**")), { dot: true, windows: false });
  return (path) => isMatch(path);
}
