import assert from "node:assert/strict";
import { inNumberOrder } from "../../lib/trend/order.ts";

const numbered = (nameOf) => Array.from({ length: 12 }, (_, index) => nameOf(index + 1));
const withoutPunctuation = new Intl.Collator("en", { ignorePunctuation: true }).compare;

Deno.test("numbered names that were sorted as text are put in order", () => {
  const patterns = [
    (n) => `night-${n}.csv`,
    (n) => `runs/${n}/out.json`,
    (n) => `v1.${n}.0`,
    (n) => `${n}-${(n * 0x9e3779b1).toString(16)}`,
    (n) => `${n}-${"word".slice(n % 4)}`,
  ];
  for (const names of patterns.map(numbered)) {
    for (const order of [undefined, withoutPunctuation]) assert.deepEqual(inNumberOrder(names.toSorted(order)), names);
  }
});

Deno.test("each of several patterns is put in order by itself", () => {
  const [older, newer] = [9, 10].map((month) => numbered((n) => `${month}/night-${n}.csv`));
  const given = ["start.csv", ...older.toSorted(), ...newer.toSorted(), "last.csv"];
  assert.deepEqual(inNumberOrder(given), ["start.csv", ...older, ...newer, "last.csv"]);
});

Deno.test("any other order stays", () => {
  const orders = [numbered((n) => `n${n}`).reverse(), ["n2", "n10", "n1"], ["12fab34", "9abcdef"], ["B", "a"]];
  for (const names of orders) assert.deepEqual(inNumberOrder(names), names);
});
