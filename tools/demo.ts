// The main job on a CPU: times two FFT implementations against each other, and one against itself as a control.
import { join } from "node:path";
import { joinWords } from "../lib/core/words.ts";
import { makeFolder, removeIfPresent } from "../lib/system/files.ts";
import { scriptCommand } from "../lib/system/programs.ts";
import { print } from "../lib/system/terminal.ts";
import { ROOT } from "./delivery/project.ts";

const FOLDER = join(ROOT, "demo-output");
const SIDES = { "radix2": "builtin-radix2", "stockham": "builtin", "stockham-again": "builtin" };
// At the usual 0.05, one demo in twenty would find a change in its control.
const STRICT = ["--significance", "0.001"];

/** Runs one of our scripts in the demo's folder, and ends the demo unless its status is one of `fine`. */
async function runScript(
  name: string,
  args: readonly string[],
  options: { fine: readonly number[]; quiet?: boolean },
): Promise<void> {
  const [program, ...rest] = [...scriptCommand(`${ROOT}/scripts/${name}.ts`), ...args];
  const stdout = options.quiet ? "null" : "inherit";
  const { code } = await new Deno.Command(program!, { args: rest, cwd: FOLDER, stdout }).spawn().status;
  if (!options.fine.includes(code)) Deno.exit(code);
}

removeIfPresent(FOLDER, { recursive: true });
makeFolder(FOLDER);
print("Timing two built-in FFTs on this CPU: 2 lengths, 3 sides, 10 interleaved rounds, one process each.");
await runScript("rocfft_perf", [
  ...["run", "--rounds", "10", "--ntrial", "10", "--xmin", "1000", "--xmax", "8000", "--radix", "8"],
  ...["--complex", "--outplace", "--direction", "-1", "--precision", "double"],
  ...Object.entries(SIDES).flatMap(([out, backend]) => [
    ...["--bench", joinWords([`${ROOT}/scripts/fft_bench.ts`, "--backend", backend])],
    ...["--out", out],
  ]),
], { fine: [0], quiet: true });

// Status 1 is a verdict, not a fault.
print("\nThe control: one implementation against itself.\n");
await runScript("compare", ["stockham", "stockham-again", ...STRICT], { fine: [0, 1] });
print("\nA real difference: radix-2 with Bluestein's algorithm, then mixed-radix Stockham.\n");
await runScript("compare", ["radix2", "stockham", "--html", "report.html", ...STRICT], { fine: [0, 1] });
print(`\nReport: ${join(FOLDER, "report.html")}`);
