// The least script that can stand on the runner: 100,000 cases of one job each, with no list to read and no report.
import { defineCommand } from "../../lib/cli/command.ts";
import { RUN_ARGUMENTS, runSettingsOf } from "../../lib/cli/flags/running.ts";
import { runnerMain } from "../../lib/cli/runner_main.ts";
import { processFailure } from "../../lib/core/process_result.ts";
import { measure } from "../../lib/experiment/measure.ts";
import { type Protocol, singleCase } from "../../lib/run/protocol.ts";

const protocol: Protocol<readonly string[]> = {
  launch: ({ job }) => ({ argv: job.data }),
  read: (task, result) => singleCase(task, [processFailure(result) ?? { status: "ok", samples: [result.wallMs] }]),
};

const command = defineCommand({
  description: "Runs 100,000 commands into results/bare.journal.jsonl.",
  examples: [],
  arguments: RUN_ARGUMENTS,
  async run(flags) {
    const work = Array.from({ length: 100_000 }, (_, n) => {
      const id = `conv -n ${n} -c 64 -H 56 -W 56 -k 64 -y 3 -x 3 -F 1`;
      return { id, jobs: [{ sides: ["only"], data: ["true", ...id.split(" ")] }] };
    });
    const outputs = [{ prefix: "results/bare.", sides: ["only"] }];
    await measure({ tool: "bare_runner", work, settings: {} }, runSettingsOf(flags), { protocol, outputs });
    return 0;
  },
});

await runnerMain("bare_runner", command, { loadProtocol: () => Promise.resolve(protocol) });
