import { defineCommand } from "../../../cli/command.ts";
import { printText } from "../../../system/terminal.ts";

export const suites = defineCommand({
  description: "Lists the built-in suites, with their sizes and purposes.",
  examples: ["rocfft_perf suites", "rocfft_perf run -S qa --list"],
  arguments: {},
  async run() {
    const { formatBuiltInSuites } = await import("../suites/catalogue.ts");
    printText(formatBuiltInSuites());
    return 0;
  },
});
