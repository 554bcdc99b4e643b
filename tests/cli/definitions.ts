import { read, scriptPath } from "../support/harness.ts";
import { SUBCOMMANDS } from "../support/project.ts";

/** The definition that a script hands to `main`. */
export async function definitionOf(script) {
  const text = read(scriptPath(script));
  const [, name] = /[mM]ain\("\w+", (\w+)/.exec(text);
  const [, path] = new RegExp(`\\b${name}\\b.*"(\\.\\./lib/.*?)"`).exec(text);
  return (await import(new URL(path, `file://${scriptPath(script)}`).href))[name];
}

/** Every script and subcommand, as `{ script, path, definition }`. `path` holds the subcommand's name. */
export async function everyCommand() {
  const found = [];
  for (const script of SUBCOMMANDS) {
    const definition = await definitionOf(script);
    found.push({ script, path: [], definition });
    for (const [name, { load }] of Object.entries(definition.commands ?? {})) {
      found.push({ script, path: [name], definition: await load() });
    }
  }
  return found;
}
