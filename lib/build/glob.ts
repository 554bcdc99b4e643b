const WILDCARDS: Readonly<Record<string, string>> = { "**/": "(.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };

function toRegExp(pattern: string, anywhere: boolean): RegExp {
  const trimmed = pattern.replace(/\/$/, "");
  const body = trimmed.replace(/^\.?\//, "").replace(/\*{3,}/g, "**")
    .replace(/\*\*\/?|[*?]|[.+^${}()|[\]\\]/g, (token) => WILDCARDS[token] ?? `\\${token}`);
  return new RegExp(`${anywhere && !trimmed.includes("/") ? "(^|/)" : "^"}${body}$`, "s");
}

/**
 * Tests relative paths against patterns with `*`, `?` and `**`. With `anywhere`, one without a slash fits any depth.
 */
export function globMatcher(patterns: readonly string[], { anywhere = false } = {}): (path: string) => boolean {
  const forms = patterns.map((pattern) => toRegExp(pattern, anywhere));
  return (path) => forms.some((form) => form.test(path));
}
