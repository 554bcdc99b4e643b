import { isSameFile, statOf } from "./files.ts";

/** Whether writing `output` would replace `input`, which may be `-` with the shell's `<` behind it. */
export async function wouldOverwrite(output: string, input: string): Promise<boolean> {
  const info = statOf(output);
  if (!info?.isFile || input !== "-") return info?.isFile === true && isSameFile(output, input);
  const { dev, ino } = (await import("node:fs")).fstatSync(0);
  return dev === info.dev && ino === info.ino;
}
