import assert from "node:assert/strict";
import { join } from "node:path";
import { build, prepareBuild } from "../../lib/build/build.ts";
import { commitSource } from "../../lib/build/commits/clone.ts";
import { privateCopy } from "../../lib/build/project/copies.ts";
import { surveyProject } from "../../lib/build/project/survey.ts";
import { commandRecipe } from "../../lib/build/recipe.ts";
import { checkStaleness } from "../../lib/build/staleness.ts";
import { parseCommand, parseSteps } from "../../lib/core/command_text.ts";
import { joinWords } from "../../lib/core/words.ts";
import { cmakeRecipe } from "../../lib/fft/rocfft_perf/autoperf/cmake.ts";
import { hashCode } from "../../lib/system/fingerprint.ts";
import { fixture, read, run, test, writeFiles } from "../support/harness.ts";
import { fc, forAll } from "../support/property.ts";

function builder(folder) {
  const tree = join(folder, "tree");
  return (text, command = "cp in out") => {
    const prepare = () => {
      writeFiles(tree, { in: text });
      return async (run) => ({ tree: await run({ tree }) });
    };
    const recipe = commandRecipe(parseSteps(command, "build"), { artifact: "out" });
    return build({ identity: { files: text }, prepare }, recipe, { folder });
  };
}

test("a build is reused only while its source, its recipe and its product are the same", async (folder) => {
  const buildOf = builder(folder);
  const isCached = async (...args) => (await buildOf(...args)).isCached;
  assert.deepEqual([await isCached("a"), await isCached("a"), await isCached("b")], [false, true, false]);
  writeFiles(folder, { "tree/out": "damaged" });
  assert.deepEqual([await isCached("b"), read(folder, "tree/out")], [false, "b"]);
  assert.equal(await isCached("b", "cp -p in out"), false);
});

test("one record says whether a copy is built upon or starts afresh, and why", async (folder) => {
  const root = join(folder, "project");
  const own = join(folder, "build");
  let last;
  async function buildOf(files, command = "cp a.c out") {
    writeFiles(root, files);
    const source = privateCopy(surveyProject({ root }), own, () => undefined);
    const recipe = commandRecipe(parseSteps(command, "build"), { artifact: "out" });
    const { afreshFor, run } = await prepareBuild(source, recipe, { folder: own });
    const { tree } = await run();
    assert.equal(read(tree, "out"), read(root, "a.c"));
    const outcome = tree === last ? "built upon" : afreshFor ?? "afresh";
    last = tree;
    return outcome;
  }
  assert.equal(await buildOf({ "a.c": "1" }), "afresh");
  assert.equal(await buildOf({ "a.c": "2" }), "built upon");
  assert.equal(await buildOf({ "b.c": "" }), "b.c changed");
  writeFiles(last, { out: "damaged" });
  assert.equal(await buildOf({}), "out changed after its build");
  writeFiles(own, { "build.json": "{" });
  assert.equal(await buildOf({}), "afresh");
  assert.match(await buildOf({}, "cp -p a.c out"), /^the build command.* changed$/);
});

test("a failed build is a result with its first error and its log, and is tried again", async (folder) => {
  const buildOf = builder(folder);
  const command = `cp in out && sh -c 'echo "a.c:1: error: no type" >&2; echo "make: giving up" >&2; exit 3'`;
  for (let i = 0; i < 2; i++) {
    const { kind, detail, code, log } = await buildOf("a", command);
    assert.deepEqual([kind, code], ["failed", 3]);
    assert.match(detail, /failed with exit status 3: a.c:1: error: no type$/);
    assert.match(read(log), /^\$ cp in out\n[^]*giving up\n$/);
  }
  const ptxas = `sh -c 'echo "ptxas error   : too much shared data" >&2; echo "make: *** Error 255" >&2; exit 2'`;
  assert.match((await buildOf("a", ptxas)).detail, /exit status 2: ptxas error +: too much shared data$/);
  assert.match((await buildOf("a", "rm out")).detail, /the build made no out/);
});

test("a build that the first release finished serves a run that began with it", async (folder) => {
  const prefix = join(folder, "prefix");
  await run(["cp", "-r", fixture("formats/build-1"), prefix]);
  const stamp = JSON.parse(read(prefix, "build.json"));
  const source = commitSource({ id: stamp.commit, origin: "", holder: "" }, join(folder, "clone"), folder);
  const recipe = cmakeRecipe(stamp.recipe, prefix, [{ paths: ["bin/bench"], advice: "" }]);
  assert.match((await checkStaleness(prefix, source, recipe)).reason, /does not record its variables/);
  const { isCached, tree } = await build(source, recipe, { folder: prefix, lenient: { surroundings: true } });
  assert.deepEqual([isCached, tree], [true, prefix]);
});

Deno.test("a shell's operator is refused, unless quotes make it an argument", () => {
  assert.deepEqual(parseCommand(`x '>5' "|" \\; --min='2>1'`, "bench"), ["x", ">5", "|", ";", "--min=2>1"]);
  assert.deepEqual(parseSteps("a '&&' b && c", "build"), [["a", "&&", "b"], ["c"]]);
  for (const text of ["x >5", "x '' 2>'a b'", "x 'a' | y", "x && y"]) {
    assert.throws(() => parseCommand(text, "bench"), /no shell runs it/, text);
  }
  forAll(fc.array(fc.string({ unit: fc.constantFrom(...`a2>|&;< '"$`) })), (words) => {
    assert.deepEqual(parseSteps(joinWords(["x", ...words]), "build"), [["x", ...words]]);
  });
});

test("two binaries that differ only in nvcc's temporary name count as the same code", (folder) => {
  const binary = (id, code) => `\x7fELF${code}\0tmpxft_${id}_00000000-6_matmul.cudafe1.cpp\0`;
  writeFiles(folder, { a: binary("00000f4e", "x"), b: binary("000012a7", "x"), c: binary("00000f4e", "y") });
  const [a, b, c] = ["a", "b", "c"].map((name) => hashCode(join(folder, name)));
  assert.ok(a === b && a !== c);
});
