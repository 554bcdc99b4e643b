import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { read, test, writeFiles } from "../support/harness.ts";
import { resume, STORED_IN, unpack } from "../support/stored_runs.ts";

const sha256 = (text) => createHash("sha256").update(text).digest("hex");

/** The cases' ids and the hash of their list, as commit 091b9df makes them from the driver's path. */
function hashesIn(place) {
  const ids = [10, 20].map((batch) => sha256(`conv -n ${batch}\ntrue\n${place}/MIOpenDriver\nfwd`).slice(0, 16));
  return [...ids, sha256(ids.join("\n")).slice(0, 12)];
}

test("batch_exec resumes a stored run on two sides", async (folder) => {
  const cwd = unpack(folder, "batch_exec-2-half-done");
  const moved = hashesIn(cwd);
  const journal = read(cwd, "results.journal.jsonl");
  writeFiles(cwd, {
    "results.journal.jsonl": hashesIn(STORED_IN).reduce((text, old, i) => text.replaceAll(old, moved[i]), journal),
  });
  const sides = ["--driver", "./MIOpenDriver", "--env", "SCALE=1", "--env", "SCALE=2"];
  const args = ["--cmd_list", "list.txt", ...sides, "--asked-only", "--rounds", 4];
  const { code, stdout } = await resume("batch_exec", args, { cwd, kept: 7, added: 9 });
  assert.equal(code, 1);
  assert.match(stdout, /^SLOWER: .* in 2 of 2 cases/m);
  assert.doesNotMatch(read(cwd, "results.csv") + read(cwd, "results.new.csv"), /pending/);
});
