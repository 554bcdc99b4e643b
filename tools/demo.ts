// The main job on a CPU: `versus` judges two FFTs whose difference is too large for a busy machine to hide.
import { join } from "node:path";
import { joinWords } from "../lib/core/words.ts";
import { makeFolder, removeIfPresent } from "../lib/system/files.ts";
import { scriptCommand } from "../lib/system/programs.ts";
import { print } from "../lib/system/terminal.ts";
import { ROOT } from "./delivery/project.ts";

const FOLDER = join(ROOT, "demo-output");
const FFTS = ["radix2", "stockham"];

// On a busy CPU, a compiler thread of its own would finish at another point in each process.
const BENCH = [Deno.execPath(), "run", "--v8-flags=--single-threaded", join(ROOT, "tools/demo_bench.ts")];

removeIfPresent(FOLDER, { recursive: true });
makeFolder(FOLDER);

print("Is a mixed-radix Stockham FFT faster than radix 2? The two take turns until each length has its verdict.\n");
const sides = FFTS.map((fft) => joinWords([...BENCH, fft]));
const labels = FFTS.flatMap((fft) => ["--label", fft]);
const [program = "", ...start] = scriptCommand(join(ROOT, "scripts/versus.ts"));
const args = [...start, ...sides, ...labels, "-o", join(FOLDER, "results"), "--html", join(FOLDER, "report.html")];
const { code } = await new Deno.Command(program, { args, cwd: FOLDER }).spawn().status;
Deno.exit(code);
