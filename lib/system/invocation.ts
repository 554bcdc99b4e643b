let typed: readonly string[] | undefined;

/** Called once by the script's entry, with its name and its arguments. */
export function rememberInvocation(words: readonly string[]): void {
  typed = words;
}

/** The command that the user typed, so that advice can repeat it. */
export function invocation(): readonly string[] | undefined {
  return typed;
}
