import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { writeJsrPackage } from "../../tools/delivery/jsr.ts";
import { fixture, read, ROOT, test } from "../support/harness.ts";
import { succeed } from "../support/project.ts";

test("the package for JSR has no import that its server refuses, and writes the same page", async (folder) => {
  const staged = join(folder, "package");
  await writeJsrPackage(staged);
  const withRawImports = (root) =>
    readdirSync(join(root, "lib"), { recursive: true })
      .filter((name) =>
        name.endsWith(".ts") && /\bimport\b[^;]*\btype: "(text|bytes|css)"/.test(read(root, "lib", name))
      );
  assert.notDeepEqual(withRawImports(ROOT), []);
  assert.deepEqual(withRawImports(staged), []);

  const runs = ["ref", "new"].map((name) => fixture("fft/golden", name));
  const pages = await Promise.all([ROOT, staged].map(async (root) => {
    const argv = [
      Deno.execPath(),
      "run",
      "-A",
      "--no-config",
      "scripts/compare.ts",
      ...runs,
      "--html",
      "-",
    ];
    return (await succeed(argv, { cwd: root, statuses: [0, 1, 3] })).stdout;
  }));
  assert.match(pages[0], /<script type="module">/);
  assert.ok(pages[0] === pages[1], "the pages differ");
});
