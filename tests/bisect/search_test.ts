import assert from "node:assert/strict";
import { namedBy, replayBisection } from "../../bench/bisect_replay.ts";
import { jitter } from "../../bench/replays.ts";
import { seededRandom } from "../../lib/core/random.ts";

const noiseOf = (deviation) => (random) => jitter(random, deviation);
const timesOf = (timeOf) => Array.from({ length: 33 }, (_, index) => timeOf(index));
const replay = (timeOf, { seed = 1, deviation = 0.01, distort } = {}) =>
  replayBisection({ times: timesOf(timeOf), noise: noiseOf(deviation), distort }, seededRandom(seed));

Deno.test("a slowdown or a gain is found wherever it lies, with few builds", async () => {
  for (let culprit = 1; culprit <= 32; culprit++) {
    const factor = culprit % 2 ? 1.05 : 0.95;
    const { bisection, builds } = await replay((index) => index < culprit ? 1 : factor, { seed: culprit });
    assert.deepEqual([namedBy(bisection), bisection.direction], [culprit, factor > 1 ? "slower" : "faster"]);
    assert.ok(builds <= 9, `${builds} builds`);
  }
});

Deno.test("of two equal steps one is named, with half the share and the range of the other", async () => {
  for (let seed = 0; seed < 20; seed++) {
    const { bisection } = await replay((index) => 1.2 ** ((index >= 9) + (index >= 23)), { seed });
    const { commit, share, rest } = bisection.answer;
    assert.deepEqual(rest, [{ 9: { good: "9", bad: "32" }, 23: { good: "0", bad: "22" } }[commit]]);
    assert.ok(Math.abs(share - 0.5) < 0.08, `share ${share}`);
  }
});

Deno.test("a culprit among commits that do not build leaves exactly those open", async () => {
  const { bisection } = await replay((index) => index < 14 ? 1 : index < 17 ? undefined : 1.1);
  assert.deepEqual(bisection.answer, { kind: "open", cause: "skipped", candidates: ["14", "15", "16", "17"] });
});

Deno.test("a long stretch that does not build costs few builds", async () => {
  const { bisection, builds } = await replay((index) => index > 8 && index < 24 ? undefined : index < 28 ? 1 : 1.1);
  assert.equal(namedBy(bisection), 28);
  assert.ok(builds <= 14, `${builds} builds`);
});

Deno.test("a step that goes wrong is found out by the check, and the search goes on", async () => {
  let isFirst = true;
  function distort({ purpose, commits }, commit) {
    if (purpose !== "step" || commits[1] !== "16" || commit !== 16 || !isFirst) return 1;
    isFirst = false;
    return 1.1;
  }
  const { bisection } = await replay((index) => index < 25 ? 1 : 1.1, { distort });
  assert.deepEqual([bisection.steps[0].commit, bisection.steps[0].verdict], ["16", "bad"]);
  assert.equal(namedBy(bisection), 25);
});

Deno.test("steps that keep going wrong name no commit", async () => {
  const distort = ({ purpose, commits }, commit) =>
    purpose === "step" && commits[1] === String(commit) && commit < 25 ? 1.1 : 1;
  const { answer } = (await replay((index) => index < 25 ? 1 : 1.1, { distort })).bisection;
  assert.deepEqual([answer.kind, answer.cause, answer.candidates.includes("25")], ["open", "unconfirmed", true]);
});

Deno.test("a creep over all commits is not blamed on one", async () => {
  const { answer } = (await replay((index) => 1.02 ** index, { deviation: 0.001 })).bisection;
  assert.deepEqual([answer.kind, answer.cause], ["open", "unconfirmed"]);
});

Deno.test("a step in which the ends do not differ is undecided, and never taken for good", async () => {
  const distort = ({ purpose }, commit) => purpose === "step" && commit >= 5 ? 1 / 1.1 : 1;
  const { answer, steps } = (await replay((index) => index < 5 ? 1 : 1.1, { distort })).bisection;
  assert.deepEqual(steps.map(({ verdict }) => verdict), ["undecided", "undecided", "undecided"]);
  assert.deepEqual([answer.cause, answer.candidates.length], ["undecided", 32]);
});

Deno.test("ends that do not differ cost two builds", async () => {
  const { bisection, builds } = await replay(() => 1);
  assert.deepEqual([bisection.kind, builds], ["unchanged", 2]);
});

Deno.test("ends that the noise hides are not called unchanged", async () => {
  assert.equal((await replay(() => 1, { deviation: 0.3 })).bisection.kind, "no-answer");
});

Deno.test("a slowdown that was reverted is not given as the cause", async () => {
  const { bisection } = await replay((index) => index >= 29 || (index >= 9 && index < 22) ? 1.5 : 1);
  assert.deepEqual([namedBy(bisection), bisection.reverted.map(({ commit }) => commit)], [29, ["9"]]);
});

Deno.test("a commit whose change is mostly gone again is only a candidate", async () => {
  const { answer } = (await replay((index) => index < 5 ? 1 : index < 20 ? 3 : 1.2)).bisection;
  assert.deepEqual([answer.kind, answer.cause, answer.candidates[0]], ["open", "undone", "5"]);
});
