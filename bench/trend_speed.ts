// What `trend` costs on a year of nights, beside reading them.
import { fileURLToPath } from "node:url";
import { type Random, seededRandom } from "../lib/core/random.ts";
import { conclude, type Figure, race, scratchFolder, script } from "./support.ts";

const NIGHTS = 365;
const CASES = 1000;

/** Every tenth case steps by 6% on a night of its own, and one figure in a thousand is an outlier. */
function timeOf(index: number, night: number, random: Random): number {
  const step = index % 10 === 0 && night >= (index * 7) % NIGHTS ? 1.06 : 1;
  const outlier = random() < 0.001 ? 1.3 : 1;
  const noise = 1 + 0.02 * (random() - random());
  return (1000 + index) * step * outlier * noise;
}

// A plain table with one figure a case is the quickest to read, and so the hardest to keep up with.
const folder = scratchFolder();
const random = seededRandom("nights");
const paths = Array.from({ length: NIGHTS }, (_, night) => {
  const path = `${folder}/night-${night}.csv`;
  const rows = Array.from(
    { length: CASES },
    (_, index) => `gemm/${index},${timeOf(index, night, random).toFixed(2)},us`,
  );
  Deno.writeTextFileSync(path, ["case,value,unit", ...rows].join("\n") + "\n");
  return path;
});
const onlyRead = fileURLToPath(new URL("trend/only_read.ts", import.meta.url));
const reports = ["--html", `${folder}/trend.html`, "--markdown", `${folder}/trend.md`, "--json", `${folder}/trend.out`];
const costs = race({
  reading: { argv: [Deno.execPath(), "run", "--allow-all", onlyRead, ...paths] },
  "trend": { argv: [...script("trend"), ...paths], statuses: [0, 1] },
  "trend with its three reports": { argv: [...script("trend"), ...paths, ...reports], statuses: [0, 1] },
}, 3);

const { reading, ...contenders } = costs;
conclude(
  Object.entries(contenders).flatMap(([name, { wallMs, peakMb }]): Figure[] => {
    const detail = `${Math.round(wallMs)} ms against ${Math.round(reading.wallMs)} ms`;
    return [
      { name: `${name}: time over reading`, value: wallMs / reading.wallMs, unit: "times", atMost: 3, detail },
      { name: `${name}: memory`, value: peakMb, unit: "MB", atMost: 500 },
    ];
  }),
);
