import { type Arguments, defineCommand } from "../cli/command.ts";
import { gateOf, VERDICT_ARGUMENTS } from "../cli/flags/judging.ts";
import { READ_ARGUMENTS, readOptionsOf, SETS_ARGUMENT } from "../cli/flags/reading.ts";
import { reportsOf } from "../cli/flags/reporting.ts";

const ARGUMENTS = {
  paths: {
    ...SETS_ARGUMENT,
    help:
      "the reference, then what to judge, or one journal or hyperfine file with several sides; - is stdin. The files of a " +
      "folder, of a list such as a.json,b.json or of a quoted pattern with * are the rounds of one set",
  },
  paired: {
    flags: ["--paired"],
    type: "switch",
    help: "take the i-th files of the sets as one round, in which they ran side by side",
  },
  ...READ_ARGUMENTS,
  ...VERDICT_ARGUMENTS,
} as const satisfies Arguments;

export const compare = defineCommand({
  description: "Says whether each later set of results is faster than the first, slower or the same.\n" +
    "Reads run directories, wavekit's journals, batch_exec's CSV, and the formats listed under --format.\n" +
    "Exit status: 0 nothing slower; 1 a case is slower or now fails; 3 no answer;\n" +
    "2 bad input, or nothing to compare.",
  examples: [
    "compare out-old out-new --html report.html",
    "compare old.json new.json --threshold 3% --markdown comment.md --junit junit.xml",
    "compare --paired 'old-*.json' 'new-*.json' -l main -l patched --filter gemm",
    "compare results.journal.jsonl",
  ],
  arguments: ARGUMENTS,
  inherits: [
    "threshold",
    "significance",
    "measure",
    "method",
    "multitest",
    "ruleOut",
    "allowMissing",
    "allowBias",
    "failOn",
  ],
  usual: ["labels", "paired", "filter", "threshold", "markdown", "html"],
  run: async (flags) => {
    const { paths, paired, labels } = flags;
    const read = readOptionsOf(flags);
    const settings = { paths, read, paired, labels, gate: gateOf(flags), reports: reportsOf(flags) };
    return await (await import("./main.ts")).compareFiles(settings);
  },
});
