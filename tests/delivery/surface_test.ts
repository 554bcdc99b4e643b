import assert from "node:assert/strict";
import { fixture, read, ROOT, runScript, test } from "../support/harness.ts";
import { SCRIPTS, succeed } from "../support/project.ts";

/** Each flag that a script's or a subcommand's help lists. */
async function flagsOf(script, ...command) {
  const { stdout } = await runScript(script, [...command, "--help"]);
  const name = [script, ...command].join(" ");
  const flags = [...stdout.matchAll(/^ {2}(-[\w-]+(?:, -[\w-]+)*)/gm)].flatMap((match) => match[1].split(", "));
  const commands = [...(/^commands:\n(.*?)\n\n/ms.exec(stdout)?.[1] ?? "").matchAll(/^ {2}(\w+)/gm)];
  return [
    ...flags.map((flag) => `${name} ${flag}`),
    ...(await Promise.all(commands.map((match) => flagsOf(script, match[1])))).flat(),
  ];
}

/** Each value and type that a module exports. */
async function namesOf(key, path) {
  const { stdout } = await succeed([Deno.execPath(), "doc", path], { cwd: ROOT });
  return [...stdout.matchAll(/^Defined in .*\n\n(?:async )?(?:function\*?|class|interface|type|const) (\w+)/gm)].map((
    match,
  ) => `${key} ${match[1]}`);
}

test("every released name and flag is still there, and none is released by accident", async () => {
  const modules = Object.entries(JSON.parse(read(ROOT, "deno.json")).exports).filter(([key]) =>
    !key.startsWith("./scripts/")
  );
  const now =
    (await Promise.all([...modules.map((entry) => namesOf(...entry)), ...SCRIPTS.map((name) => flagsOf(name))])).flat();
  const pinned = read(fixture("surface.txt")).split("\n").filter((line) => line !== "" && !line.startsWith("#"));
  assert.deepEqual(pinned.filter((line) => !now.includes(line)), [], "users depend on these");
  const added = now.filter((line) => !pinned.includes(line));
  assert.equal(added.length, 0, `if these are here to stay, add them to fixtures/surface.txt:\n${added.join("\n")}\n`);
});
