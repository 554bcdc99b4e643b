// `compare` on a journal of a million results, in both versions of the format.
import { join } from "node:path";
import { seededRandom } from "../lib/core/random.ts";
import { formatEndLine, formatProcessLine, formatRunLine } from "../lib/results/journal/lines.ts";
import { writeAtomic } from "../lib/system/files.ts";
import { conclude, type Contender, type Figure, race, scratchFolder, script } from "./support.ts";

const cwd = scratchFolder();
const CASES = 50_000;
const ROUNDS = 10;
const SIDES = ["old", "new"];
const CASES_A_PROCESS = 50;
const RUN = "20260101T000000000-000000";
const HEADER = {
  id: RUN,
  tool: "versus",
  startedAt: "2026-01-01T00:00:00.000Z",
  sides: SIDES,
  planned: CASES * ROUNDS * SIDES.length,
  unit: "ms",
  settings: {},
};

/** The same made-up results in either version: a line for each result, or for each process of 50. */
function* journal(version: 1 | 2): Generator<string> {
  const random = seededRandom(1);
  const facts = { run: RUN, host: "node01", device: "0", startedAt: HEADER.startedAt, wallMs: 640.125 };
  yield formatRunLine(HEADER).replace('"version":2', `"version":${version}`) + "\n";
  for (let round = 0; round < ROUNDS; round++) {
    for (let first = 0; first < CASES; first += CASES_A_PROCESS) {
      for (const side of SIDES) {
        const results = Array.from({ length: CASES_A_PROCESS }, (_, i) => {
          const name = `gemm/f16/m${first + i}_n1024_k4096`;
          const samples = [0, 1, 2].map(() => Number((1 + i + random() / 100).toPrecision(6)));
          return { case: name, side, name, status: "ok" as const, samples };
        });
        const lines = version === 2
          ? [formatProcessLine({ ...facts, work: `group ${first}`, sides: [side], round, results })]
          : results.map((result) => JSON.stringify({ type: "measurement", ...facts, round, ...result }));
        yield lines.join("\n") + "\n";
      }
    }
  }
  yield formatEndLine(RUN) + "\n";
}

for (const version of [1, 2] as const) writeAtomic(join(cwd, `${version}.jsonl`), journal(version), { durable: false });

function comparing(version: 1 | 2): Contender {
  return { argv: [...script("compare"), `${version}.jsonl`], cwd, statuses: [0, 1] };
}

const costs = race({ "version 1": comparing(1), "version 2": comparing(2) }, 3);
conclude(
  Object.entries(costs).flatMap(([name, { wallMs, peakMb }]): Figure[] => [
    { name: `${name}: memory`, value: peakMb, unit: "MB", atMost: 700 },
    { name: `${name}: time`, value: wallMs / 1000, unit: "s" },
  ]),
);
