// NVIDIA's code objects. The format is not published: bench/why.ts holds this reader to what ptxas prints.
import { groupBy } from "../../core/collections.ts";
import { demangle } from "../../core/kernel_names/demangle.ts";
import { product, sum } from "../../core/numbers.ts";
import type { Facts, Kernel } from "../facts.ts";
import { type Body, codeHasher } from "./code_hash.ts";
import { type Elf, type ElfSymbol, readRelocations, readSymbols, type Section, sectionBytes } from "./elf.ts";
import { Damage, viewOf } from "./source.ts";

/** In a symbol's `other`: it is a kernel, and not a device function. */
const ENTRY = 0x10;
const ATTRIBUTES = {
  mostThreads: 0x05,
  requiredThreads: 0x10,
  frame: 0x11,
  stack: 0x12,
  registers: 0x2f,
  toolkit: 0x37,
  barriers: 0x4c,
  annotations: 0x55,
} as const;
/** An attribute of this format has a length and that many bytes. The others hold a number in the length's place. */
const SIZED = 4;
/** The stack of a kernel that recurses. */
const UNKNOWN = 0xffffffff;
/** From sm_90 on, a linked kernel's shared memory includes what the driver reserves. */
const RESERVED_SHARED_BYTES = 1024;
/** From this version of CUDA on, ptxas marks each instruction that spills. */
const MARKS_SPILLS = 129;
const SPILL_MARK = 1;
/** The opcodes of STL and LDL from sm_70 on, and the bytes that they move, by the bits 73 to 75. */
const STORE = 0x387;
const LOAD = 0x983;
const WIDTHS = [1, 1, 2, 2, 4, 8, 16, 16];

interface Attribute {
  id: number;
  values: number[];
}

interface Cubin {
  elf: Elf;
  /** 90 for sm_90. */
  sm: number;
  sections: ReadonlyMap<string, Section>;
  symbols: readonly ElfSymbol[];
}

function attributesOf({ elf, sections }: Cubin, section: string): Attribute[] {
  const view = viewOf(sectionBytes(elf, sections.get(section)));
  const attributes: Attribute[] = [];
  for (let at = 0; at < view.byteLength; at += 4) {
    const id = view.getUint8(at + 1);
    const number = view.getUint16(at + 2, true);
    const isSized = view.getUint8(at) === SIZED;
    const values = isSized ? [] : [number];
    for (let i = 4; isSized && i <= number; i += 4) values.push(view.getUint32(at + i, true));
    attributes.push({ id, values });
    if (isSized) at += number;
  }
  return attributes;
}

function valuesOf(attributes: readonly Attribute[], wanted: number): number[] {
  return attributes.filter(({ id }) => id === wanted).flatMap(({ values }) => values);
}

function threadsOf(attributes: readonly Attribute[], id: number): number | undefined {
  const sides = valuesOf(attributes, id);
  return sides.length === 0 ? undefined : product(sides) || undefined;
}

/** The names of the symbols that a function's code refers to. */
function usedBy({ elf, sections, symbols }: Cubin, name: string): string[] {
  return [".rel", ".rela"]
    .flatMap((kind) => readRelocations(elf, sections.get(`${kind}.text.${name}`)))
    .map(({ symbol }) => symbols[symbol]?.name ?? "");
}

/** A linked kernel with all that it calls. Without relocatable code, its callees lie in its own section. */
function functionsOf(cubin: Cubin, kernel: string): string[] {
  const reached = new Set([kernel]);
  for (const name of cubin.elf.isRelocatable ? [] : reached) {
    for (const other of usedBy(cubin, name)) if (cubin.sections.has(`.text.${other}`)) reached.add(other);
  }
  return [...reached];
}

/** The bytes that each of a function's spilling instructions moves, with its opcode. */
function markedSpills(cubin: Cubin, name: string): { opcode: number; bytes: number }[] {
  const marks = valuesOf(attributesOf(cubin, `.nv.info.${name}`), ATTRIBUTES.annotations);
  const code = viewOf(sectionBytes(cubin.elf, cubin.sections.get(`.text.${name}`)));
  const spills = [];
  for (let i = 0; marks[i] === SPILL_MARK; i += 2) {
    const at = marks[i + 1] ?? Infinity;
    spills.push({ opcode: code.getUint16(at, true) & 0xfff, bytes: WIDTHS[code.getUint8(at + 9) >> 1 & 7]! });
  }
  return spills;
}

function spillsOf(cubin: Cubin, name: string, toolkit: number, stackBytes: number): Partial<Facts> {
  if (stackBytes === 0) return { spillStoreBytes: 0, spillLoadBytes: 0 };
  if (cubin.sm < 70) return {};
  const spills = functionsOf(cubin, name).flatMap((other) => markedSpills(cubin, other));
  if (spills.length === 0 && toolkit < MARKS_SPILLS) return {};
  const total = (wanted: number): number => sum(spills.map(({ opcode, bytes }) => opcode === wanted ? bytes : 0));
  return { spillStoreBytes: total(STORE), spillLoadBytes: total(LOAD) };
}

function sharedBytesOf({ elf, sm, sections }: Cubin, name: string): number {
  const size = sections.get(`.nv.shared.${name}`)?.size ?? 0;
  return sm >= 90 && !elf.isRelocatable && size >= RESERVED_SHARED_BYTES ? size - RESERVED_SHARED_BYTES : size;
}

/** Before sm_90, a function's wide constants lie beside its code, in a bank of their own. */
function bodyOf(cubin: Cubin, name: string): Body<string> {
  const { elf, sections } = cubin;
  const used = usedBy(cubin, name);
  const callees = used.filter((other) => sections.has(`.text.${other}`));
  // Names that start with $ are the compiler's, and are numbered through the whole file.
  const outside = used.filter((other) => !other.startsWith("$") && !callees.includes(other)).map(demangle);
  const bytes = [".text", ".nv.constant2"].map((kind) => sectionBytes(elf, sections.get(`${kind}.${name}`)));
  return { parts: [...bytes, outside.join()], callees };
}

/** Code for sm_90a, which may stand beside that for sm_90. CUDA 13 moved the mark out of the header. */
function isSpecific(cubin: Cubin): boolean {
  if (cubin.elf.abiVersion < 8) return (cubin.elf.flags & 0x800) !== 0;
  return (cubin.elf.flags & 0x8) !== 0 || valuesOf(attributesOf(cubin, ".nv.compat"), 9)[0] === 1;
}

export function readCubin(elf: Elf): Kernel[] {
  const sm = (elf.abiVersion < 8 ? elf.flags : elf.flags >> 8) & 0xff;
  const sections = new Map(elf.sections.map((section) => [section.name, section]));
  const cubin = { elf, sm, sections, symbols: readSymbols(elf) };
  const variant = isSpecific(cubin) ? `sm_${sm}a` : undefined;
  // Each of these attributes is a symbol's index and a value.
  const bySymbol = groupBy(attributesOf(cubin, ".nv.info"), ({ values }) => values[0]);
  const hashOf = codeHasher("bin", (name: string) => bodyOf(cubin, name));
  return cubin.symbols.flatMap(({ name, isFunction, other, section }, symbol) => {
    if (!isFunction || !(other & ENTRY) || section === 0) return [];
    const text = sections.get(`.text.${name}`);
    if (!text) throw new Damage("a kernel has no code");
    const figure = (id: number): number | undefined => valuesOf(bySymbol.get(symbol) ?? [], id)[1];
    const stack = figure(ATTRIBUTES.stack) ?? UNKNOWN;
    const stackBytes = stack === UNKNOWN ? figure(ATTRIBUTES.frame) ?? 0 : stack;
    const attributes = attributesOf(cubin, `.nv.info.${name}`);
    return {
      name,
      target: `sm_${sm}`,
      variant,
      // Older cubins keep these two in the header of the code's section.
      registers: figure(ATTRIBUTES.registers) ?? text.info >>> 24,
      barriers: valuesOf(attributes, ATTRIBUTES.barriers)[0] ?? text.flags >> 20 & 0x1f,
      stackBytes,
      sharedBytes: sharedBytesOf(cubin, name),
      ...spillsOf(cubin, name, valuesOf(attributes, ATTRIBUTES.toolkit)[0] ?? 0, stackBytes),
      mostThreads: threadsOf(attributes, ATTRIBUTES.mostThreads),
      requiredThreads: threadsOf(attributes, ATTRIBUTES.requiredThreads),
      code: hashOf(name),
      isUnlinked: elf.isRelocatable,
      symbol,
    };
  });
}
