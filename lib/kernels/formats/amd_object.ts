// AMD's code objects, from version 4 on.
import { decodeMulti } from "npm:@msgpack/msgpack@3.1.3";
import { roundUp } from "../../asm/processors.ts";
import { demangle } from "../../core/kernel_names/demangle.ts";
import type { Facts, Kernel } from "../facts.ts";
import { readAmdMetadata } from "./amd_metadata.ts";
import { type Body, codeHasher } from "./code_hash.ts";
import { type Elf, type ElfSymbol, readRelocations, readSymbols, SECTION_TYPES, sectionBytes } from "./elf.ts";
import { bytesOf, Damage, sourceOf, viewOf } from "./source.ts";

const METADATA_NOTE = 32;
const DESCRIPTOR_RSRC1 = 48;
/** `s_getpc_b64` on gfx9, on gfx10 and from gfx11 on, without its register. */
const GET_PC = [0xbe801c00, 0xbe801f00, 0xbe804700];
/** `s_add_u32` of a literal, and gfx1250's `s_add_nc_u64` of a wide one, without their registers. */
const ADD_LITERAL = [0x8000ff00, 0xa980fe00];
const ADD_CARRY_LITERAL = 0x8200ff00;
/** Words of waits and sign extension may stand between the parts of an address. */
const MOST_WORDS_BETWEEN = 4;

/** The symbol that an address falls in, and how far in. */
interface Place {
  symbol: ElfSymbol;
  offset: number;
}

function metadataOf(elf: Elf): unknown[] {
  return elf.sections.filter(({ type }) => type === SECTION_TYPES.notes).flatMap((section) => {
    const notes = sectionBytes(elf, section);
    const view = viewOf(notes);
    const found: unknown[] = [];
    for (let at = 0; at < notes.length;) {
      const start = at + 12 + roundUp(view.getUint32(at, true), 4);
      const note = bytesOf(sourceOf(notes), start, view.getUint32(at + 4, true));
      try {
        if (view.getUint32(at + 8, true) === METADATA_NOTE) found.push(...decodeMulti(note));
      } catch {
        throw new Damage("its metadata is not MessagePack");
      }
      at = start + roundUp(note.length, 4);
    }
    return found;
  });
}

function symbolBytes(elf: Elf, { section, value, size }: ElfSymbol): Uint8Array {
  const holder = elf.sections[section];
  if (!holder || value < holder.address) throw new Damage("a symbol lies in no section");
  return bytesOf(elf.source, holder.offset + value - holder.address, size);
}

/** Gives a function that says where an address in a function's code leads. `at` is where its literal stands. */
function placeFinder(
  elf: Elf,
  symbols: readonly ElfSymbol[],
): (from: ElfSymbol, at: number, to: number) => Place | undefined {
  // In an object that is not linked, each section counts its addresses from 0.
  const keyOf = (section: number, address: number): number => (elf.isRelocatable ? section * 2 ** 32 : 0) + address;
  const startOf = ({ section, value }: ElfSymbol): number => keyOf(section, value);
  const sized = symbols.filter(({ size }) => size > 0).sort((a, b) => startOf(a) - startOf(b));
  const relocated = new Map<number, Place>();
  for (const section of elf.sections.filter(({ type }) => type === SECTION_TYPES.relocations)) {
    const named = elf.isRelocatable ? symbols : readSymbols(elf, elf.sections[section.link]);
    for (const { offset, symbol, addend } of readRelocations(elf, section)) {
      if (named[symbol]) relocated.set(keyOf(section.info, offset), { symbol: named[symbol], offset: addend });
    }
  }
  function holderOf(key: number): Place | undefined {
    let low = 0;
    for (let high = sized.length; high - low > 1;) {
      const middle = low + high >> 1;
      if (startOf(sized[middle]!) <= key) low = middle;
      else high = middle;
    }
    const symbol = sized[low];
    const offset = symbol ? key - startOf(symbol) : -1;
    return symbol && offset >= 0 && offset < symbol.size ? { symbol, offset } : undefined;
  }
  return (from, at, to) => {
    // The second look finds an entry of the global offset table.
    if (!elf.isRelocatable) return holderOf(to) ?? relocated.get(to);
    const place = relocated.get(keyOf(from.section, at));
    if (!place) return holderOf(keyOf(from.section, to));
    // A local function is named by its section. The addend makes up for the literal's distance from the counter.
    return place.symbol.name === "" ? holderOf(startOf(place.symbol) + place.offset - (at - to)) : place;
  };
}

/**
 * Code finds functions and variables by their distance from itself, which changes when any other kernel grows. So each
 * such distance is replaced by the name of what it leads to.
 */
function bodyOf(elf: Elf, symbol: ElfSymbol, placeOf: ReturnType<typeof placeFinder>): Body<ElfSymbol> {
  const code = new Uint8Array(symbolBytes(elf, symbol));
  const view = viewOf(code);
  const literalAfter = (start: number, opcodes: readonly number[]): number | undefined => {
    const end = Math.min(code.length - 8, start + 4 * MOST_WORDS_BETWEEN);
    for (let at = start; at <= end; at += 4) {
      if (opcodes.includes((view.getUint32(at, true) & 0xff80ff00) >>> 0)) return at + 4;
    }
    return undefined;
  };
  const places: Place[] = [];
  for (let counter = 4; counter <= code.length; counter += 4) {
    if (!GET_PC.includes((view.getUint32(counter - 4, true) & 0xff80ffff) >>> 0)) continue;
    const low = literalAfter(counter, ADD_LITERAL);
    const place = low && placeOf(symbol, symbol.value + low, symbol.value + counter + view.getInt32(low, true));
    if (!place) continue;
    places.push(place);
    const high = literalAfter(low + 4, [ADD_CARRY_LITERAL]) ?? low;
    for (const at of [low, high]) view.setUint32(at, 0);
  }
  const names = places.map(({ symbol: other, offset }) => `${other.isFunction ? "" : demangle(other.name)}+${offset}`);
  const callees = places.map((place) => place.symbol).filter((other) => other.isFunction && other.size > 0);
  return { parts: [code, names.join()], callees };
}

/** The descriptor counts VGPRs in blocks, whose size depends on the processor. */
function allocatedRegistersOf({ target, waveSize }: Facts, descriptor: Uint8Array): number {
  const blocks = (viewOf(descriptor).getUint32(DESCRIPTOR_RSRC1, true) & 0x3f) + 1;
  if (target.startsWith("gfx125")) return 16 * blocks;
  return (waveSize === 32 || /^gfx9(0a|[45]\d|-4)/.test(target) ? 8 : 4) * blocks;
}

export function readAmdObject(elf: Elf): Kernel[] {
  const symbols = readSymbols(elf);
  const byName = new Map(symbols.map((symbol) => [symbol.name, symbol]));
  const placeOf = placeFinder(elf, symbols);
  const hashOf = codeHasher("bin", (symbol: ElfSymbol) => bodyOf(elf, symbol, placeOf));
  return metadataOf(elf).flatMap((metadata) => readAmdMetadata(metadata)).map((facts) => {
    const code = byName.get(facts.name);
    const descriptor = byName.get(`${facts.name}.kd`);
    return {
      ...facts,
      allocatedRegisters: descriptor && allocatedRegistersOf(facts, symbolBytes(elf, { ...descriptor, size: 64 })),
      // Assembly that people write may give its kernel no size.
      code: code?.size ? hashOf(code) : undefined,
    };
  });
}
