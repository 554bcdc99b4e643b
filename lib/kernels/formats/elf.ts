// Little-endian ELF of 64 bits, which GPUs and their hosts all use.
import { bytesOf, Damage, hasMagic, partOf, type Source, textOf, uint64At, viewOf } from "./source.ts";

export const ELF_MAGIC = "\x7fELF";
export const CUDA_MACHINE = 190;
const AMDGPU_MACHINE = 224;
export const SECTION_TYPES = { symbols: 2, relocations: 4, notes: 7, noBits: 8, dynamicSymbols: 11 } as const;
const HEADER_BYTES = 64;
const SECTION_BYTES = 64;
const SYMBOL_BYTES = 24;
const FUNCTION = 2;
/** Says that the real number is too large for the header, and stands in the first section. */
const ESCAPE = 0xffff;

export interface Section {
  name: string;
  type: number;
  flags: number;
  address: number;
  offset: number;
  size: number;
  link: number;
  info: number;
}

export interface Elf {
  source: Source;
  machine: number;
  abiVersion: number;
  flags: number;
  isRelocatable: boolean;
  sections: readonly Section[];
}

export interface ElfSymbol {
  name: string;
  isFunction: boolean;
  other: number;
  section: number;
  value: number;
  size: number;
}

export interface Relocation {
  offset: number;
  symbol: number;
  addend: number;
}

function nameAt(table: Uint8Array, start: number): string {
  const end = table.indexOf(0, start);
  if (end < 0) throw new Damage("a name lies outside its table");
  return textOf(table.subarray(start, end));
}

/** The entries of a table, each as the place where it starts. */
function entriesOf(view: DataView, width: number): number[] {
  return Array.from({ length: Math.floor(view.byteLength / width) }, (_, i) => i * width);
}

function sectionAt(table: DataView, at: number, name = ""): Section {
  return {
    name,
    type: table.getUint32(at + 4, true),
    flags: table.getUint32(at + 8, true),
    address: uint64At(table, at + 16),
    offset: uint64At(table, at + 24),
    size: uint64At(table, at + 32),
    link: table.getUint32(at + 40, true),
    info: table.getUint32(at + 44, true),
  };
}

function readSections(source: Source, header: DataView): Section[] {
  const start = uint64At(header, 40);
  if (start === 0) return [];
  const first = sectionAt(viewOf(bytesOf(source, start, SECTION_BYTES)), 0);
  const count = header.getUint16(60, true) || first.size;
  const table = viewOf(bytesOf(source, start, count * SECTION_BYTES));
  const stated = header.getUint16(62, true);
  const { offset, size } = sectionAt(table, (stated === ESCAPE ? first.link : stated) * SECTION_BYTES);
  const names = bytesOf(source, offset, size);
  return entriesOf(table, SECTION_BYTES).map((at) => sectionAt(table, at, nameAt(names, table.getUint32(at, true))));
}

/** Reads the header and the list of sections. Gives nothing for any other file, or ELF of another width or order. */
export function readElf(source: Source): Elf | undefined {
  if (!hasMagic(source, ELF_MAGIC)) return undefined;
  const header = viewOf(bytesOf(source, 0, HEADER_BYTES));
  if (header.getUint8(4) !== 2 || header.getUint8(5) !== 1) return undefined;
  return {
    source,
    abiVersion: header.getUint8(8),
    isRelocatable: header.getUint16(16, true) === 1,
    machine: header.getUint16(18, true),
    flags: header.getUint32(48, true),
    sections: readSections(source, header),
  };
}

export function sectionSource({ source }: Elf, { offset, size }: Section): Source {
  return partOf(source, offset, size);
}

export function sectionBytes(elf: Elf, section: Section | undefined): Uint8Array {
  return section ? bytesOf(sectionSource(elf, section)) : new Uint8Array();
}

/** By default the full table, or the loader's where the file is stripped. */
export function readSymbols(elf: Elf, table?: Section): ElfSymbol[] {
  const ofType = (wanted: number): Section | undefined => elf.sections.find(({ type }) => type === wanted);
  table ??= ofType(SECTION_TYPES.symbols) ?? ofType(SECTION_TYPES.dynamicSymbols);
  if (!table) return [];
  const view = viewOf(sectionBytes(elf, table));
  const names = sectionBytes(elf, elf.sections[table.link]);
  return entriesOf(view, SYMBOL_BYTES).map((at) => ({
    name: nameAt(names, view.getUint32(at, true)),
    isFunction: (view.getUint8(at + 4) & 0xf) === FUNCTION,
    other: view.getUint8(at + 5),
    section: view.getUint16(at + 6, true),
    value: uint64At(view, at + 8),
    size: uint64At(view, at + 16),
  }));
}

export function readRelocations(elf: Elf, section: Section | undefined): Relocation[] {
  const view = viewOf(sectionBytes(elf, section));
  const hasAddend = section?.type === SECTION_TYPES.relocations;
  return entriesOf(view, hasAddend ? 24 : 16).map((at) => ({
    offset: uint64At(view, at),
    symbol: view.getUint32(at + 12, true),
    addend: hasAddend ? view.getInt32(at + 16, true) : 0,
  }));
}

/** The sections of a host's file that hold modules. Relocatable code counts until the linker has made its own of it. */
export function moduleSections({ sections, isRelocatable }: Elf): Section[] {
  const names = [".nv_fatbin", ".hip_fatbin", ...isRelocatable ? ["__nv_relfatbin"] : []];
  return sections.filter(({ name, type }) => names.includes(name) && type !== SECTION_TYPES.noBits);
}

/** Whether it is a cubin or a code object, and not a host's file. */
export function isForGpu({ machine }: Elf): boolean {
  return machine === CUDA_MACHINE || machine === AMDGPU_MACHINE;
}
