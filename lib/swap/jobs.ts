// The user's own job files: a test, and the profilers that follow it.
import { basename, join } from "node:path";
import { shown } from "../build/paths.ts";
import { jobWrapper } from "../build/project/guard.ts";
import { placeCopy } from "../build/tree.ts";
import { groupBy } from "../core/collections.ts";
import { asUserError } from "../core/errors.ts";
import { formatTable } from "../core/table.ts";
import { printable } from "../core/text.ts";
import { cancelJobs, followJobs, Poller } from "../run/slurm/client/query.ts";
import {
  describeStatus,
  isLive,
  jobLabel,
  type JobStatus,
  type SlurmJob,
  succeeded,
} from "../run/slurm/client/status.ts";
import { type Submission, submitJob, uniqueJobName } from "../run/slurm/client/submit.ts";
import { attempt } from "../system/file_errors.ts";
import { writeAtomic } from "../system/files.ts";
import { typable } from "../system/invocation.ts";
import { interruptSignal } from "../system/signals.ts";
import { note, TERMINAL, warn } from "../system/terminal.ts";
import { readText } from "../system/text_files.ts";
import { confineTo, type JobKind, type JobRecord, saveRun, type VariantRun } from "./runs.ts";
import { type BuiltSide, isReady, type SideFailure } from "./sides.ts";

export interface JobSettings {
  /** In the order of submission. */
  files: readonly { kind: JobKind; file: string }[];
  sbatch: readonly string[];
  /** The jobs are followed to their end. */
  waits: boolean;
}

/** One job file, for one build. */
interface WantedJob {
  /** The names of the sides that share the build. */
  sides: readonly string[];
  run: VariantRun;
  kind: JobKind;
  file: string;
}

interface SubmittedJob extends WantedJob {
  job: SlurmJob;
  /** Its entry in the run's record. */
  record: JobRecord;
  /** The last that was seen. */
  status?: JobStatus;
}

type Submit = (wanted: WantedJob, after?: SlurmJob) => Promise<SubmittedJob>;

function jobLog({ folder }: VariantRun, kind: JobKind): string {
  return join(folder, `${kind}.log`);
}

/** The frozen job file with the suffix as its argument, behind the run's launcher. */
function scriptOf({ run, kind, file }: WantedJob): Pick<Submission, "script" | "args"> {
  const script = join(run.tree, file);
  const { launcher = [], env } = confineTo(run, [script]);
  const { suffix } = run.record;
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  const program = join(run.folder, kind, basename(file));
  const wrapper = join(run.folder, `${kind}.sh`);
  placeCopy(script, program);
  attempt("write", program, () => Deno.chmodSync(program, 0o755));
  writeAtomic(wrapper, jobWrapper(readText(script)));
  return { script: wrapper, args: ["env", ...variables, ...launcher, program, suffix] };
}

async function submitOne(wanted: WantedJob, { sbatch }: JobSettings, after?: SlurmJob): Promise<SubmittedJob> {
  const { run, kind } = wanted;
  const { suffix } = run.record;
  const record: JobRecord = { kind, name: uniqueJobName(`${kind}-${suffix}`) };
  run.record.jobs.push(record);
  saveRun(run);
  const place = { cwd: run.tree, log: jobLog(run, kind), sbatch, after };
  const job = await submitJob({ ...scriptOf(wanted), ...place, name: record.name }, TERMINAL, interruptSignal());
  record.job = job;
  saveRun(run);
  return { ...wanted, job, record };
}

function learn(submitted: SubmittedJob, status: JobStatus | undefined, { tell }: { tell: boolean }): void {
  if (!status) return;
  const { sides, run, kind, record, status: before } = submitted;
  const text = describeStatus(status);
  if (tell && (!before || describeStatus(before) !== text)) note(printable(`${sides[0]} ${kind}: ${text}`));
  submitted.status = status;
  // A job that seemed to have ended may be requeued.
  const ended = isLive(status) ? undefined : text;
  if (record.ended === ended) return;
  record.ended = ended;
  saveRun(run);
}

async function follow(jobs: readonly SubmittedJob[]): Promise<void> {
  const signal = interruptSignal();
  const onUpdate = (statuses: readonly JobStatus[]): void =>
    jobs.forEach((job, i) => learn(job, statuses[i], { tell: true }));
  await followJobs(jobs.map(({ job }) => job), TERMINAL, { signal, onUpdate });
  const stuck = jobs.filter(({ status }) => status && isLive(status));
  if (stuck.length > 0) await cancelJobs(stuck.map(({ job }) => job), signal);
  for (const job of stuck) {
    learn(job, { state: "CANCELLED", reason: `it could never start: ${job.status?.reason}` }, { tell: true });
  }
}

function hasPassed({ status }: SubmittedJob): boolean {
  return status !== undefined && succeeded(status);
}

/** The tests that were seen to end badly. */
function failedTests(submitted: readonly SubmittedJob[]): SubmittedJob[] {
  return submitted.filter((job) => job.kind === "test" && job.record.ended !== undefined && !hasPassed(job));
}

function formatJobs(wanted: readonly WantedJob[], submitted: readonly SubmittedJob[]): string[] {
  const rows = wanted.map(({ sides: [name = ""], run, kind }) => {
    const found = submitted.find((job) => job.run === run && job.kind === kind);
    if (!found) {
      const isBarred = failedTests(submitted).some((test) => test.run === run);
      return [name, kind, "-", isBarred ? "not submitted: the test failed" : "not submitted", ""];
    }
    const state = found.status ? describeStatus(found.status) : "submitted";
    return [name, kind, jobLabel(found.job), state, shown(jobLog(run, kind))];
  });
  return formatTable(["suffix", "job", "id", "state", "log"].map((title) => ({ title })), rows);
}

async function submitAndWait(wanted: readonly WantedJob[], submit: Submit): Promise<void> {
  const tests: SubmittedJob[] = [];
  for (const job of wanted.filter(({ kind }) => kind === "test")) tests.push(await submit(job));
  await follow(tests);
  const barred = new Set(failedTests(tests).map(({ run }) => run));
  const profilers: SubmittedJob[] = [];
  for (const job of wanted.filter(({ kind, run }) => kind !== "test" && !barred.has(run))) {
    profilers.push(await submit(job));
  }
  await follow(profilers);
}

async function submitAndLeave(wanted: readonly WantedJob[], submit: Submit): Promise<void> {
  const submitted: SubmittedJob[] = [];
  for (const job of wanted) {
    const test = submitted.find(({ run, kind }) => run === job.run && kind === "test");
    submitted.push(await submit(job, test?.job));
  }
  try {
    const statuses = await new Poller(TERMINAL).poll(submitted.map(({ job }) => job), interruptSignal());
    submitted.forEach((job, i) => learn(job, statuses?.[i], { tell: false }));
  } catch (error) {
    // The jobs are queued, as was asked. Their states would only have filled the table.
    warn(asUserError(error).message);
  }
}

/** How the jobs went. Jobs that were not followed count as passed. */
export interface JobsOutcome {
  /** Of the tests, by the sides' names. */
  failures: Map<string, SideFailure>;
  passed: boolean;
}

/** Submits the jobs of the sides that are still sound, and lists them. */
export async function runJobs(
  all: readonly BuiltSide[],
  settings: JobSettings,
  say: (line: string) => void,
): Promise<JobsOutcome> {
  const { files, waits } = settings;
  const wanted = [...groupBy(all.filter(isReady), ({ run }) => run)].flatMap(([run, sides]) =>
    files.map((job) => ({ sides: sides.map(({ name }) => name), run, ...job }))
  );
  const failures = new Map<string, SideFailure>();
  if (wanted.length === 0) return { failures, passed: true };
  const submitted: SubmittedJob[] = [];
  const submit: Submit = async (job, after) => {
    say(`Running ${job.kind.toUpperCase()} (sbatch ${job.file} ${job.run.record.suffix})...`);
    const sent = await submitOne(job, settings, after);
    say(`Submitted batch job ${jobLabel(sent.job)}`);
    submitted.push(sent);
    return sent;
  };
  try {
    await (waits ? submitAndWait(wanted, submit) : submitAndLeave(wanted, submit));
  } catch (error) {
    const live = submitted.filter(({ record }) => !record.ended).map(({ job }) => jobLabel(job));
    if (live.length > 0) {
      note(
        `These jobs go on: see them with ${typable("kernel_swap --list")}, or end them with scancel ${live.join(" ")}`,
      );
    }
    throw error;
  } finally {
    for (const line of formatJobs(wanted, submitted)) say(line);
  }
  if (!waits) return { failures, passed: true };
  for (const { sides, run, job, record } of failedTests(submitted)) {
    const detail = `job ${jobLabel(job)} ended as ${record.ended}`;
    for (const name of sides) failures.set(name, { cause: "test", detail, log: shown(jobLog(run, "test")) });
  }
  return { failures, passed: submitted.every(hasPassed) };
}
