// Histories in which plain halving goes wrong. The benchmark is a stand-in, which prints the product of two files.
import assert from "node:assert/strict";
import { join } from "node:path";
import { bisect, commit, test, WITHOUT_NAMESPACES } from "../support/commits.ts";

const BENCH = `#!/bin/sh
read a < a; read b < b
[ $a = hang ] && exec sleep 600
echo case,value,unit; echo "step,$((a * b)).000,ms"
`;

/** A commit for each value of `a`, or pair of `a` and `b`. */
async function historyOf(cwd, values) {
  const commits = [];
  for (const value of values) {
    const [a, b = 1] = [value].flat();
    commits.push(await commit(cwd, { bench: BENCH, a: `${a}\n`, b: `${b}\n` }));
  }
  return commits;
}

const search = (cwd, [good], ...flags) =>
  bisect(cwd, [good, "HEAD", "--bench", "./bench", ...flags], WITHOUT_NAMESPACES);

test("a revert is found by its edits, however briefly the old speed was back", async (cwd) => {
  const commits = await historyOf(cwd, [10, 10, ...Array(11).fill(30), 10, ...Array(10).fill([10, 3])]);
  const { code, json } = await search(cwd, commits);
  assert.deepEqual([code, json.commit, json.reverted], [0, commits[14], [{ commit: commits[2], goneAt: commits[13] }]]);
});

test("a revert is found where another slowdown has come meanwhile", async (cwd) => {
  const commits = await historyOf(cwd, [10, 30, [30, 3], [10, 3], [10, 3]]);
  assert.equal((await search(cwd, commits)).json.commit, commits[2]);
});

for (const [direction, values] of [["slower", [10, 10, "hang", "hang"]], ["faster", ["hang", "hang", 10, 10]]]) {
  test(`an end past the time limit counts as slow, in a search for ${direction}`, async (cwd) => {
    const commits = await historyOf(cwd, values);
    const { code, json, stderr } = await search(cwd, commits, "--timeout", 3);
    assert.deepEqual([code, json?.commit, json?.direction], [0, commits[2], direction], stderr);
  });
}

test("a commit between the ends that passes the time limit counts as slow", async (cwd) => {
  const commits = await historyOf(cwd, [10, "hang", 30]);
  assert.equal((await search(cwd, commits, "--timeout", 3)).json.commit, commits[1]);
});

test("a full disk stops the search, which then resumes, and --skip spares a build", async (cwd) => {
  const commits = await historyOf(cwd, [10, 11, 10, 30, 30]);
  const full = join(cwd, "full");
  const script = `if test -e ${full} && grep 11 a; then echo No space left on device; seq 99; exit 1; fi`;
  const build = ["--build", `sh -c '${script}'`];
  const flags = [...build, "--resume", "--skip", `${commits[1]}..${commits[2]}`];
  Deno.writeTextFileSync(full, "");
  const stopped = await search(cwd, commits, ...flags);
  assert.deepEqual([stopped.code, /ran out of disk space/.test(stopped.stderr)], [2, true], stopped.stderr);
  Deno.removeSync(full);
  assert.deepEqual((await search(cwd, commits, ...flags)).json.candidates, commits.slice(2, 4));
  assert.equal((await search(cwd, commits, ...build, "--resume")).json.commit, commits[3]);
  assert.match((await search(cwd, commits, "--skip", "HEAD")).stderr, /holds GOOD or BAD/);
});

test("ends that too few rounds cannot show to be alike exit 3", async (cwd) => {
  const commits = await historyOf(cwd, [10, 11]);
  const junit = join(cwd, "report.xml");
  const { code, json, stderr } = await search(cwd, commits, "--max-rounds", 2, "--junit", junit);
  assert.deepEqual([code, json.verdict, json.unjudged], [3, "no-answer", ["step"]]);
  assert.match(stderr, /NO ANSWER: .*"step".* --resume and a higher --max-rounds/);
  assert.match(Deno.readTextFileSync(junit), /<error message="NO ANSWER/);
});

test("the commit that brings the first spilled bytes is found", async (cwd) => {
  const bench = "#!/bin/sh\necho case,value,unit; echo spill,$(cat a),B\n";
  const commits = [];
  for (const [i, a] of [0, 0, 256, 256].entries()) commits.push(await commit(cwd, { bench, a: `${a}\n`, b: `${i}\n` }));
  const { code, json } = await search(cwd, commits);
  assert.deepEqual([code, json.commit, json.share], [0, commits[2], 1]);
});
