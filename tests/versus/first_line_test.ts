import assert from "node:assert/strict";
import { runScript, test, writeFiles } from "../support/harness.ts";
import { standIn } from "./support.ts";

test("the first line agrees with the status, whichever side decides it", async (cwd) => {
  writeFiles(cwd, {
    old: standIn("row a 10; row b 10"),
    fast: standIn("row a 5 2; row b 5 2"),
    slow: standIn("row a 20 2; row b 10 2"),
    rate: standIn("row a 10 2; echo b,10.000,GB/s"),
  });
  async function opening(...args) {
    const { code, stdout } = await runScript("versus", ["--rounds", "5", "./old", "./fast", ...args], { cwd });
    return `${code} ${stdout.split("\n")[0]}`;
  }
  assert.match(await opening("./slow"), /^1 SLOWER: \.\/slow .*the worst of 2 comparisons/);
  assert.match(await opening("./rate"), /^3 NO ANSWER: .*\.\/rate/);
  assert.match(await opening("./old"), /^0 FASTER: /);
});

test("the first line says when --fail-on fails the gate", async (cwd) => {
  writeFiles(cwd, {
    "old.csv": "case,value,unit\na,9.000,ms\nb,9.000,ms\n",
    "new.csv": "case,value,unit\na,3.000,ms\n",
  });
  const { code, stdout } = await runScript("compare", ["old.csv", "new.csv", "--fail-on", "missing"], { cwd });
  assert.match(`${code} ${stdout}`, /^1 FAILS: --fail-on missing catches 1 case\n/);
});
