import { basename, join } from "node:path";
import { formatTable } from "../../core/table.ts";
import { cancelJobs } from "../../slurm/cancel.ts";
import { followJobs, Poller } from "../../slurm/query.ts";
import { describeStatus, isLive, jobLabel, type JobStatus, succeeded } from "../../slurm/status.ts";
import { type Submission, submitJob, uniqueJobName } from "../../slurm/submit.ts";
import { attempt } from "../../system/file_errors.ts";
import { readText, writeAtomic } from "../../system/files.ts";
import { interruptSignal } from "../../system/signals.ts";
import { note } from "../../system/terminal.ts";
import { jobWrapper } from "../../build/guard.ts";
import { type JobKind, jobLog, type JobRecord, launcherOf, type Run, saveRun } from "../../workloads/variants/runs.ts";
import { shown } from "../../workloads/variants/project.ts";
import { placeCopy } from "../../build/tree.ts";
import type { Entrant } from "./building.ts";
import type { Request } from "./request.ts";

/** One job of one variant. */
interface Slot {
  entrant: Entrant;
  run: Run;
  kind: JobKind;
  file: string;
  record?: JobRecord;
  status?: JobStatus;
}

/** The frozen job file with the suffix as its argument, behind the run's launcher if it has one. */
function scriptOf({ run, kind, file }: Slot): Pick<Submission, "script" | "args"> {
  const script = join(run.tree, file);
  const launcher = launcherOf(run);
  const { suffix } = run.record;
  if (launcher.length === 0) return { script, args: [suffix] };
  const program = join(run.folder, kind, basename(file));
  const wrapper = join(run.folder, `${kind}.sh`);
  placeCopy(script, program);
  attempt("write", program, () => Deno.chmodSync(program, 0o755));
  writeAtomic(wrapper, jobWrapper(readText(script)));
  return { script: wrapper, args: [...launcher, program, suffix] };
}

async function submit({ say, flags }: Request, slot: Slot, after?: JobRecord): Promise<void> {
  const { run, kind, file } = slot;
  const { suffix } = run.record;
  say(`Running ${kind.toUpperCase()} (sbatch ${file} ${suffix})...`);
  const record: JobRecord = { kind, name: uniqueJobName(`${kind}-${suffix}`) };
  run.record.jobs.push(record);
  saveRun(run);
  const place = { cwd: run.tree, log: jobLog(run, kind), sbatch: flags.sbatch, after: after?.job };
  record.job = await submitJob({ ...scriptOf(slot), ...place, name: record.name }, interruptSignal());
  slot.record = record;
  saveRun(run);
  say(`Submitted batch job ${jobLabel(record.job)}`);
}

function learn(slots: readonly Slot[], statuses: readonly JobStatus[], { tell }: { tell: boolean }): void {
  slots.forEach((slot, i) => {
    const status = statuses[i]!;
    const { run, kind, record } = slot;
    const text = describeStatus(status);
    if (tell && (!slot.status || describeStatus(slot.status) !== text)) note(`${run.record.suffix} ${kind}: ${text}`);
    slot.status = status;
    // A job that seemed to have ended may be requeued.
    const ended = isLive(status) ? undefined : text;
    if (record!.ended === ended) return;
    record!.ended = ended;
    saveRun(run);
  });
}

async function follow(slots: readonly Slot[]): Promise<void> {
  const jobs = slots.map(({ record }) => record!.job!);
  const signal = interruptSignal();
  await followJobs(jobs, { signal, onUpdate: (statuses) => learn(slots, statuses, { tell: true }) });
  const stuck = slots.filter(({ status }) => isLive(status!));
  if (stuck.length > 0) await cancelJobs(stuck.map(({ record }) => record!.job!), signal);
  const cancelled = stuck.map(({ status }) => ({
    state: "CANCELLED",
    reason: `it could never start: ${status!.reason}`,
  }));
  learn(stuck, cancelled, { tell: true });
}

function showTable({ say }: Request, slots: readonly Slot[]): void {
  const rows = slots.map(({ entrant, run, kind, record, status }) =>
    record
      ? [
        entrant.name,
        kind,
        jobLabel(record.job!),
        status ? describeStatus(status) : "submitted",
        shown(jobLog(run, kind)),
      ]
      : [entrant.name, kind, "-", entrant.failure ? "not submitted: the test failed" : "not submitted", ""]
  );
  for (const line of formatTable(["suffix", "job", "id", "state", "log"].map((title) => ({ title })), rows)) say(line);
}

async function submitAndWait(request: Request, slots: readonly Slot[]): Promise<void> {
  const tests = slots.filter(({ kind }) => kind === "test");
  for (const slot of tests) await submit(request, slot);
  await follow(tests);
  for (const { entrant, run, status, record } of tests.filter(({ status }) => !succeeded(status!))) {
    const detail = `job ${jobLabel(record!.job!)} ended as ${describeStatus(status!)}`;
    entrant.failure = { cause: "test", detail, log: shown(jobLog(run, "test")) };
  }
  const profilers = slots.filter(({ kind, entrant }) => kind !== "test" && !entrant.failure);
  for (const slot of profilers) await submit(request, slot);
  await follow(profilers);
}

async function submitAndLeave(request: Request, slots: readonly Slot[]): Promise<void> {
  for (const slot of slots) {
    await submit(request, slot, slots.find(({ run, kind }) => run === slot.run && kind === "test")?.record);
  }
  const statuses = await new Poller().poll(slots.map(({ record }) => record!.job!), interruptSignal());
  if (statuses) learn(slots, statuses, { tell: false });
}

/**
 * Submits the jobs of the variants that are still sound, and lists them. A variant whose test is seen to fail gets a
 * failure. Says whether every job that was followed succeeded.
 */
export async function runJobs(request: Request, entrants: readonly Entrant[]): Promise<boolean> {
  const slots = entrants.flatMap((entrant) =>
    entrant.failure ? [] : request.jobs.map((job): Slot => ({ entrant, run: entrant.run!, ...job }))
  );
  if (slots.length === 0) return true;
  const waits = request.flags.wait || request.bench !== undefined;
  try {
    await (waits ? submitAndWait : submitAndLeave)(request, slots);
  } catch (error) {
    const live = slots.filter(({ record }) => record && !record.ended).map(({ record }) => jobLabel(record!.job!));
    if (live.length > 0) {
      note(`These jobs go on: see them with kernel_swap --list, or end them with scancel ${live.join(" ")}`);
    }
    throw error;
  } finally {
    showTable(request, slots);
  }
  return !waits || slots.every(({ status }) => status && succeeded(status));
}
