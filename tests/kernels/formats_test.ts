import assert from "node:assert/strict";
import { UserError } from "../../lib/core/errors.ts";
import { readAmdAssembly } from "../../lib/kernels/formats/amd_assembly.ts";
import { readBinary, reportingDamage } from "../../lib/kernels/formats/binary.ts";
import { readElf, readSymbols } from "../../lib/kernels/formats/elf.ts";
import { sourceOf, viewOf } from "../../lib/kernels/formats/source.ts";
import { fixture, read } from "../support/harness.ts";
import { fc, forAll, survivesDamage } from "../support/property.ts";

const stored = (name) => Deno.readFileSync(fixture("kernels", name));
const kernelsIn = (bytes) => readBinary(sourceOf(bytes), "file").kernels;
const FILES = {
  cubin: stored("cuda12.4.cubin"),
  "cubin of CUDA 13": kernelsIn(stored("zstd.fatbin"))[0].image(),
  "code object": kernelsIn(stored("zstd.co"))[0].image(),
  "LZ4 fat binary": stored("lz4.fatbin"),
  "zstd fat binary": stored("zstd.fatbin"),
  "compressed bundle": stored("zstd.co"),
};

for (const [name, whole] of Object.entries(FILES)) {
  Deno.test(`a ${name} that is cut anywhere is refused, or still read whole`, () => {
    const codes = kernelsIn(whole).map(({ code }) => code);
    assert.equal(new Set(codes).size, 4);
    forAll(fc.integer({ min: 4, max: whole.length - 1 }), (size) => {
      try {
        assert.deepEqual(kernelsIn(whole.subarray(0, size)).map(({ code }) => code), codes);
      } catch (error) {
        assert.ok(error instanceof UserError, error.stack);
      }
    });
  });

  Deno.test(`a damaged ${name} gives figures or a clear error, never a crash`, () => {
    // The headers and the list of sections lie at the two ends.
    const near = fc.nat(Math.min(2000, whole.length - 1));
    const place = fc.oneof(fc.nat(120), near, near.map((back) => whole.length - 1 - back), fc.nat(whole.length - 1));
    const edit = fc.tuple(place, fc.oneof(fc.constantFrom(0, 1, 0x7f, 0xff), fc.nat(255)));
    forAll(fc.array(edit, { minLength: 1, maxLength: 8 }), (edits) => {
      const bytes = new Uint8Array(whole);
      for (const [at, byte] of edits) bytes[at] = byte;
      try {
        for (const { registers, sharedBytes } of kernelsIn(bytes)) assert.ok(registers >= 0 && sharedBytes >= 0);
      } catch (error) {
        assert.ok(error instanceof UserError, error.stack);
      }
    });
  });
}

Deno.test("an ELF file with too many sections for its header reads the same", () => {
  const bytes = new Uint8Array(FILES.cubin);
  const view = viewOf(bytes);
  const table = view.getUint32(40, true);
  view.setUint32(table + 32, view.getUint16(60, true), true);
  view.setUint32(table + 40, view.getUint16(62, true), true);
  view.setUint32(60, 0xffff0000, true);
  const symbolsOf = (file) => readSymbols(readElf(sourceOf(file)));
  assert.ok(symbolsOf(bytes).some(({ name }) => name === "_Z3mixPfi"));
  assert.deepEqual(symbolsOf(bytes), symbolsOf(FILES.cubin));
});

Deno.test("fat binaries that a linker joined are all read", () => {
  const joined = new Uint8Array([...stored("lz4.fatbin"), ...new Uint8Array(5000), ...stored("zstd.fatbin")]);
  assert.equal(kernelsIn(joined).length, 8);
});

Deno.test("damaged assembly gives figures or a clear error", () => {
  survivesDamage(read(fixture("asm/gfx942.s")), (text) => reportingDamage("k.s", () => readAmdAssembly(text, "k.s")));
});
