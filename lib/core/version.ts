/** Kept equal to `version` in deno.json, which a script run by URL or compiled cannot read. */
export const VERSION = "0.1.0";
