import { isSameFile, statOf } from "./files.ts";

/** Spells stdin as `-`. Deno asks for every permission to open /dev/stdin. */
export function plainInput(path: string): string {
  return path === "/dev/stdin" ? "-" : path;
}

/** Whether writing `output` would replace `input`, which may be `-` with the shell's `<` behind it. */
export async function wouldOverwrite(output: string, input: string): Promise<boolean> {
  const info = statOf(output);
  if (!info?.isFile || input !== "-") return info?.isFile === true && isSameFile(output, input);
  const { dev, ino } = (await import("node:fs")).fstatSync(0);
  return dev === info.dev && ino === info.ino;
}
