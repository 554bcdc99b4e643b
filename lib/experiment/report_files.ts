import { UserError } from "../core/errors.ts";
import type { Findings, FormatOptions } from "../report/findings.ts";
import { chartFiles, type Format, FORMATS } from "../report/formats.ts";
import { judgedOf, withJudged } from "../report/judged.ts";
import {
  checkWritable,
  isSameFile,
  makeFolder,
  readBytes,
  statOf,
  wouldOverwrite,
  writeAtomic,
} from "../system/files.ts";
import { invocation } from "../system/invocation.ts";
import { concealer } from "../system/secrets.ts";
import { note, printText, warn } from "../system/terminal.ts";

const FONT_SIGNATURES = ["\0\x01\0\0", "true", "OTTO", "ttcf"];

/** The file that each format goes to, where `-` is stdout. The values of the report flags fit as they are. */
export interface ReportPaths extends Partial<Record<Format, string>> {
  /** A sweep's JSON, once more. */
  winners?: string;
  /** The folder for the charts. */
  svg?: string;
  /** A font to embed in place of the built-in one. */
  font?: string;
}

/** A file that a flag asks for. */
interface ReportFile {
  format: Format;
  flag: string;
  path: string;
}

function reportFilesOf(reports: ReportPaths): ReportFile[] {
  const { winners } = reports;
  const files = (Object.keys(FORMATS) as Format[]).flatMap((format) => {
    const path = reports[format];
    return path === undefined ? [] : [{ format, flag: `--${format}`, path }];
  });
  return winners === undefined ? files : [{ format: "json", flag: "--winners", path: winners }, ...files];
}

/** Whether a report goes to stdout, which the command must then leave to it. */
export function reportsToStdout(reports: ReportPaths): boolean {
  return reportFilesOf(reports).some(({ path }) => path === "-");
}

function splitPath(path: string): { folder: string; name: string } {
  const nameStart = path.lastIndexOf("/") + 1;
  return { folder: path.slice(0, nameStart) || ".", name: path.slice(nameStart) };
}

/** Also true of two names for a file that is not there yet. */
function isSamePlace(first: string, second: string): boolean {
  if (first === second || isSameFile(first, second)) return true;
  const one = splitPath(first);
  const other = splitPath(second);
  return one.name === other.name && isSameFile(one.folder, other.folder);
}

function fontOf({ font }: ReportPaths): FormatOptions["font"] {
  if (font === undefined) return undefined;
  const bytes = readBytes(font);
  if (FONT_SIGNATURES.includes(String.fromCharCode(...bytes.subarray(0, 4)))) return { file: font, bytes };
  throw new UserError(`--font ${font} is not a font. Give a .ttf, .otf or .ttc file.`);
}

function refusal({ flag, path }: ReportFile, cause: string): UserError {
  return new UserError(`${flag} ${path} ${cause}. Choose another name.`);
}

function checkReportFile(report: ReportFile, earlier: readonly ReportFile[], inputs: readonly string[]): void {
  const { flag, path } = report;
  const rival = earlier.find((other) => isSamePlace(other.path, path));
  if (rival) throw refusal(report, `is also where ${rival.flag} goes`);
  if (path === "") throw refusal(report, "names no file");
  if (path === "-") {
    if (flag === "--pdf" || flag === "--docx") throw refusal(report, "is stdout, which takes only text");
    return;
  }
  if (inputs.some((input) => isSamePlace(input, path))) throw refusal(report, "would overwrite an input");
  checkWritable(path);
}

/**
 * Fails now, before any GPU time is spent, if a report could not be written, or would replace another or one of `inputs`.
 * Among those, `-` is stdin, which the shell's `<` may have taken from a file.
 */
export async function checkReports(reports: ReportPaths, inputs: readonly string[] = []): Promise<void> {
  const wanted = reportFilesOf(reports);
  const files = [...inputs, reports.font ?? "-"].filter((input) => input !== "-");
  wanted.forEach((report, index) => checkReportFile(report, wanted.slice(0, index), files));
  if (reports.svg === "") throw new UserError("--svg is empty. Name a folder.");
  if (reports.svg !== undefined && statOf(reports.svg)?.isDirectory === false) {
    throw new UserError(`--svg ${reports.svg} is a file. Name a folder.`);
  }
  fontOf(reports);
  for (const report of inputs.includes("-") ? wanted : []) {
    if (report.path === "-" || !await wouldOverwrite(report.path, "-")) continue;
    throw refusal(report, "would overwrite an input");
  }
}

function writeReport(path: string, content: string | Uint8Array): void {
  if (path === "-" && typeof content === "string") {
    printText(content);
  } else {
    writeAtomic(path, content);
    note(`wrote ${path}`);
  }
}

/** Writes each report that `reports` names. */
export async function writeReports(findings: Findings, reports: ReportPaths): Promise<void> {
  const files = reportFilesOf(reports);
  if (files.length === 0 && reports.svg === undefined) return;
  const command = invocation()?.map((word) => concealer().text(word));
  const content = withJudged(await findings.content(), judgedOf(findings.sets ?? [], command));
  const options = { font: fontOf(reports), warn };
  for (const { format, path } of files) writeReport(path, await FORMATS[format](content, options));
  if (reports.svg === undefined) return;
  makeFolder(reports.svg);
  for (const [name, svg] of await chartFiles(content)) writeAtomic(`${reports.svg}/${name}`, svg, { durable: false });
  note(`wrote the charts into ${reports.svg}`);
}
