import assert from "node:assert/strict";
import { branchesOf, lineBetween, spanBetween } from "../../lib/bisect/history.ts";
import { openRepository } from "../../lib/build/commits/repository.ts";
import { bisect } from "../../lib/compare/bisect/search.ts";
import { seededRandom } from "../../lib/core/random.ts";
import { git, test } from "../support/commits.ts";
import { run } from "../support/harness.ts";

/** Three branches that fork, and merge into each other in every direction. Gives each commit's parents. */
function randomGraph(random) {
  const parents = [[]];
  const tips = [0, 0, 0];
  const pick = () => Math.floor(3 * random());
  for (let i = 1; i < 30; i++) {
    const own = pick();
    parents.push([...new Set(random() < 0.3 ? [tips[own], tips[pick()]] : [tips[own]])]);
    tips[own] = i;
  }
  return [...parents, [...new Set(tips)]];
}

async function importGraph(cwd, parents) {
  const stream = parents.map(([first, ...others], i) =>
    `commit refs/heads/all\nmark :${i + 1}\ncommitter test <test@example.invalid> ${i} +0000\ndata 0\n` +
    (first === undefined ? "" : `from :${first + 1}\n`) + others.map((other) => `merge :${other + 1}\n`).join("")
  );
  await git(cwd, "init", "--quiet");
  const marks = parents.map((_, i) => `get-mark :${i + 1}\n`);
  const { stdout } = await run(["git", "fast-import", "--quiet", "--force"], {
    cwd,
    stdin: [...stream, marks.join("")].join("\n"),
  });
  return stdout.trim().split("\n");
}

test("in tangled histories the culprit is named, or with broken commits at least never another", async (cwd) => {
  let foundPastBroken = 0;
  for (let seed = 0; seed < 30; seed++) {
    const random = seededRandom(seed);
    const parents = randomGraph(random);
    const hashes = await importGraph(cwd, parents);
    const draw = () => 1 + Math.floor(random() * (parents.length - 2));
    const [culprit, gain] = [draw(), draw()];
    const broken = seed % 2 ? [draw(), draw(), draw()] : [];
    const has = (commit, wanted) => commit === wanted || parents[commit].some((parent) => has(parent, wanted));
    // A smaller gain elsewhere gives the branches different levels.
    const timeOf = (commit) => (has(commit, culprit) ? 2 : 1) * (has(commit, gain) ? 0.9 : 1);

    const time = ({ commits }) => {
      const unbuilt = commits.find((hash) => broken.includes(hashes.indexOf(hash)));
      if (unbuilt) return { kind: "broken", commit: unbuilt, detail: "does not build" };
      const sets = commits.map((hash) => {
        const samples = [timeOf(hashes.indexOf(hash))];
        const observations = Array.from({ length: 10 }, (_, round) => ({ samples, run: "run", round }));
        return {
          label: hash,
          source: hash,
          kind: "other",
          unit: "ms",
          cases: [{ name: "case", observations, failures: [] }],
        };
      });
      return { kind: "timed", sets };
    };

    const repository = await openRepository(cwd);
    const space = {
      line: (...ends) => lineBetween(repository, ...ends),
      branches: (...commits) => branchesOf(repository, ...commits),
      span: (...ends) => spanBetween(repository, ...ends),
      time,
    };
    const { answer } = await bisect({ good: hashes[0], bad: hashes.at(-1) }, space, { compare: {}, maxRounds: 10 });
    if (answer.kind === "open") {
      assert.ok(broken.length > 0 && answer.candidates.includes(hashes[culprit]), `seed ${seed}`);
    } else assert.equal(answer.commit, hashes[culprit], `seed ${seed}`);
    if (answer.kind === "found" && broken.length > 0) foundPastBroken++;
  }
  assert.ok(foundPastBroken >= 10, `${foundPastBroken} of 15`);
});
