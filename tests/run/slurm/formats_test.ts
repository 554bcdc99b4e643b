import assert from "node:assert/strict";
import { join } from "node:path";
import { formatEndLine, formatProcessLine, formatRunLine } from "../../../lib/results/journal/lines.ts";
import { History } from "../../../lib/run/history.ts";
import { knownTasks } from "../../../lib/run/schedule.ts";
import { ASSIGNMENT, dealWork } from "../../../lib/run/slurm/assignment.ts";
import { parseClusterFacts } from "../../../lib/run/slurm/client/commands.ts";
import { isSettled } from "../../../lib/run/slurm/client/query.ts";
import { describeStatus, isLive, parseSacct, parseSqueue } from "../../../lib/run/slurm/client/status.ts";
import { clustersOf, parseSbatch } from "../../../lib/run/slurm/client/submit.ts";
import { JournalTail } from "../../../lib/run/slurm/journal_tail.ts";
import { LEDGER } from "../../../lib/run/slurm/ledger.ts";
import { test } from "../../support/harness.ts";
import { fc, forAll, survivesDamage } from "../../support/property.ts";

const SQUEUE = `CLUSTER: far
5|0|FAILED|1792|n1|main|NonZeroExitCode|a|b|
5|1|FAILED|9|n1|main|None|a|b|
5|2|PENDING|0||main|JobArrayTaskLimit|a|b|
6|N/A|PENDING|0||main|QOSMaxWallDurationPerJobLimit|c|
7|N/A|PENDING|0||main,big|PartitionTimeLimit|c|
8|N/A|STAGE_OUT|0|n2|main|None|c|
9|N/A|TIMEOUT|15|n2|main|TimeLimit|c|
`;
const SACCT = "3_0|CANCELLED by 1000|0:15|n1|c\n3_[2,4-5%2]|CANCELLED|0:0|None assigned|c\n4|FAILED|7:0|n2|c\n";
const summary = ({ label, status }) => `${label} ${describeStatus(status)}${isLive(status) ? " live" : ""}`;

Deno.test("squeue's rows give the state, the ending and the reason", () => {
  assert.deepEqual(parseSqueue(SQUEUE).map(summary), [
    "5_0 FAILED (exit status 7)",
    "5_1 FAILED (signal 9)",
    "5_2 PENDING (JobArrayTaskLimit) live",
    "6 PENDING (QOSMaxWallDurationPerJobLimit: it can never start) live",
    "7 PENDING (PartitionTimeLimit) live",
    "8 STAGE_OUT live",
    "9 TIMEOUT",
  ]);
  assert.equal(parseSqueue(SQUEUE)[0].name, "a|b");
});

Deno.test("squeue's rows of Slurm 23.02 and later read as the earlier ones do", () => {
  const endings = { 1792: "7:0", 9: "0:9", 15: "0:15", 0: "0:0" };
  const later = SQUEUE.replace(/([A-Z])\|(\d+)\|/g, (_, letter, wait) => `${letter}|${endings[wait]}|`);
  assert.notEqual(later, SQUEUE);
  assert.deepEqual(parseSqueue(later), parseSqueue(SQUEUE));
  assert.deepEqual(parseSqueue("5|0|RUNNING||n1|main|None|a|\n").map(summary), ["5_0 RUNNING live"]);
});

Deno.test("an answer that cannot be read is an error, and never an empty queue", () => {
  for (const text of ["5|0|RUNNING|ok|n1|main|None|a|", "JOBID PARTITION NAME", '{"jobs": []}', `${SQUEUE}5|3|RUNN`]) {
    assert.throws(() => parseSqueue(text), /Cannot read squeue's answer/);
  }
  for (const text of ["4|FAILED|7|n2|c", "3_[1-|CANCELLED|0:0|n1|c"]) {
    assert.throws(() => parseSacct(text), /Cannot read sacct's answer/);
  }
  assert.throws(() => parseClusterFacts("MaxArraySize = many"), /Cannot read scontrol's answer/);
  assert.deepEqual(parseSqueue("CLUSTER: far\n\n"), []);
  assert.equal(parseSqueue(`Welcome to the cluster\n${SQUEUE}`).length, 7);
});

Deno.test("a limit that one job breaks alone never passes, and one that others share may", () => {
  const neverStarts = (reason) => parseSqueue(`5|0|PENDING|0:0||main|${reason}|a|`)[0].status.neverStarts;
  const hopeless = ["QOSMaxGRESPerNode", "AssocMaxMemPerNode", "MaxMemPerLimit", "QOSNotAllowed"];
  hopeless.push("Job's QOS not permitted to use this partition (main allows high not normal)");
  assert.deepEqual(hopeless.filter(neverStarts), hopeless);
  const passing = ["QOSMaxGRESPerUser", "AssocGrpGRES", "AssocMaxJobsLimit", "ReqNodeNotAvail, UnavailableNodes:n1"];
  assert.deepEqual(passing.filter(neverStarts), []);
});

Deno.test("sacct's folded tasks get a row each", () => {
  const cancelled = ["3_0", "3_2", "3_4", "3_5"].map((label) => `${label} CANCELLED`);
  assert.deepEqual(parseSacct(SACCT).map(summary), [...cancelled, "4 FAILED (exit status 7)"]);
});

Deno.test("an ending that a requeue may follow counts only when it is seen twice", () => {
  const [preempted, running] = [{ state: "PREEMPTED" }, { state: "RUNNING" }];
  assert.ok(!isSettled(preempted, running) && !isSettled(running, preempted) && isSettled(preempted, preempted));
  assert.ok(isSettled({ state: "FAILED" }, running));
});

Deno.test("a cluster's limits come from its configuration, or are Slurm's defaults", () => {
  const text =
    "GresTypes = (null)\nMaxArraySize   = 500\nMaxJobCount = 90\nSchedulerParameters = a,max_array_tasks=20\n";
  assert.deepEqual(parseClusterFacts(text), { arraySize: 20, jobCount: 90, hasGpus: false });
  assert.deepEqual(parseClusterFacts(""), { arraySize: 1001, jobCount: 10_000, hasGpus: true });
  for (const words of [["-M", "a,b"], ["-Ma,b"], ["-px", "--clusters=a,b"]]) {
    assert.deepEqual(clustersOf(words), ["a", "b"]);
  }
});

Deno.test("every case goes to exactly one shard, and shards differ by at most one", () => {
  forAll(fc.integer({ min: 1, max: 60 }), fc.integer({ min: 1, max: 80 }), (count, wanted) => {
    const cases = [...Array(count).keys()];
    const shards = dealWork(cases, wanted);
    const sizes = shards.map(({ length }) => length);
    assert.equal(shards.length, Math.min(count, wanted));
    assert.deepEqual(shards.flat().sort((a, b) => a - b), cases);
    assert.ok(Math.max(...sizes) - Math.min(...sizes) <= 1);
  });
});

const RUN_V1 = `{"format":"wavekit-slurm-run","version":1,"run":"r","outputs":[0,1],
"arrays":[{"name":"n","first":0,"size":2,"sbatch":["--gres=gpu:1"],"id":"12"}]}`;
const SHARD_V1 = `{"format":"wavekit-slurm-shard","version":1,"plan":{"tool":"t","rounds":2,"seed":1,"timeoutMs":0,
"devices":["0"],"settings":{},"cases":[{"id":"c","jobs":[{"sides":["a"],"data":{}}]}]},
"done":[{"case":"c","side":"a","round":0}]}`;

Deno.test("files of version 1 open, a later version is refused by name, and damage never crashes", () => {
  assert.equal(LEDGER.parse(RUN_V1, "f").arrays[0].id, "12");
  const { plan, done } = ASSIGNMENT.parse(SHARD_V1, "f");
  const left = knownTasks(plan, plan.work[0], new History(done).of("c"));
  assert.deepEqual(left.map(({ work, job, round }) => [work.id, job.sides, round]), [["c", ["a"], 1]]);
  assert.throws(() => ASSIGNMENT.parse(SHARD_V1.replace('"version":1', '"version":3'), "f"), /version 3, not 2/);
  survivesDamage(RUN_V1, (text) => LEDGER.parse(text, "f"), ({ arrays }) => assert.ok(Array.isArray(arrays)));
  survivesDamage(SHARD_V1, (text) => ASSIGNMENT.parse(text, "f"), ({ plan }) => assert.ok(Array.isArray(plan.work)));
  survivesDamage(SQUEUE, parseSqueue, (rows) => rows.forEach(summary));
  survivesDamage(SACCT, parseSacct, (rows) => rows.forEach(summary));
});

test("a growing journal gives each whole line once, however it is cut, and damage costs one line", (folder) => {
  const line = (id) => formatProcessLine({ run: "r", work: id, sides: ["a"], round: 0, host: "n", results: [] });
  const header = formatRunLine({ id: "r", tool: "t", unit: "ms", planned: 3, settings: {}, sides: ["a"] });
  const text = [header, line("µ"), "\0".repeat(9) + line("x").slice(9), line("z"), formatEndLine("r"), ""].join("\n");
  const bytes = new TextEncoder().encode(text);
  const path = join(folder, "journal.jsonl");
  forAll(fc.array(fc.nat(bytes.length), { maxLength: 6 }), (cuts) => {
    const tail = new JournalTail(path);
    const read = [...cuts.sort((a, b) => a - b), bytes.length].flatMap((size) => {
      Deno.writeFileSync(path, bytes.subarray(0, size));
      return tail.read();
    });
    assert.deepEqual([read.map(({ work }) => work), tail.damaged, tail.ended], [["µ", "z"], 1, true]);
  });
});

Deno.test("sbatch's answer is read with or without --parsable, and chatter is no id", () => {
  const answers = ["12\n", "12;far\n", "Hi\nSubmitted batch job 12\n", "Submitted batch job 12 on cluster far\r\n"];
  assert.deepEqual(
    answers.map(parseSbatch),
    [undefined, "far", undefined, "far"].map((cluster) => ({ id: "12", cluster })),
  );
  assert.equal(parseSbatch("17 hours of quota left\n"), undefined);
});
