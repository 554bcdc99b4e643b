// Says what is wrong with a side.
import { relative } from "node:path";
import { processFailure, type ProcessResult } from "../core/process_result.ts";
import type { Cause } from "../core/process_record.ts";
import { listSome, shorten } from "../core/text.ts";
import type { Difference, Mismatch, Raised, Step } from "./messages.ts";

const DOING = { load: "while loading", inputs: "while making the inputs", call: "in a call", check: "while checked" };
const FRAME = /^ {2}File "(.+)", line (\d+) in /gm;

function shortNumber(text: string): string {
  return /^-?\d+\.\d{8}/.test(text) ? String(Number(Number(text).toPrecision(8))) : text;
}

function shortPlace(place: string, cwd: string): string {
  return place.startsWith(`${cwd}/`) ? relative(cwd, place) : place;
}

function describeShare({ wrong, size }: Difference): string {
  const percent = Number((100 * wrong / size).toPrecision(3));
  return `${wrong} of ${size} elements (${percent}%)`;
}

function describeFinding(mismatch: Mismatch): string {
  const { path } = mismatch;
  if (mismatch.kind === "structure") {
    return `${path} is ${mismatch.got ?? "absent"}, and the reference's is ${mismatch.expected ?? "absent"}`;
  }
  const element = mismatch.index.length > 0 ? `${path} at [${mismatch.index.join(", ")}]` : path;
  const [got, expected] = [mismatch.got, mismatch.expected].map(shortNumber);
  if (mismatch.kind === "touched") {
    return `it changed ${element} from ${expected} to ${got}, in an array that the reference leaves alone; ` +
      `${describeShare(mismatch)} changed`;
  }
  const allowed = mismatch.allowed > 0 ? ` ± ${Number(mismatch.allowed.toPrecision(2))}` : "";
  return `${element} is ${got}, and should be ${expected}${allowed}; ${describeShare(mismatch)} wrong`;
}

export function describeMismatch(mismatch: Mismatch): string {
  const inputs = mismatch.inputs.length > 0 ? `; input: ${listSome(mismatch.inputs, 4)}` : "";
  return describeFinding(mismatch) + inputs;
}

export function describeRaised({ message, at, code, doing }: Raised, cwd: string): Cause {
  const line = code ? ` (${shorten(code, 100)})` : "";
  const where = at === null ? "" : `${shortPlace(at, cwd)}${line}: `;
  return { cause: doing === "load" ? "load" : "exception", detail: where + shorten(message, 400) };
}

/** For a process that ended in the middle of a step. Python has then printed its stack, the innermost frame first. */
export function describeEnd(
  result: ProcessResult,
  step: Step,
  { files, cwd }: { files: readonly string[]; cwd: string },
): Cause {
  const [, file, line] = [...result.stderr.matchAll(FRAME)].find(([, path = ""]) => files.includes(path)) ?? [];
  const at = file === undefined ? step.at : `${file}:${line}`;
  const where = at === null ? "" : `${shortPlace(at, cwd)}: `;
  const ending = processFailure({ ...result, stdout: "", stderr: "" });
  return {
    cause: ending?.cause ?? "exit",
    detail: `${where}${ending?.detail ?? "the process ended"}, ${DOING[step.doing]}`,
  };
}
