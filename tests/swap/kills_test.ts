import assert from "node:assert/strict";
import { seededRandom } from "../../lib/core/random.ts";
import { test, waitFor } from "../support/harness.ts";
import { BUILDS, exists, kernel, makeProject, MODES } from "./project.ts";

const KILLS = 50;

function kill(child) {
  try {
    child.kill("SIGKILL");
  } catch {
    // It has just ended.
  }
}

for (const [mode, flags] of MODES) {
  test(
    `${KILLS} kills leave the user's files as they were, and no binary under a wrong name, ${mode}`,
    async (folder) => {
      const project = makeProject(folder, { "kernels_a/extra.cuh": '#define EXTRA "+"\n' });
      const random = seededRandom(mode);
      await project.run(["make", "test_gpt2", "mine"]);
      const lock = project.at(".kernel_swap/lock");
      const built = { a: [], b: [] };

      /** Gives the run once it has begun to work, so that no kill is spent on Deno's start. */
      async function begin(name) {
        built[name].push(`${name}${built[name].length}`);
        project.write({ [`kernels_${name}/k.cuh`]: kernel(built[name].at(-1)) });
        const before = project.files();
        if (exists(lock)) Deno.removeSync(lock);
        const started = project.start([name, ...flags]);
        await waitFor(() => exists(lock));
        return { ...started, before, at: performance.now() };
      }
      const saying = async (name) => (await project.says(name)).replace(name === "a" ? /\+$/ : "", "");

      const first = await begin("a");
      assert.equal((await first.done).code, 0);
      let spanMs = performance.now() - first.at;
      let kills = 0;
      let building = 0;
      let recoveries = 0;
      // Where kills fall depends on the machine's load, so go on until enough have fallen late.
      const isEnough = () => kills >= KILLS && building >= 10 && (flags.length === 0 || recoveries >= 5);
      for (let turn = 0; !isEnough(); turn++) {
        assert.ok(
          turn < 10 * KILLS,
          `of ${kills} kills, ${building} fell in or after a build, ${recoveries} in a swap`,
        );
        const name = turn % 2 ? "a" : "b";
        const { child, done, before, at } = await begin(name);
        const timer = setTimeout(() => kill(child), random() * spanMs * 1.05);
        child.status.then(() => clearTimeout(timer));
        const { code, signal, stdout, stderr } = await done;
        if (signal === "SIGKILL") {
          kills++;
          if (stdout.includes("Building")) building++;
          // The machine's load varies, so keep the later moments within reach.
          else spanMs *= 1.05;
          if (flags.length > 0 && exists(project.at(".kernel_swap/swap/journal.json"))) {
            assert.equal((await project.swap(["--recover"])).code, 0);
            recoveries++;
          }
        } else {
          assert.equal(code, 0, stderr);
          assert.equal(await saying(name), built[name].at(-1));
          spanMs = performance.now() - at;
        }
        assert.deepEqual(project.files(), before, `turn ${turn}`);
        if (exists(project.at(`build/test_gpt2_${name}`))) assert.ok(built[name].includes(await saying(name)));
      }
      assert.equal((await project.swap(["a", "b", ...flags])).code, 0);
      assert.deepEqual([await saying("a"), await saying("b")], [built.a.at(-1), built.b.at(-1)]);
    },
    BUILDS,
  );
}
