import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fixture, read, run, test as plainTest, writeFiles } from "../../support/harness.ts";

export const test = (name, body) => plainTest(name, body, { needs: ["git", "cmake", "cc"] });

export const PROJECT = Object.fromEntries(
  readdirSync(fixture("autoperf")).map((name) => [name, read(fixture("autoperf", name))]),
);
export const SLOWER = { ...PROJECT, "dft.c": PROJECT["dft.c"].replace("USE_TABLE 1", "USE_TABLE 0") };

const ONE_KIND = "precision: single, direction: forward, real: false, inplace: false";
export const SUITES = { "suites.yaml": `two: {length: [200, 256], ${ONE_KIND}}\nother: {length: 300, ${ONE_KIND}}\n` };

export async function git(repository, ...args) {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"];
  const { code, stdout, stderr } = await run(["git", ...identity, ...args], { cwd: repository });
  assert.equal(code, 0, stderr);
  return stdout.trim();
}

/** Commits files under `subfolder` on the branch `develop`, and gives the hash. */
export async function commit(repository, files, subfolder = ".") {
  writeFiles(join(repository, subfolder), files);
  await git(repository, "init", "--quiet", "--initial-branch=develop");
  await git(repository, "add", ".");
  await git(repository, "commit", "--quiet", "--allow-empty", "-m", "A commit");
  return await git(repository, "rev-parse", "HEAD");
}
