// Builds the collector. Load this file with `await import`, since it carries a text.
import { join } from "node:path";
import { lastWords } from "../../core/process_result.ts";
import { writeAtomic } from "../../system/files.ts";
import { runProcess } from "../../system/process.ts";
import { findProgram } from "../../system/programs.ts";
import source from "./collector.c" with { type: "text" };
import { collectorPath } from "./paths.ts";

/** Builds the collector in a folder, with this machine's C compiler. Gives the reason if it cannot. */
export async function buildCollector(folder: string): Promise<string | undefined> {
  const compiler = ["cc", "gcc", "clang"].map(findProgram).find(Boolean);
  if (!compiler) return "there is no C compiler (cc) on the PATH";
  const file = join(folder, "collector.c");
  writeAtomic(file, source, { durable: false });
  const result = await runProcess([compiler, "-O1", "-shared", "-fPIC", "-o", collectorPath(folder), file, "-ldl"]);
  return result.code === 0 ? undefined : `${compiler} could not build the collector: ${lastWords(result)}`;
}
