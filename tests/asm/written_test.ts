// Kernels as people write them: directives left out, counts in symbols, and metadata that says less than the descriptor.
import assert from "node:assert/strict";
import { hasArchitectedScratch, processorOf, scratchSwitchOf } from "../../lib/asm/processors.ts";
import { test } from "../support/harness.ts";
import { fc } from "../support/property.ts";
import { descriptorsOf, LLVM } from "./llvm.ts";
import { directive, patched, reviewed, ZERO } from "./support.ts";

const CALL = "s_swappc_b64 s[4:5], s[6:7]";
const ADDRESS = "user_sgpr_private_segment_buffer 1";

function fileOf(target, kernels) {
  const parts = kernels.flatMap(({ name, symbols = [], code = CALL, directives, codeLast, after = [] }) => {
    const text = [".text", `.globl ${name}`, ".p2align 8", `.type ${name},@function`, `${name}:`, code, "s_endpgm"];
    const lines = directives.map((line) => `  .amdhsa_${line}`);
    const descriptor = [".rodata", ".p2align 6", `.amdhsa_kernel ${name}`, ...lines, ".end_amdhsa_kernel", ...after];
    return [...symbols, ...codeLast ? [...descriptor, ...text] : [...text, ...descriptor]];
  });
  const items = kernels.flatMap(({ name, metadata }) => {
    const keys = {
      symbol: `'${name}.kd'`,
      kernarg_segment_size: 0,
      kernarg_segment_align: 8,
      group_segment_fixed_size: 0,
      private_segment_fixed_size: 0,
      wavefront_size: 64,
      max_flat_workgroup_size: 64,
      sgpr_count: 8,
      vgpr_count: 4,
      ...metadata,
    };
    return [`  - .name: ${name}`, ...Object.entries(keys).map(([key, value]) => `    .${key}: ${value}`)];
  });
  const metadata = [".amdgpu_metadata", "---", "amdhsa.version: [1, 2]", "amdhsa.kernels:", ...items, "..."];
  return [`.amdgcn_target "amdgcn-amd-amdhsa--${target}"`, ...parts, ...metadata, ".end_amdgpu_metadata", ""].join(
    "\n",
  );
}

const one = (target, directives, more) => fileOf(target, [{ name: "k", directives, ...more }]);
const shortfallsOf = (text, callees, target) => reviewed(text, callees, target).flatMap((kernel) => kernel.shortfalls);
const SMALL = { ...ZERO, vgpr_count: 8, sgpr_count: 8, accum_offset: 8, next_free_vgpr: 8 };
const WITH_STACK = { ...SMALL, private_segment_fixed_size: 256 };

Deno.test("AGPRs that only the descriptor shows are kept, and move up with the offset", () => {
  const text = one("gfx942", ["next_free_vgpr 40", "accum_offset 32", "next_free_sgpr 16"], {
    metadata: { vgpr_count: 32 },
  });
  const given = (callees) =>
    ["next_free_vgpr", "accum_offset", "next_free_sgpr"].map((name) =>
      directive(patched(text, callees, "gfx942"), "k", name)
    );
  assert.deepEqual(given(SMALL), [40, 32, 16]);
  assert.deepEqual(given({ ...SMALL, vgpr_count: 60, accum_offset: 60, next_free_vgpr: 60 }), [68, 60, 16]);
});

Deno.test("the check finds AGPRs beyond the descriptor, in raw words too, wherever the code lies", () => {
  const uses = [
    ".long 0xd3d94007, 0x18000080 // writes a7",
    ".long 0xD3D84000, 0x18000107",
    "v_accvgpr_write acc7, 0 /* not v200 */",
  ];
  for (const code of uses) {
    for (const codeLast of [false, true]) {
      const withVgprs = (count) =>
        one("gfx942", [`next_free_vgpr ${count}`, "accum_offset 32", "next_free_sgpr 16"], { code, codeLast });
      assert.deepEqual(shortfallsOf(withVgprs(32), SMALL, "gfx942"), [{ resource: "VGPRs", asks: 32, needs: 40 }]);
      assert.deepEqual(shortfallsOf(withVgprs(40), SMALL, "gfx942"), []);
      assert.deepEqual(shortfallsOf(patched(withVgprs(32), SMALL, "gfx942"), SMALL, "gfx942"), []);
    }
  }
});

Deno.test("the check fails a scratch size whose switch is off or left out", () => {
  const directives = ["next_free_vgpr 8", "next_free_sgpr 8", "private_segment_fixed_size 256", ADDRESS];
  const more = { after: ["; ScratchSize: 0"], metadata: { private_segment_fixed_size: 256 } };
  for (const off of [[], ["system_sgpr_private_segment_wavefront_offset 0"]]) {
    assert.deepEqual(shortfallsOf(one("gfx906", [...directives, ...off], more), WITH_STACK, "gfx906"), [
      { resource: "bytes of scratch", asks: 0, needs: 256 },
    ]);
  }
});

Deno.test("a directive that is left out is added only when its default will not do", () => {
  const text = one("gfx906", ["next_free_vgpr 4", "next_free_sgpr 8"]);
  assert.equal(patched(text, SMALL, "gfx906"), text.replace(/(vgpr(?:_count:)?) 4/g, "$1 8"));
});

Deno.test("a caller that is not told where scratch lies is refused", () => {
  const text = one("gfx906", ["next_free_vgpr 4", "next_free_sgpr 8"]);
  assert.throws(() => patched(text, WITH_STACK, "gfx906"), /nothing tells "k" where scratch lies/);
});

Deno.test("a large frame is no compiler's guess where no compiler wrote it", () => {
  const directives = ["next_free_vgpr 4", "next_free_sgpr 8", "private_segment_fixed_size 20000", ADDRESS];
  const text = one("gfx906", directives, { symbols: [".amdhsa_code_object_version 4"] });
  assert.equal(directive(patched(text, WITH_STACK, "gfx906"), "k", "private_segment_fixed_size"), 20256);
});

Deno.test("an offset or a scratch size that cannot be told is refused, and so is a count given twice", () => {
  const counts = ["next_free_vgpr 8", "next_free_sgpr 8"];
  for (
    const [more, cause] of [
      ["accum_offset elsewhere", /:\d+: \.amdhsa_accum_offset is "elsewhere", which cannot be evaluated/],
      ["private_segment_fixed_size twice", /"twice", which cannot be evaluated/],
      ["next_free_vgpr 64", /has \.amdhsa_next_free_vgpr twice/],
    ]
  ) {
    const text = one("gfx942", [...counts, more], { symbols: [".set twice, 8", "twice = 64"] });
    assert.throws(() => patched(text, SMALL, "gfx942"), cause);
  }
});

const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const writtenKernel = fc.record({
  v: fc.integer({ min: 1, max: 256 }),
  a: fc.oneof(fc.constant(0), fc.nat(256)),
  s: fc.integer({ min: 8, max: 96 }),
  frame: maybe(fc.nat(500).map((words) => 4 * words)),
  scratchOn: maybe(fc.nat(1)),
  spelling: fc.constantFrom("plain", "comment", "hex", "set", "equals", "reassigned", "counted"),
  metadata: fc.constantFrom("total", "no AGPRs", "too little"),
  calls: fc.boolean(),
  codeLast: fc.boolean(),
});

/** Gives a number in one of the assembler's ways, and the lines that must come before it. */
function spell(value, symbol, spelling) {
  return {
    comment: [`${value} /* registers */`],
    hex: [`0x${value.toString(16)} // registers`],
    set: [`${symbol}+1`, `.set ${symbol}, ${value - 1}`],
    equals: [symbol, `${symbol} = ${value}`],
    reassigned: [symbol, `.set ${symbol}, 1`, `${symbol} = ${value}`],
  }[spelling] ?? [value];
}

function kernelOf({ v, a, s, frame, scratchOn, spelling, metadata, calls, codeLast }, name, processor) {
  const unified = processor.agprs === "unified";
  const agprs = unified ? a : 0;
  const offset = Math.ceil(v / 4) * 4;
  const total = agprs > 0 ? offset + agprs : v;
  const [vgprs, ...vgprSymbols] = spell(total, `${name}_vgprs`, spelling);
  const [sgprs, ...sgprSymbols] = spell(s, `${name}_sgprs`, spelling);
  const isCounted = spelling === "counted" && !unified && !codeLast;
  return {
    name,
    codeLast,
    symbols: [...vgprSymbols, ...sgprSymbols, ...isCounted ? [".set .amdgcn.next_free_vgpr, 0"] : []],
    code: `v_mov_b32 v${v - 1}, 0\n${calls ? CALL : ""}`,
    directives: [
      `next_free_vgpr ${isCounted ? ".amdgcn.next_free_vgpr" : vgprs}`,
      `next_free_sgpr ${sgprs}`,
      ...unified ? [`accum_offset ${offset}`] : [],
      ...hasArchitectedScratch(processor) ? [] : [ADDRESS],
      ...frame === undefined ? [] : [`private_segment_fixed_size ${frame}`],
      ...scratchOn === undefined ? [] : [`${scratchSwitchOf(processor).slice(8)} ${scratchOn}`],
    ],
    metadata: {
      "total": { vgpr_count: total, agpr_count: agprs, sgpr_count: s, private_segment_fixed_size: frame ?? 0 },
      "no AGPRs": { vgpr_count: v, sgpr_count: s, private_segment_fixed_size: frame ?? 0 },
      "too little": { vgpr_count: 1, sgpr_count: 1 },
    }[metadata],
    own: { agprs, frame: frame ?? 0, isCountKnown: !isCounted && spelling !== "reassigned" },
  };
}

const calleeUsage = fc.record({
  v: fc.nat(256),
  a: fc.nat(256),
  s: fc.nat(102),
  stack: fc.integer({ min: 1, max: 9000 }),
});

for (const [seed, target] of ["gfx906", "gfx908", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201"].entries()) {
  test(`${target}: in the object, a written kernel loses nothing and has what its callees need`, async (folder) => {
    const processor = processorOf(target);
    const unified = processor.agprs === "unified";
    const kernels = (await fc.sample(writtenKernel, { seed, numRuns: 40 })).map((kernel, i) =>
      kernelOf(kernel, `k${i}`, processor)
    );
    const input = fileOf(target, kernels);
    const unpatched = await descriptorsOf(folder, input, target);
    assert.equal("enable_private_segment" in unpatched.k0, hasArchitectedScratch(processor));
    for (
      const { v, a, s, stack } of [
        { v: 0, a: 0, s: 0, stack: 0 },
        ...await fc.sample(calleeUsage, { seed, numRuns: 3 }),
      ]
    ) {
      const agprs = unified ? a : 0;
      const offset = Math.ceil(v / 4) * 4;
      const total = agprs > 0 ? offset + agprs : v;
      const callees = {
        vgpr_count: total,
        agpr_count: agprs,
        sgpr_count: s,
        private_segment_fixed_size: stack,
        accum_offset: offset,
        next_free_vgpr: total,
      };
      const output = patched(input, callees, target);
      const descriptors = await descriptorsOf(folder, output, target);
      for (const { name, own } of kernels) {
        const before = unpatched[name];
        const after = descriptors[name];
        assert.ok(after.next_free_vgpr >= Math.max(before.next_free_vgpr, total), name);
        assert.ok(after.next_free_sgpr >= Math.max(before.next_free_sgpr, processor.waveSize === 64 ? s : 0), name);
        if (unified) {
          assert.ok(after.accum_offset >= Math.max(before.accum_offset, v), name);
          const used = Math.max(own.agprs, agprs);
          assert.ok(used === 0 || after.next_free_vgpr - after.accum_offset >= used, name);
        }
        assert.equal(after.private_segment_fixed_size, own.frame + stack, name);
        assert.ok(after.scratchOn >= Math.max(before.scratchOn, Math.sign(own.frame + stack)), name);
      }
      assert.equal(patched(output, callees, target), output);
      // The check passes no count that it cannot tell.
      const checked = reviewed(output, callees, target).filter((_, i) => kernels[i].own.isCountKnown);
      assert.deepEqual(checked.flatMap(({ shortfalls }) => shortfalls), []);
    }
  }, LLVM);
}
