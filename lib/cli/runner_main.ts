import type { ProtocolLoader } from "../run/protocol.ts";
import { scriptArguments, WORKER_FLAG } from "../system/invocation.ts";
import { TERMINAL } from "../system/terminal.ts";
import type { Command, CommandGroup } from "./command.ts";
import { exitAfter } from "./exit.ts";
import { main, type ScriptOptions } from "./main.ts";

/** The entry of a script that uses the runner. A worker on another machine gets the protocol from `loadProtocol`. */
export function runnerMain(
  name: string,
  script: Command | CommandGroup,
  options: ScriptOptions & { loadProtocol: ProtocolLoader<never> },
): Promise<never> {
  const [first, shard] = scriptArguments();
  if (first !== WORKER_FLAG || shard === undefined) return main(name, script, options);
  return exitAfter(name, async () => {
    const { runShard } = await import("../run/slurm/worker.ts");
    await runShard(shard, options.loadProtocol, TERMINAL);
    // A process that failed is a result, and no failure of the job.
    return 0;
  });
}
