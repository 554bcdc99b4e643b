import { splitLines } from "../../core/text.ts";
import { cutShortWarning, endsOpen, type Input } from "./reader.ts";

/** The lines of a program that ends every line. A process may have died in its last one, which then is left out. */
export function wholeLines({ text, source, origin }: Input): { lines: string[]; warnings: string[] } {
  const lines = splitLines(text);
  const isCut = origin === "output" && endsOpen(text);
  return isCut ? { lines: lines.slice(0, -1), warnings: [cutShortWarning(source)] } : { lines, warnings: [] };
}
