import assert from "node:assert/strict";
import { read, runScript, test, writeFiles } from "../support/harness.ts";

/** Sweeps T over the files m1, m2 and so on. */
async function sweep(cwd, texts, flags = ["--rounds", "4"]) {
  writeFiles(cwd, Object.fromEntries(texts.map((text, i) => [`m${i + 1}`, text])));
  const args = ["--param", `T=1..${texts.length}`, "cat m{T}", "--winners", "best.json", ...flags];
  const { code } = await runScript("versus", args, { cwd });
  return [code, JSON.parse(read(cwd, "best.json")).cases.map(({ name, best }) => [name, best?.T])];
}

const table = (...rows) => `case,tile,value,unit\n${rows.map((row) => `${row}.000,ms\n`).join("")}`;

test("a key that repeats a side's own parameter does not tell cases apart", async (folder) => {
  const tables = [table("a,1,9", "b,1,2"), table("a,2,3", "b,2,8"), table("a,3,7", "b,3,7")];
  assert.deepEqual(await sweep(folder, tables, []), [0, [["a", "2"], ["b", "1"]]]);
  const objects = [9, 3].map((ms, i) => `{"case":"a","tile":${i + 1},"value":${ms}.000,"unit":"ms"}\n`);
  assert.deepEqual(await sweep(folder, objects), [0, [["a", "2"]]]);
  assert.deepEqual(await sweep(folder, [table("a t=1,0,9"), table("a t=2,0,3")]), [0, [["a", "2"]]]);
});

test("a key that equals a parameter by chance still tells cases apart", async (folder) => {
  assert.deepEqual(await sweep(folder, [table("a,1,9"), table("a,1,3")]), [0, [["a", "2"]]]);
  const both = [table("a,1,9", "a,2,2"), table("a,1,3", "a,2,8")];
  assert.deepEqual(await sweep(folder, both), [0, [["a tile=1", "2"], ["a tile=2", "1"]]]);
  assert.equal((await sweep(folder, [table("a,1,9"), table("a,7,3")]))[0], 1);
  assert.equal((await sweep(folder, [table("a,1,9", "a,3,9"), table("a,2,3", "a,3,3")]))[0], 1);
});
