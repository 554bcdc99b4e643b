// The fixtures were written by version 0.1.0, and killed where they say so. Their `state` folder is `.kernel_swap`.
import assert from "node:assert/strict";
import { join } from "node:path";
import { fixture, read, run, runScript, test } from "../support/harness.ts";
import { BUILDS, exists } from "./project.ts";

async function unpack(folder, name) {
  const root = join(folder, "project");
  await run(["cp", "-r", fixture("formats/kernel_swap-1", name), root]);
  Deno.renameSync(join(root, "state"), join(root, ".kernel_swap"));
  const env = { XDG_STATE_HOME: join(folder, "state"), CALLS: join(folder, "calls") };
  return { root, swap: (...args) => runScript("kernel_swap", args, { cwd: root, env }) };
}

test("a swap that the first release left behind is undone", async (folder) => {
  const { root, swap } = await unpack(folder, "swapped");
  assert.equal(read(root, "kernels/k.cuh"), read(root, "kernels_a/k.cuh"));
  const { code, stderr } = await swap("--recover");
  assert.equal(code, 0, stderr);
  assert.deepEqual([read(root, "kernels/k.cuh"), read(root, "prog")], ['echo "time: 20"\n', "mine\n"]);
  assert.ok(!exists(root, ".kernel_swap/swap"));
});

test("the first release's settings, run folders and private copies open", async (folder) => {
  const { root, swap } = await unpack(folder, "half_done");
  assert.match((await swap("--list")).stdout, /-a-\w+ +a +benchmark\n.*-baseline-\w+ +baseline +benchmark\n/);
  assert.equal((await swap("a")).code, 0);
  assert.equal(read(root, "build/prog_a"), 'echo "time: 10"\n');
}, BUILDS);

test("a benchmark that the first release left half done is refused by --resume, and runs nothing", async (folder) => {
  const { swap } = await unpack(folder, "half_done");
  const { code, stderr } = await swap("a", "--bench", "--rounds", "6", "--resume");
  assert.deepEqual([code, exists(folder, "calls")], [1, false], stderr);
  assert.match(stderr, /Cannot resume .* version 1 /);
}, BUILDS);
