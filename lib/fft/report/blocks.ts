import { product } from "../../core/numbers.ts";
import { type Block, heading } from "../../report/blocks.ts";
import { CASE_FIELD, entryTable, fieldsFor, VERDICT_FIELD } from "../../report/pairs/tables.ts";
import type { Entry, SubjectBlocks } from "../../report/pairs/types.ts";
import { parseToken } from "../token.ts";
import { lineFigure, scalingBlocks } from "./figures.ts";

const BY_SAMPLE = "These verdicts are by sample, as the original rocfft-perf gives them. wavekit's compare is " +
  "stricter: it judges by process, and on the same folders it may call none of these changes.";

/** The whole tokens of the changed cases, since paper has no row to open. */
function changedTokens(ranked: readonly Entry[]): Block[] {
  const runs = fieldsFor(ranked).filter(({ title }) => title === "Run");
  const fields = [VERDICT_FIELD, { ...CASE_FIELD, title: "Token", text: ({ name }: Entry) => name }, ...runs];
  return ([["slower", "Regressed tokens"], ["faster", "Improved tokens"]] as const).flatMap(
    ([verdict, text]): Block[] => {
      const own = ranked.filter(({ judged }) => judged?.verdict === verdict);
      return own.length === 0 ? [] : [heading(text), entryTable(own, fields)];
    },
  );
}

export const fftBlocks: SubjectBlocks = {
  kind: "fft",
  heading: "rocFFT benchmarks",
  elementsOf(name) {
    const token = parseToken(name);
    return token && product(token.length) * token.batch;
  },
  caveats(comparisons) {
    const isBySample = comparisons.some(({ settings, overall }) => settings.by === "sample" && overall !== "empty");
    return isBySample ? [BY_SAMPLE] : [];
  },
  chart: lineFigure,
  afterChart: scalingBlocks,
  appendix: changedTokens,
};
