import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { listScripts } from "../../tools/delivery/project.ts";
import { oneTag } from "../support/fft_runs.ts";
import { read, ROOT, run, runScript, scriptArgv, scriptPath, test, writeFiles } from "../support/harness.ts";
import { resultsIn } from "../support/journals.ts";
import { SUBCOMMANDS, succeed } from "../support/project.ts";

/** A PATH with Deno and the system's programs, but none of ours. */
const env = { PATH: `${dirname(Deno.execPath())}:/usr/bin:/bin` };
const wavekit = (cwd, ...args) => runScript("wavekit", args, { cwd, env });

test("wavekit lists every script, and has each one's permissions and no others", async (folder) => {
  const { stdout } = await wavekit(folder, "--help");
  const listed = [.../^scripts:\n(.*?)\n\n/ms.exec(stdout)[1].matchAll(/^ {2}(\w+)/gm)].map((match) => match[1]);
  assert.deepEqual(listed.sort(), SUBCOMMANDS, "add a line to scripts/wavekit.ts");

  const grantsOf = ({ permissions }) =>
    permissions.flatMap((word) => {
      const [flag, scopes = ""] = word.split("=");
      return scopes.split(",").map((scope) => `${flag} ${scope}`);
    });
  const own = listScripts().filter(({ name }) => name === "wavekit").flatMap(grantsOf);
  const needed = listScripts().filter(({ name }) => name !== "wavekit").flatMap(grantsOf);
  assert.deepEqual(new Set(own), new Set(needed));
});

test("a mistake gives each script's own status and message, with advice that can be typed", async (folder) => {
  for (const name of SUBCOMMANDS) {
    const alone = await runScript(name, ["--no-such-flag"], { cwd: folder });
    const under = await wavekit(folder, name, "--no-such-flag");
    assert.equal(under.code, alone.code, name);
    assert.equal(under.stderr, alone.stderr.replace("See `", `See \`${scriptPath("wavekit")} `));
  }
  const { stderr } = await wavekit(folder, "rocfft-perf", "run", "--no-such-flag");
  const help = await succeed(["sh", "-c", /`(.*)`/.exec(stderr)[1]], { cwd: folder, env });
  assert.match(help.stdout, /^usage: wavekit rocfft_perf run /);
});

test("advice says wavekit where that is on the PATH, and npx wavekit where only npx put it there", async (folder) => {
  const cached = "_npx/1/node_modules/.bin";
  const starts = [["bin", "wavekit"], ["node_modules/.bin", "npx wavekit"], [cached, `${folder}/${cached}/wavekit`]];
  for (const [bin, start] of starts) {
    writeFiles(folder, { [`${bin}/wavekit`]: "#!/bin/sh\n" });
    const { stderr } = await runScript("wavekit", ["vesus"], {
      cwd: folder,
      env: { PATH: `${folder}/${bin}`, npm_command: "exec" },
    });
    assert.equal(
      stderr,
      `wavekit: There is no script "vesus". Did you mean versus? \`${start} --help\` lists the scripts.\n`,
    );
  }
});

test("wavekit runs only the script that is asked for", async (folder) => {
  const argv = [...scriptArgv("wavekit").toSpliced(2, 0, `--coverage=${folder}`), "compare", "--help"];
  await succeed(argv);
  const profiles = readdirSync(folder).filter((name) => name.endsWith(".json"));
  const loaded = profiles.map((name) => JSON.parse(read(folder, name)).url);
  const scripts = loaded.flatMap((url) => /\/scripts\/(\w+)\.ts$/.exec(url)?.[1] ?? []);
  assert.deepEqual(scripts.sort(), ["compare", "wavekit"]);
});

test("--version after -- is an argument", async (folder) => {
  assert.match((await wavekit(folder, "compare", "--version")).stdout, /^compare \(wavekit\) /);
  const { code, stdout, stderr } = await wavekit(folder, "compare", "--", "--version", "--help");
  assert.deepEqual([code, stdout], [2, ""]);
  assert.match(stderr, /--version: no such file/);
});

test("wavekit is its own bench though it is not on the PATH, and its advice to resume works", async (folder) => {
  const benches = ["-w", "wavekit fft_bench --warmup 0", "-w", "fft_bench --warmup 0"];
  assert.equal((await wavekit(folder, "rocfft_perf", "run", ...oneTag(2), ...benches)).code, 0);
  for (const out of ["out0", "out1"]) assert.deepEqual(resultsIn(folder, out).map(({ status }) => status), ["ok"]);

  // Two rounds show no change beyond this threshold, nor that there is none.
  const first = await wavekit(
    folder,
    "versus",
    "--max-rounds",
    2,
    "--threshold",
    "1000%",
    "wavekit --version",
    "wavekit --help",
  );
  const advice = /^ +(\S+wavekit\.ts versus .*--resume.*)$/m.exec(first.stdout)[1];
  const again = await run(["sh", "-c", advice], { cwd: folder, env });
  assert.match(again.stdout, /^verdict .*\n.* [3-8]\b/m, again.stderr);
});

test("kernel_swap can check and benchmark with wavekit though it is not on the PATH", async (folder) => {
  writeFiles(folder, { "kernels/k.cuh": "old", "kernels_new/k.cuh": "new" });
  const build = ["--build", "cp kernels/k.cuh made", "--artifact", "made"];
  const commands = ["--check", "wavekit --version", "--bench", "wavekit --version", "--rounds", 1];
  // On a busy machine, the wall time of one process can look like a change.
  const wide = ["--threshold", "1000%"];
  const { code, stdout, stderr } = await wavekit(folder, "kernel_swap", "new", ...build, ...commands, ...wide);
  assert.equal(code, 0, stdout + stderr);
  assert.match(stdout, /^\S+ +new +[\d.]+ m?s /m);
});

test("a Python suite lists a built-in one through wavekit", async (folder) => {
  writeFiles(folder, { "mine.py": "import suites\ndef mine():\n    yield from suites.short_test()\n" });
  const list = async (suite) => (await wavekit(folder, "rocfft_perf", "run", "-S", suite, "--list")).stdout;
  const count = (text) => text.trim().split("\n").length;
  const builtIn = count(await list("short_test"));
  assert.ok(builtIn > 1);
  assert.equal(count(await list("mine.py:mine")), builtIn);
}, { needs: ["python3"] });

Deno.test("no file reads Deno.args, or names a command in its advice, behind wavekit's back", () => {
  const command = new RegExp(`(\`|\\b(?:run|with|then:) )(${SUBCOMMANDS.join("|")}) (--?\\w|\\$\\{)`);
  const folders = ["lib", "scripts"];
  // These run before a script, or in a process of their own.
  const readers = ["lib/system/invocation.ts", "lib/cli/dispatch.ts", "lib/fft/rocfft_perf/suites/load.ts"];
  for (const folder of folders) {
    for (const name of readdirSync(join(ROOT, folder), { recursive: true }).filter((name) => name.endsWith(".ts"))) {
      const path = join(folder, name);
      const code = read(ROOT, path).replace(/\/\*\*.*?\*\/|^\s*\/\/.*?$/gms, "");
      assert.ok(readers.includes(path) || !code.includes("Deno.args"), `${path}: use scriptArguments()`);
      // Help and its examples name the scripts plainly. A pure reader cannot know how the user starts them.
      if (/\/commands?\.ts$|^lib\/fft\/suites\//.test(path)) continue;
      assert.equal(command.exec(code.replaceAll("typable(`", ""))?.[0], undefined, `${path}: use typable()`);
    }
  }
});
