import { checkLineLength } from "../core/limits.ts";
import { quoted } from "../core/text.ts";
import { endOfWord, finderOf, skipBlanks, spells, textOf } from "./bytes.ts";
import { damageAt, type Descriptor, type Listing, literalAt, unquoted, valueAt } from "./listing.ts";
import { type Rule, RULES } from "./rules.ts";
import { Sieve } from "./sieve.ts";
import { type FunctionLines, Sites } from "./sites.ts";

const QUOTE = 34;
const COMMA = 44;
const DASH = 45;
const DOT = 46;
const COLON = 58;
const SEMICOLON = 59;

/** A name to look for, and its place in its table. */
interface Word {
  name: string;
  index: number;
}

const rulesOf = (...places: Rule["place"][]): Word[] =>
  RULES.flatMap(({ place, name }, index) => places.includes(place) ? [{ name, index }] : []);
const findSymbolRule = finderOf(rulesOf("symbol", "maximum"));
const findDescriptorRule = finderOf(rulesOf("descriptor"));
const findMetadataRule = finderOf(rulesOf("metadata"));

const DIRECTIVES = [
  ".set",
  ".file",
  ".ident",
  ".amdgcn_target",
  ".amdhsa_code_object_version",
  ".amdhsa_kernel",
  ".end_amdhsa_kernel",
  ".amdgpu_metadata",
  ".end_amdgpu_metadata",
] as const;
const findDirective = finderOf(DIRECTIVES.map((name, index) => ({ name, index })));

/** Every word that a line of interest can start with. */
const WORDS = [...DIRECTIVES, ...RULES.map(({ name }) => name), "amdhsa.", "NumVgprs", "ScratchSize", "Function"];

const CHECKSUM = /^(\s+\d+\s+"(?:[^"\\]|\\.){0,4096}"(\s+"(?:[^"\\]|\\.){0,4096}")?)(\s+md5\s+0x[\da-fA-F]+)/;

/** Walks over a file once. Only the few lines that matter are decoded or remembered. */
class Scanner {
  readonly listing: Listing;
  readonly #bytes: Uint8Array;
  readonly #now: Sieve;
  #openDescriptor: Descriptor | undefined;
  /** The kernel whose closing comments are still to come. */
  #commented: Descriptor | undefined;
  #lastFunction: FunctionLines | undefined;
  /** `itemIndent` is the column of the dash that starts a kernel's item. */
  #metadata: { line: number; inKernels: boolean; itemIndent?: number; item: FunctionLines } | undefined;

  constructor(source: Uint8Array, file: string) {
    this.#bytes = source;
    this.#now = new Sieve(source, WORDS);
    this.listing = {
      file,
      source,
      targets: [],
      codeObjectVersion: undefined,
      sites: new Sites(),
      descriptors: [],
      items: [],
      functions: new Map(),
      signed: false,
      checksums: [],
    };
  }

  run(): void {
    while (this.#now.next()) this.#readLine();
    this.#refuseOpenBlock();
  }

  #readLine(): void {
    const bytes = this.#bytes;
    const { first: at, end } = this.#now;
    if (bytes[at] === SEMICOLON) return this.#readComment(skipBlanks(bytes, at + 1, end));
    const wordEnd = endOfWord(bytes, at, end);
    const directive = findDirective(bytes, at, wordEnd);
    if (directive) return this.#readDirective(directive.name, at, wordEnd);
    if (this.#metadata) return this.#readMetadata(at, wordEnd);
    const rule = this.#openDescriptor && findDescriptorRule(bytes, at, wordEnd);
    if (rule) this.#addSite(rule, this.#openDescriptor!, wordEnd);
  }

  #readDirective(name: typeof DIRECTIVES[number], at: number, wordEnd: number): void {
    const { listing } = this;
    const line = this.#now.line;
    checkLineLength(this.#now.end - at, { file: listing.file, line });
    switch (name) {
      case ".set":
        return this.#readSet(skipBlanks(this.#bytes, wordEnd, this.#now.end));
      case ".file":
        return this.#readFile(at, wordEnd);
      case ".ident":
        listing.signed = true;
        return;
      case ".amdgcn_target":
        listing.targets.push({ text: unquoted(this.#rest(wordEnd)), line });
        return;
      case ".amdhsa_code_object_version":
        listing.codeObjectVersion = this.#literal(wordEnd);
        return;
      case ".amdhsa_kernel":
        this.#refuseOpenBlock();
        this.#commented = undefined;
        this.#openDescriptor = {
          name: unquoted(this.#rest(wordEnd)),
          line,
          last: -1,
          before: { start: listing.descriptors.at(-1)?.before.end ?? 0, end: this.#now.start },
          closing: { line, start: this.#now.start },
          scratchComment: undefined,
          vgprComment: undefined,
        };
        listing.descriptors.push(this.#openDescriptor);
        return;
      case ".end_amdhsa_kernel":
        if (this.#openDescriptor) this.#openDescriptor.closing = { line, start: this.#now.start };
        // A patch's note of the frame lies within the descriptor, and comes before any comment after it.
        this.#commented = this.#openDescriptor?.scratchComment === undefined ? this.#openDescriptor : undefined;
        this.#openDescriptor = undefined;
        return;
      case ".amdgpu_metadata":
        this.#refuseOpenBlock();
        this.#metadata = { line, inKernels: false, item: this.#newGroup("") };
        return;
      case ".end_amdgpu_metadata":
        this.#metadata = undefined;
    }
  }

  #readSet(at: number): void {
    const bytes = this.#bytes;
    const end = this.#now.end;
    const nameEnd = bytes[at] === QUOTE
      ? at + 2 + bytes.subarray(at + 1, end).indexOf(QUOTE)
      : endOfWord(bytes, at, end);
    const comma = skipBlanks(bytes, nameEnd, end);
    if (comma === end || bytes[comma] !== COMMA) return;
    let dot = nameEnd - 1;
    while (dot > at && bytes[dot] !== DOT) dot--;
    const rule = dot > at && comma === nameEnd ? findSymbolRule(bytes, dot + 1, nameEnd) : undefined;
    if (rule && (RULES[rule.index]!.place === "symbol" || spells(bytes, at, dot, "amdgpu"))) {
      this.#addSite(rule, this.#functionNamed(at, dot), comma + 1);
    }
  }

  #functionNamed(start: number, end: number): FunctionLines {
    if (this.#lastFunction && spells(this.#bytes, start, end, this.#lastFunction.name)) return this.#lastFunction;
    const { functions } = this.listing;
    const name = textOf(this.#bytes, { start, end });
    if (!functions.has(name)) functions.set(name, this.#newGroup(name));
    return this.#lastFunction = functions.get(name)!;
  }

  #readFile(at: number, wordEnd: number): void {
    // One character for each byte keeps the offsets true.
    const text = new TextDecoder("latin1").decode(this.#bytes.subarray(wordEnd, this.#now.end));
    const [, names, secondName, checksum] = CHECKSUM.exec(text) ?? [];
    if (!names || !checksum) return;
    const start = wordEnd + names.length;
    const usual = at > this.#now.start && secondName !== undefined;
    this.listing.checksums.push({ start, end: start + checksum.length, line: this.#now.line, usual });
  }

  #readComment(at: number): void {
    const bytes = this.#bytes;
    const kernel = this.#openDescriptor ?? this.#commented;
    if (!kernel) return;
    const wordEnd = endOfWord(bytes, at, this.#now.end);
    if (spells(bytes, at, wordEnd, "NumVgprs")) {
      kernel.vgprComment = this.#literal(wordEnd + 1) === undefined ? "expression" : "number";
    } else if (spells(bytes, at, wordEnd, "ScratchSize")) {
      kernel.scratchComment = this.#literal(wordEnd + 1);
      this.#commented = undefined;
    } else if (spells(bytes, at, this.#now.end, "Function info:")) {
      this.#commented = undefined;
    }
  }

  #readMetadata(at: number, wordEnd: number): void {
    const bytes = this.#bytes;
    const end = this.#now.end;
    const metadata = this.#metadata!;
    if (bytes[at] === DASH && wordEnd === at + 1) {
      const indent = at - this.#now.start;
      if (metadata.inKernels) metadata.itemIndent ??= indent;
      if (metadata.inKernels && indent === metadata.itemIndent) {
        metadata.item = this.#newGroup("");
        this.listing.items.push(metadata.item);
      }
      at = skipBlanks(bytes, wordEnd, end);
      wordEnd = endOfWord(bytes, at, end);
    }
    if (bytes[wordEnd] !== COLON) return;
    if (spells(bytes, at, at + 7, "amdhsa.")) metadata.inKernels = spells(bytes, at, wordEnd, "amdhsa.kernels");
    const rule = findMetadataRule(bytes, at, wordEnd);
    if (rule?.name === ".symbol") {
      const symbol = unquoted(this.#rest(wordEnd + 1));
      if (symbol.endsWith(".kd")) metadata.item.name = symbol.slice(0, -3);
    } else if (rule) this.#addSite(rule, metadata.item, wordEnd + 1);
  }

  #rest(start: number): string {
    return valueAt(this.#bytes, { start, end: this.#now.end });
  }

  #newGroup(name: string): FunctionLines {
    return { name, line: this.#now.line, last: -1 };
  }

  #addSite(rule: Word, group: FunctionLines, start: number): void {
    this.listing.sites.add(group, rule.index, this.#now.line, start, this.#now.end);
  }

  #literal(start: number): number | undefined {
    return literalAt(this.#bytes, { start, end: this.#now.end });
  }

  #refuseOpenBlock(): void {
    const kernel = this.#openDescriptor;
    if (kernel) {
      throw damageAt(this.listing, kernel.line, `the descriptor of ${quoted(kernel.name)} has no .end_amdhsa_kernel`);
    }
    if (this.#metadata) throw damageAt(this.listing, this.#metadata.line, "the metadata has no .end_amdgpu_metadata");
  }
}

/** Finds the lines that the rules know in assembly with LF line ends. */
export function scanAssembly(source: Uint8Array, file: string): Listing {
  const scanner = new Scanner(source, file);
  scanner.run();
  return scanner.listing;
}
