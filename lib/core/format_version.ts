import { inputError, type Place } from "./errors.ts";

/** Refuses a stored file whose version this release does not know. */
export function checkVersion(found: unknown, known: number, place: Place): void {
  if (found === known) return;
  throw inputError(
    place,
    `the file has version ${JSON.stringify(found)}, not ${known}`,
    "Read it with a newer wavekit",
  );
}
