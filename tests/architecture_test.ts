import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { VERSION } from "../lib/core/version.ts";
import { read, ROOT } from "./support/harness.ts";

const ENGINE = [["core"], ["stats", "system"], ["results", "compare"], ["report"], ["build", "run"], ["experiment"], [
  "cli",
]];
// The tools that bring a subject, the lists of those subjects, and the tools that take any.
const TOOLS = [["fft", "conv", "asm"], ["subjects", "kernels"], [
  "versus",
  "duel",
  "compare_files",
  "bisect",
  "trend",
  "swap",
  "why",
]];
const LAYERS = [...ENGINE, ...TOOLS];
const SUBJECT_WORDS = /fft|convolution|\bconv\b|miopen|ckprofiler/i;
const PURE = ["core", "stats", "results", "compare", "report"];
// The one place where reports reach outside: their font, their WebAssembly and the chart library's text.
const IMPURE_FILES = ["lib/report/assets.ts"];

const sources = readdirSync(join(ROOT, "lib"), { recursive: true }).filter((name) => name.endsWith(".ts")).map(
  (name) => {
    const path = join("lib", name);
    const code = read(ROOT, path).replace(/\/\*\*.*?\*\/|^\s*\/\/.*?$/gms, "");
    const imports = [...code.matchAll(/(?:\bfrom |\bimport ?\(?)"([^"]+)"/g)].map((match) => match[1]);
    const local = imports.filter((name) => name.startsWith(".")).map((name) =>
      relative(".", join(dirname(path), name))
    );
    return { path, folder: path.split("/")[1], code, imports, local };
  },
);
const sourceAt = new Map(sources.map((source) => [source.path, source]));
/** What users import. Such a file only re-exports, from any layer, and nothing in lib/ imports it. */
const isEntry = (path) => path.endsWith("/mod.ts");
const layerOf = (folder) => LAYERS.findIndex((layer) => layer.includes(folder));

Deno.test("a folder imports only from lower layers", () => {
  assert.ok(sources.some(({ local }) => local.length > 0));
  for (const { path, folder, local } of sources) {
    assert.ok(layerOf(folder) >= 0, `${folder}/ has no layer`);
    assert.deepEqual(local.filter(isEntry), [], path);
    if (isEntry(path)) continue;
    for (const target of local) {
      const [top, other] = target.split("/");
      assert.ok(top === "lib" && (other === folder || layerOf(other) < layerOf(folder)), `${path} imports ${target}`);
    }
  }
});

/** The files under some folders of lib/ whose code fits a pattern. */
const filesWith = (folders, pattern) =>
  sources.filter(({ folder, code }) => folders.includes(folder) && pattern.test(code)).map(({ path }) => path);

Deno.test("every layer's folder is there, with its tests", () => {
  for (const folder of LAYERS.flat().filter((name) => name !== "subjects")) {
    assert.ok(sources.some((source) => source.folder === folder), folder);
    assert.ok(existsSync(join(ROOT, "tests", folder)), `tests/${folder}`);
  }
});

Deno.test("the engine knows no subject", () => {
  assert.notDeepEqual(filesWith(TOOLS.flat(), SUBJECT_WORDS), []);
  // These re-export the tools' readers, migrate the keys that their runs once stored, and list libraries' variables.
  const exceptions = ["lib/results/mod.ts", "lib/run/resume.ts", "lib/system/variables.ts"];
  assert.deepEqual(filesWith(ENGINE.flat(), SUBJECT_WORDS).sort(), exceptions);
});

Deno.test("no tool has a page, a comment or a file of findings of its own", () => {
  const writers = /report\/(formats|markdown|junit|docx|html\/page|pdf\/\w+)\.ts|\bwriteReports\b/;
  assert.notDeepEqual(filesWith(["experiment"], writers), []);
  assert.deepEqual(filesWith(TOOLS.flat(), writers), []);
});

Deno.test("the runner reports through what it is given", () => {
  assert.deepEqual(filesWith(["run"], /system\/terminal\.ts/), []);
});

Deno.test("no files import each other in a circle", () => {
  const importsOf = new Map(sources.map(({ path, local }) => [path, local]));
  const cleared = new Set();
  function visit(path, trail) {
    assert.ok(!trail.includes(path), [...trail.slice(trail.indexOf(path)), path].join(" -> "));
    if (cleared.has(path)) return;
    for (const target of importsOf.get(path) ?? []) visit(target, [...trail, path]);
    cleared.add(path);
  }
  for (const path of importsOf.keys()) visit(path, []);
});

Deno.test("the pure folders, and all that the exported modules reach, touch nothing outside", () => {
  const roots = sources.filter(({ path, folder }) => isEntry(path) || PURE.includes(folder));
  const reached = new Set(roots);
  for (const { path, code, imports, local } of reached) {
    if (IMPURE_FILES.includes(path)) continue;
    assert.doesNotMatch(code, /\bDeno\./, path);
    assert.deepEqual(imports.filter((name) => /^node:(fs|os|process|child_process)/.test(name)), [], path);
    assert.deepEqual(local.filter((target) => target.startsWith("lib/system/")), [], path);
    for (const target of local) if (sourceAt.has(target)) reached.add(sourceAt.get(target));
  }
  assert.ok(reached.size > roots.length);
});

Deno.test("each package is pinned, and imported by one file", () => {
  const importers = new Map();
  for (const { path, imports } of sources) {
    for (const name of imports.filter((name) => !/^(\.|node:)/.test(name))) {
      const pinned = /^npm:(@?[^@]+@\d+\.\d+\.\d+(-[\w.]+)?(\/.*)?)$/.exec(name)?.[1];
      assert.ok(pinned, `${path} imports ${name}, which a script run by URL cannot resolve to one version`);
      assert.equal(importers.get(pinned) ?? path, path, pinned);
      importers.set(pinned, path);
    }
  }
  assert.ok(importers.size > 0);
});

Deno.test("the scripts report the version of deno.json", () => {
  assert.equal(VERSION, JSON.parse(read(ROOT, "deno.json")).version);
});
