import assert from "node:assert/strict";
import { compareSets } from "../../lib/compare/compare.ts";
import { stoppingRuleOf } from "../../lib/compare/stopping.ts";
import { hasLazyObservations, withFields } from "../../lib/core/lazy_observations.ts";
import { journalPieces, parseProcesses } from "../../lib/results/journal/journal.ts";
import { setsOfJournal } from "../../lib/results/journal/sets.ts";

const ROUNDS = 12;

function resultOf(side, round, index) {
  const named = { side, case: `c${index}`, name: `c${index}` };
  if (index === 1 && round === 3) return { ...named, status: "failed", cause: "crash", samples: [] };
  const figure = (side === "b" && index === 0 ? 2 : 1) + (round * 7 + index + side.charCodeAt(0)) % 5 / 100;
  const samples = [figure, figure + 0.01, figure + 0.02].slice(0, 1 + index % 3);
  return { ...named, status: "ok", samples, solver: index % 2 ? "odd" : undefined };
}

/** Round 2 is run again at the end, on another host. */
function journalOf(cases) {
  const rounds = { kind: "auto", maxRounds: ROUNDS, stopping: stoppingRuleOf(), comparisons: 1 };
  const startedAt = "2026-01-01T00:00:00.000Z";
  const run = { id: "r", tool: "versus", startedAt, sides: ["a", "b"], planned: 0, unit: "ms", settings: {}, rounds };
  const processes = [...Array(ROUNDS).keys(), 2].flatMap((round, i) =>
    run.sides.map((side) => {
      const results = Array.from({ length: cases }, (_, index) => resultOf(side, round, index));
      const where = { host: i === ROUNDS ? "later" : "first", device: "0", gpu: "GPU-1", startedAt, wallMs: 1 };
      return { run: "r", work: "w", unlisted: true, sides: [side], round, ...where, results };
    })
  );
  return { runs: [{ ...run, ended: true }], processes };
}

Deno.test("the cases of large processes keep no observations, and read and compare as those of small ones", () => {
  const [small, large] = [6, 250].map((cases) => setsOfJournal(journalOf(cases), "j"));
  const [first] = large[0].cases;
  assert.deepEqual([small[0].cases[0], first, withFields(first, {})].map(hasLazyObservations), [false, true, true]);
  assert.deepEqual(first.observations.map(({ host }) => host), [...Array(ROUNDS - 1).fill("first"), "later"]);
  for (const side of [0, 1]) assert.deepEqual(structuredClone(large[side].cases.slice(0, 6)), small[side].cases);
  const [few, many] = [small, large].map((sets) => compareSets(...sets).cases.slice(0, 6));
  assert.deepEqual(structuredClone(many), few);
  assert.deepEqual([many[0].verdict, many[0].candidate.observations.length], ["slower", many[0].rounds]);
  assert.ok(many[0].rounds < ROUNDS && hasLazyObservations(many[0].candidate));
  first.observations = [];
  assert.deepEqual([first.observations, withFields(first, {}).observations], [[], []]);
});

Deno.test("a journal of long lines is written in short pieces, and whole", () => {
  const journal = journalOf(250);
  const pieces = [...journalPieces(journal)];
  assert.ok(pieces.every((piece) => piece.length < 70_000));
  assert.equal(
    JSON.stringify(setsOfJournal(parseProcesses(pieces.join(""), "j"), "j")),
    JSON.stringify(setsOfJournal(journal, "j")),
  );
});
