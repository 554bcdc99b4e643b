import { distinct } from "../core/collections.ts";
import { parseInteger } from "../core/numbers.ts";
import { shorten } from "../core/text.ts";
import { formatVariables, joinWords } from "../core/words.ts";
import { ckDirection, readCkCommand, withSwitches } from "./ck_command.ts";
import type { Command } from "./command_line.ts";
import { flagPairs, keepFlags, withoutFlags } from "./driver_flags.ts";
import { CONV_BASES, type ConvCommand, directionBit, readConvCommand } from "./miopen.ts";
import { type Convolution, describeShape, type Direction, DIRECTIONS, findFault } from "./problem.ts";

/** What one process times: a direction, or `other`, the whole of an operation that is no convolution. */
export type Part = Direction | "other";

/** A command as something to time, whichever program it is for. */
export interface Operation {
  /** The variables and arguments in one spelling, without the direction and the switches for timing and checking. */
  name: string;
  label: string;
  /** What can be timed, and what the line asks for. */
  parts: readonly Part[];
  asked: readonly Part[];
  verify: boolean;
  flops?: number;
  /** Present for MIOpenDriver's convolutions. */
  conv?: ConvCommand;
  /** The program's arguments that time one part. */
  argumentsFor(part: Part, verify: boolean): string[];
}

function flopsOf(convolution: Convolution | undefined): number | undefined {
  return convolution && convolution.groups >= 1 && !findFault(convolution) ? convolution.flops : undefined;
}

/** The flags that the type, layouts and shape in a label already stand for. */
const IN_LABEL = /^(?:-[ncHWkyxpquvljYXgmIfO]|--\w+_d|--spatial_dim)$/;

function convOperation(words: readonly string[]): Operation {
  const [base = "", ...args] = words;
  const conv = readConvCommand(words);
  const { convolution, directions, normalised } = conv;
  const others = keepFlags(normalised.slice(1), (flag) => !IN_LABEL.test(flag));
  const layouts = distinct(convolution.layouts).length > 1 ? convolution.layouts : convolution.layouts.slice(0, 1);
  return {
    name: joinWords(normalised),
    label: [convolution.type, layouts.join("/"), describeShape(convolution), ...others].join(" "),
    // int8 has no backward passes, so none is tried unasked.
    parts: DIRECTIONS.filter((part) => convolution.type !== "int8" || part === "fwd" || directions.includes(part)),
    asked: directions,
    verify: conv.verify,
    flops: flopsOf(convolution),
    conv,
    argumentsFor(part, verify) {
      const timing = ["-F", String(directionBit(part as Direction)), "-t", "1"];
      if (verify) return [base, ...withoutFlags(args, ["forw", "time"]), ...timing];
      return [base, ...withoutFlags(args, ["forw", "time", "verify"]), ...timing, "-V", "0"];
    },
  };
}

/** The long flags that have the same letter in the other operations. */
const SHARED_FLAGS = new Map([
  ["--forw", "-F"],
  ["--iter", "-i"],
  ["--wall", "-w"],
  ["--verify", "-V"],
  ["--batchsize", "-n"],
  ["--in_channels", "-c"],
  ["--in_h", "-H"],
  ["--in_w", "-W"],
]);

function byName([a]: [string, string], [b]: [string, string]): number {
  return a < b ? -1 : 1;
}

function otherOperation([base = "", ...given]: readonly string[]): Operation {
  const args = withoutFlags(given, ["time"]);
  const values = new Map<string, string>();
  for (const [flag, value = ""] of flagPairs(args)) values.set(SHARED_FLAGS.get(flag) ?? flag, value);
  const verify = parseInteger(values.get("-V") ?? "1") === 1;
  values.delete("-V");
  // An RNN's times are printed only together with its wall-clock times.
  const needsWall = base.startsWith("rnn") && !parseInteger(values.get("-w") ?? "0");
  const timing = needsWall ? ["-w", "1", "-t", "1"] : ["-t", "1"];
  const sorted = [...values].sort(byName);
  return {
    name: joinWords([base, ...sorted.flat()]),
    label: shorten(joinWords([base, ...withoutFlags(args, ["verify"])]), 80),
    parts: ["other"],
    asked: ["other"],
    verify,
    argumentsFor: (_, checks) =>
      checks ? [base, ...args, ...timing] : [base, ...withoutFlags(args, ["verify"]), ...timing, "-V", "0"],
  };
}

function ckOperation(words: readonly string[]): Operation {
  const [operation = "", type, layout] = words;
  const ck = readCkCommand(words);
  const parts = [ckDirection(operation)];
  const family = operation.endsWith("_tile") ? "CK Tile" : "CK";
  const label = ck && [`${family} type ${type} layout ${layout}`, describeShape(ck.convolution), ...ck.rest];
  return {
    name: joinWords(ck ? withSwitches(words, "1") : words),
    label: label?.join(" ") ?? shorten(joinWords(words), 80),
    parts,
    asked: parts,
    verify: !ck || words[ck.verifyAt] !== "0",
    flops: flopsOf(ck?.convolution),
    argumentsFor: (_, verify) => withSwitches(words, verify ? undefined : "0"),
  };
}

/** Throws a `ConvError` for a command that the driver would misread. */
export function operationOf({ tool, env, words, fault }: Command): Operation {
  if (fault) throw fault;
  const readMiopen = CONV_BASES.includes(words[0] ?? "") ? convOperation : otherOperation;
  const operation = tool === "ck" ? ckOperation(words) : readMiopen(words);
  const variables = formatVariables(Object.entries(env).sort(byName));
  return { ...operation, name: variables + operation.name, label: variables + operation.label };
}

/**
 * The name of a case, which is a command that times it. Where a list has it for several programs, or with and without
 * verification, the later ones are numbered from `copy` 2.
 */
export function caseName({ name, conv }: Operation, part: Part, copy = 1): string {
  return name + (conv ? ` -F ${directionBit(part as Direction)}` : "") + (copy > 1 ? ` #${copy}` : "");
}

export function caseLabel({ label }: Operation, part: Part, copy = 1): string {
  return (part === "other" ? "" : `${part} `) + label + (copy > 1 ? ` #${copy}` : "");
}
