/** A fault that the user can mend. It is shown as its message alone; any other error is a bug of ours. */
export class UserError extends Error {
  override name = "UserError";
  /** Left out, the script's own status for bad input applies. */
  readonly exitCode: number | undefined;

  constructor(message: string, options: { exitCode?: number } = {}) {
    super(message);
    this.exitCode = options.exitCode;
  }
}

/** Where in a user's file something stands. Lines count from 1. */
export interface Place {
  file: string;
  line?: number;
}

/** Writes a place as editors read it: `file:line`. */
export function formatPlace({ file, line }: Place): string {
  return line === undefined ? file : `${file}:${line}`;
}

/** An error in a user's file, as `file:line: cause. Next step.` */
export function inputError(place: Place, cause: string, nextStep: string): UserError {
  return new UserError(`${formatPlace(place)}: ${cause}. ${nextStep}.`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Gives `undefined` where `work` throws a {@link UserError}, for work whose failure does no harm. */
export function unlessRefused<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** For a `catch`: gives a {@link UserError} back, and throws anything else again. */
export function asUserError(error: unknown): UserError {
  if (error instanceof UserError) return error;
  throw error;
}
