import { defineCommand } from "../../cli/command.ts";
import { print } from "../../system/terminal.ts";
import { OVERVIEW } from "../../workloads/fft/overview.ts";

export const overview = defineCommand({
  description: "Explains the workflow.",
  examples: ["rocfft_perf overview"],
  arguments: {},
  run() {
    print(OVERVIEW);
    return 0;
  },
});
