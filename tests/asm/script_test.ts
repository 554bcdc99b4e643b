import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fixture, read, run, runScript, savedForms, scriptArgv, test, writeFiles } from "../support/harness.ts";
import { asm, directive, figures } from "./support.ts";

const INPUT = fixture("asm", "gfx942.s");
const MAX = fixture("asm", "gfx942.json");
const SUMMARY = "Max resources: VGPR=58, AGPR=24, SGPR=96, scratch=400, accum_offset=60, next_free_vgpr=84\n";
const patch = (cwd, args, stdin) => runScript("patch_dispatcher", args, { cwd, stdin });
const withFigures = (change) => JSON.stringify({ ...figures("gfx942"), ...change });

function assertRefused({ code, stdout, stderr }, cause) {
  assert.deepEqual({ code, stdout }, { code: 1, stdout: "" });
  assert.match(stderr, /^patch_dispatcher: .*\n$/);
  assert.match(stderr, cause);
}

test("the plain call writes the original's file and lines, also in place", async (folder) => {
  writeFiles(folder, { "in.s": asm("gfx942.s").replaceAll("\n", "\r\n") });
  for (const output of ["./out.s", "in.s"]) {
    const { code, stdout, stderr } = await patch(folder, ["in.s", output, MAX, "gfx942"]);
    assert.deepEqual({ code, stdout, stderr }, { code: 0, stdout: `${SUMMARY}Patched: ${output}\n`, stderr: "" });
    assert.equal(read(folder, output), asm("gfx942.expected.s"));
  }
});

test("- is stdin and stdout, and then stdout holds the assembly alone", async (folder) => {
  for (const flags of [[], ["--report"]]) {
    const { stdout, stderr } = await patch(folder, ["-", "-", MAX, "gfx942", ...flags], asm("gfx942.s"));
    assert.equal(stdout, asm("gfx942.expected.s"));
    assert.ok(stderr.startsWith(SUMMARY));
  }
  assert.deepEqual(readdirSync(folder), []);
});

test("bad usage exits 1", async (folder) => {
  const { code, stdout } = await patch(folder, [INPUT, MAX, "gfx942"]);
  assert.equal(code, 1);
  assert.match(stdout, /^Usage: /);
  assertRefused(await patch(folder, [INPUT, "out.s", MAX, "gfx942", "--fast"]), /--fast/);
  assertRefused(await patch(folder, [INPUT, MAX, "gfx942", "--skip-leaves"]), /Expected IN OUT/);
});

test("a refusal is one line, and no file is touched", async (folder) => {
  const files = { "in.s": asm("gfx942.s"), "out.s": "earlier", "max.json": asm("gfx942.json") };
  writeFiles(folder, { ...files, "float.json": asm("gfx942.json").replace("400", "400.0"), "list.json": "[]" });
  for (
    const [args, cause] of [
      ["in.s out.s float.json gfx942", /float\.json: private_segment_fixed_size is "400\.0"/],
      ["in.s out.s list.json gfx942", /expected a JSON object/],
      ["in.s out.s max.json gfx950", /in\.s:1: .*compiled for "gfx942"/],
      ["absent.s out.s max.json gfx942", /Cannot read absent\.s/],
      ["in.s max.json max.json gfx942", /would overwrite/],
      ["in.s out.s max.json gfx942 --json ./in.s", /named for two things/],
      ["in.s out.s max.json gfx942 --json out.s", /named for two things/],
      ["in.s out.s max.json gfx942 --json absent/report.json", /Cannot write absent/],
    ]
  ) assertRefused(await patch(folder, args.split(" ")), cause);
  for (const [name, text] of Object.entries(files)) assert.equal(read(folder, name), text);
});

test("a write that fails in place leaves the input whole", async (folder) => {
  const large = asm("gfx942.s") + "; padding\n".repeat(20_000);
  writeFiles(folder, { "in.s": large });
  // Deno writes its own caches on a first run, which the limit would stop, and up to 64 kB of their index on any run.
  assert.equal((await patch(folder, ["in.s", "-", MAX, "gfx942"])).code, 0);
  const limited = ["bash", "-c", 'ulimit -f 128; exec "$@"', "bash", ...scriptArgv("patch_dispatcher")];
  assertRefused(await run([...limited, "in.s", "in.s", MAX, "gfx942"], { cwd: folder }), /Cannot write in\.s/);
  assert.equal(read(folder, "in.s"), large);
  assert.deepEqual(readdirSync(folder), ["in.s"]);
});

test("the figures read alike however they were saved", async (folder) => {
  for (const [form, bytes] of Object.entries(savedForms(withFigures({ note: 'v1.5 "x" \\', ratio: 1.5 })))) {
    const { stdout } = await patch(folder, [INPUT, "out.s", "-", "gfx942"], bytes);
    assert.equal(stdout, `${SUMMARY}Patched: out.s\n`, form);
  }
});

test("--check writes nothing, and exits 1 until the file is patched", async (folder) => {
  const before = await patch(folder, ["--check", INPUT, "out.s", MAX, "gfx942"]);
  assert.equal(before.code, 1);
  assert.match(before.stdout, /gfx942\.s:\d+: run_one: VGPRs: asks for 32, needs 84\n[^]*in 3 of 3 kernels/);
  const after = await patch(folder, ["--check", fixture("asm", "gfx942.expected.s"), MAX, "gfx942"]);
  assert.deepEqual([after.code, after.stdout], [0, "Enough in 3 kernels.\n"]);
  assert.deepEqual(readdirSync(folder), []);
});

test("--dry-run shows just the lines that would change", async (folder) => {
  const { code, stdout } = await patch(folder, ["--dry-run", "-", "out.s", MAX, "gfx942"], asm("gfx942.s"));
  const after = asm("gfx942.expected.s").split("\n");
  const shown = (line) => line.trim().replaceAll("\t", " ");
  const edits = asm("gfx942.s").split("\n").flatMap((line, i) =>
    line === after[i] ? [] : `stdin:${i + 1}\n- ${shown(line)}\n+ ${shown(after[i])}\n`
  );
  assert.deepEqual([code, stdout], [0, `${edits.join("")}${edits.length} edits; nothing was written.\n`]);
  assert.deepEqual(readdirSync(folder), []);
});

test("a folder of assembly merges into the aggregate, and the report names who sets each maximum", async (folder) => {
  const flags = ["--aggregate", "max.json", "--report", "--skip-leaves"];
  const inputs = [fixture("asm", "gfx942-leaf.s"), "out.s", fixture("asm", "gfx942-callees")];
  const { stdout } = await patch(folder, [...inputs, "gfx942:xnack-", ...flags]);
  assert.equal(read(folder, "max.json"), asm("gfx942.json"));
  assert.equal(directive(read(folder, "out.s"), "fill", "next_free_vgpr"), 2);
  assert.match(stdout, /^run_one +32 -> 84 +0 -> 24 +39 -> 96 +0 -> 400 +8 -> 5 +4 VGPRs fewer$/m);
  assert.match(stdout, /^fill +2 +0 +8 +0 +8 +- +calls nothing: left as it is$/m);
  assert.match(stdout, /^agpr_count +24 +ncclDevFunc_accum$/m);
  assert.match(stdout, /^private_segment_fixed_size +400 +ncclDevFunc_stack$/m);
});

test("records merge, and the JSON report has each kernel's figures and the spills", async (folder) => {
  const wide = asm("gfx942-callees/wide.s");
  writeFiles(folder, {
    "f/a.json": JSON.stringify({
      vgpr_count: 58,
      sgpr_count: 96,
      vgpr_spill_count: 7,
      function_name: "ncclDevFunc_wide",
    }),
    "f/a.s": wide.slice(0, wide.indexOf("\t.amdgpu_metadata")),
    "f/b.resources.json": JSON.stringify({ vgpr_count: 56, agpr_count: 24, private_segment_fixed_size: 400 }),
    "f/max.json": withFigures({ vgpr_count: 200 }),
    "f/notes.txt": "not a record",
  });
  const { stdout } = await patch(folder, [INPUT, "f", "gfx942", "--json", "-", "--aggregate", "f/max.json"]);
  const { version, kernels, maxima, spills } = JSON.parse(stdout);
  assert.equal(read(folder, "f/max.json"), asm("gfx942.json"));
  assert.equal(version, 1);
  assert.deepEqual(kernels[0].before, { vgprs: 32, agprs: 0, sgprs: 39, scratchBytes: 0, waves: 8, toGainWave: null });
  const toGainWave = { vgprs: 4, sgprs: 0 };
  assert.deepEqual(kernels[0].after, { vgprs: 84, agprs: 24, sgprs: 96, scratchBytes: 400, waves: 5, toGainWave });
  assert.deepEqual(maxima.agpr_count, { value: 24, functions: ["b"] });
  assert.deepEqual(spills, [{ function: "ncclDevFunc_wide", vgprs: 7, sgprs: 0 }]);

  const plainly = (target = "gfx942") => patch(folder, [INPUT, "out.s", "f", target]);
  assertRefused(await plainly("gfx950"), /f\/a\.s:1: .*compiled for "gfx942"/);
  writeFiles(folder, { "f/a.json": '{"vgpr_count": -1}' });
  assertRefused(await plainly(), /f\/a\.json: vgpr_count is -1/);
  Deno.removeSync(join(folder, "f/a.json"));
  assertRefused(await plainly(), /f\/a\.s: there is no kernel metadata and no record/);
  assertRefused(await patch(folder, [INPUT, "out.s", ".", "gfx942"]), /no function's record/);
});
