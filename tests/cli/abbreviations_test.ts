import assert from "node:assert/strict";
import { parseCommandLine } from "../../lib/cli/parse.ts";
import { groupBy } from "../../lib/core/collections.ts";
import { fixture, read, test } from "../support/harness.ts";
import { definitionOf } from "./definitions.ts";

async function commandOf(name) {
  const [script, subcommand] = name.split(" ");
  const definition = await definitionOf(script);
  return subcommand ? await definition.commands[subcommand].load() : definition;
}

/** What the parser makes of a flag: the values that it sets, or else its complaint, which names the whole flag. */
async function meaningOf(name, command, word) {
  const optional = Object.entries(command.arguments).map(([key, argument]) => [key, { ...argument, required: false }]);
  const echo = "run" in command
    ? { ...command, arguments: Object.fromEntries(optional), run: (values) => values }
    : command;
  const takesNoValue = await parseCommandLine(name, echo, [`${word}=x`]).catch((error) => error.message);
  if (/ignored explicit argument/.test(takesNoValue)) return takesNoValue;
  return await parseCommandLine(name, echo, [word]).then((run) => JSON.stringify(run()), (error) => error.message);
}

test("every abbreviation that the first release understood still means the same flag", async () => {
  const lines = read(fixture("released_flags.txt")).trim().split("\n").filter((line) => !line.startsWith("#"));
  let checked = 0;
  for (const [name, own] of groupBy(lines, (line) => line.replace(/ -\S+$/, ""))) {
    const command = await commandOf(name);
    const flags = own.map((line) => line.split(" ").at(-1));
    for (const flag of flags.filter((flag) => flag.length > 2 && flag !== "--version")) {
      const meaning = await meaningOf(name, command, flag);
      assert.ok(meaning.includes(flag) || meaning.startsWith("{"), `${name} ${flag}: ${meaning}`);
      for (let length = 3; length < flag.length; length++) {
        const prefix = flag.slice(0, length);
        if (flags.filter((other) => other.startsWith(prefix)).length > 1) continue;
        assert.equal(await meaningOf(name, command, prefix), meaning, `${name} ${prefix} stood for ${flag}`);
        checked++;
      }
    }
  }
  assert.ok(checked > 1000, `only ${checked} abbreviations were found`);
});

test("a new flag gives way to a released abbreviation, and can itself be abbreviated", async () => {
  const text = (flag) => ({ flags: [flag], type: "text", help: "" });
  const command = {
    description: "",
    examples: [],
    arguments: { bench: text("--bench"), newer: text("--bencher"), words: { ...text("WORD"), many: "list" } },
    run: ({ bench, newer, words }) => [bench, newer, ...words],
  };
  const parse = async (name, ...argv) => (await parseCommandLine(name, command, argv))();
  assert.deepEqual(await parse("kernel_swap", "--be", "a", "--benche=b"), ["a", "b"]);
  assert.deepEqual(await parse("kernel_swap", "--be=a"), ["a", undefined]);
  assert.deepEqual(await parse("kernel_swap", "--", "--be", "--version"), [undefined, undefined, "--be", "--version"]);
  await assert.rejects(parse("a_new_script", "--be", "a"), /ambiguous/);
});
