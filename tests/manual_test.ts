import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { read, ROOT, scriptPath, test, writeFiles } from "./support/harness.ts";
import { succeed } from "./support/project.ts";

const PAGES = [
  "README.md",
  ...readdirSync(join(ROOT, "docs")).filter((name) => name.endsWith(".md")).map((name) => `docs/${name}`),
];

// The guide's story must come out as it is told. Its slowdown is severalfold in processor time, so load cannot hide it.
const OUTPUTS = {
  "docs/guide.md":
    /^SLOWER: .*^Exit status 1$.*^SLOWER: .*^Exit status 1$.*^FOUND: a25c7dd1e40f .*^BEST OVERALL: LANES=(4|8|16|32|64)\b/ms,
};

// Blocks fenced as `sh` run here. Those that need a GPU, a cluster or the reader's own files are fenced as `console`.
for (const page of PAGES) {
  const code = [...read(ROOT, page).matchAll(/^```sh\n(.*?)^```/gms)].map((match) => match[1]).join("");
  if (code === "") continue;
  const needs = ["make", "cc", "git", "cmake", "hyperfine", "clang-22", "python3"].filter((name) =>
    new RegExp(`\\b${name}\\b`).test(code)
  );
  if (page === "docs/guide.md") needs.push("git", "cc");
  test(`the commands of ${page} run`, async (folder) => {
    Deno.mkdirSync(join(folder, "work"));
    writeFiles(folder, { "bin/wavekit": `#!/bin/sh\nexec '${scriptPath("wavekit")}' "$@"\n` });
    const env = { WAVEKIT: ROOT, PATH: `${folder}/bin:${dirname(Deno.execPath())}:${Deno.env.get("PATH")}` };
    const { stdout } = await succeed(["bash", "-euo", "pipefail", "-c", code], { cwd: join(folder, "work"), env });
    if (page in OUTPUTS) assert.match(stdout, OUTPUTS[page]);
  }, { needs });
}

Deno.test("the README lists every page, and every link in the manual leads somewhere", () => {
  for (const page of PAGES.slice(1)) assert.ok(read(ROOT, "README.md").includes(`(${page})`), page);
  const anchorsOf = (path) =>
    [...read(path).matchAll(/^#+ (.*)/gm)].map((match) =>
      match[1].toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-")
    );
  for (const page of PAGES) {
    for (const [link, file, anchor] of read(ROOT, page).matchAll(/\]\((?!http)([^)#\s]*)(?:#([^)]*))?\)/g)) {
      const path = file === "" ? join(ROOT, page) : join(ROOT, dirname(page), file);
      assert.ok(existsSync(path) && (!anchor || anchorsOf(path).includes(anchor)), `${page}: ${link}`);
    }
  }
});

test("the demo finds a real difference, gives no advice, and writes its report", async () => {
  const { stdout, stderr } = await succeed([Deno.execPath(), "task", "demo"], { cwd: ROOT });
  assert.match(stdout, /^FASTER: stockham is faster than radix2 in 3 of 3 cases/m);
  assert.doesNotMatch(stdout, /--[a-z]/);
  assert.match(read(/^wrote (.*)$/m.exec(stderr)[1]), /stockham/);
});
