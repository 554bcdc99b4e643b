import { splitLines } from "../core/text.ts";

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
