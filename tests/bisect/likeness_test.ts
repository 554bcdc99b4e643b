import assert from "node:assert/strict";
import { likenessOf } from "../../lib/compare/bisect/likeness.ts";
import { stoppingRuleOf } from "../../lib/compare/stopping.ts";

function place(figures, step) {
  const trio = figures.map((figure) => {
    const observations = Array.from({ length: 30 }, (_, round) => ({ samples: [figure], run: "r", round }));
    return { name: "a", unit: "ms", step, observations, failures: [] };
  });
  const { verdict, isCoarse } = likenessOf(trio, stoppingRuleOf());
  return isCoarse ? "coarse" : verdict;
}

Deno.test("a commit is placed no finer than the figures were printed", () => {
  const expected = [
    [[12, 13, 13], "coarse", "bad"],
    [[12, 12, 13], "coarse", "good"],
    [[10, 11, 12], "coarse", "bad"],
    [[10, 10, 12], "good", "good"],
    [[10, 12, 12], "bad", "bad"],
    [[12, 10, 10], "bad", "bad"],
    [[10, 13, 20], "good", "good"],
  ];
  for (const [figures, rounded, exact] of expected) {
    assert.deepEqual([place(figures, 1), place(figures, undefined)], [rounded, exact], `${figures}`);
  }
});
