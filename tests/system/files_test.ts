import assert from "node:assert/strict";
import { checkWritable, listFolder, readBytes, writeAtomic } from "../../lib/system/files.ts";
import { readLineBlocks } from "../../lib/system/text_files.ts";
import { read, run, test, writeFiles } from "../support/harness.ts";

test("a write that fails half-way leaves the earlier file and nothing else", (folder) => {
  writeFiles(folder, { a: "earlier" });
  function* pieces() {
    yield "half";
    throw new RangeError("no more");
  }
  assert.throws(() => writeAtomic(`${folder}/a`, pieces()), RangeError);
  assert.deepEqual([listFolder(folder), read(folder, "a")], [["a"], "earlier"]);
});

test("replacing a file keeps its mode and a link to it", (folder) => {
  writeFiles(folder, { target: "#!old" });
  Deno.symlinkSync("target", `${folder}/link`);
  writeAtomic(`${folder}/link`, "new");
  assert.equal(read(folder, "target"), "new");
  assert.equal(Deno.statSync(`${folder}/target`).mode & 0o777, 0o755);
});

test("a path that cannot be used is explained", (folder) => {
  writeFiles(folder, { big: new Uint8Array(2 ** 20 + 1) });
  assert.throws(() => checkWritable(`${folder}/no/file`), /Cannot write .*no such file or folder/);
  assert.throws(() => checkWritable(folder), /it is a folder/);
  assert.throws(() => readBytes(folder), /it is a folder/);
  assert.throws(() => readBytes(`${folder}/big`, 2 ** 20), /larger than the limit of 1 MiB/);
  assert.throws(() => readBytes("/dev/zero", 2 ** 20), /larger than the limit/);
});

test("a BOM counts even where a pipe gives it byte by byte", async (folder) => {
  const pipe = `${folder}/pipe`;
  await run(["mkfifo", pipe]);
  const bytes = String.raw`for byte in 377 376 265 000 012 000; do printf "\\$byte"; sleep 0.05; done > "$0"`;
  const writer = new Deno.Command("sh", { args: ["-c", bytes, pipe] }).spawn();
  assert.equal([...readLineBlocks(pipe)].join(""), "µ\n");
  await writer.status;
  writeFiles(folder, { short: "a", empty: "" });
  assert.deepEqual(["short", "empty"].map((name) => [...readLineBlocks(`${folder}/${name}`)]), [["a\n"], []]);
});
