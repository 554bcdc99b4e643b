import { UserError } from "../../../core/errors.ts";
import { quoted, splitLines } from "../../../core/text.ts";

/** A job, or one task of an array. Plain JSON, so that it can be stored. */
export interface SlurmJob {
  /** For a task, the id of its array. */
  id: string;
  task?: number;
  /** Ids are reused, and repeat between clusters: a job of another name is not ours. */
  name: string;
  cluster?: string;
}

export interface JobStatus {
  /** Slurm's word, such as `RUNNING` or `TIMEOUT`, or `UNKNOWN` when it has no record of the job. */
  state: string;
  /** Set once the job has ended, unless by a signal. It can be 0 after a failure: use {@link succeeded}. */
  exitCode?: number;
  signal?: number;
  /** Why it waits, or why it ended. */
  reason?: string;
  node?: string;
  /** It waits for something that will not come, and stays queued until it is cancelled. */
  neverStarts?: boolean;
}

export const UNKNOWN: JobStatus = { state: "UNKNOWN" };

const FINAL_STATES = /^(COMPLETED|FAILED|CANCELLED|TIMEOUT|OUT_OF_MEMORY|NODE_FAIL|BOOT_FAIL|DEADLINE|PREEMPTED)$/;
// Limits that one job breaks by itself. Those for a user or a group pass when other jobs end, and nodes that are down for
// a while give PartitionNodeLimit too.
const HOPELESS_REASONS = [
  /^(Partition(Config|TimeLimit)|MaxMemPerLimit|DependencyNeverSatisfied|BadConstraints)$/,
  /^(Invalid(Account|QOS)|(Account|QOS)NotAllowed)$/,
  /^(QOS|Assoc)Max\w+Per(Job|Node)(Limit)?$/,
  /^QOSMin\w+$/,
  /^Job's.(QOS|account).not.permitted/,
];

/** Whether the job is still queued or running. A state that we do not know counts as live. */
export function isLive({ state }: JobStatus): boolean {
  return state !== UNKNOWN.state && !FINAL_STATES.test(state);
}

export function succeeded({ state }: JobStatus): boolean {
  return state === "COMPLETED";
}

/** The id as Slurm's commands take it: `123`, or `123_4` for a task. */
export function jobLabel({ id, task }: Pick<SlurmJob, "id" | "task">): string {
  return task === undefined ? id : `${id}_${task}`;
}

/** Such as `FAILED (exit status 7)` or `PENDING (PartitionConfig: it can never start)`. */
export function describeStatus({ state, exitCode, signal, reason, neverStarts }: JobStatus): string {
  if (state === UNKNOWN.state) return "UNKNOWN (Slurm has no record of it)";
  const ending = state !== "FAILED" ? undefined : signal ? `signal ${signal}` : exitCode && `exit status ${exitCode}`;
  const why = ending || (neverStarts ? `${reason}: it can never start` : reason);
  return why ? `${state} (${why})` : state;
}

/** One line of an answer. */
export interface JobRow {
  label: string;
  name: string;
  status: JobStatus;
}

type Ending = Pick<JobStatus, "exitCode" | "signal">;

/** Slurm allows no higher index in an array. */
const HIGHEST_TASK = 4_000_000;

function nodeOf(text: string): string | undefined {
  return /^(|None assigned|\(null\))$/.test(text) ? undefined : text;
}

/** The name comes last, since it may hold the separator. */
export const SQUEUE_FORMAT = "ArrayJobID:|,ArrayTaskID:|,State:|,exit_code:|,NodeList:|,Partition:|,Reason:|,Name:|";

/**
 * Reads each line with `parseRow`. A line that cannot be read is an error, since a dropped row would make a live job look
 * gone. A site's banner is passed over only beside rows, which show that the command did as it was asked.
 */
function parseRows(program: string, text: string, parseRow: (line: string) => JobRow[] | undefined): JobRow[] {
  const lines = splitLines(text).map((line) => line.trim()).filter((line) => !/^($|CLUSTER: )/.test(line));
  const parsed = lines.map(parseRow);
  const hasRows = parsed.some((rows) => rows !== undefined);
  const unread = lines.find((line, i) => parsed[i] === undefined && (!hasRows || /^\d|\|/.test(line)));
  if (unread === undefined) return parsed.flatMap((rows) => rows ?? []);
  throw new UserError(
    `Cannot read ${program}'s answer ${quoted(unread)}, so the state of the jobs is unknown. ` +
      `Check that ${program} is Slurm's own, and report this with \`${program} --version\`.`,
  );
}

/** The labels in `12`, `12_3` or `12_[3,5-7%2]`, which is how tasks that never started are listed. */
function unfold(label: string): string[] | undefined {
  if (/^\d+([_+]\d+)?(\.\w+)?$/.test(label)) return [label];
  const [, id, list] = /^(\d+)_\[(\d+(?:-\d+)?(?:,\d+(?:-\d+)?)*)(?:%\d+)?\]$/.exec(label) ?? [];
  const ranges = list?.split(",").map((range) => range.split("-").map(Number));
  if (!ranges || ranges.flat().some((index) => index > HIGHEST_TASK)) return undefined;
  return ranges.flatMap(([first = 0, last = first]) =>
    Array.from({ length: last - first + 1 }, (_, i) => `${id}_${first + i}`)
  );
}

/** Reads `CODE:SIGNAL`, or the status of wait(2) that squeue gave before Slurm 23.02, or nothing. */
function parseEnding(state: string, text: string): Ending {
  if (isLive({ state }) || text === "") return {};
  const [first = 0, second] = text.split(":").map(Number);
  const [exitCode, signal] = second === undefined ? [(first >> 8) & 0xff, first & 0x7f] : [first, second];
  return signal > 0 ? { signal } : { exitCode };
}

function parseSqueueRow(line: string): JobRow[] | undefined {
  const fields = /^(\d+)\|([^|]+)\|(\w+)\|(\d+(?::\d+)?|)\|([^|]*)\|([^|]*)\|([^|]*)\|(.*)\|$/.exec(line);
  if (!fields) return undefined;
  const [, id = "", task, state = "", ending = "", node = "", partition = "", why = "", name = ""] = fields;
  const reason = /^(|None|NonZeroExitCode|TimeLimit)$/.test(why) ? undefined : why;
  // With several partitions the reason is that of just one.
  const isHopeless = HOPELESS_REASONS.some((form) => form.test(why)) && !partition.includes(",");
  const neverStarts = state === "PENDING" && isHopeless;
  const status = { state, ...parseEnding(state, ending), reason, node: nodeOf(node), neverStarts };
  return unfold(task === "N/A" ? id : `${id}_[${task}]`)?.map((label) => ({ label, name, status }));
}

export function parseSqueue(text: string): JobRow[] {
  return parseRows("squeue", text, parseSqueueRow);
}

export const SACCT_FORMAT = "JobID,State,ExitCode,NodeList,JobName";

function parseSacctRow(line: string): JobRow[] | undefined {
  const fields = /^([^|]+)\|([A-Z_]+)[^|]*\|(\d+:\d+|)\|([^|]*)\|(.*)$/.exec(line);
  if (!fields) return undefined;
  const [, labels = "", state = "", ending = "", node = "", name = ""] = fields;
  const status = { state, ...parseEnding(state, ending), node: nodeOf(node) };
  return unfold(labels)?.map((label) => ({ label, name, status }));
}

/** A requeued job has several rows, the latest last. */
export function parseSacct(text: string): JobRow[] {
  return parseRows("sacct", text, parseSacctRow);
}
