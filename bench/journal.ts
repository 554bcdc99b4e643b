// `compare` on a journal of a million results, beside the first release.
import { join } from "node:path";
import { seededRandom } from "../lib/core/random.ts";
import { formatEndLine, formatProcessLine, formatRunLine } from "../lib/results/journal/lines.ts";
import { writeAtomic } from "../lib/system/files.ts";
import {
  conclude,
  type Contender,
  type Cost,
  type Figure,
  race,
  requirePaths,
  scratchFolder,
  script,
} from "./support.ts";

const [released] = requirePaths("RELEASED_CHECKOUT");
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

function comparing(argv: readonly string[], version: 1 | 2): Contender {
  return { argv: [...argv, `${version}.jsonl`], cwd, statuses: [0, 1] };
}

const costs = race({
  released: comparing([Deno.execPath(), "run", "--allow-all", join(released, "scripts/compare.ts")], 1),
  first: comparing(script("compare"), 1),
  second: comparing(script("compare"), 2),
}, 3);

function against({ wallMs, peakMb }: Cost, version: number): Figure[] {
  const before = costs.released;
  const memory = `${peakMb.toFixed(0)} MB / ${before.peakMb.toFixed(0)} MB`;
  const time = `${(wallMs / 1000).toFixed(1)} s / ${(before.wallMs / 1000).toFixed(1)} s`;
  return [
    { name: `version ${version}: memory`, value: peakMb / before.peakMb, unit: "x", atMost: 0.5, detail: memory },
    { name: `version ${version}: time`, value: wallMs / before.wallMs, unit: "x", atMost: 1, detail: time },
  ];
}

conclude([...against(costs.first, 1), ...against(costs.second, 2)]);
