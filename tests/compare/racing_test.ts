import assert from "node:assert/strict";
import { evenTimes, MADE_UP, measuredNoise, readProcesses, replayRace, replaySweep } from "../../bench/replays.ts";
import { bestOverall, raceCase } from "../../lib/compare/racing.ts";
import { stoppingRuleOf } from "../../lib/compare/stopping.ts";
import { seededRandom } from "../../lib/core/random.ts";
import { assertClose } from "../support/close.ts";

/** Runs a race to its end. A side is a time, or a function from the round to a time or "failed". */
function race(times, { maxRounds = 100, ...context } = {}) {
  const random = seededRandom("race");
  const sides = times.map(() => ({ name: "x", observations: [], failures: [] }));
  const at = (rounds) => raceCase(sides, { rule: stoppingRuleOf({}), cases: 1, rounds, ...context });
  const history = [];
  for (let round = 0;; round++) {
    const state = at(round);
    history.push(state);
    if (state.running.length === 0 || round === maxRounds) {
      return { ...state, history, at, processes: sides.map(({ observations }) => observations.length) };
    }
    for (const side of state.running) {
      const time = typeof times[side] === "function" ? times[side](round) : times[side];
      if (time === "failed") sides[side].failures.push({ status: "failed", cause: "crash", run: "r", round });
      else sides[side].observations.push({ samples: [time * (1 + 0.004 * (random() - 0.5))], run: "r", round });
    }
  }
}

Deno.test("on real noise a race finds the best of 48 in at most 40% of the processes of 10 rounds", () => {
  const sweeps = readProcesses("queued").map((processes, seed) => {
    const random = seededRandom(seed);
    const times = evenTimes(48, random);
    const { winner, processes: used } = replayRace(times, measuredNoise(processes), random);
    return { isRight: times[winner] <= 1.02, used };
  });
  assert.ok(sweeps.filter(({ isRight }) => isRight).length >= 23);
  assert.ok(sweeps.every(({ used }) => used <= 192));
});

Deno.test("a side far behind stops after two rounds, and the winner is measured against the next and the baseline", () => {
  const { winner, tied, leads, processes } = race([3, 1.1, 1, 5, 1.3], { baseline: 0 });
  assert.deepEqual([winner, tied, processes[3], processes[4]], [2, [], 2, 3]);
  assert.deepEqual(leads.map(({ side, verdict }) => [side, verdict]), [[1, "faster"], [0, "faster"]]);
  assertClose(leads[0].speedup, 1.1, 0.005);
  assertClose(leads[1].speedup, 3, 0.005);
});

Deno.test("sides that cannot be told apart are tied, within the threshold if there is one", () => {
  const first = ({ winner, tied }) => [winner, ...tied].sort();
  assert.deepEqual(first(race([1, 1.04, 1, 1.2])), [0, 2]);
  assert.deepEqual(first(race([1, 1.04, 1, 1.2], { rule: stoppingRuleOf({ threshold: 0.06 }) })), [0, 1, 2]);
});

Deno.test("luck in the selection neither flatters the winner nor keeps it in the lead", () => {
  const flattered = race([(round) => round < 2 ? 0.5 : 1, 1.2]);
  assertClose(flattered.figures[0], 1, 0.005);
  assertClose(flattered.leads[0].speedup, 1.2, 0.005);
  const { winner, leads } = race([(round) => round < 2 ? 0.5 : 1.4, 1.2]);
  assert.deepEqual([winner, leads[0].side, leads[0].verdict], [1, 0, "faster"]);
});

Deno.test("a side that fails cannot win, however late it fails", () => {
  for (const failsIn of [0, 1, 3]) {
    const { winner, figures, leads } = race([(round) => round === failsIn ? "failed" : 1, 2, 3]);
    assert.deepEqual([winner, figures[0], leads.map(({ side }) => side)], [1, undefined, [2]]);
  }
  assert.equal(race([() => "failed", () => "failed"]).winner, undefined);
  assert.equal(race([1, () => "failed"]).winner, 0);
});

Deno.test("where higher is better, the highest figure wins", () => {
  const { winner, figures, leads } = race([100, 200, 150], { higherIsBetter: true });
  assert.equal(winner, 1);
  assertClose(figures[1], 200, 0.005);
  assertClose(leads[0].speedup, 200 / 150, 0.005);
});

Deno.test("a race that is cut short claims no lead, and one that is resumed decides as before", () => {
  const short = race([1, 1.1, 4], { maxRounds: 1 });
  assert.deepEqual([short.winner, short.tied, short.leads], [0, [1, 2], []]);
  const random = seededRandom(1);
  const { history, at } = race([1, 1.01, 1.02, 1.3].map((time) => () => time * MADE_UP["heavy tails"](random)));
  history.forEach((state, round) => assert.deepEqual(at(round), state));
});

Deno.test("the best side over all cases need not win any, and must have run in all", () => {
  const { side, costs } = bestOverall([race([1, 1.1, 2, 1.05]), race([2, 1.1, 1, () => "failed"])]);
  assert.equal(side, 1);
  for (const cost of costs) assertClose(cost, 1.1, 0.005);
});

Deno.test("one disturbed process puts no side out, and one lucky process puts no others out", () => {
  for (const disturbed of [0, 1]) {
    const { winner, tied } = race([14, (round) => round === disturbed ? 40 : 10, 15, 16], { baseline: 0 });
    assert.deepEqual([winner, tied], [1, []]);
  }
  assert.equal(race([(round) => round === 0 ? 1 : 20, 16, 15, 14, 10, 17, 18, 19, 21]).winner, 4);
});

Deno.test("a side that the selection put out comes back if the leader's fresh rounds do not beat it", () => {
  const slowsDown = (from, to) => (round) => round < 2 ? from : to;
  const { winner, tied } = race([slowsDown(1, 3), slowsDown(1.6, 3.5), 2, 4, 5, 6, 7, 8]);
  assert.deepEqual([winner, tied], [2, []]);
});

Deno.test("equal sides have a sole winner only by rare chance, whatever the noise and the rounds", () => {
  const noises = [MADE_UP["two levels, 10% apart"], (random) => 0.9 + 0.2 * random()];
  for (const noise of noises) {
    for (const rounds of [{ most: 1 }, { most: 3 }, { most: 12 }, { fixed: 2 }, { fixed: 3 }, { fixed: 5 }]) {
      const wins = Array.from({ length: 40 }, (_, seed) => replaySweep([1, 1, 1], noise, seededRandom(seed), rounds));
      assert.ok(wins.filter(({ tied }) => tied.length === 0).length <= 2, JSON.stringify(rounds));
    }
  }
});
