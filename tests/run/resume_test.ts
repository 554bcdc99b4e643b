import assert from "node:assert/strict";
import { hashRunVariables } from "../../lib/system/variables.ts";
import { LIMITS } from "../../lib/core/limits.ts";
import { linesOf, oneTag, perf, rowsOf, STAND_IN, TAG } from "../support/fft_runs.ts";
import { isAlive, read, run, scriptArgv, startScript, test, waitFor, writeFiles } from "../support/harness.ts";
import { recordsIn } from "../support/journals.ts";

const ARGS = ["run", ...oneTag(), "--rounds", 2, "-w", STAND_IN, "-o", "a", "-w", `${STAND_IN} --scale=2`, "-o", "b"];
const CALLS = "calls";

/** Starts a run of 12 processes, and waits until the sixth hangs. */
async function startHanging(folder) {
  const HOOK = '[ "$(wc -l <calls)" != 6 ] || { sleep 600 & echo $! >pid.tmp; mv pid.tmp pid; wait; }';
  const started = startScript("rocfft_perf", ARGS, { cwd: folder, env: { CALLS, HOOK } });
  return { ...started, sleeper: Number(await waitFor(() => read(folder, "pid"))) };
}

async function assertResumes(folder, calls) {
  const { code, stderr } = await perf(folder, [...ARGS, "--resume"], { CALLS });
  assert.equal(code, 0, stderr);
  assert.equal(linesOf(folder, CALLS).length, calls);
  for (const side of ["a", "b"]) {
    assert.equal(new Set(recordsIn(folder, side).map(({ work, round }) => `${work} ${round}`)).size, 6);
    assert.deepEqual(rowsOf(`${folder}/${side}/${TAG}.dat`).map((row) => row[1]), ["40", "40", "40"]);
  }
}

for (const [signal, status] of [["SIGKILL", 137], ["SIGINT", 130], ["SIGTERM", 143]]) {
  test(`after ${signal} no job lives on, and --resume loses and repeats nothing finished`, async (folder) => {
    const { child, done, sleeper } = await startHanging(folder);
    child.kill(signal);
    const { code, stderr } = await done;
    assert.equal(code, status);
    if (signal !== "SIGKILL") assert.match(stderr, /5\/12 processes done.*--resume/);
    await waitFor(() => !isAlive(sleeper));
    assert.match((await perf(folder, ["test", "a", "b"])).stderr, /is not complete/);
    Deno.writeTextFileSync(`${folder}/a/journal.jsonl`, '{"type":"measurement","run":"torn', { append: true });
    await assertResumes(folder, 13);
    await assertResumes(folder, 13);
  });
}

test("a second run on the same output is refused", async (folder) => {
  const { child, done } = await startHanging(folder);
  const second = await perf(folder, ["run", ...oneTag(), "-w", STAND_IN, "-o", "b"], { CALLS });
  child.kill("SIGTERM");
  await done;
  assert.equal(second.code, 2);
  assert.match(second.stderr, /Another run is writing to b/);
  await assertResumes(folder, 13);
});

test("resuming with other arguments or another build is refused, and changes nothing", async (folder) => {
  writeFiles(folder, { bench: read(STAND_IN) });
  const args = ["run", ...oneTag(), "-w", "./bench"];
  await perf(folder, args);
  const before = read(folder, "out0/journal.jsonl");
  const refusal = async (...more) => {
    const { code, stderr } = await perf(folder, [...args, "--resume", ...more]);
    assert.deepEqual([code, read(folder, "out0/journal.jsonl")], [2, before]);
    return stderr;
  };
  assert.match(await refusal("-N", 5), /--ntrial was 20 and is now 5/);
  assert.match(await refusal("-b", 2), /the cases changed from/);
  assert.match(await refusal("-g", 1), /the devices changed from \["0"\] to \["1"\]/);
  writeFiles(folder, { bench: read(STAND_IN) + "# rebuilt\n" });
  assert.match(await refusal(), /builds/);
});

test("resuming is refused once a library that the bench links to is rebuilt", async (folder) => {
  const build = (line) => run(["sh", "-ec", line], { cwd: folder });
  const library = (ms) => build(`echo 'int ms(void) { return ${ms}; }' | cc -shared -fPIC -xc - -o libfake.so`);
  writeFiles(folder, {
    "bench.c": '#include <stdio.h>\nint ms(void);\nint main(void) { printf("Execution gpu time: %d ms\\n", ms()); }',
  });
  await library(1);
  await build(`cc bench.c -o bench -L. -lfake -Wl,-rpath,${folder}`);
  const resume = () => perf(folder, ["run", ...oneTag(2), "-N", 1, "-w", "./bench", "--resume"]);
  assert.deepEqual([(await resume()).code, (await resume()).code], [0, 0]);
  await library(2);
  assert.match((await resume()).stderr, /Cannot resume .*builds/);
}, { needs: ["cc", "ldd"] });

test("a failure is a finished result, unless --retry-failed is given", async (folder) => {
  const args = ["run", ...oneTag(), "-w", STAND_IN, "--resume"];
  assert.equal((await perf(folder, args, { CALLS, HOOK: "[ $length != 4 ] || exit 1" })).code, 1);
  assert.equal((await perf(folder, args, { CALLS })).code, 1);
  assert.equal((await perf(folder, [...args, "--retry-failed"], { CALLS })).code, 0);
  assert.equal(linesOf(folder, CALLS).length, 4);
  assert.match((await perf(folder, ["test", "out0", "out0"])).stdout, /ncompare: 3/);
});

test("when a journal cannot grow, the result in hand is rescued", async (folder) => {
  // The signal is ignored, or Deno's own cache would trip it before the script starts.
  const argv = [...scriptArgv("rocfft_perf"), "--logfile", "log", ...ARGS];
  const kibibytes = 2 + Math.ceil(JSON.stringify(hashRunVariables()).length / 1024);
  const { code, stderr } = await run(
    ["bash", "-c", `trap '' XFSZ; ulimit -f ${kibibytes}; exec "$@"`, "bash", ...argv],
    {
      cwd: folder,
      env: { CALLS },
    },
  );
  assert.equal(code, 2, stderr);
  assert.match(stderr, /--resume.*Cannot write [ab]\/journal\.jsonl/s);
  // A rescued line must not be lost behind one that a kill has torn.
  for (const side of ["a", "b"]) {
    Deno.writeTextFileSync(`${folder}/${side}/journal.jsonl`, '{"type":"pro', { append: true });
  }
  await assertResumes(folder, 12);
});

test("a journal beyond the limit on other files is resumed and compared", async (folder) => {
  assert.equal((await perf(folder, ARGS, { CALLS })).code, 0);
  const blankLine = new TextEncoder().encode(" ".repeat(2 ** 20) + "\n");
  for (let size = 0; size <= LIMITS.fileBytes; size += blankLine.length) {
    Deno.writeFileSync(`${folder}/a/journal.jsonl`, blankLine, { append: true });
  }
  assert.match((await perf(folder, ["test", "a", "b"])).stdout, /ncompare: 3/);
  await assertResumes(folder, 12);
});

const canMount = (await run(["unshare", "-rm", "mount", "-t", "tmpfs", "none", "/mnt"]).catch(() => ({}))).code === 0;

test(
  `a disk that fills up loses and repeats nothing${canMount ? "" : " (skipped: cannot mount a tmpfs)"}`,
  async (folder) => {
    // The third job fills a small disk, which also holds the temporary folder. Long rows soon need a new block.
    const script = `mount -t tmpfs -o size=1m none disk && cd disk && export TMPDIR=$PWD CALLS=../calls
    HOOK='[ "$(wc -l <../calls)" != 3 ] || cat /dev/zero >filler' "$@"; echo "status $?"
    rm filler; "$@" --resume; cp -r a b ..`;
    Deno.mkdirSync(`${folder}/disk`);
    const argv = [...scriptArgv("rocfft_perf"), ...ARGS, "-N", 1000];
    const { stdout, stderr } = await run(["unshare", "-rm", "sh", "-c", script, "sh", ...argv], { cwd: folder });
    assert.match(stdout, /status 2/);
    assert.match(stderr, /the disk is full.*Resuming: 3 of 12/s);
    assert.equal(linesOf(folder, CALLS).length, 12);
    assert.deepEqual(
      ["a", "b"].map((side) => rowsOf(`${folder}/${side}/${TAG}.dat`).map((row) => row[1])),
      Array(2).fill(Array(3).fill("2000")),
    );
  },
  { skip: !canMount },
);
