import assert from "node:assert/strict";
import * as fc from "npm:fast-check@5.0.1";
import { UserError } from "../../lib/core/errors.ts";

export { fc };

/** Checks a property with a fixed seed: `forAll(arbitrary, ..., predicate)`. */
export function forAll(...parts) {
  fc.assert(fc.property(...parts), { seed: 20261225, numRuns: 200 });
}

/** Valid text, cut and with pieces dropped, doubled or replaced. */
export function damaged(text) {
  const junk = fc.oneof(
    fc.string({ maxLength: 6 }),
    fc.constantFrom("\n", "\t", '"', "\0", "-1", "1e999", "null", "[", "{", ","),
  );
  const edit = fc.tuple(fc.nat(text.length), fc.nat(12), junk, fc.boolean());
  const edited = fc.array(edit, { minLength: 1, maxLength: 4 }).map((edits) =>
    edits.reduce(
      (now, [at, size, piece, double]) =>
        now.slice(0, at) + (double ? now.slice(at, at + size).repeat(2) : piece) + now.slice(at + size),
      text,
    )
  );
  return fc.oneof(edited, edited, fc.nat(text.length).map((at) => text.slice(0, at)));
}

/** Damage to valid text must give a result or a clear error, never a crash. `check` sees each result. */
export function survivesDamage(text, parse, check = () => {}) {
  check(parse(text));
  forAll(damaged(text), (input) => {
    let result;
    try {
      result = parse(input);
    } catch (error) {
      assert.ok(error instanceof UserError, error.stack);
      return;
    }
    check(result);
  });
}
