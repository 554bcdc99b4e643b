import {
  findSlowdown,
  type GpuReading,
  type GpuState,
  IN_USE_MEBIBYTES,
  type Owner,
  type OwnJobs,
  surelyOthers,
} from "../core/gpu_state.ts";
import { listSome, plural } from "../core/text.ts";
import { GpuUse } from "./gpu_use.ts";
import { sleep } from "./signals.ts";
import { askTool } from "./tools.ts";
import type { GpuProbe } from "./vendors/vendor_tool.ts";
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
async function findOwner(pid: number): Promise<Owner> {
  const answer = (await askTool(["/bin/sh", "-c", SCRIPT, WATCHDOG_NAME, String(Deno.pid), String(pid)]))?.trim();
  return answer === "us" || answer === "other" ? answer : "unknown";
}

/** The part of a run's time that readings may take. Processes that end before the next is due share the last. */
const READING_SHARE = 0.015;
/** A job of ours can stay in the driver's list for a moment after its end, so a newcomer must outlast these pauses. */
const SECOND_LOOKS_MS = [100, 300];
const POLL_MS = 250;
const POLLS_IN_READING = 4;
const ANOTHER_PROCESS = "another process on the GPU";
const USED_AFTER_ALL = "Some processes that ran beside another on the GPU were not seen to use it, but a later one " +
  "may have. If they did too, measure again on a quiet GPU.";

/** What became of the GPU during one process. */
export interface GpuReport {
  gpuState?: GpuState;
  disturbed?: string;
  /** Says that processes which are stored already may have been disturbed too. */
  doubt?: string;
}

function doubtOn(disturbance: string): string {
  return `A disturbance (${disturbance}) began between two readings of the GPU, so the short processes that ran ` +
    "between them may be disturbed too. Measure again on a quiet GPU.";
}

/** Where our jobs have been since a time on `performance.now()`'s clock. */
export type OwnJobsSince = (since: number) => OwnJobs;

/** Follows one GPU through a run. Its calls throw what the probe throws. */
export class GpuMonitor {
  readonly #use: GpuUse;
  readonly #ours = new Set<number>();
  readonly #startedAt = performance.now();
  #spentMs = 0;
  #latest: GpuReading | undefined;
  #slowdown: string | undefined;
  /** The other processes at the last look. 0 stands for one that shows only by its memory. */
  #others: readonly number[] = [];
  /** How many processes have been stored as undisturbed with no look after them. */
  #unchecked = 0;
  /** Whether a process has been stored as undisturbed beside a neighbour, since none seemed to use the GPU. */
  #hasExcused = false;
  /** What has been seen since the current process began. */
  #seen: { others: number; slowdown?: string; underLoad?: GpuReading } = { others: 0 };

  constructor(private readonly probe: GpuProbe, private readonly ownJobsSince: OwnJobsSince) {
    this.#use = new GpuUse(probe);
  }

  /** Who else used the GPU at the last look, in words. */
  get user(): string | undefined {
    if (this.#others.length === 0) return undefined;
    const pids = this.#others.filter((pid) => pid > 1).map(String);
    const who = plural(this.#others.length, "other process", "other processes");
    return pids.length > 0 ? `${who} (PID ${listSome(pids)})` : who;
  }

  async #takeReading(): Promise<GpuReading> {
    const started = performance.now();
    const reading = await this.probe.read();
    // The first reading includes starting the probe, so it does not count as a cost of watching.
    if (this.#latest) this.#spentMs += performance.now() - started;
    this.#slowdown = findSlowdown(reading, this.#latest);
    this.#seen.slowdown ??= this.#slowdown;
    this.#latest = reading;
    return reading;
  }

  #isReadingDue(): boolean {
    return this.#spentMs <= READING_SHARE * (performance.now() - this.#startedAt);
  }

  async #findOthers(isFull: boolean): Promise<readonly number[]> {
    const started = performance.now();
    const quickList = isFull ? undefined : await this.probe.listProcesses?.();
    const { pids, usedMebibytes } = quickList
      ? { pids: quickList, usedMebibytes: undefined }
      : await this.#takeReading();
    const ownJobs = this.ownJobsSince(started);
    if (ownJobs === "none") {
      if (pids.length > 0) return pids;
      const isHidden = quickList ? this.#others.includes(0) : (usedMebibytes ?? 0) >= IN_USE_MEBIBYTES;
      return isHidden ? [0] : [];
    }
    if (!quickList && ownJobs === "on this GPU" && pids.length > 0) this.#seen.underLoad = this.#latest;
    const owners = new Map<number, Owner>();
    for (const pid of pids) {
      if (this.#others.includes(pid)) continue;
      owners.set(pid, this.#ours.has(pid) ? "us" : await findOwner(pid));
      if (owners.get(pid) !== "us") continue;
      this.#ours.add(pid);
      this.#use.seen();
    }
    // The id 0 is a hidden process, known only by its memory. While our job uses memory too, assume that it remains.
    const isStillThere = (pid: number): boolean => pids.includes(pid) || (pid === 0 && ownJobs === "on this GPU");
    return [...this.#others.filter(isStillThere), ...surelyOthers(owners, ownJobs)];
  }

  /** Brings {@link user} up to date. Only a full look reads the clock, the throttling and the memory. */
  async look(isFull: boolean): Promise<void> {
    let others = await this.#findOthers(isFull);
    for (const pauseMs of this.#others.length === 0 ? SECOND_LOOKS_MS : []) {
      if (others.length === 0) break;
      await sleep(pauseMs);
      others = await this.#findOthers(isFull);
    }
    this.#others = others;
    this.#seen.others = Math.max(this.#seen.others, others.length);
  }

  /** Call it just before a process. What was last seen is taken to last until the next look. */
  begin(): void {
    this.#seen = { others: this.#others.length, slowdown: this.#isReadingDue() ? undefined : this.#slowdown };
  }

  /** Looks on while a process runs. It starts programs beside that only where a neighbour is there already. */
  async poll(ended: AbortSignal): Promise<void> {
    const mayBeSpared = this.#others.length > 0 && !this.#use.isUsed;
    await Promise.all([mayBeSpared && this.#use.watch(ended, this.#others, this.#latest), this.#pollList(ended)]);
  }

  async #pollList(ended: AbortSignal): Promise<void> {
    if (!this.probe.listProcesses) return;
    for (let count = 1;; count++) {
      await sleep(POLL_MS, ended);
      if (ended.aborted) return;
      await this.look(count % POLLS_IN_READING === 0 && this.#isReadingDue());
    }
  }

  /** Call it once the process has ended. */
  async end(): Promise<GpuReport> {
    const isDue = this.#isReadingDue();
    const canLook = isDue || this.probe.listProcesses !== undefined;
    if (canLook) await this.look(isDue);
    const { others, slowdown, underLoad } = this.#seen;
    const isExcused = others > 0 && this.#use.isUnused;
    const disturbed = others > 0 && !isExcused ? ANOTHER_PROCESS : slowdown;
    const wasWrong = this.#hasExcused && this.#use.isUsed;
    const doubt = disturbed && this.#unchecked > 0 ? doubtOn(disturbed) : wasWrong ? USED_AFTER_ALL : undefined;
    this.#hasExcused = isExcused || (this.#hasExcused && !wasWrong);
    this.#unchecked = canLook || disturbed ? 0 : this.#unchecked + 1;
    const { clockMhz, temperatureC, powerW, throttling } = underLoad ?? this.#latest ?? {};
    const state = { clockMhz, temperatureC, powerW, throttling: throttling?.length ? throttling : undefined };
    return { gpuState: { ...state, otherProcesses: others }, disturbed, doubt };
  }

  /** Looks once more if the run's last processes had no look after them, and gives the doubt that this casts on them. */
  async close(): Promise<string | undefined> {
    if (this.#unchecked === 0) return undefined;
    await this.look(true);
    const disturbed = this.#others.length > 0 && !this.#use.isUnused ? ANOTHER_PROCESS : this.#slowdown;
    return disturbed && doubtOn(disturbed);
  }
}
