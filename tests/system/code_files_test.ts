import assert from "node:assert/strict";
import { relative } from "node:path";
import { CodeFinder } from "../../lib/system/code_files.ts";
import { run, test, writeFiles } from "../support/harness.ts";

function codeOf(cwd, argv) {
  const paths = new CodeFinder().filesOf({ argv, cwd }).map((path) => relative(cwd, path));
  return [...new Set(paths)].filter((path) => !path.startsWith(".."));
}

test("code is found behind launchers, and what a command writes is not code", (cwd) => {
  writeFiles(cwd, { "pkg/bench.py": "", "app/__main__.py": "", "a b/run": "#!/bin/sh\n", "gen.sh": "", "log": "text" });
  Deno.chmodSync(`${cwd}/log`, 0o777);
  const expected = [
    [["taskset", "-c", "0", "a b/run", "--log", "log"], ["a b/run"]],
    [["env", "A=1", "python3", "-u", "-m", "pkg.bench"], ["pkg/bench.py"]],
    [["sh", "-c", "python3 -m app >gen.sh"], ["app/__main__.py"]],
    [["sh", "-c", "cc x.c -o gen.sh && ./gen.sh"], []],
    [["a b/run", "--output=gen.sh"], ["a b/run"]],
  ];
  for (const [argv, files] of expected) assert.deepEqual(codeOf(cwd, argv), files, argv.join(" "));
});

test("`python -m` runs the packages above a module, wherever they lie", (cwd) => {
  const files = { "src/kern/__init__.py": "from . import core", "src/kern/__main__.py": "", "src/kern/core.py": "" };
  writeFiles(cwd, files);
  assert.deepEqual(codeOf(cwd, ["env", "PYTHONPATH=src", "python3", "-u", "-m", "kern"]).sort(), Object.keys(files));
});

test("a library is found through a path that the command sets itself", async (cwd) => {
  writeFiles(cwd, {
    "l.c": "int t(void) { return 0; }",
    "b.c": "int t(void); int main() { return t(); }",
    "lib/x": "",
  });
  await run(["cc", "-shared", "-fPIC", "l.c", "-o", "lib/libt.so"], { cwd });
  await run(["cc", "b.c", "-o", "b", "-Llib", "-lt"], { cwd });
  assert.deepEqual(codeOf(cwd, ["env", "LD_LIBRARY_PATH=lib", "./b"]), ["b", "lib/libt.so"]);
}, { needs: ["cc", "ldd"] });
