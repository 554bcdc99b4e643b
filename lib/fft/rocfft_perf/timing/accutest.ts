import { groupBy } from "../../../core/collections.ts";
import { LIMITS } from "../../../core/limits.ts";
import type { Result } from "../../../core/process_record.ts";
import { processFailure } from "../../../core/process_result.ts";
import { splitLines } from "../../../core/text.ts";
import { runProcess } from "../../../system/process.ts";
import { resolveCommand } from "../../../system/programs.ts";
import { warn } from "../../../system/terminal.ts";
import type { Transcript } from "./transcript.ts";

/** The tokens of the enabled accuracy tests, from what `rocfft-test --gtest_list_tests` prints. */
export function parseAccuracyList(listing: string): Set<string> {
  const tokens = new Set<string>();
  let inBlock = false;
  for (const line of splitLines(listing)) {
    const token = line.split("vs_fftw/")[1]?.split("#")[0]?.trim();
    if (line.includes("/accuracy_test.") && !line.includes("DISABLED")) inBlock = true;
    else if (token === undefined) inBlock = false;
    else if (inBlock) tokens.add(token);
  }
  return tokens;
}

/** The tokens that a test program checks for accuracy, or `undefined` if it lists none. No test is run. */
export async function listTestedTokens(program: string, timeoutMs: number): Promise<Set<string> | undefined> {
  const argv = [...resolveCommand(program, "the accuracy test"), "--gtest_list_tests"];
  // rocfft-test lists far more than a bench ever prints.
  const result = await runProcess(argv, { timeoutMs, maxOutputBytes: LIMITS.fileBytes });
  const failed = processFailure(result);
  const tokens = parseAccuracyList(result.stdout);
  if (failed) warn(`${program} did not finish listing its tests: ${failed.detail}`);
  if (tokens.size > 0) return tokens;
  warn(`${program} lists no accuracy test, so coverage is not checked.`);
  return undefined;
}

/** The bench's own name for a case, which a process that failed early has not given. */
function tokenOf(ofCase: readonly Result[]): string {
  const best = ofCase.find(({ status }) => status === "ok") ?? ofCase[0];
  return best?.name ?? "";
}

/** Logs each token that no accuracy test covers, and warns once for each tag that has some. */
export function warnOfUntested(
  results: readonly Result[],
  tested: ReadonlySet<string>,
  transcript: Transcript,
): void {
  for (const [tag, ofTag] of groupBy(results, ({ group }) => group)) {
    const tokens = [...groupBy(ofTag, (result) => result.case).values()].map(tokenOf);
    const untested = tokens.filter((token) => !tested.has(token));
    for (const token of untested) transcript.log(`No accuracy test coverage for: ${token}`);
    if (untested.length === 0) continue;
    warn(
      `${tag}: ${untested.length} out of ${tokens.length} problems have no accuracy coverage. ${transcript.options.logfile} names them.`,
    );
  }
}
