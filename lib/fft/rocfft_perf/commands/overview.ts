import { defineCommand } from "../../../cli/command.ts";
import { typable } from "../../../system/invocation.ts";
import { print } from "../../../system/terminal.ts";
import { OVERVIEW } from "../overview.ts";

export const overview = defineCommand({
  description: "Explains the workflow.",
  examples: ["rocfft_perf overview"],
  arguments: {},
  run() {
    print(OVERVIEW.replace(/^( +)(rocfft_perf)/gm, (_, indent, name) => indent + typable(name)));
    return 0;
  },
});
