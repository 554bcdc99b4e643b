import { join } from "node:path";
import { read, ROOT, runScript } from "./harness.ts";

export const STAND_IN = join(ROOT, "tests/support/stand_in_bench.sh");

/** Selects one tag, with lengths 2, 4, ... up to `longest`. */
export const oneTag = (longest = 8) => ["-X", longest, "-C", "-I", "-D", "-1", "-f", "single"];
export const TAG = "radix2_1D_single_forward_complex_in-place";

export const perf = (cwd, args, env) => runScript("rocfft_perf", args, { cwd, env });

export const linesOf = (...path) => read(...path).split("\n").filter(Boolean);

/** The cells of a table's rows, without its `#` lines. */
export const rowsOf = (path, separator = "\t") =>
  linesOf(path).filter((line) => !line.startsWith("#")).map((line) => line.split(separator));

/** The text of a `.dat` file, from `{ token: times }`. */
export const dat = (rows, title = "t_1D_single_forward_complex_in-place") =>
  `# title: ${title}\n` +
  Object.entries(rows).map(([token, times]) => [token, times.length, ...times].join("\t") + "\n").join("");
