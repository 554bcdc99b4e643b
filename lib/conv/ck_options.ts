import { UserError } from "../core/errors.ts";
import { parseInteger } from "../core/numbers.ts";
import { quoted } from "../core/text.ts";
import type { CkVersion } from "./ck_builds.ts";
import type { CkOptions, LayoutChoice } from "./to_ck.ts";

/** How to convert for ckProfiler, as the user typed it. */
export interface CkChoices {
  ckVersion: CkVersion | undefined;
  layout: string | undefined;
  splitK: string | undefined;
}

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
