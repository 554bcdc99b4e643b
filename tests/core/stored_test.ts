import assert from "node:assert/strict";
import { array, COUNT, object, optional, RECORD, storedFormat, TEXT } from "../../lib/core/stored.ts";

const FORMAT = storedFormat({
  name: "sample",
  version: 1,
  fields: { count: COUNT, jobs: array(object({ name: TEXT })), values: optional(RECORD) },
  advice: "Delete it",
});
const SOUND = { count: 0, jobs: [{ name: "a" }] };

Deno.test("a stored record keeps the fields that this release does not know, at any depth", () => {
  const value = { ...SOUND, jobs: [{ name: "a", later: 1 }], later: [2] };
  assert.deepEqual(FORMAT.parse(FORMAT.format(value), "f.json"), value);
});

Deno.test("a damaged record is refused with the name of its first wrong field", () => {
  const wrong = { count: [undefined, -1, 0.5, "1", 2 ** 53], jobs: [{}, [null], [{ name: 1 }]], values: [null, []] };
  for (const [name, values] of Object.entries(wrong)) {
    for (const value of values) {
      const message = `f.json: the file is damaged: "${name}" is missing or wrong. Delete it.`;
      assert.throws(() => FORMAT.parse(FORMAT.format({ ...SOUND, [name]: value }), "f.json"), { message });
    }
  }
});
