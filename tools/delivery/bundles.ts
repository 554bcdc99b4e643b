import { makeFolder, removeIfPresent, writeAtomic } from "../../lib/system/files.ts";
import { readText } from "../../lib/system/text_files.ts";
import { listScripts, ROOT, type Script, step } from "./project.ts";

/** The file that starts a script in a folder of bundles. */
export function entryOf(folder: string, name: string): string {
  return `${folder}/lib/${name}.main.js`;
}

function launcher({ name, permissions }: Script): string {
  return `#!/bin/sh
# Runs on the Deno beside it, or the one that npm installed with it, or else the one on the PATH.
here=$0
[ ! -L "$0" ] || here=$(readlink -f "$0")
case $here in */*) here=\${here%/*} ;; *) here=. ;; esac
for deno in "$here/deno" "$here"/../../node_modules/@deno/*/deno "$here"/../../../../@deno/*/deno deno; do
  [ ! -x "$deno" ] || break
done
exec "$deno" run --no-config --cached-only ${permissions.join(" ")} "${entryOf("$here", name)}" "$@"
`;
}

/** Fills a folder with plain JavaScript that needs no package or cache, and a launcher for each script. */
export async function writeBundles(folder: string): Promise<void> {
  const scripts = listScripts();
  removeIfPresent(folder, { recursive: true });
  makeFolder(`${folder}/lib`);
  await step([
    Deno.execPath(),
    "bundle",
    "--platform=browser",
    "--minify",
    "--code-splitting",
    "--external",
    "node:*",
    "--unstable-raw-imports",
    "--import-map",
    "tools/delivery/import_map.json",
    "--outdir",
    `${folder}/lib`,
    ...scripts.map(({ name }) => `scripts/${name}.ts`),
  ]);
  writeAtomic(`${folder}/lib/prelude.js`, readText(`${ROOT}/tools/delivery/prelude.js`));
  for (const script of scripts) {
    writeAtomic(entryOf(folder, script.name), `import "./prelude.js";\nawait import("./${script.name}.js");\n`);
    writeAtomic(`${folder}/${script.name}`, launcher(script));
    Deno.chmodSync(`${folder}/${script.name}`, 0o755);
  }
}
