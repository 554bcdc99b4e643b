import { quoted } from "../core/text.ts";
import { type Command, findCommand } from "./command_line.ts";
import { type ConvCommand, readConvCommand } from "./miopen.ts";
import { ConvError } from "./problem.ts";

export function convCommandOf({ words, fault }: Command): ConvCommand {
  if (fault) throw fault;
  return readConvCommand(words);
}

/**
 * Reads the MIOpenDriver convolution in one line of a list, script or log. Throws a {@link ConvError} whose cause is
 * `not_conv` or `flag`. Sizes that make no sense are left for the converter to refuse.
 *
 * @example
 * ```ts
 * import assert from "node:assert/strict";
 * const { convolution, directions } = parseMiopenCommand(
 *   "[rank3]:MIOpen(HIP): Command [LogCmdConvolution] ./bin/MIOpenDriver convfp16 -n 16 -c 96 -H 40 -W 40 -k 192 " +
 *     "-y 3 -x 3 -p 1 -q 1 -F 1 -t 1",
 * );
 * assert.deepEqual([directions, convolution.output, convolution.flops], [["fwd"], [40, 40], 8493465600]);
 * ```
 */
export function parseMiopenCommand(line: string): ConvCommand {
  const command = findCommand(line);
  if (command) return convCommandOf(command);
  throw new ConvError("not_conv", `${quoted(line)} holds no command`, "Give one such as `conv -n 8 -c 64`");
}
