// A failure's cause is stored as a code, for programs. People get words.

/** The codes that are not plain words once their underscores are gone. */
const WORDS: ReadonlyMap<string, string> = new Map([
  ["no_time", "no usable time"],
  ["bad_time", "impossible time"],
  ["no_metric", "metric not found"],
  ["bad_metric", "unclear metric"],
  ["bad_output", "unreadable output"],
  ["bad_profile", "unreadable profile"],
  ["hip", "HIP error"],
]);

export function wordsOfCause(cause: string): string {
  return WORDS.get(cause) ?? cause.replaceAll("_", " ");
}

/** The cause and its detail, or the detail alone where that begins with the cause, as `exit status 3` does. */
export function describeCause({ cause = "failed", detail }: { cause?: string; detail?: string }): string {
  const words = wordsOfCause(cause);
  if (!detail) return words;
  return detail.startsWith(`${words} `) ? detail : `${words}: ${detail}`;
}

/** The failure to tell of: one that failed comes before one that was skipped. */
export function firstFailure<T extends { status: string }>(failures: readonly T[]): T | undefined {
  return failures.find(({ status }) => status === "failed") ?? failures[0];
}

/** A failure's words, and where its log is. */
export function withLog(text: string, log: string | undefined): string {
  return log ? `${text}; log: ${log}` : text;
}
