import assert from "node:assert/strict";
import { versionLine } from "../../lib/core/version.ts";
import { commit } from "../fft/autoperf/repository.ts";
import { dat, oneTag, rowsOf, TAG } from "../support/fft_runs.ts";
import { fixture, read, writeFiles } from "../support/harness.ts";
import { SCRIPTS, succeed } from "../support/project.ts";
import { PYTHON } from "../support/python.ts";

/** Does the main job with some form of the scripts. `command(name)` starts one, and `bench` is what `-w` gets. */
export async function doMainJob(cwd, { command, bench }) {
  await succeed([...command("rocfft_perf"), "run", ...oneTag(2), "--rounds", 2, "-w", bench, "-w", bench], { cwd });
  assert.equal(rowsOf(`${cwd}/out1/${TAG}.dat`)[0][1], "40");
  const { stdout } = await succeed([...command("compare"), "out0", "out1", "--json", "-"], {
    cwd,
    statuses: [0, 1, 3],
  });
  assert.ok(JSON.parse(stdout).cases[0].speedup > 0);
}

const TOKEN =
  "complex_forward_len_2_single_ip_batch_1_istride_1_CI_ostride_1_CI_idist_2_odist_2_ioffset_0_0_ooffset_0_0";

/** Real work for each script. `use` runs it in the empty folder `cwd`. */
const JOBS = {
  async rocfft_perf(use, cwd, form) {
    await doMainJob(cwd, form);
    await use("post", "doc", "out0", "out1");
    assert.equal(rowsOf(`${cwd}/doc/group_0-${TAG}.sdat`).length, 2);
    await use("html", "doc", "out0", "out1");
    assert.match(read(cwd, "doc/figs.html"), /^<!doctype html/i);
    writeFiles(cwd, { "suite.yaml": "mine:\n  length: [8, 16]\n" });
    assert.match((await use("run", "-S", "short_test", "-S", "suite.yaml:mine", "--list")).stdout, /short_test.*mine/s);
  },
  async compare(use, cwd) {
    const starts = { pdf: /^%PDF/, docx: /^PK/, junit: /^<\?xml/, markdown: /^#/, csv: /,/ };
    writeFiles(cwd, { [`run/${TAG}.dat`]: dat({ [TOKEN]: [1, 1.1, 1.2] }) });
    await use("run", "run", ...Object.keys(starts).flatMap((format) => [`--${format}`, `figs.${format}`]));
    for (const [format, start] of Object.entries(starts)) assert.match(read(cwd, `figs.${format}`), start);
  },
  async trend(use, cwd) {
    const nights = ["a", "b", "c", "d"];
    for (const night of nights) writeFiles(cwd, { [`${night}/${TAG}.dat`]: dat({ [TOKEN]: [1, 1.1, 1.2] }) });
    await use(...nights, "--html", "trend.html");
    assert.match(read(cwd, "trend.html"), /<svg /);
  },
  async versus(use) {
    const { stdout } = await use("echo time: 2.000", "echo time: 1.000", "--metric", "time:", "--unit", "ms");
    assert.match(stdout, /^FASTER/);
  },
  async duel(use, cwd) {
    const sides = "def slow(x): time.sleep(0.02); return x * 2\ndef fast(x): return x + x";
    writeFiles(cwd, { "k.py": `import time, torch\ndef inputs(): return torch.rand(9)\n${sides}` });
    assert.match((await use("k.py:slow", "k.py:fast", "--python", PYTHON)).stdout, /^FASTER/);
  },
  async bisect(use, cwd) {
    const commitCost = (ms) => commit(cwd, { bench: `#!/bin/sh\necho time: ${ms}.000\n` });
    const good = await commitCost(1);
    const culprit = await commitCost(2);
    const { stdout } = await use(good, "HEAD", "--bench", "./bench", "--metric", "time:", "--unit", "ms");
    assert.match(stdout, new RegExp(`^FOUND.*${culprit.slice(0, 7)}`));
  },
  async fft_bench(use) {
    // About 100 MB, which fits only if the runtime's free memory is read in the right unit.
    assert.match((await use("--length", 1024, "-b", 4096, "-N", 1, "--warmup", 0)).stdout, /Execution gpu time/);
  },
  async miopen_to_ck(use, cwd) {
    writeFiles(cwd, { "list.txt": "convfp16 -n 8 -F 1\n" });
    await use("list.txt", "-o", "ck.txt");
    assert.match(read(cwd, "ck.txt"), /^grouped_conv_fwd 1 3 /);
  },
  async batch_exec(use, cwd) {
    writeFiles(cwd, {
      "list.txt": "convfp16 -n 8 -F 1\n",
      "stand-in-driver": `#!/bin/sh\ncat '${fixture("conv/outputs/miopen_all_directions_wall.txt")}'\n`,
    });
    await use("--cmd-list", "list.txt", "--driver", "./stand-in-driver");
    assert.match(read(cwd, "results.csv"), /\r\nconvfp16 -n 8 -F 1,\d/);
  },
  async patch_dispatcher(use, cwd) {
    await use(fixture("asm/gfx942.s"), "out.s", fixture("asm/gfx942.json"), "gfx942");
    assert.equal(read(cwd, "out.s"), read(fixture("asm/gfx942.expected.s")));
  },
  async kernel_swap(use, cwd) {
    writeFiles(cwd, {
      "kernels/k.cuh": "old",
      "kernels_new/k.cuh": "new",
      "Makefile": "test_gpt2:\n\tmkdir -p build; cp kernels/k.cuh build/test_gpt2_new; chmod +x build/*\n%:\n\t@:\n",
    });
    await use("new");
    assert.equal(read(cwd, "build/test_gpt2_new"), "new");
    await use("new", "--in-place");
    const sweep = [
      "--param",
      "T=1..3",
      "--where",
      "T > 1",
      "--build",
      "sh -c 'echo time {T}.000 > t'",
      "--artifact",
      "t",
    ];
    await use(...sweep, "--bench", "cat t", "--metric", "time", "--winners", "best.json", "--html", "map.html");
    assert.deepEqual(JSON.parse(read(cwd, "best.json")).cases[0].best, { T: "2" });
  },
  async why(use) {
    // Between them, these need every decompressor.
    for (const pair of [["lz4.fatbin", "zstd.fatbin"], ["zstd.co", "zstd.co"]]) {
      assert.match((await use(...pair.map((name) => fixture("kernels", name)))).stdout, /^(SAME|CHANGED): /);
    }
  },
  async wavekit(use) {
    assert.match((await use("miopen_to_ck", "--help")).stdout, /^usage: wavekit miopen_to_ck /);
  },
};

/** Does real work with each of the scripts, side by side, and writes every report. */
export async function useEveryScript(folder, form, names = SCRIPTS) {
  assert.deepEqual(Object.keys(JOBS).sort(), SCRIPTS, "each script needs a job in tests/delivery/exercise.ts");
  const ends = await Promise.allSettled(names.map(async (name) => {
    const cwd = Deno.makeTempDirSync({ dir: folder, prefix: name });
    const use = (...args) => succeed([...form.command(name), ...args], { cwd });
    assert.equal((await use("--version")).stdout, versionLine(name));
    await JOBS[name](use, cwd, form);
  }));
  // Only now, since the folder is deleted once the test ends.
  for (const end of ends) if (end.status === "rejected") throw end.reason;
}
