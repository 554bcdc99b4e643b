import assert from "node:assert/strict";
import { dirname } from "node:path";
import { complete } from "../../lib/cli/completion.ts";
import { read, scriptPath, test, writeFiles } from "../support/harness.ts";
import { succeed } from "../support/project.ts";
import { definitionOf, everyCommand } from "./definitions.ts";

const wordsAfter = async (definition, ...words) => (await complete(definition, words)).map(([word]) => word);

test("every flag and every choice of every command is offered", async () => {
  for (const { script, path, definition } of await everyCommand()) {
    const top = await definitionOf(script);
    const offered = await wordsAfter(top, ...path, "-");
    for (const { flags, choices } of Object.values(definition.arguments).filter(({ flags }) => flags[0][0] === "-")) {
      for (const flag of flags) assert.ok(offered.includes(flag), `${script} ${path} ${flag}`);
      if (choices) assert.deepEqual(await wordsAfter(top, ...path, flags[0], ""), choices.map(String));
    }
  }
});

test("a flag's value is not taken for a subcommand, and nothing is offered after --", async () => {
  const perf = await definitionOf("rocfft_perf");
  assert.ok((await wordsAfter(perf, "--logfile", "run", "")).includes("autoperf"));
  assert.ok((await wordsAfter(perf, "-v", "run", "--")).includes("--no-hipskip"));
  assert.deepEqual(await wordsAfter(perf, "run", "--", "--"), []);
});

/** What is typed before Tab, and the words that must then stand on the line. */
const TABS = [
  ["wavekit ver", "wavekit versus"],
  ["wavekit versus 'a b' --thr", "wavekit versus a b --threshold"],
  ["wavekit rocfft_perf -v autop", "wavekit rocfft_perf -v autoperf"],
  ["wavekit rocfft_perf run --rounds a", "wavekit rocfft_perf run --rounds auto"],
  ["wavekit compare --method=mw", "wavekit compare --method=mwu"],
  ["wavekit compare --html nig", "wavekit compare --html nightly.json"],
  ["wavekit compare --json=nig", "wavekit compare --json=nightly.json"],
  ["wavekit patch_dispatcher nig", "wavekit patch_dispatcher nightly.json"],
];

function setUp(folder) {
  writeFiles(folder, { "bin/wavekit": `#!/bin/sh\nexec '${scriptPath("wavekit")}' "$@"\n`, "nightly.json": "" });
  const PATH = `${folder}/bin:${dirname(Deno.execPath())}:${Deno.env.get("PATH")}`;
  // The shells keep their own files in these folders. Deno's cache must stay where it is, so HOME does too.
  const own = { ZDOTDIR: folder, XDG_CONFIG_HOME: folder, XDG_DATA_HOME: folder, HISTFILE: `${folder}/history` };
  return { cwd: folder, env: { PATH, TERM: "xterm", INPUTRC: "/dev/null", ...own } };
}

/** Presses Tab in a shell on a terminal, then goes to the start of the line and has the shell write it to a file. */
async function pressTab(folder, shell, setup, tabs = TABS) {
  const keys = tabs.map(([typed]) => `${typed}\t\x01echo >>lines \n`).join("");
  await succeed(["script", "-qec", shell, "/dev/null"], { ...setUp(folder), stdin: `${setup}\n${keys}exit\n` });
  assert.deepEqual(read(folder, "lines").trimEnd().split("\n"), tabs.map(([, line]) => line));
}

test("Tab completes in bash", async (folder) => {
  await pressTab(folder, "bash --norc -i", "source <(wavekit completion bash)");
}, { needs: ["bash", "script"] });

test("Tab completes in zsh", async (folder) => {
  await pressTab(folder, "zsh -f -i", "bindkey -e; autoload compinit; compinit -u; source <(wavekit completion zsh)");
}, { needs: ["zsh", "script"] });

test("the first Tab completes in zsh from a file in fpath", async (folder) => {
  const setup = "wavekit completion zsh >bin/_wavekit; fpath+=($PWD/bin); bindkey -e; autoload compinit; compinit -u";
  await pressTab(folder, "zsh -f -i", setup, TABS.slice(0, 2));
}, { needs: ["zsh", "script"] });

test("fish completes, and shows each flag's help", async (folder) => {
  const script = 'wavekit completion fish | source; for typed in $argv; complete -C "$typed"; end';
  const { stdout } = await succeed(
    ["fish", "--no-config", "-c", script, ...TABS.map(([typed]) => typed)],
    setUp(folder),
  );
  const offered = stdout.trimEnd().split("\n").map((line) => line.split("\t"));
  assert.deepEqual(offered.map(([word]) => word), TABS.map(([, line]) => line.split(" ").at(-1)));
  assert.match(offered[1][1], /^call no change smaller/);
}, { needs: ["fish"] });
