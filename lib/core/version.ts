/** Kept equal to `version` in deno.json, which a script run by URL or compiled cannot read. */
export const VERSION = "0.1.0";

/** What a script prints for `--version`. */
export function versionLine(script: string): string {
  return script === "wavekit" ? `wavekit ${VERSION}\n` : `${script} (wavekit) ${VERSION}\n`;
}
