import assert from "node:assert/strict";
import { keyed } from "../../lib/core/case_keys.ts";
import { matchCases } from "../../lib/core/case_matching.ts";
import { withoutLogPrefixes } from "../../lib/core/log_prefixes.ts";
import { caseIdsOf, ResultPacker, resultsFor } from "../../lib/core/packed_results.ts";
import { conversion, unitInHeading, unitOf } from "../../lib/core/unit_table.ts";
import { fc, forAll } from "../support/property.ts";

const gemm = (keys, settings) => ({ ...keyed("gemm", Object.entries(keys)), ...settings && { settings } });
const matched = (first, second) =>
  [...matchCases(first, second)].map(([a, b]) => [first.indexOf(a), second.indexOf(b)]);

Deno.test("cases match on the keys that both have, and never where that leaves a choice", () => {
  assert.deepEqual(matched([gemm({ M: "2^10", bias: "true" })], [gemm({ m: "1024.0", bias: "1", flush: "0" })]), [[
    0,
    0,
  ]]);
  assert.deepEqual(matched([gemm({ m: "1" })], [gemm({ m: "2" })]), []);
  assert.deepEqual(matched([gemm({ m: "1" })], [gemm({ n: "1" })]), []);
  const both = [gemm({ m: "1", flush: "0" }), gemm({ m: "1", flush: "1" })];
  assert.deepEqual([matched([gemm({ m: "1" })], both), matched(both, [gemm({ m: "1" })])], [[], []]);
  // A setting counts only against a key.
  assert.deepEqual(matched([gemm({ m: "1" }, { flush: "1" })], both), [[0, 1]]);
  assert.deepEqual(matched([gemm({ m: "1" }, { threads: "8" })], [gemm({ m: "1" }, { threads: "4" })]), [[0, 0]]);
  assert.deepEqual(matched([{ name: "./gemm n=4" }], [{ name: "./gemm n=4 fast=1" }]), []);
});

Deno.test("matching is the same from either side, and pairs only cases that agree", () => {
  const keys = fc.dictionary(fc.constantFrom("m", "n", "k"), fc.constantFrom("0", "1", "2"));
  const list = fc.uniqueArray(keys.map((own) => gemm(own)), { selector: ({ name }) => name, maxLength: 6 });
  forAll(list, list, (first, second) => {
    const pairs = matched(first, second);
    assert.deepEqual(matched(second, first).map((pair) => pair.reverse()).sort(), pairs.sort());
    assert.equal(new Set(pairs.map(([, b]) => b)).size, pairs.length);
    for (const [a, b] of pairs) {
      for (const [key, value] of Object.entries(first[a].keys ?? {})) {
        assert.equal(second[b].keys?.[key] ?? value, value);
      }
    }
  });
});

Deno.test("units of one kind convert, with their prefixes", () => {
  const factors = [
    ["GB/s", "MB/s", 1000],
    ["GiB/s", "B/s", 2 ** 30],
    ["TFLOPS", "GFLOP/s", 1000],
    ["tok/s", "tokens_per_second", 1],
    ["Gb/s", "GB/s", undefined],
    ["items/ms", "Kelem/s", 1],
    ["MiB", "KiB", 1024],
    ["ms", "GB/s", undefined],
  ];
  assert.deepEqual(factors.map(([from, to]) => [from, to, conversion(from, to)]), factors);
  const kinds = ["ns/op", "img/sec/gpu", "B/op", "B/cycle", "allocs/op", "score"].map((unit) => unitOf(unit)?.kind);
  assert.deepEqual(kinds, ["time", "rate", "size", undefined, "count", undefined]);
  const headings = ["Time (ms)", "time_us", "bw_gb_s", "tokens_per_sec", "min", "h"];
  assert.deepEqual(headings.map(unitInHeading), ["ms", "us", "gb/s", "tokens_per_sec", undefined, undefined]);
});

Deno.test("a log's prefixes go, and a number that begins a row stays", () => {
  for (
    const prefix of ["54: ", " 0: ", "2026-02-03T10:00:10.1234567Z ", "[10:00:10] ", "[1,0]<stdout>:", "[rank0]: "]
  ) {
    assert.equal(withoutLogPrefixes(`start\n${prefix}case,value\n${prefix}a,1\n`), "start\ncase,value\na,1\n");
  }
  assert.equal(withoutLogPrefixes("case,value\n1: a,1\n2: a,2\n"), "case,value\n1: a,1\n2: a,2\n");
});

Deno.test("a packed record reads and is written as it was", () => {
  const results = Array.from({ length: 300 }, (_, i) => ({
    case: `c${i}`,
    side: "a",
    status: i % 3 === 0 ? "failed" : "ok",
    samples: [i + 0.5, i + 0.25].slice(0, i % 3),
  }));
  const record = { sides: ["a"], results };
  const line = JSON.stringify(record);
  new ResultPacker().pack(record);
  assert.notEqual(record.results, results);
  assert.equal(JSON.stringify(record), line);
  assert.deepEqual(resultsFor(record, new Set(["c2", "none", "c298"])), [results[2], results[298]]);
  assert.equal(caseIdsOf(record).length, 300);
});
