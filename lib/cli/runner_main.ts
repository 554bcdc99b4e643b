import type { Protocol } from "../run/plan.ts";
import type { Command, CommandGroup } from "./command.ts";
import { type ErrorStatuses, main } from "./main.ts";

/** The entry of a script that uses the runner. A worker on another machine gets the protocol from `loadProtocol`. */
export function runnerMain(
  name: string,
  script: Command | CommandGroup,
  options: ErrorStatuses & { loadProtocol(): Promise<Protocol<never>> },
): Promise<never> {
  return main(name, script, options);
}
