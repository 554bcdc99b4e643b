import type { Command } from "../../conv/command_line.ts";
import { type Listed, loggerDoubt, readCommands, type Tally } from "../../conv/command_list.ts";
import { convCommandOf } from "../../conv/parse.ts";
import { ConvError, DIRECTIONS, orRefusal } from "../../conv/problem.ts";
import { type CkOptions, toCkProfiler } from "../../conv/to_ck.ts";
import { groupBy } from "../../core/collections.ts";
import { formatPlace, UserError } from "../../core/errors.ts";
import { joinLines, plural, printable, shorten } from "../../core/text.ts";
import { joinWords } from "../../core/words.ts";
import { inputName, statOf, writeAtomic } from "../../system/files.ts";
import { readLineBlocks } from "../../system/lines.ts";
import { wouldOverwrite } from "../../system/stdin.ts";
import { note, print, printText, stdoutClosed, warn } from "../../system/terminal.ts";
import { ckOptionsOf } from "../ck_arguments.ts";
import type { ConvertFlags } from "./command.ts";

const PREVIEWED = 5;
const COMMANDS_A_PIECE = 1000;

interface Converted {
  lines: readonly string[];
  /** Why it, or some of its directions, could not be converted. */
  errors: readonly string[];
  /** The lines joined, once that has been done. */
  text?: string;
}

/** One pass over an input. It reports what it cannot convert as it goes. */
class Conversion {
  readonly tally: Tally = { noise: 0 };
  readonly counts = { converted: 0, refused: 0, lines: 0, written: 0 };
  readonly #flags: ConvertFlags;
  readonly #options: CkOptions;
  readonly #prefix: string;
  readonly #known = new WeakMap<Command, Converted>();
  readonly #seen = new Set<string>();

  constructor(flags: ConvertFlags) {
    const { directions: given, type, verify, program = "" } = flags;
    const directions = DIRECTIONS.filter((direction) => given.includes(direction) || given.includes("all"));
    this.#flags = flags;
    this.#options = { ...ckOptionsOf(flags), type, verify, directions: given.length > 0 ? directions : undefined };
    this.#prefix = program && `${statOf(program) ? joinWords([program]) : program} `;
  }

  #place({ line }: Listed): string {
    return formatPlace({ file: inputName(this.#flags.input), line });
  }

  #isNew(text: string): boolean {
    return this.#seen.size < this.#seen.add(text).size;
  }

  #convert(listed: Listed): Converted {
    const command = orRefusal(() => convCommandOf(listed.command));
    if (command instanceof ConvError) return { lines: [], errors: [command.message] };
    const results = toCkProfiler(command, this.#options);
    const doubt = loggerDoubt(listed, command.convolution);
    if (doubt) warn(`${this.#place(listed)}: ${doubt}`);
    if (command.allowsTf32 && (this.#options.type ?? command.convolution.type) === "fp32" && this.#isNew("TF32")) {
      warn(
        `${this.#place(listed)}: -M 0 lets MIOpen use TF32. The lines ask CK for fp32; its TF32 types are 8, 3 and 6.`,
      );
    }
    const refused = groupBy(results.filter(({ error }) => error), ({ error }) => error!.message);
    return {
      lines: results.flatMap(({ args }) => args ? this.#prefix + args.join(" ") : []),
      errors: [...refused].map(([message, some]) =>
        some.length === results.length ? message : `${message} (${some.map(({ direction }) => direction).join(", ")})`
      ),
    };
  }

  /** The lines that a command adds to the output. */
  #take(listed: Listed): string {
    const { counts } = this;
    const { unique } = this.#flags;
    const earlier = this.#known.get(listed.command);
    const converted = earlier ?? this.#convert(listed);
    const { lines, errors } = converted;
    if (!earlier) this.#known.set(listed.command, converted);
    counts[errors.length > 0 ? "refused" : "converted"]++;
    counts.lines += lines.length;
    if (unique && earlier) return "";
    for (const error of errors) note(`${this.#place(listed)}: ${error}`);
    const fresh = unique ? lines.filter((line) => this.#isNew(line)) : lines;
    counts.written += fresh.length;
    return unique ? joinLines(fresh) : converted.text ??= joinLines(lines);
  }

  /** Yields the output in pieces. `onLines` sees each command that adds to it. */
  *run(onLines?: (listed: Listed, text: string) => void): Generator<string> {
    const { counts } = this;
    const { input } = this.#flags;
    const piece: string[] = [];
    for (const listed of readCommands(readLineBlocks(input), inputName(input), this.tally)) {
      const text = this.#take(listed);
      if (text === "") continue;
      onLines?.(listed, text);
      if (piece.push(text) === COMMANDS_A_PIECE) yield piece.splice(0).join("");
    }
    yield piece.join("");
    if (counts.written > 0) return;
    const found = counts.refused > 0 ? "no command could be converted" : "there is no MIOpenDriver command";
    const advice = counts.refused > 0 ? "" : " A log needs MIOPEN_ENABLE_LOGGING_CMD=1, and the program's stderr.";
    throw new UserError(`${inputName(input)}: ${found}${this.#describeNoise()}, so nothing is written.${advice}`);
  }

  #describeNoise(): string {
    return this.tally.noise > 0 ? ` (${plural(this.tally.noise, "other line")} passed over)` : "";
  }

  describe(destination: string): string {
    const { converted, refused, lines, written } = this.counts;
    const repeated = lines - written;
    const all = plural(converted + refused, "command");
    return `Converted ${refused > 0 ? `${converted} of ${all}` : all}${this.#describeNoise()}. ` +
      `${destination}: ${plural(written, "line")}${repeated > 0 ? `, without ${plural(repeated, "duplicate")}` : ""}.`;
  }
}

function preview(conversion: Conversion): void {
  let shown = 0;
  const pieces = conversion.run(({ command }, text) => {
    if (shown++ < PREVIEWED) {
      print(`${shown}. MIOpen: ${printable(shorten(command.text, 200))}\n${text.replace(/^(?=.)/gm, "   CK: ")}`);
    }
  });
  while (!pieces.next().done);
}

function outputOf({ input, output }: ConvertFlags): string {
  if (output !== undefined) return output;
  return input === "-" ? "-" : `${input.replace(/(?<=[^/.])\.[^/.]*$/, "")}_ck_profiler.txt`;
}

export async function convertFile(flags: ConvertFlags): Promise<number> {
  const { input, validate } = flags;
  const conversion = new Conversion(flags);
  const output = outputOf(flags);
  if (output !== "-" && await wouldOverwrite(output, input)) {
    throw new UserError(`Cannot write ${output}: it is the input. Choose another name with -o.`);
  }
  if (validate) {
    preview(conversion);
    print(conversion.describe(`Would write to ${output === "-" ? "stdout" : output}`));
  } else if (output === "-") {
    for (const piece of conversion.run()) {
      printText(piece);
      if (stdoutClosed()) return 0;
    }
    note(conversion.describe("Written"));
  } else {
    writeAtomic(output, conversion.run());
    print(conversion.describe(`Written to ${output}`));
  }
  return conversion.counts.refused > 0 ? 1 : 0;
}
