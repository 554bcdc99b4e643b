// Counts the processes that batch_exec starts for the public lists joined into one. The driver is a stand-in.
import { readCommands } from "../lib/conv/command_list.ts";
import { CONV_BASES } from "../lib/conv/miopen.ts";
import { joinLines, splitLines } from "../lib/core/text.ts";
import { listFolder, writeAtomic } from "../lib/system/files.ts";
import { readText } from "../lib/system/text_files.ts";
import { conclude, measure, requirePaths, scratchFolder, script } from "./support.ts";

const STAND_IN = `#!/bin/sh
echo >> started
for pass in Forward "Backward Data" "Backward Weights"; do echo "GPU Kernel Time $pass Conv. Elapsed: 1.0 ms"; done
`;

const [lists] = requirePaths("LISTS");
const cwd = scratchFolder();
const lines = listFolder(lists).flatMap((folder) =>
  listFolder(`${lists}/${folder}`).filter((name) => name.endsWith(".txt"))
    .flatMap((name) => splitLines(readText(`${lists}/${folder}/${name}`)))
);
writeAtomic(`${cwd}/list.txt`, joinLines(lines));
Deno.writeTextFileSync(`${cwd}/stand-in`, STAND_IN, { mode: 0o755 });
measure({ argv: [...script("batch_exec"), "--cmd_list", "list.txt", "--driver", "./stand-in"], cwd });

// The original starts three for every line. Only convolutions count, since it stops at most other lines.
const original = 3 *
  [...readCommands([joinLines(lines)], "list.txt")].filter(({ command }) => CONV_BASES.includes(command.words[0]!))
    .length;
const started = splitLines(readText(`${cwd}/started`)).length;
conclude([{
  name: "processes started",
  value: 100 * started / original,
  unit: "% of the original's",
  atMost: 40,
  detail: `${started} against ${original}`,
}]);
