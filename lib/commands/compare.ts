import { defineCommand } from "../cli/command.ts";
import { compareSets } from "../compare/compare.ts";
import { UserError } from "../core/errors.ts";
import type { ResultSet } from "../core/result_set.ts";
import { formatJson } from "../report/json.ts";
import { formatTerminal } from "../report/terminal.ts";
import { parseResults } from "../results/detect.ts";
import { inputName, isSameFile, readText, statOf, writeAtomic } from "../system/files.ts";
import { printText, stdoutHasColour } from "../system/terminal.ts";
import { compareOptionsOf, exitStatusOf, JUDGE_ARGUMENTS, warnOfDoubts } from "./judging.ts";
import { readRunDirectory } from "./run_directory.ts";

function isFolder(path: string): boolean {
  return statOf(path)?.isDirectory ?? false;
}

function loadResults(path: string): ResultSet {
  return isFolder(path) ? readRunDirectory(path) : parseResults(readText(path), inputName(path));
}

export const compare = defineCommand({
  description: "Says whether NEW is faster than REF, slower or the same. One process is one observation.\n" +
    "Exit status: 0 nothing slower; 1 a case is slower or now fails; 2 bad input, or nothing to compare.",
  examples: ["compare out-old out-new", "compare old.json new.json --threshold 3% --json verdict.json"],
  arguments: {
    reference: {
      flags: ["REF"],
      type: "text",
      required: true,
      help: "a run directory or hyperfine's JSON; - is stdin",
    },
    candidate: { flags: ["NEW"], type: "text", required: true, help: "the results to judge" },
    json: { flags: ["--json"], type: "text", metavar: "FILE", help: "also write the comparison as JSON; - is stdout" },
    ...JUDGE_ARGUMENTS,
  },
  run({ reference, candidate, json, ...flags }) {
    const paths = [reference, candidate];
    if (json !== undefined && paths.some((path) => isSameFile(path, json))) {
      throw new UserError(`--json ${json} would overwrite an input. Choose another name.`);
    }
    const options = { ...compareOptionsOf(flags), pairSingles: !paths.some(isFolder) };
    const comparison = compareSets(loadResults(reference), loadResults(candidate), options);
    printText(json === "-" ? formatJson(comparison) : formatTerminal(comparison, { colour: stdoutHasColour() }));
    warnOfDoubts([comparison]);
    if (json !== undefined && json !== "-") writeAtomic(json, formatJson(comparison));
    return exitStatusOf([comparison]);
  },
});
