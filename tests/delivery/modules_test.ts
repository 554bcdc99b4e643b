import assert from "node:assert/strict";
import { join } from "node:path";
import { read, ROOT, test } from "../support/harness.ts";
import { succeed } from "../support/project.ts";

const deno = (...args) => succeed([Deno.execPath(), ...args], { cwd: ROOT });
const config = JSON.parse(read(ROOT, "deno.json"));

test("the examples in the modules' comments run", async () => {
  const documented = (await succeed(["grep", "-rl", "@example", "mod.ts", "lib"], { cwd: ROOT })).stdout.trim().split(
    "\n",
  );
  const { stdout } = await deno("test", "--doc", "--no-prompt", ...documented);
  assert.ok(Number(/(\d+) passed \| 0 failed/.exec(stdout)[1]) >= documented.length, stdout);
});

test("importing the statistics loads nothing else, and no subject loads a report library", async () => {
  const loadedBy = async (path) =>
    JSON.parse((await deno("info", "--json", path)).stdout).modules.map(({ specifier }) => specifier);
  assert.deepEqual(
    (await loadedBy(config.exports["./stats"])).filter((name) => !/\/lib\/(stats|core)\//.test(name)),
    [],
  );
  const all = await loadedBy("mod.ts");
  assert.ok(all.length > 10);
  assert.deepEqual(all.filter((name) => /echarts|pdfkit|docx|\/lib\/(report|system)\//.test(name)), []);
});

test("the npm package and the JSR module agree", () => {
  const { name, version, bin } = JSON.parse(read(join(ROOT, "package.json")));
  const scripts = Object.keys(config.exports).filter((key) => key.startsWith("./scripts/")).map((key) =>
    key.split("/")[2]
  );
  assert.deepEqual([name, version, Object.keys(bin)], [config.name, config.version, scripts]);
  assert.doesNotMatch(read(ROOT, "deno.lock"), /https?:/);
});
