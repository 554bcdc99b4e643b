// Builds the forms of wavekit that run without a checkout. docs/install.md describes them.
import { resolve } from "node:path";
import { type Arguments, defineCommand } from "../lib/cli/command.ts";
import { main } from "../lib/cli/main.ts";
import { UserError } from "../lib/core/errors.ts";
import { VERSION } from "../lib/core/version.ts";
import { removeIfPresent, writeAtomic } from "../lib/system/files.ts";
import { note, print } from "../lib/system/terminal.ts";
import { compileScript, CURRENT_COMPILER, offlineCompiler } from "./delivery/binaries.ts";
import { writeBundles } from "./delivery/bundles.ts";
import { writeJsrPackage } from "./delivery/jsr.ts";
import { writeModuleCode, writeModules } from "./delivery/modules.ts";
import { listScripts, ROOT, type Script, step } from "./delivery/project.ts";

function scriptsNamed(names: readonly string[]): Script[] {
  return listScripts().filter(({ name }) => names.length === 0 || names.includes(name));
}

async function compile(scripts: readonly Script[], out: string, offline: boolean): Promise<void> {
  const paths = { bundles: `${out}/bundles`, out };
  await writeBundles(paths.bundles);
  const [first, ...waiting] = scripts;
  if (!first) return;
  let compiler = offline ? await offlineCompiler() : CURRENT_COMPILER;
  const build = async (script: Script): Promise<void> => {
    await compileScript(script, compiler, paths);
    print(`${out}/${script.name}`);
  };
  // The first binary shows whether Deno can download its runtime.
  try {
    await build(first);
  } catch (error) {
    if (compiler !== CURRENT_COMPILER || !(error instanceof UserError)) throw error;
    note(`${error.message}\nTaking the offline route instead.`);
    compiler = await offlineCompiler();
    await build(first);
  }
  await Promise.all(Array.from({ length: navigator.hardwareConcurrency }, async () => {
    for (let script = waiting.shift(); script; script = waiting.shift()) await build(script);
  }));
}

async function portable(out: string): Promise<void> {
  const name = `wavekit-${VERSION}-${Deno.build.os}-${Deno.build.arch}`;
  const folder = `${out}/${name}`;
  await writeBundles(folder);
  await writeModuleCode(`${folder}/modules`);
  writeAtomic(`${folder}/mod.js`, 'export * from "./modules/mod.js";\n');
  Deno.copyFileSync(Deno.execPath(), `${folder}/deno`);
  Deno.copyFileSync(`${ROOT}/LICENSE`, `${folder}/LICENSE`);
  await step(["tar", "-czf", `${folder}.partial`, "-C", out, name]);
  Deno.renameSync(`${folder}.partial`, `${folder}.tar.gz`);
  removeIfPresent(folder, { recursive: true });
  print(`${folder}.tar.gz`);
}

/** One after the other: Deno fetches its bundler on first use, and two that do so at once fail. */
async function npmPackage(out: string): Promise<void> {
  await writeBundles(`${out}/bundles`);
  await writeModules(`${out}/modules`);
}

const ARGUMENTS = {
  form: {
    flags: ["FORM"],
    type: "text",
    choices: ["binaries", "portable", "bundles", "jsr"],
    required: true,
    help: "binaries, portable, bundles or jsr",
  },
  names: {
    flags: ["SCRIPT"],
    type: "text",
    choices: listScripts().map(({ name }) => name),
    many: "list",
    help: "the binaries to build, such as wavekit [all]",
  },
  out: { flags: ["--out"], type: "text", metavar: "DIR", help: "where to write [dist]" },
  offline: {
    flags: ["--offline"],
    type: "switch",
    help: "compile with conda-forge's Deno, without trying to download a runtime",
  },
} as const satisfies Arguments;

await main(
  "deliver",
  defineCommand({
    description: "Builds a binary of each script, a portable archive, or the files of the npm or the JSR package.",
    examples: ["deno task compile wavekit", "deno task compile --offline", "deno task portable"],
    arguments: ARGUMENTS,
    async run({ form, names, out = `${ROOT}/dist`, offline }) {
      if (form === "binaries") await compile(scriptsNamed(names), resolve(out), offline);
      else if (form === "portable") await portable(resolve(out));
      else if (form === "jsr") await writeJsrPackage(resolve(out, "jsr"));
      else await npmPackage(resolve(out));
      return 0;
    },
  }),
);
