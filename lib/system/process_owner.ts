import type { Owner } from "../core/gpu_state.ts";
import { askTool } from "./tools.ts";
import { WATCHDOG_NAME } from "./watchdog.ts";

// Prints an Owner for process $2: ours if it has the mark $0, or descends from process $1.
const SCRIPT = `pid=$2
[ -e /proc/$pid ] || { echo unknown; exit; }
grep -qsz "^$0=" /proc/$pid/environ && pid=$1
while [ "$pid" != "$1" ] && [ "$pid" -gt 1 ] && read -r stat </proc/$pid/stat; do
  fields=\${stat##*) ? }
  pid=\${fields%% *}
done
[ "$pid" = "$1" ] && echo us || echo other`;

/** Whether a process is one of our jobs or their children. It asks a shell, since Deno keeps /proc from scripts. */
export async function findOwner(pid: number): Promise<Owner> {
  const answer = (await askTool(["/bin/sh", "-c", SCRIPT, WATCHDOG_NAME, String(Deno.pid), String(pid)]))?.trim();
  return answer === "us" || answer === "other" ? answer : "unknown";
}
