import assert from "node:assert/strict";
import { test, writeFiles } from "../support/harness.ts";
import { copyProject, SCRIPTS, succeed } from "../support/project.ts";
import { doMainJob } from "./exercise.ts";

const npm = (cwd, ...args) => succeed(["npm", "--prefer-offline", "--no-audit", "--no-fund", ...args], { cwd });

async function installAndUse(folder, source) {
  const cwd = `${folder}/user`;
  writeFiles(cwd, { "package.json": "{}" });
  await npm(cwd, "install", source);
  Deno.removeSync(`${folder}/checkout`, { recursive: true });
  const binOf = (name) => `${cwd}/node_modules/.bin/${name}`;
  for (const name of SCRIPTS) assert.ok(Deno.statSync(binOf(name)).isFile);
  await doMainJob(cwd, { command: (name) => ["env", "PATH=/usr/bin:/bin", binOf(name)], bench: binOf("fft_bench") });
  const code = 'import { median } from "@wavekit/wavekit"; console.log(median([1, 2, 9]));';
  assert.equal((await succeed(["node", "--input-type=module", "-e", code], { cwd })).stdout, "2\n");
}

test("a package built here installs elsewhere and does the main job", async (folder) => {
  const { stdout } = await npm(copyProject(`${folder}/checkout`), "pack", "--pack-destination", folder);
  await installAndUse(folder, `${folder}/${stdout.trim().split("\n").at(-1)}`);
}, { needs: ["npm"] });

test("a git URL installs elsewhere and does the main job", async (folder) => {
  const cwd = copyProject(`${folder}/checkout`);
  const git = (...args) =>
    succeed(["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", ...args], { cwd });
  await git("init", "-q");
  await git("add", ".");
  await git("commit", "-qm", "All");
  await installAndUse(folder, `git+file://${cwd}`);
}, { needs: ["npm", "git"] });
