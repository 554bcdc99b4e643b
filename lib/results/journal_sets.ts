import { groupBy } from "../core/collections.ts";
import { inputError } from "../core/errors.ts";
import type { ResultSet } from "../core/result_set.ts";
import { describeToken } from "../fft/token.ts";
import { type Journal, journalWarnings, toCaseResult } from "./journal.ts";

/** One set for each side of a journal's last run. In an FFT run directory, earlier runs add their other cases. */
export function setsOfJournal(journal: Journal, file: string): ResultSet[] {
  const last = journal.runs.at(-1);
  if (!last) throw inputError({ file }, "the journal holds no run", "Run the benchmark again");
  const { tool, unit, higherIsBetter, sides } = last;
  const kind = tool === "rocfft_perf" ? "fft" : "other";
  // Other tools rebuild their sides between runs, so that their earlier results are of other code.
  const runs = new Set((kind === "fft" ? journal.runs : [last]).map(({ id }) => id));
  const folder = file.includes("/") ? file.slice(0, file.lastIndexOf("/")) : ".";
  return sides.map((side) => {
    const own = journal.measurements.filter((item) => runs.has(item.run) && (sides.length === 1 || item.side === side));
    const cases = [...groupBy(own, (item) => `${item.group}\n${item.case}`).values()].map((all) => {
      const result = toCaseResult(all.filter(({ run }) => run === all.at(-1)!.run), folder);
      return kind === "fft" ? { ...result, label: describeToken(result.name) } : result;
    });
    const label = sides.length > 1 ? side : file;
    return { label, source: file, kind, unit, higherIsBetter, cases, warnings: journalWarnings(journal, file) };
  });
}
