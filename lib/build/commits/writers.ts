// Tells a file that some code computes from one that it only reads, as far as reading that code shows.
import { literal, splitLines } from "../../core/text.ts";
import { isRecipe, isSource } from "../file_kinds.ts";

/** A file's text. A command line has no path. */
export interface Code {
  path: string;
  text: string;
}

/** Each gives a variable, and what it is made of. */
const ASSIGNMENTS = [
  /^[^=(]*?(\w+)(?:\[\]|: \w+)? *[:?]?=(?!=)(.*)/,
  /(?:#define |\bset\(|\bsn?printf\(|add_argument\(["']--)(\w+)(.*)/,
];
/** What any other call gives is no path. */
const OTHER_CALL = /(?<!join|Path|name|path|resolve|expanduser|format|str|string|get|getenv|suffix)(?<=\w)\(/;
/** A folder is not written as a whole where one file in it is spelled out. */
const NO_FILE_FOLLOWS = String.raw`(?![)}]?/[\w./-]+(?:["'\s;]|$)|["')]*\s*[,/+]\s*["'][\w/-]+\.\w+["'])`;

function writingInShell(name: string, isMakefile: boolean): RegExp {
  const before = String.raw`(>|\s-o|\b(tee|touch|OUTPUT|(cp|mv|clone)( +-\S+)* +\S+) ) *[^\s;|&<]*`;
  return new RegExp(before + name + (isMakefile ? String.raw`|^(?!\s)[^:=]*${name}[^:=]*:(?!=)` : ""));
}

function writingInProgram(name: string): RegExp {
  const savers = String.raw`save(z\w*|txt|_file)?|dump|tofile|to_(csv|pickle|parquet)|ofstream( \w+)?|shelve\.open|` +
    String.raw`[wW]riteFile\w*|File::create|fs::write|rename|os\.replace`;
  const mode = String.raw`["']([wax]b?\+?|rb?\+b?)["']`;
  return new RegExp(
    String.raw`open\(.*${name}.*${mode}|\b(${savers})[({].*${name}|${name}.*\.(write_(text|bytes)|open\(${mode})`,
  );
}

/** Thousands of names may be looked for in thousands of files. */
const wordSets = new WeakMap<Code, ReadonlySet<string>>();

export function mentions(code: Code, name: string): boolean {
  if (/[^\w.-]/.test(name)) return code.text.includes(name);
  const words = wordSets.get(code) ?? new Set(code.text.match(/[\w.-]+/g));
  wordSets.set(code, words);
  return words.has(name) || words.has(`-I${name}`);
}

/** Whether some code writes the file of a name, or files with computed names in the folder. A download does not count. */
export function writes(code: Code, name: string): boolean {
  if (!mentions(code, name)) return false;
  const isProgram = isSource(code.path) || /\.(py|rs|go|jl|ts|m?js)$/.test(code.path) || /^#!.*python/.test(code.text);
  const lines = splitLines(code.text).filter((line) => !/^\s*(#(?!define)|\/\/)|\b(curl|wget)\b/.test(line));
  const [start, end] = isProgram ? [`(?<=["'/])`, `(?=["'/])(?!["']:)`] : [String.raw`(?<![\w.-])`, "(?![\\w.-])"];
  const forms = new Set([start + literal(name) + end]);
  const anyForm = (): string => `(?:${[...forms].join("|")})${NO_FILE_FOLLOWS}`;
  let naming = new RegExp(anyForm());
  for (const line of lines) {
    if (!naming.test(line)) continue;
    const [, variable, value = ""] = ASSIGNMENTS.map((form) => form.exec(line)).find(Boolean) ?? [];
    if (variable === undefined || !naming.test(value) || OTHER_CALL.test(value)) continue;
    forms.add(String.raw`${isProgram ? `(?<![\\w"'])` : "\\$[({]?"}${variable}\b`);
    naming = new RegExp(anyForm());
  }
  // A command line may hold a program too, as after `python -c`.
  const ways = [writingInProgram(anyForm()), ...isProgram ? [] : [writingInShell(anyForm(), isRecipe(code.path))]];
  return lines.some((line) => naming.test(line) && ways.some((way) => way.test(line)));
}
