// A shell that ends what our jobs leave behind, even if we are killed: an orphan would share the GPU with later jobs and
// spoil their times. It does the looking in /proc too, which Deno keeps from scripts that lack any permission.
import { spawnDetached } from "./detached.ts";
import { sleep } from "./signals.ts";

/**
 * The watchdog's shell script. `$0` is its name, and it reads these lines:
 *
 * - `start PID:MARK`: a job has begun, as the leader of its own session.
 * - `end PID:MARK WHERE REPLY`: the job has exited, so kill what it left. WHERE is `recent` to look only at the
 *   processes that began after it, or `all`. If there is a REPLY, print it once they are gone.
 *
 * A process belongs to a job if it is in its session, or if its environment has `$0=MARK`, which is how a daemon is found.
 *
 * Our death, even by SIGKILL, closes its input. It then ends the jobs that are still live, and exits.
 */
const WATCHDOG_SCRIPT = `
trap '' HUP INT TERM PIPE
PATH=/usr/bin:/bin:$PATH
export LC_ALL=C

# Sets "found" to the live processes of a job. Where a short job left nothing, this starts no program.
find_members() {
  leader=\${1%:*} mark=\${1#*:} found= files= newest=0
  read -r _ _ _ _ newest </proc/loadavg
  if [ "$2" = recent ] && [ "$newest" -ge "$leader" ] && [ $((newest - leader)) -lt 500 ]; then
    pid=$leader
    while [ $((pid += 1)) -le "$newest" ]; do
      [ -e /proc/$pid ] && read -r stat </proc/$pid/stat || continue
      # The runner's own children are its later jobs.
      case \${stat##*) } in ?" $PPID "*) continue ;; esac
      files="$files /proc/$pid/stat /proc/$pid/environ"
    done
  else
    files="/proc/[0-9]*/stat /proc/[0-9]*/environ"
  fi
  [ -n "$files" ] || return 1
  for file in $(grep -lszE "^[0-9]+ [(].*[)] [^ZX] [0-9]+ [0-9]+ $leader |^$0=$mark$" $files); do
    file=\${file#/proc/}
    found="$found \${file%/*}"
  done
  [ -n "$found" ]
}

# A killed process holds its GPU until it has exited, so look again until it is gone, for up to 5 s.
kill_members() {
  tries=0
  while find_members "$1" "$2" && [ $((tries += 1)) -le 100 ]; do
    kill -KILL $found
    [ $tries -le 2 ] || sleep 0.05
  done
}

live=" "
while read -r event job where reply; do
  if [ "$event" = start ]; then
    live="$live$job "
  else
    live="\${live%% "$job" *} \${live#* "$job" }"
    kill -KILL "-\${job%:*}"
    kill_members "$job" "$where"
    [ -z "$reply" ] || echo "$reply"
  fi
done

# SIGTERM comes first, so that a launcher can end its ranks on other machines.
for job in $live; do kill -TERM "-\${job%:*}"; done
waits=0
for job in $live; do
  while find_members "$job" all && [ $((waits += 1)) -le 10 ]; do sleep 0.1; done
  kill -KILL "-\${job%:*}"
  kill_members "$job" all
done
# The runner may have died between starting a job and telling of it.
kill_members "none:.*" all
`;

// After a job shorter than this we do not wait for the watchdog's clean-up. Waiting would add a tenth to the job's
// cost, and the clean-up is over before the next job has loaded.
export const QUICK_JOB_MS = 20;
// After a job longer than this the watchdog checks every process, since the ids may have wrapped around meanwhile.
const LOOK_EVERYWHERE_AFTER_MS = 2000;
const LONGEST_WAIT_MS = 10_000;

/** The watchdog's name, and the variable that marks a job's processes. A wavekit that runs inside a job has its own. */
export const WATCHDOG_NAME = `WAVEKIT_JOB_${crypto.randomUUID().slice(0, 8)}`;

/** A job as the watchdog knows it. */
export interface WatchedJob {
  pid: number;
  mark: string;
}

export class Watchdog {
  readonly pid: number;
  readonly #input: WritableStreamDefaultWriter<Uint8Array>;
  readonly #replies: ReadableStreamDefaultReader<Uint8Array>;
  readonly #encoder = new TextEncoder();
  /** Questions are put one at a time, so that each reply has one reader. */
  #lastQuestion: Promise<unknown> = Promise.resolve();

  constructor() {
    const argv = ["/bin/sh", "-c", WATCHDOG_SCRIPT, WATCHDOG_NAME];
    const child = spawnDetached(argv, { stdin: "piped", stdout: "piped", stderr: "null" });
    this.pid = child.pid;
    this.#input = child.stdin.getWriter();
    this.#replies = child.stdout.getReader();
    child.unref();
  }

  #tell(line: string): void {
    this.#input.write(this.#encoder.encode(`${line}\n`)).catch(() => {});
  }

  async #ask(line: string): Promise<void> {
    const answered = new AbortController();
    this.#tell(`${line} done`);
    await Promise.race([this.#replies.read(), sleep(LONGEST_WAIT_MS, answered.signal)]);
    answered.abort();
  }

  started({ pid, mark }: WatchedJob): void {
    this.#tell(`start ${pid}:${mark}`);
  }

  /** Has all killed that a job left when it exited after `wallMs`. */
  async ended({ pid, mark }: WatchedJob, wallMs: number): Promise<void> {
    const line = `end ${pid}:${mark} ${wallMs < LOOK_EVERYWHERE_AFTER_MS ? "recent" : "all"}`;
    if (wallMs < QUICK_JOB_MS) return this.#tell(line);
    this.#lastQuestion = this.#lastQuestion.then(() => this.#ask(line));
    await this.#lastQuestion;
  }
}

let ours: Watchdog | undefined;

/** This process's watchdog, which starts at the first call. */
export function watchdog(): Watchdog {
  return ours ??= new Watchdog();
}

/** What another process needs in order to wait for our watchdog. */
export function watchdogAddress(): string {
  return `${watchdog().pid} ${WATCHDOG_NAME}`;
}

/** Waits until the watchdog of a run that was killed has ended that run's jobs. One on another machine is not seen. */
export async function awaitWatchdog(address: string): Promise<void> {
  const [, pid, name] = /^(\d+) (WAVEKIT_JOB_\w+)$/.exec(address) ?? [];
  if (name === undefined || name === WATCHDOG_NAME) return;
  // The name tells it from a later process with the same id.
  const look = new Deno.Command("/bin/sh", { args: ["-c", 'grep -qsaF "$0" "/proc/$1/cmdline"', name, `${pid}`] });
  const deadline = performance.now() + LONGEST_WAIT_MS;
  while ((await look.output()).success && performance.now() < deadline) await sleep(50);
}
