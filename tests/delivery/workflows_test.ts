import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { load } from "npm:js-yaml@5.6.1";
import { condaProgram } from "../../tools/delivery/conda.ts";
import { read, ROOT, run, scriptPath, test, writeFiles } from "../support/harness.ts";
import { succeed } from "../support/project.ts";

const GITHUB = join(ROOT, "examples/ci/github.yml");
const GITLAB = join(ROOT, "examples/ci/gitlab.yml");
/** git allows all of this in a branch's name. */
const BRANCH = "fix-$(touch${IFS}ran)-`id`-'\"";

test("actionlint accepts the GitHub workflow, and no expression stands in its scripts", async () => {
  await succeed([await condaProgram("actionlint", "1.7.12"), GITHUB]);
  const scripts = load(read(GITHUB)).jobs.versus.steps.flatMap((step) => step.run ?? []);
  assert.equal(scripts.length, 3);
  assert.deepEqual(scripts.filter((script) => script.includes("${{")), []);
}, { needs: ["micromamba"] });

/** A repository whose branch `change` doubles the time that its benchmark prints, or else makes it skip a case. */
async function makeRepository(cwd, { skips = false } = {}) {
  const git = async (...args) =>
    (await succeed(["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", ...args], { cwd })).stdout;
  const commit = async (ms) => {
    const benchmarks = [{ name: "gemm & @all + 100%", iterations: 1, real_time: ms, cpu_time: ms, time_unit: "ms" }];
    if (skips) benchmarks[0] = { ...benchmarks[0], skipped: ms > 10, skip_message: "no GPU" };
    const output = JSON.stringify({ context: {}, benchmarks }).replace(`"real_time":${ms}`, "$&.0'$(($$$$ % 7))'");
    const bench = `#!/bin/sh\necho '${output}'\n`;
    writeFiles(cwd, { "bench.sh": bench, "Makefile": "bench: bench.sh\n\tcp bench.sh bench\n" });
    await git("add", ".");
    await git("commit", "-qm", `Take ${ms} ms`);
    return (await git("rev-parse", "HEAD")).trim();
  };
  Deno.mkdirSync(cwd);
  await git("init", "-qb", "main");
  const base = await commit(10);
  await git("checkout", "-qb", "change");
  return { git, base, head: await commit(20) };
}

/** The stand-in for npm links the checkout's script where a real install puts the command. */
function standIns(folder) {
  writeFiles(folder, {
    "package": `#!/bin/sh\nexec '${scriptPath("wavekit")}' "$@"\n`,
    "bin/npm": '#!/bin/sh\nmkdir -p "$3/node_modules/.bin" && ln -s "$4" "$3/node_modules/.bin/wavekit"\n',
    "bin/gh": `#!/bin/sh\necho "$@" >'${folder}/gh-arguments'\n`,
  });
  const PATH = `${folder}/bin:${dirname(Deno.execPath())}:${Deno.env.get("PATH")}`;
  return { PATH, WAVEKIT_SOURCE: `${folder}/package` };
}

test("the GitHub workflow's steps fail a slower pull request in a shallow clone, and post why", async (folder) => {
  const { git } = await makeRepository(`${folder}/origin`);
  await git("checkout", "-q", "main");
  await git("merge", "-q", "--no-ff", "-m", "Merge", "change");
  const cwd = `${folder}/work`;
  await git("clone", "-q", "--depth=2", `file://${folder}/origin`, cwd);

  const files = { RUNNER_TEMP: folder, GITHUB_PATH: `${folder}/path`, GITHUB_STEP_SUMMARY: `${folder}/summary` };
  const env = { ...standIns(folder), ...files, GITHUB_REPOSITORY: "owner/name" };
  const contexts = {
    "vars.WAVEKIT_SOURCE": env.WAVEKIT_SOURCE,
    "github.base_ref": "main",
    "github.head_ref": BRANCH,
    "github.token": "stand-in",
    "github.event.pull_request.number": "7",
  };
  const ends = [];
  for (const step of load(read(GITHUB)).jobs.versus.steps.filter((step) => step.run)) {
    const own = Object.entries(step.env).map(([name, value]) => [name, contexts[value.slice(3, -2).trim()]]);
    ends.push(await run(["bash", "-e", "-c", step.run], { cwd, env: { ...env, ...Object.fromEntries(own) } }));
    env.PATH = `${read(files.GITHUB_PATH).trim()}:${env.PATH}`;
  }
  assert.deepEqual(ends.map(({ code }) => code), [0, 1, 0], ends.map(({ stderr }) => stderr).join(""));
  assert.ok(ends[1].stdout.includes(BRANCH) && !existsSync(`${cwd}/ran`));
  assert.match(read(folder, "summary"), /^## .*slower/im);
  assert.equal(read(folder, "gh-arguments"), "pr comment 7 --repo owner/name --body-file comment.md\n");
}, { needs: ["git", "make"] });

test("the GitLab job fails a slower merge request, and posts the Markdown unchanged", async (folder) => {
  const cwd = `${folder}/work`;
  const { base, head } = await makeRepository(cwd);
  const notes = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const body = new URLSearchParams(await request.text()).get("body");
    notes.push([new URL(request.url).pathname, request.headers.get("private-token"), body]);
    return new Response("{}", { status: 201 });
  });
  const env = {
    ...standIns(folder),
    no_proxy: "127.0.0.1",
    NOTE_TOKEN: "stand-in",
    CI_API_V4_URL: `http://127.0.0.1:${server.addr.port}/api/v4`,
    CI_COMMIT_SHA: head,
    CI_MERGE_REQUEST_DIFF_BASE_SHA: base,
    CI_MERGE_REQUEST_TARGET_BRANCH_SHA: "",
    CI_MERGE_REQUEST_PROJECT_ID: "3",
    CI_MERGE_REQUEST_IID: "7",
  };
  const job = load(read(GITLAB)).benchmark;
  try {
    await succeed(["bash", "-ec", [...job.before_script, ...job.script].join("\n")], { cwd, env, statuses: [1] });
    await succeed(["bash", "-ec", job.after_script.join("\n")], { cwd, env });
  } finally {
    await server.shutdown();
  }
  assert.match(read(cwd, "comment.md"), /^## .*slower[^]*gemm/im);
  assert.deepEqual(notes, [["/api/v4/projects/3/merge_requests/7/notes", "stand-in", read(cwd, "comment.md")]]);
  for (const path of [...job.artifacts.paths, job.artifacts.reports.junit]) {
    assert.ok(existsSync(join(cwd, path)), path);
  }
}, { needs: ["git", "make", "curl"] });

test("with no answer the GitLab job tries again, and then fails with status 3", async (folder) => {
  const cwd = `${folder}/work`;
  const { base, head } = await makeRepository(cwd, { skips: true });
  const env = { ...standIns(folder), CI_COMMIT_SHA: head, CI_MERGE_REQUEST_TARGET_BRANCH_SHA: base };
  const job = load(read(GITLAB)).benchmark;
  const { code, stdout, stderr } = await run(["bash", "-ec", [...job.before_script, ...job.script].join("\n")], {
    cwd,
    env,
  });
  assert.deepEqual([code, stdout.match(/^NO ANSWER/gm)?.length], [3, 2], stderr);
  assert.match(read(cwd, "comment.md"), /^## .*NO ANSWER/m);
}, { needs: ["git", "make"] });
