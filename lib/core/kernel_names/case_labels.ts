// Finds the kernels among the names of cases, whichever program or file they came from, and gives them short labels.
import { demangle } from "./demangle.ts";
import { labelKernels } from "./labels.ts";

const LETTERS_IN_TABLES = 72;
const MANGLED = /^(_Z|__nv_static_)/;
/** A template or a namespace. After a slash, it is part of a path, as in pytest's names. */
const CPP = /^[^/]*?(\w<|::)/;
/** Tensile and cuBLAS spell a kernel's settings in one word. */
const ONE_WORD = /^\w+$/;

interface Named {
  name: string;
  label?: string;
}

/** Parts a name from the keys at its end, such as ` grid=64x1x1`, which are never cut. */
function splitKeys(text: string): [stem: string, keys: string] {
  const words = text.split(" ");
  const count = words.findLastIndex((word) => !/^[\w.-]+=/.test(word)) + 1;
  const stem = words.slice(0, count).join(" ");
  return [stem, text.slice(stem.length)];
}

function isLongKernel(text: string, most: number): boolean {
  if (MANGLED.test(text)) return true;
  if (text.length <= most) return false;
  const [stem] = splitKeys(text);
  return stem.length > most / 2 && (CPP.test(stem) || ONE_WORD.test(stem));
}

/** The texts, with a label for each that is a kernel's name, and mangled or longer than `most`. */
export function labelLongKernels(texts: readonly string[], most = LETTERS_IN_TABLES): string[] {
  const long = new Map(texts.filter((text) => isLongKernel(text, most)).map((text) => [text, splitKeys(text)]));
  if (long.size === 0) return [...texts];
  const stems = [...long.values()].map(([stem]) => stem);
  const labels = labelKernels(stems, most);
  const taken = new Set(texts);
  return texts.map((text) => {
    const [stem, keys] = long.get(text) ?? [];
    const label = stem === undefined ? text : `${labels.get(stem)}${keys}`;
    // Another case may have this very label for its name.
    return taken.has(label) ? text : label;
  });
}

function isKernel(name: string): boolean {
  return MANGLED.test(name) || CPP.test(name);
}

/** Relabels, in place, all the cases that one report shows. No two kernels keep the same label. */
export function relabelCases(cases: readonly Required<Named>[]): void {
  // A reader labels one file at a time, so two files may have one label for different kernels.
  const owners = new Map<string, string>();
  const hasClash = cases.some(({ name, label }) => {
    if (label === name || !isKernel(name)) return false;
    if (!owners.has(label)) owners.set(label, name);
    return owners.get(label) !== name;
  });
  const labels = labelLongKernels(cases.map(({ name, label }) => hasClash && isKernel(name) ? name : label));
  cases.forEach((item, i) => item.label = labels[i] ?? item.label);
}

/** A kernel's whole name, where its label leaves some out. */
export function wholeNameOf({ name, label = name }: Named): string | undefined {
  if (label === name || !(isKernel(name) || label.includes("…"))) return undefined;
  const [stem, keys] = splitKeys(name);
  return demangle(stem) + keys;
}
