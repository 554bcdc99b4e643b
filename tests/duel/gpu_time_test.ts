import assert from "node:assert/strict";
import { timesOfCalls } from "../../lib/duel/gpu_time.ts";
import { readCuptiLog } from "../../lib/run/cupti/log.ts";

const kernel = (start, end) => ({ kind: "kernel", start, end });
const begin = (start) => ({ kind: "memset", start, end: start + 1, bytes: 4036 });
const end = (start) => ({ kind: "memset", start, end: start + 1, bytes: 4052 });
const timeOf = (...records) => timesOfCalls([end(1000), ...records, begin(0), kernel(1001, 1500)])[0];

Deno.test("a call's time is that in which any stream works, and that in which the host has its data", () => {
  assert.equal(timeOf(kernel(10, 30), kernel(100, 105)), 25);
  assert.equal(timeOf(kernel(10, 50), kernel(20, 30), kernel(40, 60)), 50);
  assert.equal(timeOf({ kind: "copy", direction: "DtoH", start: 10, end: 20 }, kernel(500, 510)), 500);
  assert.equal(timeOf(), 0);
});

Deno.test("a call that never ended keeps its place", () => {
  assert.deepEqual(timesOfCalls([begin(0), kernel(2, 9), begin(10), kernel(12, 15), end(20)]), [NaN, 3]);
});

Deno.test("a real GPU's log gives each call its own work, to the nanosecond, without the flush or the checks", () => {
  const log = Deno.readTextFileSync(new URL("../../fixtures/profiles/two_calls.tsv", import.meta.url));
  const records = [];
  assert.equal(readCuptiLog(log.split("\n"), (record) => records.push(record)).fault, undefined);
  // cuBLAS clears four bytes before each product.
  assert.deepEqual(timesOfCalls(records), [1120 + 1_396_769, 768 + 1_395_041]);
});
