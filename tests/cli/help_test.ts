import assert from "node:assert/strict";
import { isPositional, sectionsOf } from "../../lib/cli/help.ts";
import { runScript, test } from "../support/harness.ts";
import { everyCommand } from "./definitions.ts";

const MOST_LEADING_FLAGS = 12;

test("every command leads with a few flags, and lists each of the others once", async () => {
  for (const { script, path, definition } of await everyCommand()) {
    const name = [script, ...path].join(" ");
    const sections = sectionsOf(definition);
    const leading = sections[0].arguments.filter(([, argument]) => !isPositional(argument));
    assert.ok(leading.length <= MOST_LEADING_FLAGS, `${name}: name its usual flags with \`usual\``);
    assert.ok(sections.length === 1 || sections[0].arguments.length > 0, `${name} leads with nothing`);
    const listed = sections.flatMap((section) => section.arguments.map(([key]) => key));
    assert.deepEqual(listed.sort(), Object.keys(definition.arguments).sort(), name);
  }
});

test("--help has a usage of one line, the usual flags, and then named groups", async () => {
  const { stdout } = await runScript("versus", ["--help"]);
  assert.match(stdout, /^usage: versus \[OPTION \.\.\.\] .*COMMAND \.\.\.\]\n\n/);
  const headingOver = (flag) => [...stdout.split(`\n  ${flag} `)[0].matchAll(/^(\w[\w ]*):$/gm)].at(-1)[1];
  assert.deepEqual(
    ["--markdown", "--junit", "--shards", "--seed", "--multitest"].map(headingOver),
    ["options", "reports", "Slurm", "running", "the verdict"],
  );
  assert.match((await runScript("batch_exec", ["-h"])).stdout, /^usage: batch_exec --cmd_list FILE \[OPTION/);
});
