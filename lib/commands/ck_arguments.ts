import type { Arguments, Values } from "../cli/command.ts";
import { CK_VERSIONS } from "../conv/ck_builds.ts";
import type { CkOptions } from "../conv/to_ck.ts";
import { UserError } from "../core/errors.ts";
import { parseInteger } from "../core/numbers.ts";
import { quoted } from "../core/text.ts";

/** The flags of every command that converts for ckProfiler. */
export const CK_ARGUMENTS = {
  ckVersion: {
    flags: ["--ck-version"],
    type: "text",
    choices: CK_VERSIONS,
    help: "ckProfiler now or as in 2024, its CK Tile operations, or the ckTileProfiler of 2025 [current]",
  },
  layout: {
    flags: ["--layout"],
    type: "text",
    metavar: "LAYOUT",
    help: "give CK this layout whatever the line says: NHWC, NCHW, or mixed (an NHWC filter in NCHW); also for 3D",
  },
  splitK: { flags: ["--split-k"], type: "text", metavar: "N", help: "split-K of CK's backward passes, or all [all]" },
} as const satisfies Arguments;

const LAYOUTS = new Map<string, CkOptions["layout"]>([
  ["nhwc", "NHWC"],
  ["ndhwc", "NHWC"],
  ["nchw", "NCHW"],
  ["ncdhw", "NCHW"],
  ["mixed", "mixed"],
]);

export function ckOptionsOf({ ckVersion, layout, splitK = "all" }: Values<typeof CK_ARGUMENTS>): CkOptions {
  const options = {
    version: ckVersion,
    layout: LAYOUTS.get(layout?.toLowerCase() ?? ""),
    splitK: parseInteger(splitK),
  };
  const refuse = (flag: string, text: string, choices: string): UserError =>
    new UserError(`${flag}: cannot read ${quoted(text)}. Give ${choices}.`, { exitCode: 2 });
  if (layout !== undefined && !options.layout) throw refuse("--layout", layout, "NHWC, NCHW or mixed");
  if (splitK !== "all" && options.splitK === undefined) throw refuse("--split-k", splitK, "a whole number, or all");
  return options;
}
