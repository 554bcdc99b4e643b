import { inGroup, type Values } from "../cli/command.ts";
import { UserError } from "../core/errors.ts";
import { parseInteger } from "../core/numbers.ts";
import { quoted } from "../core/text.ts";
import { CK_VERSIONS } from "./ck_builds.ts";
import type { CkOptions, LayoutChoice } from "./to_ck.ts";

/** The flags of every command that converts for ckProfiler. */
export const CK_ARGUMENTS = inGroup("ckProfiler", {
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
});

/** How to convert for ckProfiler, as the user typed it. */
export type CkChoices = Values<typeof CK_ARGUMENTS>;

const LAYOUTS = new Map<string, LayoutChoice>([
  ["nhwc", "NHWC"],
  ["ndhwc", "NHWC"],
  ["nchw", "NCHW"],
  ["ncdhw", "NCHW"],
  ["mixed", "mixed"],
]);

function badChoice(flag: string, text: string, choices: string): UserError {
  return new UserError(`${flag}: cannot read ${quoted(text)}. Give ${choices}.`, { exitCode: 2 });
}

export function ckOptionsOf(choices: CkChoices): CkOptions {
  const { ckVersion: version, layout: layoutText, splitK: splitKText = "all" } = choices;
  const layout = LAYOUTS.get(layoutText?.toLowerCase() ?? "");
  if (layoutText !== undefined && !layout) throw badChoice("--layout", layoutText, "NHWC, NCHW or mixed");
  const splitK = parseInteger(splitKText);
  if (splitKText !== "all" && splitK === undefined) throw badChoice("--split-k", splitKText, "a whole number, or all");
  return { version, layout, splitK };
}
