import assert from "node:assert/strict";
import { join, relative } from "node:path";
import { findImports } from "../../lib/system/imports.ts";
import { test, writeFiles } from "../support/harness.ts";

test("a module whose name is computed may be any in its package", (folder) => {
  writeFiles(folder, { "kernels/a.py": "", "kernels/b/__init__.py": "", "kernels/notes.txt": "", "other.py": "" });
  for (const name of ['f"kernels.{name}"', '"kernels." + name', "'kernels.%s' % name"]) {
    writeFiles(folder, { "bench.py": `importlib.import_module(${name})\n` });
    const { files } = findImports([join(folder, "bench.py")], { cwd: folder, roots: [] });
    const found = files.map((path) => relative(folder, path)).sort();
    assert.deepEqual(found, ["bench.py", "kernels/a.py", "kernels/b/__init__.py"], name);
  }
});
