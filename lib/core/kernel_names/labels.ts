// Short labels for kernels, whose names run to thousands of letters and may differ in one number deep inside.
import { groupBy } from "../collections.ts";
import { numberedNames, printable, shorten } from "../text.ts";
import { demangle } from "./demangle.ts";

/** A word, with its arguments if they are few and plain, as in `GemmShape<128, 64, 32>`. */
const PIECE = /[^\s<>,:]+(?:<[^<>]{0,32}>)?/g;
/** Libraries such as Tensile spell a kernel's settings in one long word, which is then cut at its underscores. */
const LONGEST_WORD = 56;

interface Piece {
  text: string;
  start: number;
}

/** A text, and the pieces of it that its label shows. */
interface Draft {
  pieces: readonly Piece[];
  kept: Set<number>;
}

/** Drops what stands in round or curly brackets, such as parameters and lambdas, however deep they nest. */
function withoutBrackets(text: string): string {
  let depth = 0;
  return text.replace(/[({]|[)}]|[^(){}]+/g, (part) => {
    if (part === "(" || part === "{") depth++;
    else if (part === ")" || part === "}") depth = Math.max(0, depth - 1);
    else if (depth === 0) return part;
    return "";
  });
}

/** A C++ name without its return type, namespaces and parameters. A lambda goes by the function that it is in. */
function compact(name: string): string {
  if (!/::|<|\w\(|^void /.test(name)) return name;
  const bare = withoutBrackets(name.replace(/(\(anonymous namespace\)|<unnamed>)::/g, ""))
    .replace(/::(operator( const)?(?!\w)|(?![\w~]))| \[clone [^\]]*\]/g, "")
    .replace(/\b\w+::/g, "")
    .replace(/\b(\d+)u?l{0,2}\b/g, "$1")
    .replaceAll(" >", ">");
  return bare.replace(/^(void|enable_if<.*?>::type) /, "").trim() || name;
}

function piecesOf(text: string): Piece[] {
  return [...text.matchAll(PIECE)].flatMap(({ 0: word, index: start }) => {
    if (word.length <= LONGEST_WORD || word.includes("<")) return { text: word, start };
    return [...word.matchAll(/(?:^_+)?[^_]+/g)].map((part) => ({ text: part[0], start: start + part.index }));
  });
}

/** Keeps the first piece in which the drafts differ, and goes on among those that are still alike. */
function keepDifferences(drafts: readonly Draft[]): void {
  const open = [{ alike: drafts, from: 0 }];
  for (const { alike, from } of open) {
    const textAt = (draft: Draft, index: number): string | undefined => draft.pieces[index]?.text;
    const [first, ...others] = alike;
    if (!first || others.length === 0) continue;
    let at = from;
    while (at < first.pieces.length && others.every((other) => textAt(other, at) === textAt(first, at))) at++;
    for (const [text, group] of groupBy(alike, (draft) => textAt(draft, at))) {
      if (text === undefined) continue;
      for (const { kept } of group) kept.add(at);
      open.push({ alike: group, from: at + 1 });
    }
  }
}

/** The kept pieces of `text`, with an ellipsis for each run of the others. */
function excerpt(text: string, { pieces, kept }: Draft): string {
  const parts = [...kept].sort((a, b) => a - b).map((index) => {
    const { text: piece, start } = pieces[index]!;
    const next = pieces[index + 1];
    if (!next || kept.has(index + 1)) return text.slice(start, next?.start);
    return `${piece}${text[start + piece.length] === "<" ? "<" : ""}…`;
  });
  const label = parts.join("");
  return label.endsWith("…") && text.endsWith(">") ? `${label}>` : label;
}

/** Fills the room that is left. The rarest pieces say the most, as `MulFunctor` does beside `float`. */
function fill(text: string, draft: Draft, uses: ReadonlyMap<string, number>, most: number): string {
  const { pieces, kept } = draft;
  const shown = new Set([...kept].map((index) => pieces[index]?.text));
  const usesOf = (index: number): number => uses.get(pieces[index]!.text) ?? 0;
  let label = excerpt(text, draft);
  for (const index of [...pieces.keys()].sort((a, b) => usesOf(a) - usesOf(b))) {
    const piece = pieces[index]!.text;
    // A number says nothing away from the word before it.
    const isLost = !/^[A-Za-z_]/.test(piece) && !kept.has(index - 1);
    if (shown.has(piece) || isLost || label.length + piece.length + 4 > most) continue;
    shown.add(piece);
    kept.add(index);
    label = excerpt(text, draft);
  }
  return label;
}

function cutToFit(texts: readonly string[], most: number): string[] {
  if (texts.every((text) => text.length <= most)) return [...texts];
  const drafts = texts.map((text) => ({ pieces: piecesOf(text), kept: new Set([0]) }));
  keepDifferences(drafts);
  const uses = new Map<string, number>();
  for (const { pieces } of drafts) {
    for (const piece of new Set(pieces.map(({ text }) => text))) uses.set(piece, (uses.get(piece) ?? 0) + 1);
  }
  return texts.map((text, i) => {
    const draft = drafts[i]!;
    return text.length <= most || draft.pieces.length === 0 ? text : fill(text, draft, uses, most);
  });
}

/** For names that differ only in what {@link compact} drops: the words that tell each from the others. */
function tellingWords(names: readonly string[]): string[] {
  const drafts = names.map((name): Draft => {
    const words = name.match(/#?\w+[*&]*/g) ?? [];
    // A lambda's parameters say more than its number.
    const ordered = [...words.filter((word) => word[0] !== "#"), ...words.filter((word) => word[0] === "#")];
    return { pieces: ordered.map((text) => ({ text, start: 0 })), kept: new Set() };
  });
  keepDifferences(drafts);
  return drafts.map(({ pieces, kept }) => [...kept].map((index) => pieces[index]?.text).join(" "));
}

/**
 * A label for each kernel, by its name, which may be mangled or not. No two names get the same label. A label has at
 * most `most` letters, or up to twice that where what tells it from the others needs them.
 */
export function labelKernels(names: Iterable<string>, most = 72): Map<string, string> {
  const kernels = [...new Set(names)].map((name) => {
    const whole = printable(demangle(name));
    return { name, whole, label: compact(whole) };
  });
  const labels = cutToFit(kernels.map(({ label }) => label), most);
  kernels.forEach((kernel, i) => kernel.label = labels[i]!);
  for (const alike of groupBy(kernels, ({ label }) => label).values()) {
    if (alike.length === 1) continue;
    tellingWords(alike.map(({ whole }) => whole)).forEach((words, i) => alike[i]!.label += words && ` [${words}]`);
  }
  const numbered = numberedNames(kernels.map(({ label }) => shorten(label, 2 * most)));
  return new Map(kernels.map(({ name }, i) => [name, numbered[i]!]));
}

/** Gives the cases whose names are kernels' their short labels. */
export function labelKernelCases<Case extends { name: string }>(cases: readonly Case[]): (Case & { label?: string })[] {
  const labels = labelKernels(cases.map(({ name }) => name));
  return cases.map((item) => ({ ...item, label: labels.get(item.name) }));
}
