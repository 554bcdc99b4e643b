import { parseSettingsFile } from "../../lib/cli/settings/file.ts";
import { readSection } from "../../lib/cli/settings/section.ts";
import { choicesAmong } from "../../lib/swap/choices.ts";
import { ARGUMENTS } from "../../lib/swap/flags.ts";

/** What a kernel_swap.yaml sets. */
export function parseChoices(text, file) {
  const section = readSection(
    parseSettingsFile(text, file, { sections: ["kernel_swap"], owner: "kernel_swap" }).itemsOf(["kernel_swap"]),
    ARGUMENTS,
  );
  return choicesAmong(Object.fromEntries([...section].map(([name, { value }]) => [name, value])));
}
