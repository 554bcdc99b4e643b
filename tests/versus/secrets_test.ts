import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { commit } from "../support/commits.ts";
import { read, run, runScript, scriptArgv, test, writeFiles } from "../support/harness.ts";
import { assertNoSecret, PHRASE, SECRETS, TOKEN } from "../support/secrets.ts";
import { resume, unpack } from "../support/stored_runs.ts";
import { processesIn, standIn, versus } from "./support.ts";

const REPORTS = ["--markdown", "r.md", "--html", "r.html", "--junit", "r.xml", "--csv", "r.csv", "--json", "r.json"];
const BLABBING = 'echo "$HF_TOKEN is refused at $DOOR" >&2; exit 1';
const WILD = standIn('[ "$HF_TOKEN" ] && [ "$DOOR" ] && row a $((WAVEKIT_ROUND % 2 * T + 5))');
const SIDES = ["--env", `${SECRETS} T=10`, "--env", `${SECRETS} T=30`];

test("sides are named by what differs, and no file holds a secret, even one that the program printed", async (cwd) => {
  writeFiles(cwd, { b: standIn(`[ $T = 30 ] && { ${BLABBING}; }; row a 10`) });
  await versus(cwd, ["./b", ...SIDES, "--rounds", 1]);
  const result = await runScript("versus", ["./b", ...SIDES, "--rounds", 1, ...REPORTS], { cwd });
  assert.match(result.stderr, /set aside/);
  assertNoSecret(cwd, result);
  assert.deepEqual(processesIn(cwd).map(({ sides }) => sides[0]), ["T=10", "T=30"]);
  assert.match(read(cwd, "r.md"), /is refused at/);
  assertNoSecret(cwd, await runScript("versus", [`${SECRETS} T=10 ./b`, `${SECRETS} T=30 ./b`, ...REPORTS], { cwd }));
  assert.equal(processesIn(cwd)[0].sides[0], "T=10 ./b");
  assertNoSecret(cwd, await runScript("versus", ["./b", "--env", `${SECRETS} slip`], { cwd }));
});

test("the advice takes the secrets from the shell, and a run resumes only with the same values", async (cwd) => {
  writeFiles(cwd, { b: WILD });
  const first = await runScript("versus", ["./b", ...SIDES, "--max-rounds", 2], { cwd });
  const args = /versus(?:\.ts)? (\.\/b .*--resume.*)/.exec(first.stdout)[1];
  const follow = (env) => run(["sh", "-c", `"$@" ${args}`, "sh", ...scriptArgv("versus")], { cwd, env });
  assert.match((await follow({ HF_TOKEN: TOKEN })).stderr, /DOOR: parameter/);
  const other = await follow({ HF_TOKEN: TOKEN, DOOR: "madeup-other" });
  assert.match(other.stderr, /Cannot resume .*: the value of DOOR changed\./);
  assertNoSecret(cwd, other);
  const same = await follow({ HF_TOKEN: TOKEN, DOOR: PHRASE });
  assert.match(same.stderr, /Resuming: 4 processes/);
  assertNoSecret(cwd, same);
});

test("a stored run's secrets reach no report, and it resumes under the names that it began with", async (folder) => {
  const cwd = unpack(folder, "versus-2-half-done/metric");
  const journal = "versus-results/journal.jsonl";
  // Commit 091b9df stored each --env whole, in all these places.
  writeFiles(cwd, { [journal]: read(cwd, journal).replaceAll("RATE=", `${SECRETS} RATE=`) });
  const compared = await runScript("compare", ["versus-results", ...REPORTS], { cwd });
  assert.match(compared.stdout, /RATE=20/);
  assertNoSecret(cwd, compared, [journal]);
  const argsWith = (secrets) => [
    ...["./bench", "--env", `${secrets} RATE=10`, "--env", `${secrets} RATE=20`],
    ...["--metric", "rate:", "--unit", "GB/s", "--rounds", 6],
  ];
  const refused = await runScript("versus", [...argsWith(`${SECRETS}2`), "--resume"], { cwd });
  assert.match(refused.stderr, /the value of DOOR changed/);
  assertNoSecret(cwd, refused, [journal]);
  assertNoSecret(cwd, await resume("versus", argsWith(SECRETS), { cwd, kept: 5, added: 7 }));
});

test("builds, bisect and trend's advice keep no secret", async (folder) => {
  const cwd = `${folder}/project`;
  writeFiles(cwd, { b: standIn("row a $(cat time)"), make: '#!/bin/sh\necho "using $NPM_TOKEN"\n' });
  const git = (...args) => run(["git", "-c", "user.name=t", "-c", "user.email=t@t", ...args], { cwd });
  await git("init");
  const shared = ["--env", SECRETS, "--build", "NPM_TOKEN=madeup4npm5 ./make", "--build-dir", `${folder}/builds`];
  for (const time of [10, 30]) {
    writeFiles(cwd, { time: String(time) });
    await git("add", ".");
    await git("commit", "-m", "Set the time");
    const args = ["./b", "--commit", "HEAD", "--alone", "--rounds", 1, ...shared, "-o", `../night${time}`];
    assertNoSecret(folder, await runScript("versus", args, { cwd }));
  }
  const found = await runScript("bisect", ["HEAD~", "HEAD", "--bench", "./b", ...shared, "-o", "../search"], { cwd });
  assert.match(found.stdout, /Set the time/);
  assertNoSecret(folder, found);

  const nights = [10, 10, 10, 10, 30, 30, 30].map((time, night) => {
    cpSync(`${folder}/night${time}`, `${folder}/n${night}`, { recursive: true });
    return `n${night}`;
  });
  const trend = await runScript("trend", [...nights, "--markdown", "t.md", "--html", "t.html"], { cwd: folder });
  assert.match(trend.stdout, /bisect .*--env HF_TOKEN="\$\{HF_TOKEN:\?\}"/);
  assertNoSecret(folder, trend);
}, { needs: ["git"] });

test("batch_exec keeps no secret of --env or of a line", async (cwd) => {
  const line = "MIOpenDriver conv -n 1 -c 1 -H 8 -W 8 -k 1 -y 1 -x 1 -F 1";
  writeFiles(cwd, { "list.txt": `API_KEY=madeup0key1 ${line}\n`, "driver": `#!/bin/sh\necho $API_KEY; ${BLABBING}\n` });
  const args = ["--cmd_list", "list.txt", "--driver", "./driver", "--env", SECRETS];
  const result = await runScript("batch_exec", [...args, "--markdown", "r.md"], { cwd });
  assert.match(result.stderr, /is refused at/);
  assertNoSecret(cwd, result, ["list.txt"]);
  const dry = await runScript("batch_exec", [...args, "--dry-run"], { cwd });
  assert.match(dry.stdout, /^API_KEY="\$\{API_KEY:\?\}" /);
  assertNoSecret(cwd, dry, ["list.txt"]);
});

test("kernel_swap keeps no secret of its build, check or benchmark", async (folder) => {
  const cwd = `${folder}/project`;
  writeFiles(cwd, {
    "kernels/k.cuh": standIn("row a 10"),
    "kernels_loud/k.cuh": standIn(BLABBING),
    "make": '#!/bin/sh\necho "using $HF_TOKEN for $DOOR"; cp kernels/k.cuh prog; chmod +x prog\n',
  });
  const commands = ["--build", `${SECRETS} ./make`, "--check", `${SECRETS} true`, "--bench", `${SECRETS} ./prog`];
  const args = ["loud", "--artifact", "prog", ...commands, "--rounds", 1, "--markdown", "r.md"];
  const result = await runScript("kernel_swap", args, { cwd, env: { XDG_STATE_HOME: `${folder}/state` } });
  assert.match(result.stderr, /is refused at/);
  assertNoSecret(folder, result);
});

test("an inherited credential that a build or a benchmark prints is kept nowhere", async (folder) => {
  const cwd = `${folder}/project`;
  const blab = 'echo "error: $HF_TOKEN $DB_PASSWORD $INDEX $DEPLOY_KEY for $SORT_KEY" >&2; exit 1';
  await commit(cwd, { blab: `#!/bin/sh\n${blab}\n`, b: standIn("row $SORT_KEY 10") });
  const env = {
    HF_TOKEN: TOKEN,
    DB_PASSWORD: "madeup",
    INDEX: "https://me:madeup0word@host/simple",
    DEPLOY_KEY: "madeup0first0line\nmadeup0second0line",
    SORT_KEY: "gemm_fp16_large",
  };
  for (const args of [["--commit", "HEAD", "--build", "./blab", "./b"], ["./b", "./blab", ...REPORTS]]) {
    const result = await runScript("versus", [...args, "--rounds", 1], { cwd, env });
    assert.match(result.stderr, /exit status 1: .*<secret:\w+>/);
    assertNoSecret(folder, result);
  }
  assert.match(read(cwd, "r.csv"), /^gemm_fp16_large|,gemm_fp16_large/m, "a case keeps its name");
}, { needs: ["git"] });
