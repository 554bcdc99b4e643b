// Writes DIR/ref and DIR/new: made-up times for the benchmarks of post, test and the reports. Nothing is measured.
import { defineCommand } from "../lib/cli/command.ts";
import { main } from "../lib/cli/main.ts";
import { groupBy } from "../lib/core/collections.ts";
import { product } from "../lib/core/numbers.ts";
import { seededRandom } from "../lib/core/random.ts";
import { makeTag, type Transform } from "../lib/fft/problem.ts";
import { formatDat } from "../lib/fft/results/dat.ts";
import { formatToken } from "../lib/fft/token.ts";
import { makeFolder, writeAtomic } from "../lib/system/files.ts";

const TAGS = 48;

/** The low bits choose the kind of transform, and so the tag. */
function transformAt(index: number): Transform {
  const dimension = 1 + (index % TAGS >> 4);
  const edge = 4 ** (4 - dimension) * (2 + Math.floor(index / TAGS));
  return {
    length: Array(dimension).fill(edge),
    batch: 10,
    real: (index & 1) > 0,
    inplace: (index & 2) > 0,
    direction: index & 4 ? 1 : -1,
    precision: index & 8 ? "double" : "single",
  };
}

await main(
  "synthetic_runs",
  defineCommand({
    description: "Writes two run directories of 48 tags. One token in ten is 15% slower or faster in the second.",
    examples: ["synthetic_runs out --tokens 1000"],
    arguments: {
      folder: { flags: ["DIR"], type: "text", required: true, help: "where to write" },
      tokens: { flags: ["--tokens"], type: "integer", min: 1, default: 100, help: "in each run" },
      samples: { flags: ["--samples"], type: "integer", min: 1, default: 20, help: "of each token" },
    },
    run({ folder, tokens, samples }) {
      const random = seededRandom(1);
      const all = Array.from(
        { length: tokens },
        (_, index) => ({ transform: transformAt(index), change: [1.15, 0.85][index % 19] ?? 1 }),
      );
      for (const side of ["ref", "new"]) {
        makeFolder(`${folder}/${side}`);
        for (const [title, ofTag] of groupBy(all, ({ transform }) => makeTag("synthetic", transform))) {
          const rows = ofTag.map(({ transform, change }) => {
            const centre = (0.01 + 1e-7 * product(transform.length)) * (side === "new" ? change : 1);
            const draw = (): number => Number((centre * (1 + 0.05 * (random() - random()))).toPrecision(6));
            return { token: formatToken(transform), timesMs: Array.from({ length: samples }, draw) };
          });
          writeAtomic(`${folder}/${side}/${title}.dat`, formatDat({ meta: { title }, rows }), { durable: false });
        }
      }
      return 0;
    },
  }),
);
