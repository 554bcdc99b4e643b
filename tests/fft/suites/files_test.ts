import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { savedForms, writeFiles } from "../../support/harness.ts";
import { listed, perf, refuses, succeeds, test, tokensIn } from "../multi_gpu/support.ts";

const PYTHON = `from itertools import product
import perflib.specs
from perflib.generators import Problem, RadixProblemGenerator, FilteredProblemGenerator, mktag
from perflib.utils import sjoin
from suites import default_length_params, lengths, all_directions, qa, mixed1d
from beside import SIZE

print("chatter")

def mine():
    for direction in all_directions:
        yield Problem([SIZE], nbatch=3, direction=direction, istride=2, tag=mktag("v1.0", 1, "single", direction, False, False),
                      meta={"caption": sjoin(["it's", SIZE])})
    yield Problem((4, 4), precision="half", tag="small")

def borrowed():
    yield from default_length_params("md", lengths["md"], 10)
    yield from qa()
    yield from FilteredProblemGenerator(real=[True])(RadixProblemGenerator()).generate_problems()

def thinned():
    yield from mixed1d(2 if perflib.specs.get_machine_specs(0).gpuid != "0xffff" else 1)

def crashes():
    yield Problem([8], tag="a")
    yield Problem([8 // 0], tag="a")

def wrong():
    yield Problem([8], tag="../outside")

def quits():
    yield Problem([8], tag="a")
    raise SystemExit(0)
`;
const FILES = { "own/file.py": PYTHON, "own/beside.py": "SIZE = 96\n" };

test("a Python suite for the original works with no checkout", async (folder) => {
  writeFiles(folder, { ...FILES, "own/windows.py": savedForms(PYTHON)["UTF-16 LE"] });
  const { stdout, stderr } = await succeeds(folder, "run -S own/file:mine --list");
  assert.equal(
    stdout.split("\n")[1],
    "Problem(length=[96], istride=2, ostride=None, nbatch=3, mp_size=1, mp_exec='', ingrid=None, outgrid=None, ngpus=1, " +
      "idist=0, odist=0, direction=1, inplace=False, real=False, precision='single', " +
      `tag='v1.0_1D_single_backward_complex_out-of-place', min_wgs=64, max_wgs=512, full_token=False, meta={'caption': "it's 96"})`,
  );
  assert.match(stderr, /1 problem in half precision/);
  assert.equal((await listed(folder, "-S own/windows.py:mine -f half")).length, 1);
  assert.deepEqual(await listed(folder, "-S own/file.py:borrowed"), [
    ...await listed(folder, "-S md -S qa"),
    ...await listed(folder, "-R"),
  ]);
  assert.equal((await listed(folder, "-S own/file.py:thinned")).length, 104 * 16);
  await succeeds(folder, "run -S own/file.py:mine -D 1 -w BENCH");
  assert.match(tokensIn(folder, "out0/v1.0_1D_single_backward_complex_out-of-place.dat")[0], /_istride_2_CI_/);
  assert.deepEqual(readdirSync(join(folder, "own")).sort(), ["beside.py", "file.py", "windows.py"]);
}, ["python3"]);

test("a mistake in a Python suite names the file and the line", async (folder) => {
  writeFiles(folder, { ...FILES, "bad.py": "x = 1\ndef broken(:\n" });
  await refuses(folder, "run -w BENCH -S own/file.py:crashes", /own\/file.py:26: ZeroDivisionError/);
  await refuses(
    folder,
    "run -w BENCH -S own/file.py:wrong",
    /own\/file.py:29: in problem 1 of wrong, tag is "..\/outside"/,
  );
  await refuses(folder, "run -w BENCH -S own/file.py:quits", /own\/file.py: the suite ended early/);
  await refuses(folder, "run -w BENCH -S own/file.py:mien", /Try own\/file.py:mine/);
  await refuses(folder, "run -w BENCH -S bad.py:broken", /bad.py:2: SyntaxError/);
  await refuses(folder, "run -w BENCH -S bad.py:broken", /"python3": it is not on the PATH/, { env: { PATH: folder } });
}, ["python3"]);

const MODULE = `const size: number = 8;
console.log("chatter");
export const list = [{ length: [size, size], precision: "half" }];
export async function* made() {
  for (const batch of [1, 2]) yield { length: [size], batch, real: true, tag: "mine" };
}
export function crashes() {
  throw new Error("no luck");
}
export const wrong = [{ length: [8] }, { length: [8], batch: NaN }];
export function* endless() {
  for (;;) yield 0;
}
`;

test("a TypeScript suite is an array or a generator, and its mistakes are placed", async (folder) => {
  writeFiles(folder, {
    "my suites.ts": MODULE,
    "s.ts": 'export * from "./my suites.ts";',
    "m.ts": MODULE,
    "bad.ts": "\nexport const = 1;",
  });
  assert.deepEqual((await listed(folder, "-S s.ts:list -S s.ts:made")).map(({ tag, batch }) => [tag, batch]), [
    ["list_2D_half_forward_complex_out-of-place", 1],
    ["mine", 1],
    ["mine", 2],
  ]);
  await refuses(folder, "run -l -S m.ts:crashes", /m.ts:8: Error: no luck/);
  await refuses(folder, "run -l -S m.ts:wrong", /m.ts: in problem 2 of wrong, batch is "NaN"/);
  await refuses(folder, "run -l -S m.ts:endless", /limit of 1000000/);
  await refuses(folder, "run -l -S m.ts", /m.ts:NAME, with one of crashes, endless, list, made, wrong/);
  await refuses(folder, "run -l -S bad.ts:list", /bad.ts:2: /);
});

test("the failures of a run can be run again, from its output or its directory", async (folder) => {
  const first = await perf(folder, "run -w BENCH -S short_test -f single -D -1 -I", { env: { FAIL: "len_16_" } });
  assert.equal(first.code, 1);
  assert.deepEqual((await listed(folder, "-S -", { stdin: first.stdout })).map(({ length }) => length), [[16]]);
  assert.deepEqual((await succeeds(folder, "run -w BENCH -S out0:failed")).args, [first.args[1]]);
  assert.equal(tokensIn(folder, "out0/short_test_1D_single_forward_complex_in-place.dat").length, 4);
  await refuses(folder, "run -w BENCH -S out0:failed", /no case is listed as failed/);
});
