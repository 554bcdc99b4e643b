// What many problems in one process save on a CPU: a whole run of small FFTW problems, beside one for each.
import { median } from "../lib/stats/summary.ts";
import { runCommand, THIS_CHECKOUT, timed } from "./fft_runs.ts";
import { conclude, scratchFolder } from "./support.ts";

const BENCH = ["--backend", "fftw", "--warmup", "2"];
// The lengths 2 to 1024, in two precisions.
const TWENTY_PROBLEMS = ["--complex", "--outplace", "--direction", "-1"];

function secondsOf(...flags: string[]): number {
  const command = runCommand(THIS_CHECKOUT, { first: BENCH, again: BENCH }, [
    ...TWENTY_PROBLEMS,
    "--rounds",
    "3",
    ...flags,
  ]);
  const { seconds, stdout } = timed(command, scratchFolder());
  const marks = stdout.match(/^\.+$/gm)?.join("").length;
  if (marks !== 20 * 2 * 3) throw new Error(`The run timed ${marks} problems`);
  return seconds;
}

const races = Array.from({ length: 3 }, () => ({ single: secondsOf("--per-process", "1"), listed: secondsOf() }));
const single = median(races.map((race) => race.single));
const listed = median(races.map((race) => race.listed));
conclude([{
  name: "20 small FFTW problems, 2 sides, 3 rounds: one in each process / many",
  value: single / listed,
  unit: "x",
  atLeast: 4,
  detail: `${single.toFixed(1)} s / ${listed.toFixed(2)} s`,
}]);
