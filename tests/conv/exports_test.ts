import assert from "node:assert/strict";
import { readProblems } from "../../lib/conv/batch_exec/problems.ts";
import { test, writeFiles } from "../support/harness.ts";

test("an export that steers the library is refused until the variable is given", (folder) => {
  const lines = ["export MIOPEN_LOG_LEVEL=5", "export MIOPEN_FIND_MODE=1", "MIOpenDriver conv -n 8"];
  writeFiles(folder, { "run.sh": lines.join("\n") });
  const read = (isSet) => readProblems(`${folder}/run.sh`, { programKey: () => "", isSet });
  assert.throws(() => read(() => false), /run\.sh:2: MIOPEN_FIND_MODE can change the times/);
  assert.equal(read((name) => name === "MIOPEN_FIND_MODE").commands, 1);
});
