import assert from "node:assert/strict";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { readUnpackedText } from "../../lib/system/gzip.ts";
import { fixture, read, runScript, test, writeFiles } from "../support/harness.ts";
import { versus } from "../versus/support.ts";

const table = (ms) => `case,value,unit\ngemm,${ms},ms\n`;

test("gzipped results are read from a folder, from stdin, as a journal and at {out}", async (cwd) => {
  writeFiles(cwd, {
    "old/1.csv": table("1.000"),
    "old/1.csv.gz": gzipSync(table("1.000")),
    "old/2.csv.gz": gzipSync(table("1.002")),
    "journal.jsonl.gz": gzipSync(read(fixture("formats/journal-1.jsonl"))),
  });
  const { stderr } = await runScript("compare", ["old", "-", "--json", "out.json"], { cwd, stdin: gzipSync(table(3)) });
  const [item] = JSON.parse(read(cwd, "out.json")).cases;
  assert.deepEqual([item.reference.value.toFixed(3), item.new.value], ["1.001", 3], stderr);

  const judged = async (path) => (await runScript("compare", [path], { cwd })).stdout.split("\n").slice(-6);
  assert.deepEqual(await judged("journal.jsonl.gz"), await judged(fixture("formats/journal-1.jsonl")));

  const { cases } = await versus(cwd, ["cp old/1.csv.gz {out}", "cp old/2.csv.gz {out}.csv.gz", "--rounds", 1]);
  assert.equal(cases.gemm.new.value, 1.002);
});

test("a gzipped file that is broken, or too large once unpacked, is refused", async (cwd) => {
  writeFiles(cwd, { "cut.gz": gzipSync(table(1)).subarray(0, 20), "large.gz": gzipSync(new Uint8Array(2 ** 23)) });
  await assert.rejects(readUnpackedText(join(cwd, "cut.gz")), /cut\.gz: its gzip data is cut short/);
  await assert.rejects(readUnpackedText(join(cwd, "large.gz"), 2 ** 20), /larger than the limit of 1 MiB/);
});
