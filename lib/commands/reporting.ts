import type { Arguments, Values } from "../cli/command.ts";
import type { Comparison } from "../compare/types.ts";
import { UserError } from "../core/errors.ts";
import type { ResultSet } from "../core/result_set.ts";
import { chartFiles, type Format, type FormatOptions, FORMATS } from "../report/formats.ts";
import { checkWritable, isSameFile, makeFolder, readBytes, statOf, writeAtomic } from "../system/files.ts";
import { wouldOverwrite } from "../system/stdin.ts";
import { note, printText, warn } from "../system/terminal.ts";

const FONT_SIGNATURES = ["\0\x01\0\0", "true", "OTTO", "ttcf"];
const FILE = { type: "text", metavar: "FILE" } as const;

/** The flags of every command that draws charts. */
export const CHART_ARGUMENTS = {
  svg: { flags: ["--svg"], type: "text", metavar: "DIR", help: "save each chart as SVG in this folder" },
  font: { ...FILE, flags: ["--font"], help: "a font for the PDF and the DOCX's charts, for letters such as CJK" },
} as const satisfies Arguments;

/** The flags of every command that writes reports. */
export const REPORT_ARGUMENTS = {
  html: { ...FILE, flags: ["--html"], help: "write a page that works offline" },
  pdf: { ...FILE, flags: ["--pdf"], help: "write a PDF" },
  docx: { ...FILE, flags: ["--docx"], help: "write a Word document" },
  markdown: { ...FILE, flags: ["--markdown"], help: "write Markdown that fits a pull-request comment; - is stdout" },
  junit: { ...FILE, flags: ["--junit"], help: "write JUnit XML for CI; - is stdout" },
  csv: { ...FILE, flags: ["--csv"], help: "write the comparison as CSV; - is stdout" },
  json: { ...FILE, flags: ["--json"], help: "write the comparison as JSON; - is stdout" },
  ...CHART_ARGUMENTS,
} as const satisfies Arguments;

export type ReportFlags = Partial<Values<typeof REPORT_ARGUMENTS>>;

function outputsOf(flags: ReportFlags): [Format, string][] {
  return (Object.keys(FORMATS) as Format[]).flatMap((format) => {
    const path = flags[format];
    return path === undefined ? [] : [[format, path]];
  });
}

/** Whether a report goes to stdout, which the command must then leave to it. */
export function reportsToStdout(flags: ReportFlags): boolean {
  return outputsOf(flags).some(([, path]) => path === "-");
}

/** Also true of two names for a file that is not there yet. */
function isSamePlace(first: string, second: string): boolean {
  if (first === second || isSameFile(first, second)) return true;
  const [a, b] = [first, second].map((path) => /^(.*\/)?([^/]*)$/s.exec(path)!);
  return a![2] === b![2] && isSameFile(a![1] ?? ".", b![1] ?? ".");
}

function fontOf({ font }: ReportFlags): FormatOptions["font"] {
  if (font === undefined) return undefined;
  const bytes = readBytes(font);
  if (FONT_SIGNATURES.includes(String.fromCharCode(...bytes.subarray(0, 4)))) return { file: font, bytes };
  throw new UserError(`--font ${font} is not a font. Give a .ttf, .otf or .ttc file.`);
}

/** Fails now if a report could not be written, or would replace another or one of `inputs`. */
export function checkReportPaths(flags: ReportFlags, inputs: readonly string[]): void {
  const outputs = outputsOf(flags);
  const kept = [...inputs, flags.font ?? "-"].filter((input) => input !== "-");
  outputs.forEach(([format, path], index) => {
    const refuse = (cause: string): never => {
      throw new UserError(`--${format} ${path} ${cause}. Choose another name.`);
    };
    const [rival] = outputs.slice(0, index).find(([, other]) => isSamePlace(other, path)) ?? [];
    if (rival) refuse(`is also where --${rival} goes`);
    if (path === "") refuse("names no file");
    if (path === "-") {
      return void ((format === "pdf" || format === "docx") && refuse("is stdout, which takes only text"));
    }
    if (kept.some((input) => isSamePlace(input, path))) refuse("would overwrite an input");
    checkWritable(path);
  });
  if (flags.svg === "") throw new UserError("--svg is empty. Name a folder.");
  if (flags.svg !== undefined && statOf(flags.svg)?.isDirectory === false) {
    throw new UserError(`--svg ${flags.svg} is a file. Name a folder.`);
  }
  fontOf(flags);
}

/** Fails if a report would replace the file that the shell's `<` gave as stdin. */
export async function checkStdinIsKept(flags: ReportFlags): Promise<void> {
  for (const [format, path] of outputsOf(flags)) {
    if (path === "-" || !await wouldOverwrite(path, "-")) continue;
    throw new UserError(`--${format} ${path} would overwrite an input. Choose another name.`);
  }
}

/** Writes each report that the flags ask for. `sets` adds those that are in no comparison, such as a single run. */
export async function writeReports(
  comparisons: readonly Comparison[],
  flags: ReportFlags,
  { sets = [], measure }: { sets?: readonly ResultSet[]; measure?: "median" | "mean" } = {},
): Promise<void> {
  const results = { comparisons, sets, measure };
  const options = { font: fontOf(flags), warn };
  for (const [format, path] of outputsOf(flags)) {
    if (comparisons.length === 0 && ["json", "csv", "junit"].includes(format)) {
      warn(`--${format} shows only comparisons, and there is none. --html and --markdown show a single set.`);
    }
    const content = await FORMATS[format](results, options);
    if (path === "-" && typeof content === "string") printText(content);
    else {
      writeAtomic(path, content);
      note(`wrote ${path}`);
    }
  }
  if (flags.svg === undefined) return;
  makeFolder(flags.svg);
  for (const [name, svg] of await chartFiles(results)) writeAtomic(`${flags.svg}/${name}`, svg, { durable: false });
  note(`wrote the charts into ${flags.svg}`);
}
