// Every subject, for the scripts that read any results.
import { CONVOLUTIONS } from "../conv/subject.ts";
import type { ResultSet } from "../core/result_set.ts";
import { FFTS } from "../fft/subject.ts";
import { type ParseOptions, parseSets } from "../results/detect.ts";
import type { Subject } from "../results/subject.ts";

export const SUBJECTS: readonly Subject[] = [FFTS, CONVOLUTIONS];

/** Reads a file of results, telling its format from its content. A journal gives a set for each of its sides. */
export function parseResults(text: string, file: string, options: ParseOptions = {}): Promise<ResultSet[]> {
  return parseSets(text, file, SUBJECTS, options);
}
