import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { versionLine } from "../../lib/core/version.ts";
import { USAGE_STATUS } from "../../lib/fft/fft_bench/arguments.ts";
import { condaPath, condaProgram } from "../../tools/delivery/conda.ts";
import { TSC } from "../../tools/delivery/modules.ts";
import { read, ROOT, run, test, writeFiles } from "../support/harness.ts";
import { copyProject, SCRIPTS, succeed } from "../support/project.ts";
import { doMainJob } from "./exercise.ts";

const NODE = ["nodejs", "26.10.0"];
const NODE_FOLDER = dirname(condaPath(...NODE));

const npm = (cwd, ...args) => succeed(["npm", "--prefer-offline", "--no-audit", "--no-fund", ...args], { cwd });

/** The newest npm, on a Node from conda-forge that is new enough for it. */
async function newestNpm() {
  if (!existsSync(NODE_FOLDER)) await condaProgram(...NODE);
  const env = { PATH: `${NODE_FOLDER}:${Deno.env.get("PATH")}` };
  const argv = ["npx", "--prefer-offline", "-y", "npm@12.2.3", "--prefer-offline", "--no-audit", "--no-fund"];
  return (cwd, ...args) => succeed([...argv, ...args, "--allow-git=all"], { cwd, env });
}

async function install(folder, source, npmToUse = npm) {
  const cwd = `${folder}/user`;
  writeFiles(cwd, { "package.json": "{}" });
  await npmToUse(cwd, "install", source);
  Deno.removeSync(`${folder}/checkout`, { recursive: true });
  const binOf = (name) => `${cwd}/node_modules/.bin/${name}`;
  for (const name of SCRIPTS) assert.ok(Deno.statSync(binOf(name)).isFile);
  return { cwd, start: (name) => ["env", "PATH=/usr/bin:/bin", binOf(name)], binOf };
}

const node = (cwd, ...args) => succeed(["node", ...args], { cwd });
const { exports: EXPORTS } = JSON.parse(read(ROOT, "deno.json"));
const specifierOf = (key) => `@wavekit/wavekit${key.slice(1)}`;
const isScript = (key) => key.startsWith("./scripts/");

/** Plain Node must find in each module what Deno finds in its source, and importing a script must run it. */
async function importInNode(cwd) {
  const modules = Object.keys(EXPORTS).filter((key) => !isScript(key));
  writeFiles(cwd, {
    "names.mjs": `for (const name of process.argv.slice(2)) console.log(Object.keys(await import(name)).join());`,
    "paths.mjs": `for (const name of process.argv.slice(2)) console.log(import.meta.resolve(name));`,
    "script.mjs": 'import "@wavekit/wavekit/scripts/fft_bench";',
  });
  const linesFrom = async (file, keys) => (await node(cwd, file, ...keys.map(specifierOf))).stdout.trim().split("\n");
  const sources = await Promise.all(modules.map((key) => import(join(ROOT, EXPORTS[key]))));
  assert.deepEqual(await linesFrom("names.mjs", modules), sources.map((source) => Object.keys(source).join()));
  for (const url of await linesFrom("paths.mjs", Object.keys(EXPORTS))) assert.ok(existsSync(new URL(url)), url);
  assert.equal((await node(cwd, "script.mjs", "--version")).stdout, versionLine("fft_bench"));
  assert.equal((await run(["node", "script.mjs", "--no-such-flag"], { cwd })).code, USAGE_STATUS);
}

const PROGRAM = `
import { UserError } from "@wavekit/wavekit";
import { compareSets, findChangePoints, settleCase, type Verdict } from "@wavekit/wavekit/compare";
import { parseResults } from "@wavekit/wavekit/results";
import { median } from "@wavekit/wavekit/stats";

declare const console: { log(...values: unknown[]): void };
const read = async (ms: number) =>
  (await parseResults("name,time (ms)\\n" + [1, 2, 3, 4, 5].map((i) => \`gemm,\${ms + i / 100}\\n\`).join(""), "a.csv"))[0];
const verdict: Verdict = compareSets(await read(2), await read(1)).cases[0].verdict;
const refused = await parseResults("{", "a.json").catch((error: unknown) => error instanceof UserError);
console.log(verdict, refused, median([1, 2, 9]), typeof settleCase, typeof findChangePoints);
// @ts-expect-error: this would pass if the types had come to nothing.
() => median("1");
`;

/** Compiles a program against every export with the language's own types alone, and runs it in Node. */
async function compileStrictly(cwd) {
  const everyExport = Object.keys(EXPORTS).map((key, i) => `import type * as _${i} from "${specifierOf(key)}";\n`);
  const compilerOptions = { strict: true, module: "nodenext", target: "es2022", lib: ["es2022"], types: [] };
  writeFiles(cwd, {
    "program.mts": everyExport.join("") + PROGRAM,
    "tsconfig.json": JSON.stringify({ compilerOptions, files: ["program.mts"] }),
  });
  await succeed(TSC, { cwd });
  assert.equal((await node(cwd, "program.mjs")).stdout, "faster true 2 function function\n");
}

test(
  "a package built here installs elsewhere, does the main job, and has every export with its types",
  async (folder) => {
    const { stdout } = await npm(copyProject(`${folder}/checkout`), "pack", "--pack-destination", folder);
    const { cwd, start } = await install(folder, `${folder}/${stdout.trim().split("\n").at(-1)}`);
    await Promise.all([
      doMainJob(cwd, { command: (name) => [...start("wavekit"), name], bench: "wavekit fft_bench" }),
      importInNode(cwd),
      compileStrictly(cwd),
    ]);
  },
  { needs: ["npm"] },
);

test("the newest npm installs a git URL elsewhere, which does the main job", async (folder) => {
  const cwd = copyProject(`${folder}/checkout`);
  const git = (...args) =>
    succeed(["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", ...args], { cwd });
  await git("init", "-q");
  await git("add", ".");
  await git("commit", "-qm", "All");
  const user = await install(folder, `git+file://${cwd}`, await newestNpm());
  await doMainJob(user.cwd, { command: user.start, bench: user.binOf("fft_bench") });
  const code = 'import { median } from "@wavekit/wavekit/stats"; console.log(median([1, 2, 9]));';
  assert.equal((await node(user.cwd, "--input-type=module", "-e", code)).stdout, "2\n");
}, { needs: ["git", existsSync(NODE_FOLDER) ? NODE_FOLDER : "micromamba"] });
