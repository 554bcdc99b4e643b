import { type Arguments, defineCommand, type Values } from "../cli/command.ts";
import { CONCLUDE_ARGUMENTS } from "./judging.ts";

const ARGUMENTS = {
  paths: {
    flags: ["SET"],
    type: "text",
    many: "list",
    required: true,
    help: "the reference, then what to judge, or one journal with several sides; - is stdin. The files of a " +
      "folder, of a list such as a.json,b.json or of a quoted pattern with * are the rounds of one set",
  },
  ...CONCLUDE_ARGUMENTS,
} as const satisfies Arguments;

export type CompareFlags = Values<typeof ARGUMENTS>;

export const compare = defineCommand({
  description: "Says whether each later set of results is faster than the first, slower or the same.\n" +
    "Reads run directories, wavekit's journals, batch_exec's CSV, and the JSON of hyperfine and Google Benchmark.\n" +
    "Exit status: 0 nothing slower; 1 a case is slower or now fails; 2 bad input, or nothing to compare.",
  examples: [
    "compare out-old out-new --html report.html",
    "compare old.json new.json --threshold 3% --markdown comment.md --junit junit.xml",
    "compare 'old-*.json' 'new-*.json' -l main -l patched --filter gemm",
    "compare results.journal.jsonl",
  ],
  arguments: ARGUMENTS,
  run: async (flags) => (await import("./compare_results.ts")).compareResults(flags),
});
