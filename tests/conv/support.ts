import { join } from "node:path";
import { parseCsv } from "../../lib/core/csv.ts";
import { fixture, read, ROOT, startScript, writeFiles } from "../support/harness.ts";

export const STAND_IN = read(ROOT, "tests/conv/stand_in_driver.sh");
export const LOGGED = "MIOpen(HIP): Command [LogCmdConvolution] ./bin/MIOpenDriver";
export const SEARCHED = LOGGED.replace("LogCmd", "LogCmdFind");

export const tsvRows = (name) =>
  read(fixture("conv", name)).trimEnd().split("\n").slice(1).map((row) => row.split("\t"));

/** Starts batch_exec on `lines`, with the stand-in on the PATH under both programs' names. */
export function startBatch(folder, lines, args = [], env = {}) {
  writeFiles(folder, { "list.txt": lines.join("\n") + "\n" });
  try {
    Deno.statSync(join(folder, "path"));
  } catch {
    writeFiles(folder, { "path/MIOpenDriver": STAND_IN, "path/ckProfiler": STAND_IN });
  }
  const PATH = `${folder}/path:${Deno.env.get("PATH")}`;
  return startScript("batch_exec", ["--cmd_list", "list.txt", ...args], { cwd: folder, env: { PATH, ...env } });
}

export const batch = (...args) => startBatch(...args).done;
export const starts = (folder) => read(folder, "starts.txt").trimEnd().split("\n");

export function csvRows(folder, name = "results.csv") {
  const [header, ...rows] = parseCsv(read(folder, name), name, ",").map(({ cells }) => cells);
  return rows.map((cells) => Object.fromEntries(header.map((title, i) => [title, cells[i]])));
}
