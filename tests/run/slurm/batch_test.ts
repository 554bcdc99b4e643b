import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { read, runScript, writeFiles } from "../../support/harness.ts";
import { slurmTests } from "../../support/slurm.ts";
import { assertExit } from "./support.ts";

// Arrays are turned off here, so each shard is a job of its own.
const test = slurmTests(["MaxArraySize=0"]);

// A stand-in for MIOpenDriver, whose made-up time is the batch size.
const DRIVER = `#!/bin/sh
echo "\${HIP_VISIBLE_DEVICES-unset} $NOTE" >>seen
echo "GPU Kernel Time Forward Conv. Elapsed: $3.5 ms (average)"
`;
const LIST = [1, 2, 3].map((n) =>
  `HIP_VISIBLE_DEVICES=7 MIOpenDriver conv -n ${n} -c 4 -H 8 -W 8 -k 4 -y 3 -x 3 -F 1\n`
);

test("batch_exec's CSV is the same from Slurm, and its words reach the job as they are", async (folder, cluster) => {
  const [here, there] = ["here", "there"].map((name) => join(folder, name));
  for (const place of [here, there]) writeFiles(place, { driver: DRIVER, "list.txt": LIST.join("") });
  const args = ["--cmd_list", "list.txt", "--driver", "./driver", "--asked-only", "--env", "NOTE='a,b $(id) `id`'"];
  const batch = (cwd, ...flags) => runScript("batch_exec", [...args, ...flags], { cwd, env: cluster.env });
  assertExit(await batch(here), 0);
  assertExit(await batch(there, "--slurm", "--shards", 2, "--detach"), 0, /3 cases in 2 shards: Slurm jobs \d+, \d+/);
  assertExit(await batch(there, "--slurm", "--resume"), 0);
  assert.match(read(there, "results.csv"), /3\.5/);
  assert.equal(read(there, "results.csv"), read(here, "results.csv"));
  assert.deepEqual(readdirSync(there).sort(), readdirSync(here).sort());
  assert.equal(read(there, "seen"), "unset a,b $(id) `id`\n".repeat(3));
});
