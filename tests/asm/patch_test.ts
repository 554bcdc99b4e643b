import assert from "node:assert/strict";
import { applyEdits, patchAssembly } from "../../lib/asm/mod.ts";
import { UserError } from "../../lib/core/errors.ts";
import { savedForms } from "../support/harness.ts";
import { asm, directive, encode, figures, patched, reviewed, ZERO } from "./support.ts";

const CDNA = figures("gfx942");
const RDNA = figures("gfx1100");
const retarget = (text, target) => text.replace(/--gfx\w+/g, `--${target}`);

function refuses(text, callees, target, cause) {
  assert.throws(() => patchAssembly(text, callees, { target }), (error) => {
    assert.ok(error instanceof UserError, error.stack);
    assert.match(error.message, cause);
    assert.doesNotMatch(error.message, /\n/);
    return true;
  });
}

Deno.test("gives the original's bytes where the original is right, and a second patch has no edits", () => {
  for (const name of ["gfx908", "gfx942", "gfx942-leaf", "gfx1100"]) {
    const target = name.split("-")[0];
    const expected = asm(`${name}.expected.s`);
    assert.equal(patched(asm(`${name}.s`), figures(target), target), expected);
    assert.deepEqual(patchAssembly(expected, figures(target), { target }).edits, []);
  }
});

Deno.test("suffixed and generic unified targets get room for the AGPRs, whatever the aggregate says", () => {
  for (const target of ["gfx942:sramecc+:xnack-", "gfx9-4-generic", "gfx940", "gfx941"]) {
    const output = patched(retarget(asm("gfx942.s"), target), { ...CDNA, next_free_vgpr: 58 }, target);
    assert.equal(output, retarget(asm("gfx942.expected.s"), target));
  }
});

Deno.test("a heavy kernel keeps its own registers, and its frame adds to the callees' stack", () => {
  const output = patched(asm("gfx942-heavy.s"), CDNA, "gfx942");
  const names = ["next_free_vgpr", "accum_offset", "next_free_sgpr", "private_segment_fixed_size"];
  assert.deepEqual(names.map((name) => directive(output, "run_heavy", name)), [144, 120, 102, 1440]);
  assert.deepEqual(names.map((name) => directive(output, "run_one", name)), [84, 60, 96, 400]);
  assert.equal(output, asm("gfx942-heavy.fixed.s"));
  assert.equal(patched(output, CDNA, "gfx942"), output);
});

Deno.test("without its own ScratchSize number the frame comes from the metadata, with a warning", () => {
  for (const comment of ["", "; ScratchSize: 8+max(x)\n", "; Function info:\n; ScratchSize: 8\n"]) {
    const text = asm("gfx942-heavy.s").replace("; ScratchSize: 1040\n", comment);
    const { kernels, warnings } = patchAssembly(text, CDNA, { target: "gfx942" });
    assert.deepEqual(kernels.map(({ allocation }) => allocation.scratchBytes), [400, 400, 400, 1440]);
    assert.match(warnings.join(), /follows run_heavy, .* grows with every patch/);
  }
});

Deno.test("generic targets from gfx10 on are patched", () => {
  for (const target of ["gfx10-1-generic", "gfx10-3-generic", "gfx11-generic", "gfx12-generic"]) {
    assert.equal(
      patched(retarget(asm("gfx1100.s"), target), RDNA, target),
      retarget(asm("gfx1100.expected.s"), target),
    );
  }
});

Deno.test("a wrong or unknown target is refused, and so are AGPRs where there are none", () => {
  refuses(asm("gfx942.s"), RDNA, "gfx1100", /:1: .*compiled for "gfx942", but the target is gfx1100/);
  refuses(asm("gfx942.s"), CDNA, "gfx999", /Unknown processor .*gfx999/);
  refuses(asm("gfx1100.s"), CDNA, "gfx1100", /24 AGPRs, but gfx1100 has none/);
});

Deno.test("with all-zero figures a kernel keeps its own", () => {
  const output = patched(asm("gfx942.s"), ZERO, "gfx942");
  assert.equal(directive(output, "run_list", "next_free_vgpr"), 42);
  assert.equal(directive(output, "run_list", "accum_offset"), 44);
});

Deno.test("on gfx908 the larger of the two banks sets the count", () => {
  const output = patched(asm("gfx908.s"), { ...figures("gfx908"), agpr_count: 100 }, "gfx908");
  assert.equal(directive(output, "run_one", "next_free_vgpr"), 100);
});

Deno.test("a barrier count becomes 0 only if it evaluates to 0", () => {
  assert.equal(patched(asm("gfx1250-barrier.s"), figures("gfx1250"), "gfx1250"), asm("gfx1250-barrier.fixed.s"));
  const cases = {
    "max(0, none)": true,
    "or(0, 2-2)*(7>>1)": true,
    "1+1&2-1": true,
    "max(0, two)": false,
    "max(0, .Lcallee.num_named_barrier)": false,
    "0&undefined": false,
    "loop": false,
    "max(0": false,
    ["(".repeat(50_000) + "0" + ")".repeat(50_000)]: false,
  };
  const symbols = ".set none, 0\n.set two, 2\n.set loop, loop\n.set .Lcallee.num_named_barrier, two\n";
  for (const [expression, isZero] of Object.entries(cases)) {
    const output = patched(`.set f.num_named_barrier, ${expression}\n${symbols}${asm("gfx1100.s")}`, RDNA, "gfx1100");
    assert.equal(output.split("\n")[0], `.set f.num_named_barrier, ${isZero ? 0 : expression}`);
  }
});

Deno.test("any key may come first in a metadata item", () => {
  for (const key of ["vgpr_count", "sgpr_count", "private_segment_fixed_size", "uses_dynamic_stack", "symbol"]) {
    const pattern = new RegExp(`  - (\\.args:[^]*?)    (\\.${key}:.*\n)`, "g");
    const moved = (text) => text.replace(pattern, "  - $2    $1");
    assert.notEqual(moved(asm("gfx1100.s")), asm("gfx1100.s"));
    assert.equal(patched(moved(asm("gfx1100.s")), RDNA, "gfx1100"), moved(asm("gfx1100.expected.s")));
  }
});

Deno.test("one-string .file lines lose their checksums together with two-string ones, and only then", () => {
  const one = '\t.file\t0 "é.hip" md5 0x1a1a ; kept\n';
  const two = '\t.file\t1 "." "b.h"  md5 0x2B2b\n';
  const [input, expected] = [asm("gfx1100.s"), asm("gfx1100.expected.s")];
  assert.equal(patched(one + input, RDNA, "gfx1100"), one + expected);
  assert.equal(
    patched(one + input + two, RDNA, "gfx1100"),
    `\t.file\t0 "é.hip" ; kept\n${expected}\t.file\t1 "." "b.h"\n`,
  );
});

Deno.test("a file in which a patch could not take effect is refused", () => {
  const text = asm("gfx942.s");
  const upTo = (mark) => text.slice(0, text.indexOf(mark));
  for (
    const [input, cause] of [
      ["", /the file is empty/],
      ["\x7fELF\x02\x01\x01\0\0\0\0\0\0", /binary/],
      [upTo("\t.amdhsa_kernel"), /no \.amdhsa_kernel/],
      [upTo("\t.end_amdhsa_kernel"), /"run_one" has no \.end_amdhsa_kernel/],
      [text.replace("\t.end_amdhsa_kernel\n", ""), /"run_one" has no \.end_amdhsa_kernel/],
      [upTo("\t.amdgpu_metadata"), /"run_one" has no item/],
      [upTo("\t.end_amdgpu_metadata"), /no \.end_amdgpu_metadata/],
      [text.replace("run_list.kd", "other.kd"), /"run_list" has no item/],
      [text.replace(/.*amdhsa_private_segment_fixed_size.*/, ""), /no \.amdhsa_private_segment_fixed_size/],
      [text.replace(/.*amdhsa_next_free_vgpr.*/, ""), /no \.amdhsa_next_free_vgpr/],
      [text.replace(/.*amdhsa_next_free_sgpr.*/, ""), /no \.amdhsa_next_free_sgpr/],
      [text.replace(/\.vgpr_count:.*/, ".vgpr_count: many"), /\.vgpr_count is "many"/],
    ]
  ) refuses(input, CDNA, "gfx942", cause);
});

Deno.test("figures that no processor could take are refused", () => {
  for (
    const [change, cause] of [
      [{ sgpr_count: null }, /sgpr_count is null/],
      [{ private_segment_fixed_size: -16 }, /private_segment_fixed_size is -16/],
      [{ private_segment_fixed_size: 2 ** 32 }, /less than 4 GiB/],
      [{ accum_offset: 260 }, /accum_offset of 260/],
      [{ accum_offset: 100, agpr_count: 0 }, /accum_offset 100 lies beyond/],
      [{ agpr_count: 257 }, /257 AGPRs/],
      [{ next_free_vgpr: 513 }, /513 VGPRs/],
    ]
  ) refuses(asm("gfx942.s"), { ...CDNA, ...change }, "gfx942", cause);
  refuses(asm("gfx1100.s"), { ...RDNA, vgpr_count: 300 }, "gfx1100", /300 VGPRs, but gfx1100 has 256/);
  refuses(asm("gfx942.s").replace(/(\.vgpr_count: +)32/, "$1300"), CDNA, "gfx942", /"run_one" needs an accum_offset/);
});

Deno.test("a missing key is named if it is needed, and otherwise ignored", () => {
  const { accum_offset: _offset, next_free_vgpr: _next, ...few } = RDNA;
  assert.equal(patched(asm("gfx1100.s"), { ...few, note: [] }, "gfx1100"), asm("gfx1100.expected.s"));
  refuses(asm("gfx942.s"), few, "gfx942", /accum_offset is missing/);
  refuses(asm("gfx1100.s"), { ...RDNA, sgpr_count: "92" }, "gfx1100", /sgpr_count is "92"/);
});

Deno.test("bytes that are not UTF-8 pass through", () => {
  const withComment = (name) => new Uint8Array([59, 32, 0xe9, 0xff, 0x8a, 10, ...encode(asm(name))]);
  const output = applyEdits(patchAssembly(withComment("gfx1100.s"), RDNA, { target: "gfx1100" }));
  assert.deepEqual(output, withComment("gfx1100.expected.s"));
});

Deno.test("on request a kernel that calls nothing stays as it is, but any doubt patches it", () => {
  const text = asm("gfx942-leaf.s");
  const options = { target: "gfx942", skipLeaves: true };
  const skipped = (input) =>
    patchAssembly(input, CDNA, options).kernels.filter((k) => !k.allocation).map((k) => k.name);
  assert.deepEqual(skipped(text), ["fill"]);
  const [fill] = /^fill:[^]*?; ScratchSize/m.exec(text);
  const output = patched(text, CDNA, "gfx942", options);
  assert.ok(output.includes(fill));
  assert.match(output, /\.symbol: +fill\.kd\n.*\n.*false\n +\.vgpr_count: +2\n/);
  assert.equal(directive(output, "fill_twice", "next_free_vgpr"), 84);
  assert.equal(patched(output, CDNA, "gfx942", options), output);
  const doubts = ["s_setpc_b64 s[0:1]", "s_call_b64 s[0:1], f", "s_branch twice", ".long 0xbe801e00", "my_macro 1"];
  for (const line of doubts) assert.deepEqual(skipped(text.replace(/^fill:.*\n/m, `$&\t${line}\n`)), [], line);
  assert.deepEqual(skipped(text.replace(/^fill:/m, "moved:")), []);
});

Deno.test("assembly as Windows saves it gives the clean result, and the caller's bytes are not touched", () => {
  const [input, expected] = [asm("gfx1100.s"), asm("gfx1100.expected.s")];
  for (const [form, bytes] of Object.entries({ ...savedForms(input), CR: encode(input.replaceAll("\n", "\r")) })) {
    const copy = bytes.slice();
    assert.equal(patched(bytes, RDNA, "gfx1100"), form === "no final newline" ? expected.trimEnd() : expected, form);
    assert.deepEqual(bytes, copy);
  }
});

Deno.test("a rewritten line keeps its indent and loses its comment; other forms of .set stay", () => {
  const lines = [
    ["  .set  f.num_vgpr,max(1, 2) ; why", "  .set  f.num_vgpr, 58"],
    [".set amdgpu.max_num_vgpr,\t7 ; why", ".set amdgpu.max_num_vgpr,\t58"],
    [".set amdgpu.max_num_sgpr, max(1, 2)"],
    [".set other.max_num_vgpr, 1"],
    ['.set "a b.num_vgpr", 1'],
    ["; .set f.num_vgpr, 1"],
    [".amdhsa_next_free_vgpr 1"],
    [".set f.has_recursion, 0", ".set f.has_recursion, 1\n"],
  ];
  assert.equal(
    patched(asm("gfx1100.s") + lines.map(([line]) => line).join("\n"), RDNA, "gfx1100"),
    asm("gfx1100.expected.s") + lines.map((forms) => forms.at(-1)).join("\n"),
  );
});

Deno.test("long stretches between edits, and many edits, come out whole", () => {
  const code = "\ts_nop 0\n".repeat(40_000);
  const sets = (value) => `.set f.num_vgpr, ${value}\n`.repeat(20_000);
  const output = patched(sets(1) + code + asm("gfx1100.s") + code, RDNA, "gfx1100");
  assert.ok(output === sets(58) + code + asm("gfx1100.expected.s") + code);
});

Deno.test("the review finds a kernel whose descriptor and metadata were both lowered below its code", () => {
  const lowered = asm("gfx942-heavy.fixed.s").replace(/(_free_vgpr |vgpr_count: +)144/g, "$184")
    .replace("accum_offset 120", "accum_offset 60").replaceAll(" 1440\n", " 400\n");
  assert.deepEqual(reviewed(lowered, CDNA, "gfx942").map(({ shortfalls }) => shortfalls), [[], [], [], [
    { resource: "VGPRs", asks: 84, needs: 144 },
    { resource: "accum_offset", asks: 60, needs: 120 },
    { resource: "bytes of scratch", asks: 400, needs: 1440 },
  ]]);
  const mended = patched(lowered, CDNA, "gfx942");
  assert.deepEqual(reviewed(mended, CDNA, "gfx942").flatMap(({ shortfalls }) => shortfalls), []);
});

Deno.test("the review passes no figure that it cannot evaluate", () => {
  const text = asm("gfx942.expected.s").replace("next_free_vgpr 84", "next_free_vgpr elsewhere");
  assert.deepEqual(reviewed(text, CDNA, "gfx942")[0].shortfalls, [{ resource: "VGPRs", asks: null, needs: 84 }]);
});

Deno.test("code object version 4 keeps what cannot be told from a large stack", () => {
  const scratchOf = (stated, edit = (text) => text) => {
    const text = asm("gfx942.s").replace(/(code_object_version) \d/, "$1 4")
      .replace(/; ScratchSize: .*/, `; ScratchSize: ${stated}`);
    return patchAssembly(edit(text), CDNA, { target: "gfx942" }).kernels[0].allocation.scratchBytes;
  };
  const asLlvm19 = (text) => text.replace(/^\s*\.set .*\n/gm, "");
  assert.deepEqual([scratchOf(16400), scratchOf(16400, asLlvm19), scratchOf(16384, asLlvm19)], [416, 16800, 400]);
});

Deno.test("a kernel that may call gets the callees' LDS, and the review asks for it", () => {
  const callees = { ...CDNA, group_segment_fixed_size: 256 };
  const sizesIn = (text) => [...text.matchAll(/group_segment_fixed_size:? (\d+)/g)].map(([, size]) => Number(size));
  const output = patched(asm("gfx942.s"), callees, "gfx942");
  assert.deepEqual(sizesIn(output), sizesIn(asm("gfx942.s")).map((size) => Math.max(size, 256)));
  assert.equal(patched(output, callees, "gfx942"), output);
  const shortfallsIn = (text) => reviewed(text, callees, "gfx942")[0].shortfalls;
  assert.deepEqual(shortfallsIn(asm("gfx942.expected.s")), [{ resource: "bytes of LDS", asks: 0, needs: 256 }]);
  assert.deepEqual(shortfallsIn(output), []);
  assert.equal(directive(patched(asm("gfx942-leaf.s"), callees, "gfx942"), "fill", "group_segment_fixed_size"), 0);
  const unknown = asm("gfx942.s").replace("amdhsa_group_segment_fixed_size 0", "amdhsa_group_segment_fixed_size n");
  const raised = patched(unknown, callees, "gfx942");
  assert.match(raised, /group_segment_fixed_size max\(n, 256\)\n/);
  assert.equal(patched(raised, callees, "gfx942"), raised);
});

Deno.test("figures that would leave a kernel with too little are refused", () => {
  const patchWith = (more) => () => patched(asm("gfx942.s"), { ...CDNA, ...more }, "gfx942");
  assert.throws(patchWith({ accum_offset: 8 }), /VGPRs would overlap AGPRs/);
  assert.throws(patchWith({ group_segment_fixed_size: 65537 }), /65537 bytes of LDS, but gfx942 has 65536/);
  assert.throws(patchWith({ group_segment_fixed_size: "4096" }), /not a whole number/);
});
