import assert from "node:assert/strict";
import { parseCommandLine } from "../../lib/cli/parse.ts";

const text = (flag) => ({ flags: [flag], type: "text", help: "" });
const COMMAND = {
  description: "",
  examples: [],
  arguments: { list: text("--cmd_list"), time: text("--cmd-time"), words: { ...text("WORD"), many: "list" } },
  run: ({ list, time, words }) => [list, time, ...words],
};
const parse = async (...argv) => (await parseCommandLine("script", COMMAND, argv))();

Deno.test("a flag can be cut short where that leaves no doubt, and spelled with - or _", async () => {
  assert.deepEqual(await parse("--cmd_l", "a", "--cmd-t=b"), ["a", "b"]);
  assert.deepEqual(await parse("--cmd-list=a", "--cmd_time", "b"), ["a", "b"]);
  assert.deepEqual(await parse("--", "--cmd-list", "--version"), [undefined, undefined, "--cmd-list", "--version"]);
  await assert.rejects(parse("--cmd", "a"), /ambiguous/);
});
