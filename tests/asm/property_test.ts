import assert from "node:assert/strict";
import { processorOf, PROCESSORS } from "../../lib/asm/processors.ts";
import { aggregate, parseRecord, recordsInAssembly } from "../../lib/asm/records.ts";
import { checkResources, parseFigures } from "../../lib/asm/resources.ts";
import { occupancyOf } from "../../lib/asm/review.ts";
import { fc, forAll, survivesDamage } from "../support/property.ts";
import { asm, directive, encode, figures, patched, reviewed } from "./support.ts";

const usage = fc.record({ v: fc.nat(256), a: fc.oneof(fc.constant(0), fc.nat(256)), s: fc.nat(108), p: fc.nat(9000) });
const usages = fc.array(usage, { minLength: 1, maxLength: 4 });

function onProcessor({ v, a, s, p }, { agprs }) {
  if (agprs === "none") a = 0;
  return { v, a, s, p, total: agprs === "unified" && a > 0 ? Math.ceil(v / 4) * 4 + a : Math.max(v, a) };
}

/** The lines of a file of kernels. Those that a patch may change end in a mark. */
function linesOf(kernels, { name, agprs }) {
  const descriptors = kernels.flatMap(({ v, total, p }, i) => [
    `k${i}:`,
    "\ts_swappc_b64 s[0:1], s[0:1] ; .amdhsa_next_free_vgpr 1",
    `\t.amdhsa_kernel k${i}`,
    "\t\t.amdhsa_group_segment_fixed_size 64",
    `\t\t.amdhsa_private_segment_fixed_size ${p} ; may change`,
    `\t\t.amdhsa_next_free_vgpr max(${total}, 1) ; may change`,
    "\t\t.amdhsa_next_free_sgpr 1 ; may change",
    ...agprs === "unified" ? [`\t\t.amdhsa_accum_offset alignto(max(1, ${v}), 4) ; may change`] : [],
    "\t\t.amdhsa_enable_private_segment 1",
    "\t\t.amdhsa_user_sgpr_private_segment_buffer 1",
    "\t.end_amdhsa_kernel",
    `\t.set k${i}.num_vgpr, ${v} ; may change`,
    `\t.set k${i}.uses_vcc, 0`,
    `; ScratchSize: ${p}`,
  ]);
  const items = kernels.map(({ a, s, p, total }, i) => [
    `  - .agpr_count: ${a} ; may change`,
    "    .args:",
    "      - .size: 8",
    `    .private_segment_fixed_size: ${p} ; may change`,
    `    .sgpr_count: ${s} ; may change`,
    "    .sgpr_spill_count: 3",
    `    .symbol: k${i}.kd`,
    `    .vgpr_count: ${total} ; may change`,
  ]);
  const metadata = ["\t.amdgpu_metadata", "amdhsa.kernels:", ...items.reverse().flat(), "\t.end_amdgpu_metadata"];
  return [`\t.amdgcn_target "amdgcn-amd-amdhsa--${name}"`, ...descriptors, ...metadata];
}

const anyProcessor = fc.oneof(fc.constantFrom(...PROCESSORS), fc.constantFrom("gfx908", "gfx942").map(processorOf));

Deno.test("no kernel gets less than it or any callee needs, no other line changes, and a second patch is idle", () => {
  forAll(anyProcessor, usages, usages, fc.nat(40), (processor, ownUsages, calleeUsages, spare) => {
    const [kernels, callees] = [ownUsages, calleeUsages].map((all) => all.map((one) => onProcessor(one, processor)));
    const records = callees.map(({ a, s, p, total }) => {
      const record = { vgpr_count: total, agpr_count: a, sgpr_count: s, private_segment_fixed_size: p };
      return parseRecord(JSON.stringify(record), "f.json");
    });
    const merged = aggregate(records, processor);
    merged.next_free_vgpr = Math.min(512, merged.next_free_vgpr + spare);
    const lines = linesOf(kernels, processor);
    const output = patched(lines.join("\n"), merged, processor.name);
    kernels.forEach((own, i) => {
      const given = (name) => directive(output, `k${i}`, name);
      for (const { v, a, s } of [own, ...callees]) {
        const unified = processor.agprs === "unified";
        assert.ok(given("next_free_vgpr") >= Math.max(v, unified && a > 0 ? given("accum_offset") + a : a));
        assert.ok(!unified || (given("accum_offset") >= v && given("accum_offset") % 4 === 0));
        assert.ok(given("next_free_sgpr") >= Math.min(s, processor.maxSgprs));
      }
      assert.equal(given("private_segment_fixed_size"), own.p + Math.max(...callees.map(({ p }) => p)));
    });
    const after = output.split("\n");
    assert.equal(after.length, lines.length);
    lines.forEach((line, i) => assert.equal(after[i] === line, !line.endsWith("may change"), line));
    assert.equal(patched(output, merged, processor.name), output);
    assert.deepEqual(reviewed(output, merged, processor.name).flatMap(({ shortfalls }) => shortfalls), []);
  });
});

Deno.test("the registers named to gain a wave gain one, and one register less does not", () => {
  const waveSize = fc.constantFrom(32, 64);
  forAll(anyProcessor, waveSize, fc.nat(256), fc.nat(108), (processor, size, vgprs, sgprs) => {
    const { waves, toGainWave } = occupancyOf({ vgprs, sgprs }, processor, size);
    if (!toGainWave) return assert.equal(waves, processor.maxWaves);
    const without = (v, s) => occupancyOf({ vgprs: vgprs - v, sgprs: sgprs - s }, processor, size).waves;
    assert.ok(without(toGainWave.vgprs, toGainWave.sgprs) > waves);
    if (toGainWave.vgprs) assert.equal(without(toGainWave.vgprs - 1, toGainWave.sgprs), waves);
    if (toGainWave.sgprs) assert.equal(without(toGainWave.vgprs, toGainWave.sgprs - 1), waves);
  });
});

Deno.test("damaged assembly and figures give a result or a clear error", () => {
  const processor = processorOf("gfx942");
  const callees = figures("gfx942");
  const dense = linesOf([onProcessor({ v: 9, a: 2, s: 20, p: 16 }, processor)], processor).join("\n");
  for (const text of [asm("gfx942-leaf.s"), `\t.file 1 "a" "b" md5 0x12\n${dense}`]) {
    survivesDamage(text, (input) => [patched(input, callees, "gfx942"), reviewed(input, callees, "gfx942")]);
  }
  survivesDamage(asm("gfx942-callees/wide.s"), (input) => recordsInAssembly(encode(input), { file: "f.s", processor }));
  survivesDamage(asm("gfx942.json"), (input) => parseRecord(input, "f.json"));
  survivesDamage(
    asm("gfx942.json"),
    (input) => checkResources(parseFigures(input, "max.json"), processor, "max.json"),
    (result) => assert.ok(Object.values(result).every((value) => Number.isInteger(value) && value >= 0)),
  );
});
