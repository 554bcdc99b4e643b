// What many problems in one process save on a CPU: a whole run of small FFTW problems, beside the first release's.
import { median } from "../lib/stats/summary.ts";
import { runCommand, THIS_CHECKOUT, timed } from "./fft_runs.ts";
import { conclude, requirePaths, scratchFolder } from "./support.ts";

const [released] = requirePaths("RELEASED_CHECKOUT");

const BENCH = ["--backend", "fftw", "--warmup", "2"];
// The lengths 2 to 1024, in two precisions.
const TWENTY_PROBLEMS = ["--complex", "--outplace", "--direction", "-1"];

function secondsOf(release: string): number {
  const command = runCommand(release, { first: BENCH, again: BENCH }, [...TWENTY_PROBLEMS, "--rounds", "3"]);
  const { seconds, stdout } = timed(command, scratchFolder());
  const marks = stdout.match(/^\.+$/gm)?.join("").length;
  if (marks !== 20 * 2 * 3) throw new Error(`${release} timed ${marks} problems`);
  return seconds;
}

const races = Array.from({ length: 3 }, () => ({ before: secondsOf(released), now: secondsOf(THIS_CHECKOUT) }));
const before = median(races.map((race) => race.before));
const now = median(races.map((race) => race.now));
conclude([{
  name: "20 small FFTW problems, 2 sides, 3 rounds: the first release's time / ours",
  value: before / now,
  unit: "x",
  atLeast: 4,
  detail: `${before.toFixed(1)} s / ${now.toFixed(2)} s`,
}]);
