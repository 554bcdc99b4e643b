// Runs `rocfft_perf run` with fft_bench, both of one release.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { joinWords } from "../lib/core/words.ts";
import { statOf } from "../lib/system/files.ts";

export const THIS_CHECKOUT: string = fileURLToPath(new URL("..", import.meta.url));

export interface Ran {
  seconds: number;
  stdout: string;
}

/** Runs a program to its end. A status above `worstStatus` ends the benchmark. */
export function timed([program = "", ...args]: readonly string[], cwd: string, worstStatus = 0): Ran {
  const started = performance.now();
  const { code, stdout, stderr } = new Deno.Command(program, { args, cwd }).outputSync();
  const seconds = (performance.now() - started) / 1000;
  const decoder = new TextDecoder();
  if (code > worstStatus) throw new Error(`${program} exited with ${code}:\n${decoder.decode(stderr).slice(-2000)}`);
  return { seconds, stdout: decoder.decode(stdout) };
}

/** The command for a script of a release, which is a checkout or an unpacked portable archive. */
export function scriptIn(release: string, name: string): string[] {
  const source = join(release, "scripts", `${name}.ts`);
  return statOf(source) ? [Deno.execPath(), "run", "--allow-all", "--no-config", source] : [join(release, name)];
}

/** The command that times each side, which is given as its directory and the flags of its fft_bench. */
export function runCommand(
  release: string,
  sides: Readonly<Record<string, readonly string[]>>,
  flags: readonly string[],
): string[] {
  const benches = Object.entries(sides).flatMap(([out, own]) => {
    const bench = joinWords([...scriptIn(release, "fft_bench"), ...own]);
    return ["--bench", bench, "--out", out];
  });
  return [...scriptIn(release, "rocfft_perf"), "run", ...benches, ...flags];
}
