import assert from "node:assert/strict";
import { join } from "node:path";
import { fixture, read, runScript, savedForms, test, writeFiles } from "../support/harness.ts";
import { HIP_TOOLS, hipcc, nvcc, SOURCE, why } from "../support/kernels.ts";
import { succeed } from "../support/project.ts";

const outcomesOf = ({ kernels }) => Object.fromEntries(kernels.map(({ label, outcome }) => [label, outcome]));
const stored = (name) => fixture("kernels", name);

test("a CUDA library that starts to spill and loses occupancy fails, in every format", async (cwd) => {
  const flags = ["-shared", "-Xcompiler=-fPIC", "--cudart=none", "-arch=sm_80", "-Xfatbin=-compress-all", "-Xptxas=-v"];
  const [, { stderr: log }] = await Promise.all([
    nvcc(cwd, ...flags, "-o", "old.so"),
    nvcc(cwd, ...flags, "-DBOUNDS=TIGHT", "-DTILE=12000", "-DSCALE=1.2345678912346", "-o", "new.so"),
  ]);
  const found = await why(cwd, ["old.so", "new.so"]);
  assert.equal(found.code, 1);
  assert.deepEqual(outcomesOf(found), { mix: "worse", stage: "worse", call: "changed", "look<3>": "same" });
  const { mix, stage, call } = found.of;
  const spilled = Number(/([1-9]\d*) bytes spill stores/.exec(log)[1]);
  assert.equal(mix.name, "mix(float*, int)");
  assert.ok(mix.change.startsWith(`${mix.reference.registers} to 32 registers, ${spilled} bytes spilled`), mix.change);
  assert.ok(mix.instructions.some(({ name, reference }) => name.startsWith("STL") && reference === 0));
  assert.deepEqual([stage.new.sharedBytes, stage.new.occupancy, stage.new.limitedBy], [48000, 0.375, "shared memory"]);
  // Only a constant of its callee changed, in its last digit.
  assert.equal(call.sameCode, false);

  assert.equal((await why(cwd, ["old.so", "new.so", "--filter", "call|look"])).code, 0);
  assert.equal((await why(cwd, ["old.so", "new.so", "--filter", "stage", "--block", 1024])).code, 0);

  const files = {
    html: /48000/,
    markdown: /^## WORSE/,
    csv: /^mix,worse,0,/m,
    pdf: /^%PDF/,
    docx: /^PK/,
    junit: /failures="2"/,
  };
  const reports = Object.keys(files).flatMap((format) => [`--${format}`, `out.${format}`]);
  const { stdout } = await runScript("why", ["old.so", "new.so", ...reports], { cwd });
  assert.match(stdout, /^WORSE: of 4 kernels, 1 starts to spill, and 1 loses occupancy\n/);
  for (const [format, pattern] of Object.entries(files)) assert.match(read(cwd, `out.${format}`), pattern);

  for (const [form, content] of Object.entries(savedForms(log))) {
    writeFiles(cwd, { "build.log": content });
    const ofLog = await why(cwd, ["build.log", "new.so"]);
    assert.deepEqual([ofLog.verdict, ofLog.of.mix.sameCode], ["same", null], form);
  }
}, { needs: ["nvcc", "nvdisasm"] });

test("relocatable code is read from archives and from what the linker makes, with its callees", async (cwd) => {
  const build = async (name, ...flags) => {
    const archs = [80, 90].map((sm) => `-gencode=arch=compute_${sm},code=sm_${sm}`);
    await nvcc(cwd, "-dc", ...archs, ...flags, "-o", `${name}.o`);
    await succeed(["ar", "rcs", `${name}.a`, `${name}.o`], { cwd });
    await succeed(["nvcc", "-dlink", ...archs, `${name}.o`, "-o", `${name}-linked.o`], { cwd });
  };
  await Promise.all([build("old"), build("new", "-DSCALE=2.5")]);
  for (const ending of [".a", "-linked.o"]) {
    const { code, kernels, warnings } = await why(cwd, [`old${ending}`, `new${ending}`]);
    assert.deepEqual([code, kernels.length], [0, 8]);
    assert.deepEqual(kernels.filter(({ sameCode }) => !sameCode).map(({ label }) => label), [
      "call on sm_80",
      "call on sm_90",
    ]);
    assert.equal(/^Relocatable/.test(warnings[0]), ending === ".a");
    assert.ok(kernels.every(({ label, new: now }) => now.sharedBytes === (label.startsWith("stage") ? 1200 : 0)));
  }
}, { needs: ["nvcc", "ar"] });

test("what a callee spills counts for its kernel, in a cubin, a log and linked code", async (cwd) => {
  const source = read(SOURCE).replace("__global__ void BOUNDS mix", "__device__ __noinline__ void inner")
    .replace(/^void \*kernels.*/m, "__global__ void outer(float *p, int n) { inner(p, n); }");
  writeFiles(cwd, { "k.cu": source });
  const compile = async (...flags) =>
    (await succeed(["nvcc", "-arch=sm_80", "-maxrregcount=24", "-Xptxas=-v", ...flags], { cwd })).stderr;
  const logs = await Promise.all([compile("-cubin", "k.cu"), compile("-cubin", "-rdc=true", "k.cu", "-o", "r.cubin")]);
  await succeed(["nvlink", "-arch=sm_80", "r.cubin", "-o", "linked.cubin"], { cwd });
  writeFiles(cwd, { "k.log": logs[0] });
  const [whole, apart] = logs.map((log) => Number(/for _Z5inner.*\n.* (\d+) bytes spill stores/.exec(log)[1]));
  assert.ok(whole > 0 && apart > 0);
  const spillsIn = async (file) => {
    const { outer, call } = (await why(cwd, [file, file])).of;
    assert.equal(call.new.spillStoreBytes, 0);
    return outer.new.spillStoreBytes;
  };
  assert.deepEqual([await spillsIn("k.cubin"), await spillsIn("k.log")], [whole, whole]);
  // ptxas also counts the registers that a function saves for its caller, and the cubin does not mark those.
  const linked = await spillsIn("linked.cubin");
  assert.ok(linked > apart / 2 && linked <= apart, `${linked} of ${apart}`);
}, { needs: ["nvcc", "nvlink"] });

test("on AMD, a kernel that only moved has the same code, and one whose callee changed has not", async (cwd) => {
  const device = ["--offload-device-only", "--no-gpu-bundle-output"];
  const forms = {
    "host.o": ["-c", "--offload-arch=gfx1100"],
    "packed.co": ["-c", "--offload-device-only", "--offload-compress", "--offload-arch=gfx942:xnack-"],
    "a.hsaco": ["-c", ...device, "--offload-arch=gfx1201"],
    "b.hsaco": ["-c", ...device, "--offload-arch=gfx1250"],
    "k.s": ["-S", ...device, "--offload-arch=gfx90a"],
  };
  const builds = { old: [], tight: ["-DBOUNDS=TIGHT"], scaled: ["-DSCALE=2.5"] };
  for (const [form, flags] of Object.entries(forms)) {
    await Promise.all(
      Object.entries(builds).map(([name, own]) => hipcc(cwd, ...flags, ...own, "-o", `${name}-${form}`)),
    );
  }
  for (const name of Object.keys(builds)) {
    const mc = ["llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-filetype=obj"];
    await succeed([...mc, `${name}-k.s`, "-o", `${name}-unlinked.o`], { cwd });
  }
  for (const form of [...Object.keys(forms), "unlinked.o"]) {
    const [tight, scaled] = await Promise.all(
      ["tight", "scaled"].map((name) => why(cwd, [`old-${form}`, `${name}-${form}`])),
    );
    assert.deepEqual(outcomesOf(tight), { mix: "worse", stage: "same", call: "same", "look<3>": "same" }, form);
    assert.match(tight.of.mix.change, /\d+ registers spilled/);
    assert.ok(tight.of.mix.instructions.some(({ name }) => /^(scratch|buffer)_store/.test(name)), form);
    assert.deepEqual(outcomesOf(scaled), { mix: "same", stage: "same", call: "changed", "look<3>": "same" }, form);
  }
}, { needs: [...HIP_TOOLS, "llvm-mc-22", "llvm-objdump-22"] });

test("where a cubin hides its spills, a stack that grows fails; and no disassembler is no fault", async (cwd) => {
  const args = [stored("cuda12.4.cubin"), stored("cuda12.4-tight.cubin")];
  const { code, of, warnings } = await why(cwd, args, { PATH: cwd });
  assert.deepEqual([code, of.mix.startsToSpill, of.mix.new.spillStoreBytes], [1, true, undefined]);
  assert.match(of.mix.change, /0 to \d+ bytes of stack/);
  assert.match(warnings[0], /^Older cubins/);
  assert.equal((await why(cwd, args.toReversed())).of.mix.startsToSpill, false);
});

test("Triton's configurations are matched by their settings, and have the launch's shared memory", async (cwd) => {
  const entry = (folder, { tile, shared, num_warps }) => ({
    [`${folder}/k.cubin`]: Deno.readFileSync(stored("cuda12.4.cubin")),
    [`${folder}/k.json`]: JSON.stringify({ name: "k", shared, num_warps, num_stages: 3 }),
    [`${folder}/k.ttir`]: `%0 = tt.load %p : tensor<${tile}x!tt.ptr<f16>>`,
    [`${folder}/__grp__k.json`]: "{}",
  });
  writeFiles(cwd, {
    ...entry("old/A", { tile: "64x64", shared: 16384, num_warps: 4 }),
    ...entry("old/B", { tile: "128x64", shared: 32768, num_warps: 4 }),
    ...entry("new/C", { tile: "128x64", shared: 32768, num_warps: 4 }),
    ...entry("new/D", { tile: "64x64", shared: 65536, num_warps: 4 }),
  });
  const found = await why(cwd, ["old", "new", "--filter", "look"]);
  assert.deepEqual(outcomesOf(found), {
    "look<3> (64x64, 4 warps, 3 stages)": "worse",
    "look<3> (128x64, 4 warps, 3 stages)": "same",
  });
  assert.deepEqual([found.kernels[0].new.blockThreads, found.kernels[0].new.warps], [128, 8]);
});

const logOf = (registers, target = "sm_80", name = "k") =>
  `ptxas info    : Compiling entry function '${name}' for '${target}'\nptxas info    : Used ${registers} registers\n`;

test("a processor that is not known gives no answer where a kernel needs more", async (cwd) => {
  writeFiles(cwd, { "a.log": logOf(32, "sm_990"), "b.log": logOf(200, "sm_990") });
  assert.equal((await why(cwd, ["a.log", "b.log", "--junit", "r.xml"])).code, 3);
  assert.match(Deno.readTextFileSync(`${cwd}/r.xml`), /errors="1" skipped="0"/);
  assert.equal((await why(cwd, ["b.log", "a.log"])).code, 0);
});

test("a cut or foreign file gets one line that names the cause", async (cwd) => {
  const cut = (name) => Deno.readFileSync(stored(name)).subarray(0, 1500);
  const bad = {
    "cut.cubin": [cut("cuda12.4.cubin"), /cut.cubin: the file is cut short or damaged/],
    "cut.fatbin": [cut("zstd.fatbin"), /cut short or damaged/],
    "cut.co": [cut("zstd.co"), /cut short or damaged/],
    "cut.s": [read(fixture("asm/gfx942.s")).slice(0, -300), /no whole .amdgpu_metadata/],
    "cut.log": [logOf(32).split("\n")[0], /cut.log:1: the registers of "k" do not follow/],
    "k.ptx": [".version 8.0\n.target sm_80\n", /only PTX/],
    "notes.txt": ["hello", /no GPU code that wavekit knows/],
    "empty": ["", /the file is empty/],
    "host": [Deno.readFileSync("/bin/sh"), /holds no GPU kernel/],
    "other.log": [logOf(32, "sm_80", "other"), /Nothing to compare/],
  };
  writeFiles(cwd, Object.fromEntries(Object.entries(bad).map(([name, [content]]) => [name, content])));
  for (const [name, [, cause]] of [...Object.entries(bad), ["absent", [, /no such file/]]]) {
    const { code, stderr } = await runScript("why", [stored("lz4.fatbin"), name], { cwd });
    assert.deepEqual([code, stderr.split("\n").length], [2, 2], stderr);
    assert.match(stderr, cause);
  }
  const { stderr } = await runScript("why", ["other.log", "other.log", "--json", join(cwd, "other.log")], { cwd });
  assert.match(stderr, /would overwrite an input/);
});
