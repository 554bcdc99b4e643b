import { defineCommand } from "../../../cli/command.ts";
import { describeMachine } from "../../../system/specs.ts";
import { print } from "../../../system/terminal.ts";

export const specs = defineCommand({
  description: "Describes this machine and its first GPU, as `run` does in specs.txt.",
  examples: ["rocfft_perf specs", "rocfft_perf specs device"],
  arguments: {
    part: {
      flags: ["PART"],
      type: "text",
      choices: ["default", "host", "device"],
      default: "default",
      help: "default, host or device",
    },
  },
  async run({ part }) {
    print(await describeMachine(0, part));
    return 0;
  },
});
