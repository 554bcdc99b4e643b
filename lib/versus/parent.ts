import type { Parent } from "../cli/settings/open.ts";

/** The gate's section of wavekit.yaml, from which the scripts that look into its results inherit. */
export const VERSUS: Parent = { name: "versus", load: async () => (await import("./flags.ts")).ARGUMENTS };
