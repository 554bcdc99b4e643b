// Reads the names of C++ functions in the Itanium ABI, which nvcc and clang use, and writes them as c++filt does.
// The demanglers on npm are WebAssembly, which a pure module cannot load, or too old for lambdas.

function tableOf(text: string): ReadonlyMap<string, string> {
  return new Map(text.split("; ").map((entry) => entry.split(/ (.*)/, 2) as [string, string]));
}

const BUILTINS = tableOf(
  "v void; w wchar_t; b bool; c char; a signed char; h unsigned char; s short; t unsigned short; i int; " +
    "j unsigned int; l long; m unsigned long; x long long; y unsigned long long; n __int128; o unsigned __int128; " +
    "f float; d double; e long double; g __float128; z ...; Dh half; Di char32_t; Ds char16_t; Du char8_t; " +
    "Da auto; Dc decltype(auto); Dn decltype(nullptr); DF16_ _Float16; DF16b std::bfloat16_t",
);
const STANDARD = tableOf(
  "Sa std::allocator; Sb std::basic_string; Ss std::string; Si std::istream; So std::ostream; Sd std::iostream",
);
const UNARY = tableOf("ps +; ng -; ad &; de *; co ~; nt !; pp ++; mm --; sz sizeof ; sZ sizeof...");
const BINARY = tableOf(
  "pl +; mi -; ml *; dv /; rm %; an &; or |; eo ^; ls <<; rs >>; eq ==; ne !=; lt <; gt >; le <=; ge >=; aa &&; " +
    "oo ||; aS =; pL +=; mI -=; mL *=; dV /=; aN &=; oR |=; cl (); ix []; pt ->; cm ,",
);
const SUFFIXES = tableOf("i ; j u; l l; m ul; x ll; y ull");
const MODIFIERS = tableOf("P *; R &; O &&; C  _Complex");
const MOST_LETTERS = 2 ** 20;

// A substitution may be reused under another template, so its parameters stay marks until their function ends.
const PARAMETER = /‹(\d+)›/g;
const EXPANSION = /«([^«»]*)»/g;
/** Where a `*` goes in the type of a function or an array. */
const DECLARATOR = "¤";

/** A template's argument, or a pack of them. */
type Argument = string | string[];

interface Name {
  text: string;
  /** Of its last part, if that is a template. */
  args?: Argument[];
  /** As in ` const`. */
  qualifiers?: string;
  /** A constructor or destructor, which has no return type. */
  isSpecial?: boolean;
}

function listOf(items: readonly Argument[]): string {
  return items.flat().join(", ");
}

function withArguments(text: string, args: readonly Argument[]): string {
  const list = listOf(args);
  return `${text}<${list}${list.endsWith(">") ? " " : ""}>`;
}

function modified(type: string, modifier: string): string {
  const at = type.indexOf(DECLARATOR);
  if (at < 0) return type + modifier;
  const declarator = type[at + 1] === ")" ? modifier + DECLARATOR : `(${modifier}${DECLARATOR})`;
  return type.slice(0, at) + declarator + (type[at + 1] === "[" ? " " : "") + type.slice(at + 1);
}

/** Puts a function's template arguments in place of the marks. */
function resolved(text: string, args: readonly Argument[]): string {
  if (!text.includes("‹")) return text;
  const expand = (_: string, pattern: string): string => {
    const pack = [...pattern.matchAll(PARAMETER)].map(([, index]) => args[Number(index)]).find(Array.isArray);
    const nth = (i: number): Argument[] => args.map((arg) => typeof arg === "string" ? arg : arg[i] ?? "");
    return pack ? listOf(pack.map((_item, i) => resolved(pattern, nth(i)))) : pattern;
  };
  return text.replace(EXPANSION, expand)
    .replace(PARAMETER, (_, index) => listOf([args[Number(index)] ?? "auto"]))
    .replace(/&{3,4}/g, (signs) => signs.slice(2))
    .replace(/, (?=[,)>])/g, "")
    .replaceAll(">>", "> >");
}

class Parser {
  readonly #text: string;
  readonly #substitutions: string[] = [];
  #at = 2;

  constructor(symbol: string) {
    this.#text = symbol;
  }

  /** A name, with the return type and the parameters of a function. */
  encoding(isOutermost: boolean): string {
    const { text, args, qualifiers = "", isSpecial } = this.#name();
    if (this.#at === this.#text.length || this.#sees("E")) return text;
    try {
      const result = args && !isSpecial ? this.#closedType() + " " : "";
      return resolved(`${isOutermost ? result : ""}${text}${this.#parameters()}${qualifiers}`, args ?? []);
    } catch (error) {
      // The name is what people read, so an expression that is too rare for us costs only the parameters.
      if (isOutermost && error instanceof SyntaxError) return `${text}(…)`;
      throw error;
    }
  }

  #fail(): never {
    throw new SyntaxError(`Cannot demangle at letter ${this.#at}`);
  }

  #sees(letters: string): boolean {
    const letter = this.#text[this.#at];
    return letter !== undefined && letters.includes(letter);
  }

  #take(code: string): boolean {
    const isThere = this.#text.startsWith(code, this.#at);
    if (isThere) this.#at += code.length;
    return isThere;
  }

  /** Takes what a sticky pattern matches, and gives its first group. */
  #match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#at;
    const found = pattern.exec(this.#text);
    this.#at += found?.[0].length ?? 0;
    return found?.[1];
  }

  #lookUp(table: ReadonlyMap<string, string>, length: number): string | undefined {
    const found = table.get(this.#text.slice(this.#at, this.#at + length));
    if (found !== undefined) this.#at += length;
    return found;
  }

  #untilEnd<T>(read: () => T): T[] {
    const items: T[] = [];
    while (!this.#take("E")) items.push(read());
    return items;
  }

  #ended(text: string): string {
    return this.#take("E") ? text : this.#fail();
  }

  #remember(text: string): string {
    if (text.length > MOST_LETTERS) this.#fail();
    this.#substitutions.push(text);
    return text;
  }

  /** `_` is 0, `0_` is 1, and so on. */
  #ordinal(radix = 10): number {
    const digits = this.#match(/([\dA-Z]*)_/y) ?? this.#fail();
    return digits === "" ? 0 : parseInt(digits, radix) + 1;
  }

  #identifier(): string {
    const length = Number(this.#match(/(\d+)/y) ?? this.#fail());
    const text = this.#text.slice(this.#at, this.#at += length);
    if (text.length < length) this.#fail();
    // nvcc's names for these hold a hash that changes with every build.
    return /^(_GLOBAL__N|_INTERNAL_?[\da-f]{8}_)/.test(text) ? "(anonymous namespace)" : text;
  }

  #unqualified(): string {
    let text: string;
    this.#take("L");
    if (this.#take("Ul")) {
      const parameters = this.#parameters().replace(PARAMETER, (_, index) => `auto:${Number(index) + 1}`);
      text = `{lambda${this.#ended(parameters)}#${this.#ordinal() + 1}}`;
    } else if (this.#take("Ut")) text = `{unnamed type#${this.#ordinal() + 1}}`;
    else if (this.#sees("0123456789")) text = this.#identifier();
    else text = "operator" + (this.#lookUp(BINARY, 2) ?? this.#lookUp(UNARY, 2) ?? this.#fail());
    while (this.#take("B")) text += `[abi:${this.#identifier()}]`;
    return text;
  }

  #substitution(): string {
    const standard = this.#lookUp(STANDARD, 2);
    if (standard) return standard;
    this.#at++;
    return this.#substitutions[this.#ordinal(36)] ?? this.#fail();
  }

  #qualifiers(): string {
    const codes = this.#match(/(r?V?K?)/y) ?? "";
    return codes.replace(/./g, (code) => ({ r: "restrict ", V: "volatile ", K: "const " })[code] ?? "")
      .split(" ").reverse().join(" ");
  }

  #nested(): Name {
    const qualifiers = this.#qualifiers() + (this.#take("R") ? " &" : this.#take("O") ? " &&" : "");
    let name: Name = { text: this.#take("St") ? "std" : this.#sees("S") ? this.#substitution() : "" };
    let last = name.text;
    while (!this.#take("E")) {
      const scope = name.text === "" ? "" : `${name.text}::`;
      const special = this.#match(/([CD])[0-5]/y);
      if (special) name = { text: `${scope}${special === "D" ? "~" : ""}${last}`, isSpecial: true };
      else if (this.#take("M")) continue;
      else if (this.#take("T")) name = { text: `‹${this.#ordinal()}›` };
      else if (this.#match(/(D[tT])/y)) name = { text: this.#decltype() };
      else if (this.#sees("I")) name = { ...name, ...this.#instance(name.text) };
      else name = { text: scope + (last = this.#unqualified()) };
      if (!this.#sees("E")) this.#remember(name.text);
    }
    return { ...name, qualifiers };
  }

  #local(): Name {
    const scope = this.#ended(this.encoding(false));
    const name = this.#name();
    this.#match(/(_\d|__\d+_)/y);
    return { ...name, text: `${scope}::${name.text}` };
  }

  #name(): Name {
    if (this.#take("N")) return this.#nested();
    if (this.#take("Z")) return this.#local();
    const scope = this.#take("St") ? "std::" : "";
    if (this.#sees("S")) return this.#instance(this.#substitution());
    const text = scope + this.#unqualified();
    return this.#sees("I") ? this.#instance(this.#remember(text)) : { text };
  }

  #instance(template: string): Name {
    if (!this.#take("I")) this.#fail();
    const args = this.#untilEnd(() => this.#argument());
    return { text: withArguments(template, args), args };
  }

  #maybeInstance(text: string): string {
    return this.#sees("I") ? this.#instance(text).text : text;
  }

  #argument(): Argument {
    // Since version 18, clang may say what kind of parameter the argument is for.
    while (this.#take("Tp"));
    if (this.#take("Tn")) this.#type();
    this.#take("Ty");
    if (this.#take("J") || this.#take("I")) return this.#untilEnd(() => this.#argument()).flat();
    if (this.#take("X")) return this.#ended(this.#expression());
    return this.#sees("L") ? this.#expression() : this.#closedType();
  }

  #literal(): string {
    if (this.#match(/(_?Z)/y)) return this.#ended(this.encoding(false));
    const suffix = this.#lookUp(SUFFIXES, 1);
    const type = suffix === undefined ? this.#closedType() : "";
    const value = (this.#match(/(n?[\da-f]*)E/y) ?? this.#fail()).replace("n", "-");
    if (type === "bool") return String(value !== "0");
    return suffix === undefined ? `(${type})${value}` : value + suffix;
  }

  /** What follows `sr`, as in `is_same<T, float>::value`. */
  #member(): string {
    const part = (): string => this.#maybeInstance(this.#identifier());
    const scopes = this.#sees("0123456789") ? this.#untilEnd(part) : [this.#closedType()];
    return [...scopes, part()].join("::");
  }

  #expression(): string {
    const operands = (): string => listOf(this.#untilEnd(() => this.#expression()));
    if (this.#take("L")) return this.#literal();
    if (this.#take("T")) return `‹${this.#ordinal()}›`;
    if (this.#take("fp")) return `{parm#${this.#ordinal() + 1}}`;
    if (this.#take("sr")) return this.#member();
    if (this.#take("sp")) return `«${this.#expression()}»`;
    if (this.#take("st")) return `sizeof (${this.#closedType()})`;
    if (this.#take("cl")) return `${this.#expression()}(${operands()})`;
    if (this.#take("tl")) return `${this.#closedType()}{${operands()}}`;
    if (this.#take("cv")) return `(${this.#closedType()})(${this.#take("_") ? operands() : this.#expression()})`;
    if (this.#take("qu")) return `(${this.#expression()})?(${this.#expression()}):(${this.#expression()})`;
    if (this.#sees("0123456789")) return this.#maybeInstance(this.#identifier());
    const unary = this.#lookUp(UNARY, 2);
    if (unary) return `${unary}(${this.#expression()})`;
    const binary = this.#lookUp(BINARY, 2) ?? this.#fail();
    return `(${this.#expression()})${binary}(${this.#expression()})`;
  }

  #decltype(): string {
    return this.#ended(`decltype (${this.#expression()})`);
  }

  #parameters(): string {
    const types: string[] = [];
    while (this.#at < this.#text.length && !this.#sees("E.")) types.push(this.#closedType());
    return types.length === 1 && types[0] === "void" ? "()" : `(${listOf(types)})`;
  }

  #closedType(): string {
    return this.#type().replace(DECLARATOR, "");
  }

  #type(): string {
    const builtin = this.#lookUp(BUILTINS, 1) ?? this.#lookUp(BUILTINS, 2) ?? this.#lookUp(BUILTINS, 5);
    if (builtin) return builtin;
    if (!this.#sees("S") || this.#text[this.#at + 1] === "t") return this.#remember(this.#newType());
    const known = this.#substitution();
    return this.#sees("I") ? this.#remember(this.#instance(known).text) : known;
  }

  #newType(): string {
    const modifier = this.#lookUp(MODIFIERS, 1);
    if (modifier) return modified(this.#type(), modifier);
    if (this.#sees("rVK")) {
      const qualifiers = this.#qualifiers();
      if (this.#sees("F")) return this.#newType() + qualifiers;
      return this.#type().replace(/ ?¤|$/, (declarator) => qualifiers + declarator);
    }
    if (this.#take("F")) return this.#ended(`${this.#closedType()} ${DECLARATOR}${this.#parameters()}`);
    if (this.#take("A")) {
      const size = this.#match(/(\d*)_/y) ?? this.#expression() + (this.#match(/()_/y) ?? this.#fail());
      return this.#type().replace(/ ¤|$/, ` ${DECLARATOR}[${size}]`);
    }
    if (this.#take("M")) {
      const owner = this.#closedType();
      const type = this.#type();
      return modified(type, `${type.includes(DECLARATOR) ? "" : " "}${owner}::*`);
    }
    if (this.#take("T")) {
      const parameter = `‹${this.#ordinal()}›`;
      return this.#sees("I") ? this.#instance(this.#remember(parameter)).text : parameter;
    }
    if (this.#take("Dp")) return `«${this.#closedType()}»`;
    if (this.#match(/(D[tT])/y)) return this.#decltype();
    const lanes = this.#match(/Dv(\d+)_/y);
    if (lanes) return `${this.#closedType()} __vector(${lanes})`;
    // A vendor's own type, such as __bf16, and a vendor's qualifier, such as an address space.
    if (this.#take("u")) return this.#identifier();
    const qualifier = this.#match(/(U)(?=\d)/y) && this.#identifier();
    return qualifier ? `${this.#closedType()} ${qualifier}` : this.#name().text;
  }
}

/**
 * A kernel's name as its source has it, without the hashes that change from build to build. A name that is not mangled,
 * or that cannot be read, comes back as it is.
 */
export function demangle(symbol: string): string {
  // nvcc gives a static kernel of relocatable code a prefix, and AMD's tools add the suffix of its descriptor.
  const bare = symbol.replace(/^__nv_static_\d+__\w*?_(?=_Z)/, "").replace(/\.kd$/, "");
  if (!bare.startsWith("_Z")) return bare;
  try {
    return new Parser(bare).encoding(true);
  } catch (error) {
    // A RangeError is a name that nests deeper than the stack.
    if (error instanceof SyntaxError || error instanceof RangeError) return bare;
    throw error;
  }
}
