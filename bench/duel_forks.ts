// Whether forks of one parent raise more false alarms than fresh processes, on a CPU. Its Python needs NumPy.
// Real false alarms are too rare to count, so this also counts cases whose p, with no correction, is under 0.05.
import { fileURLToPath } from "node:url";
import { timed } from "./fft_runs.ts";
import { conclude, type Figure, requirePaths, scratchFolder, script } from "./support.ts";

const [python] = requirePaths("PYTHON");
const FILES = fileURLToPath(new URL("duel", import.meta.url));
const RUNS = 20;
const DUEL = ["equal.py:first", "equal.py:second", "--case", "N=32..16384:x2", "--rounds", "8", "--python", python];

interface Case {
  verdict: string;
  p: number;
}

function casesOf(flags: readonly string[]): Case[] {
  return JSON.parse(
    timed([...script("duel"), ...DUEL, ...flags, "-o", scratchFolder(), "--json", "-"], FILES, 3).stdout,
  ).cases;
}

function figuresOf(name: string, runs: readonly Case[][]): Figure[] {
  const alarms = runs.filter((cases) => cases.some(({ verdict }) => verdict === "faster" || verdict === "slower"));
  const all = runs.flat();
  const share = 100 * all.filter(({ p }) => p < 0.05).length / all.length;
  // By chance alone, each limit is passed about once in 50 times.
  return [
    { name: `${name}: runs with a false alarm`, value: alarms.length, unit: `of ${RUNS}`, atMost: 3 },
    { name: `${name}: cases with p under 0.05`, value: share, unit: "%", atMost: 8.5, detail: `of ${all.length}` },
  ];
}

const runs = Array.from({ length: RUNS }, (_, run) => {
  const seed = ["--input-seed", String(100 * run)];
  return { forked: casesOf(seed), fresh: casesOf([...seed, "--fresh"]) };
});
conclude([
  ...figuresOf("forked", runs.map(({ forked }) => forked)),
  ...figuresOf("fresh", runs.map(({ fresh }) => fresh)),
]);
