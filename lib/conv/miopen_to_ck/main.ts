import { UserError } from "../../core/errors.ts";
import { plural, printable, shorten } from "../../core/text.ts";
import { joinWords } from "../../core/words.ts";
import { inputName, statOf, wouldOverwrite, writeAtomic } from "../../system/files.ts";
import { note, print, printText, stdoutClosed, warn } from "../../system/terminal.ts";
import { readLineBlocks } from "../../system/text_files.ts";
import { ckOptionsOf } from "../ck_flags.ts";
import { readCommands } from "../command_list.ts";
import { describeNoise, type Listed, type Tally } from "../listed.ts";
import { DIRECTIONS } from "../problem.ts";
import { Conversion, type ConversionOptions } from "./conversion.ts";
import type { ConvertFileOptions } from "./flags.ts";

/** One pass over an input. */
interface Scan {
  input: string;
  conversion: Conversion;
  tally: Tally;
}

const PREVIEWED = 5;
const COMMANDS_A_PIECE = 1000;

function conversionOptionsOf(options: ConvertFileOptions): ConversionOptions {
  const { directions: given, type, verify, unique, program } = options;
  const chosen = DIRECTIONS.filter((direction) => given.includes(direction) || given.includes("all"));
  const ck = { ...ckOptionsOf(options), type, verify, directions: given.length > 0 ? chosen : undefined };
  if (!program) return { ck, unique, prefix: "" };
  const isPath = statOf(program) !== undefined;
  return { ck, unique, prefix: `${isPath ? joinWords([program]) : program} ` };
}

function outputOf({ input, output }: ConvertFileOptions): string {
  if (output !== undefined) return output;
  return input === "-" ? "-" : `${input.replace(/(?<=[^/.])\.[^/.]*$/, "")}_ck_profiler.txt`;
}

function nothingConverted({ input, conversion, tally }: Scan): UserError {
  const hasCommands = conversion.counts.refused > 0;
  const found = hasCommands ? "no command could be converted" : "there is no MIOpenDriver command";
  const advice = hasCommands ? "" : " A log needs MIOPEN_ENABLE_LOGGING_CMD=1, and the program's stderr.";
  return new UserError(`${inputName(input)}: ${found}${describeNoise(tally)}, so nothing is written.${advice}`);
}

/** Yields the output in pieces, and then says what was refused. `onText` sees each command that adds to the output. */
function* outputPieces(scan: Scan, onText?: (listed: Listed, text: string) => void): Generator<string> {
  const { input, conversion, tally } = scan;
  const piece: string[] = [];
  try {
    for (const listed of readCommands(readLineBlocks(input), inputName(input), tally)) {
      const text = conversion.take(listed);
      if (text === "") continue;
      onText?.(listed, text);
      piece.push(text);
      if (piece.length === COMMANDS_A_PIECE) yield piece.splice(0).join("");
    }
    yield piece.join("");
  } finally {
    for (const error of conversion.errors.format()) note(error);
    for (const warning of conversion.warnings.format()) warn(warning);
  }
  if (conversion.counts.written === 0) throw nothingConverted(scan);
}

function preview(scan: Scan): void {
  let shown = 0;
  const pieces = outputPieces(scan, ({ command }, text) => {
    if (shown === PREVIEWED) return;
    shown++;
    const converted = text.replace(/^(?=.)/gm, "   CK: ");
    print(`${shown}. MIOpen: ${printable(shorten(command.text, 200))}\n${converted}`);
  });
  // Every line is checked, though few are shown.
  while (!pieces.next().done);
}

function summaryOf({ conversion, tally }: Scan, destination: string): string {
  const { converted, refused, lines, written } = conversion.counts;
  const all = plural(converted + refused, "command");
  const commands = refused > 0 ? `${converted} of ${all}` : all;
  const duplicates = lines > written ? `, without ${plural(lines - written, "duplicate")}` : "";
  return `Converted ${commands}${describeNoise(tally)}. ${destination}: ${plural(written, "line")}${duplicates}.`;
}

/** Converts a list or log of any length, and gives the exit status. */
export async function convertFile(options: ConvertFileOptions): Promise<number> {
  const { input, validate } = options;
  const conversion = new Conversion(inputName(input), conversionOptionsOf(options));
  const scan = { input, conversion, tally: { noise: 0 } };
  const output = outputOf(options);
  if (output !== "-" && await wouldOverwrite(output, input)) {
    throw new UserError(`Cannot write ${output}: it is the input. Choose another name with -o.`);
  }
  if (validate) {
    preview(scan);
    print(summaryOf(scan, `Would write to ${output === "-" ? "stdout" : output}`));
  } else if (output === "-") {
    for (const piece of outputPieces(scan)) {
      printText(piece);
      if (stdoutClosed()) return 0;
    }
    note(summaryOf(scan, "Written"));
  } else {
    writeAtomic(output, outputPieces(scan));
    print(summaryOf(scan, `Written to ${output}`));
  }
  return conversion.counts.refused > 0 ? 1 : 0;
}
