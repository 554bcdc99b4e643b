import { fileURLToPath } from "node:url";
import { UserError } from "../../lib/core/errors.ts";
import { lastWords, type ProcessResult } from "../../lib/core/process_result.ts";
import { listFolder } from "../../lib/system/files.ts";
import { type ProcessOptions, runProcess } from "../../lib/system/process.ts";
import { readText } from "../../lib/system/text_files.ts";

export const ROOT: string = fileURLToPath(new URL("../..", import.meta.url)).replace(/\/$/, "");

export interface Script {
  name: string;
  /** The flags of its shebang, which every other form of the script gets too. */
  permissions: string[];
}

export function listScripts(): Script[] {
  return listFolder(`${ROOT}/scripts`).map((file) => ({
    name: file.replace(/\.ts$/, ""),
    permissions: readText(`${ROOT}/scripts/${file}`).split("\n", 1)[0]!.split(" ").filter((word) =>
      word.startsWith("--")
    ),
  }));
}

/** Runs one step of a build in the project's root. */
export async function step(argv: readonly string[], options: ProcessOptions = {}): Promise<ProcessResult> {
  const result = await runProcess(argv, { cwd: ROOT, ...options, env: { NO_COLOR: "1", ...options.env } });
  if (result.code === 0) return result;
  throw new UserError(`\`${argv.join(" ")}\` failed: ${/^error.*/m.exec(result.stderr)?.[0] ?? lastWords(result)}`);
}
