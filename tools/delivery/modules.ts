// The modules of the npm package: JavaScript for Node, and types that need no others.
import { readdirSync } from "node:fs";
import { makeFolder, removeIfPresent, writeAtomic } from "../../lib/system/files.ts";
import { readText } from "../../lib/system/text_files.ts";
import { listScripts, ROOT, step } from "./project.ts";

/** Starts `tsc`. Deno's own `--declaration` fails on the types that the CSV packages bring along. */
export const TSC: readonly string[] = [
  Deno.execPath(),
  "run",
  "--quiet",
  "--allow-all",
  "--no-config",
  "--no-lock",
  "npm:typescript@5.9.3/tsc",
];

/** The files of the exports of deno.json that are no scripts. */
function listModules(): string[] {
  const { exports } = JSON.parse(readText(`${ROOT}/deno.json`)) as { exports: Record<string, string> };
  return Object.values(exports).filter((path) => !path.startsWith("./scripts/"));
}

/** The modules share their code, so that a class such as `UserError` is the same through every export. */
export async function writeModuleCode(folder: string): Promise<void> {
  const flags = ["--platform=browser", "--code-splitting", "--external", "node:*", "--outdir", folder];
  await step([Deno.execPath(), "bundle", ...flags, ...listModules()]);
}

async function writeModuleTypes(folder: string): Promise<void> {
  await step([
    ...TSC,
    // `deno check` has checked the code, and every export spells out its type.
    "--noCheck",
    "--declaration",
    "--emitDeclarationOnly",
    "--strict",
    "--allowImportingTsExtensions",
    "--module",
    "nodenext",
    "--target",
    "es2023",
    "--lib",
    "es2023",
    "--rootDir",
    ".",
    "--outDir",
    folder,
    ...listModules(),
  ]);
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  for (const path of names.filter((name) => name.endsWith(".d.ts")).map((name) => `${folder}/${name}`)) {
    writeAtomic(path, readText(path).replace(/("\.\.?\/[^"]+)\.ts"/g, '$1.js"'), { durable: false });
  }
}

/** Importing a script runs it, as under JSR. Node cannot, so there the script's launcher takes over. */
function scriptModule(name: string): string {
  return `if (globalThis.Deno) {
  await import("../../bundles/lib/${name}.main.js");
} else {
  const { spawnSync } = await import("node:child_process");
  const { constants } = await import("node:os");
  const { fileURLToPath } = await import("node:url");
  const launcher = fileURLToPath(new URL("../../bundles/${name}", import.meta.url));
  const { status, signal, error } = spawnSync(launcher, process.argv.slice(2), { stdio: "inherit" });
  if (error) throw error;
  process.exit(status ?? 128 + constants.signals[signal]);
}
`;
}

/** Fills a folder, which must lie beside the bundles, with what the `exports` of package.json name. */
export async function writeModules(folder: string): Promise<void> {
  removeIfPresent(folder, { recursive: true });
  await writeModuleCode(folder);
  await writeModuleTypes(folder);
  makeFolder(`${folder}/scripts`);
  for (const { name } of listScripts()) {
    writeAtomic(`${folder}/scripts/${name}.js`, scriptModule(name), { durable: false });
    writeAtomic(`${folder}/scripts/${name}.d.ts`, "export {};\n", { durable: false });
  }
}
