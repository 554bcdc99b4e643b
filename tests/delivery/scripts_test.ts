import assert from "node:assert/strict";
import { dirname } from "node:path";
import { listScripts } from "../../tools/delivery/project.ts";
import { fixture, read, ROOT, run, scriptArgv, scriptPath, test } from "../support/harness.ts";
import { SCRIPTS, succeed } from "../support/project.ts";

const env = { PATH: `${dirname(Deno.execPath())}:${Deno.env.get("PATH")}` };
const golden = ["ref", "new"].map((side) => fixture("fft/golden", side));

test("each script is exported, starts through its shebang, and has help with examples", async () => {
  const exported = Object.keys(JSON.parse(read(ROOT, "deno.json")).exports).filter((key) => key.includes("/scripts/"));
  assert.deepEqual(exported.sort(), SCRIPTS.map((name) => `./scripts/${name}`));
  assert.deepEqual(Object.keys(JSON.parse(read(ROOT, "package.json")).bin).sort(), SCRIPTS);
  for (const name of SCRIPTS) {
    const { stdout, stderr } = await succeed([scriptPath(name), "--help"], { env });
    assert.match(stdout, new RegExp(`^usage: ${name} .*\\nexamples:\\n  .*${name}`, "s"));
    assert.equal(stderr, "");
  }
});

test("no script may use the network, and only the runners may start programs", () => {
  const holding = (flag) =>
    listScripts().filter(({ permissions }) => permissions.some((word) => flag.test(word))).map(({ name }) => name);
  assert.deepEqual(holding(/^--allow-(net|import|all)/), []);
  assert.deepEqual(holding(/^--allow-run/), [
    "batch_exec",
    "bisect",
    "duel",
    "kernel_swap",
    "rocfft_perf",
    "versus",
    "wavekit",
    "why",
  ]);
  // A script that may start any program gains nothing by loading a library, and reads a GPU's state that way.
  // `why` starts only a disassembler.
  const runners = holding(/^--allow-run/).filter((name) => name !== "why");
  assert.deepEqual(holding(/^--allow-ffi/), ["fft_bench", ...runners].sort());
  assert.deepEqual(holding(/^--no-prompt$/), SCRIPTS);
});

test("a missing permission is one line that names its flag", async (folder) => {
  const work = {
    compare: [...golden, "--json", "out.json"],
    trend: [...golden, "--json", "out.json"],
    miopen_to_ck: ["-", "-o", "out.txt"],
    patch_dispatcher: [fixture("asm/gfx942.s"), "out.s", fixture("asm/gfx942.json"), "gfx942"],
    rocfft_perf: ["run", "-X", 2, "-w", "true"],
    batch_exec: ["--cmd_list", "-", "--driver", "true"],
    fft_bench: ["--length", 8, "--backend", "fftw"],
  };
  for (const [name, args] of Object.entries(work)) {
    // Without --allow-ffi, a runner only does not watch the GPUs.
    const isNeeded = (word) => word.startsWith("--allow-") && (word !== "--allow-ffi" || name === "fft_bench");
    for (const flag of scriptArgv(name).filter(isNeeded)) {
      const argv = [...scriptArgv(name).filter((word) => word !== flag), ...args];
      const { code, stderr } = await run(argv, { cwd: folder, stdin: "conv -n 8\n" });
      assert.notEqual(code, 0, `${name} does not need ${flag}`);
      assert.match(stderr, new RegExp(`^${name}: .*${flag.split("=")[0]} flag\\.\\n$`, "m"), `${name} without ${flag}`);
      assert.doesNotMatch(stderr, /\n\s+at /);
    }
  }
});

test("a closed pipe ends a script quietly, and a full disk does not", async () => {
  const shell = (redirect, name, ...args) =>
    run(["bash", "-c", `set -o pipefail; "$@" ${redirect}`, "bash", ...scriptArgv(name), ...args]);
  for (const args of [...SCRIPTS.map((name) => [name, "--help"]), ["rocfft_perf", "run", "-S", "prime", "--list"]]) {
    const { code, stderr } = await shell("| true", ...args);
    assert.deepEqual([code, stderr], [0, ""]);
  }
  const full = await shell(">/dev/full", "compare", ...golden);
  assert.equal(full.code, 2);
  assert.match(full.stderr, /Cannot write stdout: the disk is full/);
});

test("a terminal gets colour unless NO_COLOR is set", async () => {
  const command = [...scriptArgv("compare"), ...golden].map((word) => `'${word}'`).join(" ");
  const isColoured = async (...prefix) =>
    (await run([...prefix, "script", "-qec", command, "/dev/null"])).stdout.includes("\x1b[");
  assert.deepEqual([await isColoured("env", "-u", "NO_COLOR"), await isColoured()], [true, false]);
}, { needs: ["script"] });

test("/dev/stdin and /dev/stdout work, though Deno keeps /dev from scripts", async () => {
  const stdin = JSON.stringify({ results: [{ command: "a", times: [1, 2] }, { command: "b", times: [1, 2] }] });
  const journal = fixture("formats/journal-1.jsonl");
  const { stdout } = await run([...scriptArgv("compare"), "/dev/stdin", journal, "--json=/dev/stdout"], { stdin });
  assert.equal(JSON.parse(stdout).counts.unmatched, 4);
});
