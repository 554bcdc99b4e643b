import type { Command } from "../core/command_text.ts";
import type { Combination } from "../core/sweep/parameters.ts";
import { fillIn } from "../core/sweep/placeholders.ts";
import { withSuffix } from "./names.ts";
import type { Settings } from "./settings.ts";

/** The names in braces that kernel_swap itself fills in. */
export const OWN_NAMES = ["suffix", "artifact"] as const;

/** What the names in braces stand for. */
export interface Filling {
  suffix: string;
  /** Those of the parameters, and of the case. Where there are none, no other braces have a meaning. */
  values?: Combination;
}

function fill(text: string, { suffix, values = {} }: Filling, artifact: string): string {
  if (Object.keys(values).length > 0) return fillIn(text, { ...values, suffix, artifact });
  return withSuffix(text, suffix).replaceAll("{artifact}", () => artifact);
}

export function fillCommand(command: Command, filling: Filling, artifact: string): string[] {
  return command.map((word) => fill(word, filling, artifact));
}

export function artifactOf({ artifact }: Settings, filling: Filling): string {
  return fill(artifact, filling, "{artifact}");
}

export function buildCommandsOf(settings: Settings, filling: Filling): Command[] {
  return settings.steps.map((step) => fillCommand(step, filling, artifactOf(settings, filling)));
}
