import assert from "node:assert/strict";
import { versionLine } from "../../lib/core/version.ts";
import { oneTag, rowsOf, TAG } from "../support/fft_runs.ts";
import { fixture, read, writeFiles } from "../support/harness.ts";
import { SCRIPTS, succeed } from "../support/project.ts";

/** Does the main job with some form of the scripts. `command(name)` starts one, and `bench` is what `-w` gets. */
export async function doMainJob(cwd, { command, bench }) {
  await succeed([...command("rocfft_perf"), "run", ...oneTag(2), "--rounds", 2, "-w", bench, "-w", bench], { cwd });
  assert.equal(rowsOf(`${cwd}/out1/${TAG}.dat`)[0][1], "40");
  const { stdout } = await succeed([...command("compare"), "out0", "out1", "--json", "-"], { cwd, statuses: [0, 1] });
  assert.ok(JSON.parse(stdout).cases[0].speedup > 0);
}

/** Does real work with each of the scripts, and writes every report. */
export async function useEveryScript(cwd, form) {
  const use = (name, ...args) => succeed([...form.command(name), ...args], { cwd });
  for (const name of SCRIPTS) assert.equal((await use(name, "--version")).stdout, versionLine(name));
  await doMainJob(cwd, form);

  // About 100 MB, which fits only if the runtime's free memory is read in the right unit.
  assert.match(
    (await use("fft_bench", "--length", 1024, "-b", 4096, "-N", 1, "--warmup", 0)).stdout,
    /Execution gpu time/,
  );
  await use("rocfft_perf", "post", "doc", "out0", "out1");
  assert.equal(rowsOf(`${cwd}/doc/group_0-${TAG}.sdat`).length, 2);
  await use("rocfft_perf", "html", "doc", "out0", "out1");
  await use(
    "compare",
    "out0",
    "out0",
    ...["pdf", "docx", "markdown", "junit", "csv"].flatMap((format) => [`--${format}`, `doc/figs.${format}`]),
  );
  for (
    const [format, start] of Object.entries({ html: /^<!doctype html/i, pdf: /^%PDF/, docx: /^PK/, junit: /^<\?xml/ })
  ) {
    assert.match(read(cwd, `doc/figs.${format}`), start);
  }
  await use("trend", "out0", "out1", "--html", "doc/trend.html");
  assert.match(read(cwd, "doc/trend.html"), /<svg /);

  writeFiles(cwd, {
    "list.txt": "convfp16 -n 8 -F 1\n",
    "stand-in-driver": `#!/bin/sh\ncat '${fixture("conv/outputs/miopen_all_directions_wall.txt")}'\n`,
    "suite.yaml": "mine:\n  length: [8, 16]\n",
    "project/kernels/k.cuh": "old",
    "project/kernels_new/k.cuh": "new",
    "project/Makefile":
      "test_gpt2:\n\tmkdir -p build; cp kernels/k.cuh build/test_gpt2_new; chmod +x build/*\n%:\n\t@:\n",
  });
  await use("miopen_to_ck", "list.txt", "-o", "ck.txt");
  assert.match(read(cwd, "ck.txt"), /^grouped_conv_fwd 1 3 /);
  await use("batch_exec", "--cmd-list", "list.txt", "--driver", "./stand-in-driver");
  assert.match(read(cwd, "results.csv"), /\r\nconvfp16 -n 8 -F 1,\d/);
  assert.match(
    (await use("rocfft_perf", "run", "-S", "short_test", "-S", "suite.yaml:mine", "--list")).stdout,
    /short_test.*mine/s,
  );
  await use("patch_dispatcher", fixture("asm/gfx942.s"), "out.s", fixture("asm/gfx942.json"), "gfx942");
  assert.equal(read(cwd, "out.s"), read(fixture("asm/gfx942.expected.s")));
  await succeed([...form.command("kernel_swap"), "new"], { cwd: `${cwd}/project` });
  assert.equal(read(cwd, "project/build/test_gpt2_new"), "new");
}
