import { FORMAT_NAMES } from "../../results/format_names.ts";
import type { ReadOptions } from "../../results/formats/reader.ts";
import { type FileFacts, inGroup, type Values } from "../command.ts";

/** The results that a command judges. Each command gives it a help of its own. */
export const SETS_ARGUMENT = { flags: ["SET"], type: "text", many: "list", required: true } as const;

/** The flags of every command that reads other programs' results. Their values are the readers' `ReadOptions`. */
export const READ_ARGUMENTS = inGroup("reading results", {
  format: {
    flags: ["--format"],
    isOverruled: (typed) => "metric" in typed,
    type: "text",
    choices: FORMAT_NAMES,
    metavar: "FORMAT",
    help: `the format of the results: ${FORMAT_NAMES.join(", ")} [recognised from their text]`,
  },
  value: {
    flags: ["--value"],
    isOverruled: (typed) => "metric" in typed,
    type: "text",
    many: "repeat",
    metavar: "FIELD",
    help: "the column or field to take, such as cpu_time; repeat it to judge several [the format's usual one]",
  },
  unit: {
    flags: ["--unit"],
    type: "text",
    metavar: "UNIT",
    help: "the unit of figures that show none, such as us or GB/s",
  },
  higherIsBetter: {
    flags: ["--higher-is-better"],
    type: "toggle",
    help: "the direction of a unit that is no known time, rate or size",
  },
});

/** `--format` where wavekit runs the program, and so can take its wall time instead. */
export const OUTPUT_FORMAT_ARGUMENT = {
  ...READ_ARGUMENTS.format,
  choices: [...FORMAT_NAMES, "wall"],
  help: "the format of the output, or wall for wall time [recognised from the text, or else wall]",
} as const;

/** One `--value` is kept as text, as stored runs have it. */
export function readOptionsOf(
  flags: Omit<Values<typeof READ_ARGUMENTS>, "format"> & { format?: string } & Pick<FileFacts, "caseRules">,
): ReadOptions {
  const { format, value, unit, higherIsBetter, caseRules = [] } = flags;
  const directions = caseRules.filter((rule) => rule.higherIsBetter !== undefined);
  return {
    format,
    value: value.length > 1 ? value : value[0],
    unit,
    higherIsBetter,
    ...directions.length > 0 && { directions },
  };
}
