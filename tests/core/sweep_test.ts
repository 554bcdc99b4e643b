import assert from "node:assert/strict";
import { UserError } from "../../lib/core/errors.ts";
import { nameOf, parseParameter } from "../../lib/core/sweep/parameters.ts";
import { checkPlaceholders, fillIn } from "../../lib/core/sweep/placeholders.ts";
import { findBaseline, readSweep } from "../../lib/core/sweep/sweep.ts";
import { parseCondition } from "../../lib/core/sweep/where.ts";
import { fc, forAll } from "../support/property.ts";

const valuesOf = (text) => parseParameter(text, "--param").values.join("|");
const sweepOf = (text) => readSweep({ param: [], case: [], where: [], ...text }, ["out"]);

Deno.test("values are lists and ranges, and stay as they were written", () => {
  assert.equal(valuesOf("T=16, 1.50,007,a b,../x,a\\,b"), "16|1.50|007|a b|../x|a,b");
  assert.equal(valuesOf("T=-1..2,2..32:x4,10..35:10"), "-1|0|1|2|8|32|10|20|30");
  assert.equal(valuesOf("FLAG=,-O3"), "|-O3");
  for (
    const text of ["T", "T=", "=1", "1T=2", "T=8..1", "T=1..8:0", "T=0..8:x2", "T=0.5..2", "T=1...4", "T=1..99999999"]
  ) {
    assert.throws(() => valuesOf(text), UserError, text);
  }
});

Deno.test("--where keeps the combinations that its arithmetic allows", async () => {
  const kept = async (...where) =>
    (await sweepOf({ param: ["T=16,64", "U=1,4", "M=f16"], where })).combinations.map(({ T, U }) => `${T}x${U}`).join();
  assert.equal(await kept("T*U<=128"), "16x1,16x4,64x1");
  assert.equal(await kept("T > 16 or U == 4", "M == 'f16'"), "16x4,64x1,64x4");
  assert.equal(await kept("!(T % 32 == 0) && max(T, 2 ** U) / 2 != 8.5 and -U < -1"), "16x4");
});

Deno.test("a condition is never run as code, and any text gives a truth or a clear error", () => {
  const holds = (text) => parseCondition(text, ["T", "M"])({ T: "16", M: "f16" });
  const refused = [
    "Deno.exit(1)",
    "T.constructor",
    "constructor(1)",
    "T=16",
    "T*2",
    "M<3",
    "1<T<32",
    "T/0>1",
    "X>1",
    "",
  ];
  for (const text of refused) assert.throws(() => holds(text), /--where ".*": .*Write a condition/, text);
  const parts = [
    "T",
    "M",
    "1",
    "'a'",
    "(",
    ")",
    "<",
    "==",
    "*",
    "-",
    "!",
    "&&",
    " or ",
    "min",
    ",",
    ".",
    "[",
    "?",
    " ",
  ];
  forAll(fc.array(fc.constantFrom(...parts), { maxLength: 8 }), (words) => {
    try {
      assert.equal(typeof holds(words.join("")), "boolean");
    } catch (error) {
      assert.ok(error instanceof UserError, error);
    }
  });
});

Deno.test("too many combinations, none, or a name with two meanings is one clear error", async () => {
  await assert.rejects(sweepOf({ param: ["A=1..40", "B=1..40"] }), /1600 combinations, and the limit is 1000/);
  assert.equal((await sweepOf({ param: ["A=1..40", "B=1..40"], where: ["A==B"] })).combinations.length, 40);
  await assert.rejects(sweepOf({ param: ["A=1..9999", "B=1..9999"], where: ["A==B"] }), /limit is 1000000/);
  await assert.rejects(sweepOf({ param: ["A=1,2"], where: ["A>2"] }), /keeps none of the 2 combinations/);
  await assert.rejects(sweepOf({ param: ["A=1"], case: ["A=2"] }), /A is given values twice/);
  await assert.rejects(sweepOf({ param: ["out=1"] }), /\{out\} already has a meaning/);
  await assert.rejects(sweepOf({ where: ["1"] }), /Add --param/);
});

Deno.test("a baseline is named by some of its values", async () => {
  const sweep = await sweepOf({ param: ["T=16,32", "U=1,2"] });
  assert.deepEqual(["U=2,T=32", "T=32 U=2", "U=2"].map((text) => nameOf(findBaseline(sweep, text))), [
    "T=32 U=2",
    "T=32 U=2",
    "T=16 U=2",
  ]);
  for (const text of ["T=8", "X=1", "X"]) assert.throws(() => findBaseline(sweep, text), /none of the combinations/);
});

Deno.test("a value fills its braces once, and other braces are kept or named", () => {
  assert.equal(
    fillIn("{T} {U} ${T} {{T}} {a b} {toString}", { T: "{U}$&", U: "2" }),
    "{U}$& 2 ${T} {T} {a b} {toString}",
  );
  const check = (text) => checkPlaceholders([text], { wanted: ["T"], allowed: ["out"] });
  check("x {T} {out} ${HOME} {{print}}");
  assert.throws(() => check("x {T} {t}"), /\{t\} has no values/);
  assert.throws(() => check("x {out}"), /no command holds \{T\}/);
});
