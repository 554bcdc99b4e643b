// The package for JSR. Its server refuses text imports anywhere in the graph, although `deno publish --dry-run` takes
// them, so each becomes an import of a module that holds the text.
import { cpSync, readdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { removeIfPresent, writeAtomic } from "../../lib/system/files.ts";
import { readText } from "../../lib/system/text_files.ts";
import { ROOT } from "./project.ts";

const PUBLISHED = ["mod.ts", "lib", "scripts", "docs", "README.md", "CHANGELOG.md", "LICENSE"];
/** The specifier and the attributes of a static or a dynamic text import. */
const TEXT_IMPORT = /"([^"]+)"(?: with \{ type: "text" \}|, \{ with: \{ type: "text" \} \})/g;

async function textOf(specifier: string, importer: string): Promise<string> {
  const url = specifier.startsWith(".") ? pathToFileURL(resolve(dirname(importer), specifier)).href : specifier;
  return (await import(url, { with: { type: "text" } })).default;
}

async function replaceTextImports(path: string): Promise<void> {
  let code = readText(path);
  for (const [written, specifier = ""] of code.matchAll(TEXT_IMPORT)) {
    const module = `${specifier.startsWith(".") ? specifier : `./${basename(specifier)}`}.text.ts`;
    const text = JSON.stringify(await textOf(specifier, path));
    writeAtomic(join(dirname(path), module), `const text: string = ${text};\nexport default text;\n`);
    code = code.replace(written, () => `"${module}"`);
    writeAtomic(path, code, { durable: false });
  }
}

/** Fills a folder in which `deno publish` can run. */
export async function writeJsrPackage(folder: string): Promise<void> {
  removeIfPresent(folder, { recursive: true });
  for (const name of PUBLISHED) cpSync(join(ROOT, name), join(folder, name), { recursive: true });
  for (const name of readdirSync(join(folder, "lib"), { recursive: true, encoding: "utf8" })) {
    if (name.endsWith(".ts")) await replaceTextImports(join(folder, "lib", name));
  }
  const { name, version, license, exports, nodeModulesDir, compilerOptions } = JSON.parse(
    readText(`${ROOT}/deno.json`),
  );
  // The checkout's .gitignore would otherwise hide the whole folder.
  const publish = { exclude: ["!."] };
  const config = { name, version, license, exports, nodeModulesDir, compilerOptions, lock: false, publish };
  writeAtomic(join(folder, "deno.json"), JSON.stringify(config, null, 2) + "\n");
}
