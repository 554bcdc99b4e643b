import { defineCommand } from "../../cli/command.ts";
import { formatTable } from "../../core/table.ts";
import { joinLines } from "../../core/text.ts";
import { printText } from "../../system/terminal.ts";

export const suites = defineCommand({
  description: "Lists the built-in suites, with their sizes and purposes.",
  examples: ["rocfft_perf suites", "rocfft_perf run -S qa --list"],
  arguments: {},
  async run() {
    const [{ BUILT_IN }, { expandRule }] = await Promise.all([
      import("../../fft/suites/built_in.ts"),
      import("../../fft/suites/rule.ts"),
    ]);
    const rows = [...BUILT_IN].map(([name, { purpose, rules }]) => {
      const tags = rules().flatMap((rule) => Array.from(expandRule(rule), ({ tag }) => tag));
      return [name, String(tags.length), String(new Set(tags).size), purpose];
    });
    const counts = ["problems", "tags"].map((title) => ({ title, align: "right" } as const));
    printText(joinLines(formatTable([{ title: "suite" }, ...counts, { title: "purpose" }], rows)));
    return 0;
  },
});
