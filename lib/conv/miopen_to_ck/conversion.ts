import { groupBy } from "../../core/collections.ts";
import { joinLines } from "../../core/text.ts";
import { type Command, convCommandOf } from "../command_line.ts";
import type { Listed } from "../listed.ts";
import { ConvError, orRefusal } from "../problem.ts";
import { Remarks } from "../remarks.ts";
import { type CkConversion, type CkOptions, toCkProfiler } from "../to_ck.ts";

export interface ConversionOptions {
  ck: CkOptions;
  /** What each line starts with. */
  prefix: string;
  unique: boolean;
}

interface Converted {
  lines: readonly string[];
  /** The lines joined. */
  text: string;
  /** Why the command, or some of its directions, could not be converted. */
  errors: readonly string[];
  warnings: readonly string[];
}

const TF32_WARNING = "-M 0 lets MIOpen use TF32. The lines ask CK for fp32; its TF32 types are 8, 3 and 6.";

/** Each error once, with its directions unless it holds for all. */
function errorsOf(results: readonly CkConversion[]): string[] {
  const refused = results.flatMap(({ direction, error }) => error ? { direction, message: error.message } : []);
  return [...groupBy(refused, ({ message }) => message)].map(([message, some]) => {
    const directions = some.map(({ direction }) => direction).join(", ");
    return some.length === results.length ? message : `${message} (${directions})`;
  });
}

function convert(listed: Listed, { ck, prefix }: ConversionOptions): Converted {
  const command = orRefusal(() => convCommandOf(listed.command));
  if (command instanceof ConvError) return { lines: [], text: "", errors: [command.message], warnings: [] };
  const results = toCkProfiler(command, ck);
  const lines = results.flatMap(({ args }) => args ? prefix + args.join(" ") : []);
  const mayUseTf32 = command.allowsTf32 && (ck.type ?? command.convolution.type) === "fp32";
  const warnings = mayUseTf32 ? [TF32_WARNING] : [];
  return { lines, text: joinLines(lines), errors: errorsOf(results), warnings };
}

/** Converts the commands of one file in turn, and keeps count. */
export class Conversion {
  /** `lines` counts duplicates too, and `written` does not. */
  readonly counts = { converted: 0, refused: 0, lines: 0, written: 0 };
  readonly errors: Remarks;
  readonly warnings: Remarks;
  readonly #known = new WeakMap<Command, Converted>();
  readonly #written = new Set<string>();

  constructor(file: string, private readonly options: ConversionOptions) {
    this.errors = new Remarks(file);
    this.warnings = new Remarks(file);
  }

  /** The text that a command adds to the output. */
  take(listed: Listed): string {
    const { counts } = this;
    const earlier = this.#known.get(listed.command);
    const converted = earlier ?? convert(listed, this.options);
    if (!earlier) this.#known.set(listed.command, converted);
    const { lines, errors, warnings } = converted;
    for (const error of errors) this.errors.add(listed.line, error);
    for (const warning of warnings) this.warnings.add(listed.line, warning);
    counts[errors.length > 0 ? "refused" : "converted"]++;
    counts.lines += lines.length;
    if (!this.options.unique) {
      counts.written += lines.length;
      return converted.text;
    }
    if (earlier) return "";
    const fresh = lines.filter((line) => !this.#written.has(line));
    for (const line of fresh) this.#written.add(line);
    counts.written += fresh.length;
    return joinLines(fresh);
  }
}
