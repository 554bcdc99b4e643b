// The GPU is played by stand-ins for the vendors' tools, which answer from files in the test's folder.
import assert from "node:assert/strict";
import { findSlowdown, surelyOthers, throttlingOfNvidia } from "../../lib/core/gpu_state.ts";
import { GpuMonitor } from "../../lib/system/gpu_monitor.ts";
import { sleep } from "../../lib/system/signals.ts";
import { read, ROOT, run, startScript, test, waitFor, writeFiles } from "../support/harness.ts";

// It is an old driver's, which refuses the totals.
const NVIDIA_SMI = `#!/bin/sh
case $1 in
  -L) echo "GPU 0: Stand-in (UUID: GPU-0aaa)" ;;
  --query-compute-apps=*) touch looked; cat pids 2>/dev/null || true ;;
  *counters*) exit 2 ;;
  topo) echo "NUMA ID: $(cat node 2>/dev/null || echo N/A)" ;;
  *=name,*) echo "Stand-in, 1, 1024, P0, 1, 1" ;;
  *=display_active) cat display 2>/dev/null || echo Disabled ;;
  *) cat state 2>/dev/null || echo "1980, 41, [N/A], 1, 0x0000000000000004" ;;
esac
`;

function startVersus(folder, bench, args, files = {}) {
  writeFiles(folder, { "bin/nvidia-smi": NVIDIA_SMI, "bench": `#!/bin/sh\ntouch ran\n${bench}\n`, ...files });
  const env = { PATH: `${folder}/bin:${Deno.env.get("PATH")}`, LD_LIBRARY_PATH: folder };
  return startScript("versus", ["./bench a", "./bench b", "-o", "out", ...args], { cwd: folder, env });
}

async function finish(folder, started) {
  const { stdout, stderr } = await started.done;
  const lines = read(folder, "out/journal.jsonl").trim().split("\n").map((line) => JSON.parse(line));
  return { said: stdout + stderr, records: lines.filter(({ results }) => results) };
}

const versus = (folder, ...rest) => finish(folder, startVersus(folder, ...rest));

async function buildNvml(folder, ...flags) {
  const source = `${ROOT}tests/system/stand_in_nvml.c`;
  assert.equal((await run(["cc", "-shared", "-fPIC", ...flags, "-o", `${folder}/libnvidia-ml.so.1`, source])).code, 0);
}

test("each process stores its GPU's state; the power cap and a display's memory disturb nothing", async (folder) => {
  const files = { state: "1980, 41, [N/A], 900, 0x0000000000000004\n", display: "Enabled\n" };
  const { said, records } = await versus(folder, "", ["--rounds", 2], files);
  assert.doesNotMatch(said, /in use|disturb/);
  const state = { clockMhz: 1980, temperatureC: 41, throttling: ["power cap"], otherProcesses: 0 };
  assert.deepEqual(records.map(({ gpu, gpuState }) => [gpu, gpuState]), Array(4).fill(["GPU-0aaa", state]));
});

test("a round that met a neighbour is run again on all sides", async (folder) => {
  const bench = "if mkdir first; then echo 4242 >pids; else rm -f pids; fi";
  const { said, records } = await versus(folder, bench, ["--rounds", 2]);
  assert.equal(records[0].disturbed, "another process on the GPU");
  assert.deepEqual(records.slice(2).map(({ round, repeat, disturbed }) => [round, repeat, disturbed]), [
    ...Array(2).fill([0, 1, undefined]),
    ...Array(2).fill([1, undefined, undefined]),
  ]);
  assert.match(said, /1 round was run again/);
});

test("a neighbour that a container hides shows by its memory, before the first job", async (folder) => {
  const { said } = await versus(folder, "", ["--rounds", 1], { state: "1980, 41, 300.5, 5000, 0x0\n" });
  assert.match(said, /GPU 0 is in use by 1 other process, .*--wait-idle.*1 disturbed round/s);
});

test("--wait-idle starts no job until the GPU is free", async (folder) => {
  const started = startVersus(folder, "[ ! -e pids ] || touch early", ["--rounds", 1, "--wait-idle"], {
    pids: "4242\n",
  });
  await waitFor(() => Deno.statSync(`${folder}/looked`));
  await sleep(1500);
  Deno.removeSync(`${folder}/pids`);
  const { said, records } = await finish(folder, started);
  assert.throws(() => Deno.statSync(`${folder}/early`), Deno.errors.NotFound);
  assert.deepEqual(records.map(({ disturbed }) => disturbed), [undefined, undefined]);
  assert.doesNotMatch(said, /disturb/);
});

test("a state that cannot be read is said once, and the run goes on", async (folder) => {
  const { said, records } = await versus(folder, "", ["--rounds", 2], { pids: "pid 4242\n" });
  assert.equal(said.match(/Cannot read nvidia-smi's answer .* will not be noticed/g).length, 1);
  assert.deepEqual(records.map(({ gpuState }) => gpuState), Array(4).fill(undefined));
});

test("through NVML, a neighbour that comes and goes within a process is told from the job itself", async (folder) => {
  await buildNvml(folder);
  const bench = `if mkdir first; then echo $$ ${Deno.pid} >pids; sleep 3; else echo $$ >pids; sleep 0.4; fi; rm pids`;
  const { records } = await versus(folder, bench, ["--rounds", 1]);
  assert.deepEqual(records.map(({ gpuState }) => gpuState.otherProcesses), [1, 0, 0, 0]);
  assert.deepEqual(records[3].gpuState, {
    clockMhz: 1755,
    temperatureC: 44,
    throttling: ["power cap"],
    otherProcesses: 0,
  });
}, { needs: ["cc"] });

test("NVML's counters show short slowdowns, under the ids of any driver", async (folder) => {
  await buildNvml(folder);
  for (const field of ["271", "252", "75"]) {
    const { records } = await versus(folder, "sleep 0.1", ["--rounds", 1], { field });
    assert.equal(records[0].disturbed, "thermal or hardware slowdown");
  }
}, { needs: ["cc"] });

test("memory that no process holds is no neighbour on a NUMA node, by nvidia-smi or NVML", async (folder) => {
  const files = { state: "1980, 41, 90, 5000, 0x0\n", used: "5000", node: "2" };
  assert.doesNotMatch((await versus(folder, "", ["--rounds", 1], files)).said, /in use|disturb/);
  await buildNvml(folder, "-DNUMA");
  assert.doesNotMatch((await versus(folder, "", ["--rounds", 1])).said, /in use|disturb/);
  assert.match((await versus(folder, "", ["--rounds", 1], { node: "0" })).said, /in use by 1 other process/);
}, { needs: ["cc"] });

test("a neighbour disturbs only a benchmark that uses the GPU, and the hardware disturbs any", async (folder) => {
  await buildNvml(folder);
  const causes = async (bench, files) =>
    (await versus(folder, bench, ["--rounds", 4], files)).records.map(({ disturbed }) => disturbed);
  // On a loaded machine the first looks may be too far apart to tell.
  assert.equal((await causes("sleep 0.05", { pids: "4242\n" })).at(-1), undefined);
  const onGpu = await causes("echo 4242 $$ >new; mv new pids; sleep 0.3; echo 4242 >new; mv new pids");
  assert.deepEqual(new Set(onGpu), new Set(["another process on the GPU"]));
  assert.ok((await causes("sleep 0.05", { field: "270" })).includes("thermal or hardware slowdown"));
}, { needs: ["cc"] });

Deno.test("a process is taken to use the GPU where it took memory there, or the looks were far apart", async () => {
  const disturbed = async ({ takenMebibytes = 0, readingMs = 0 }) => {
    let usedMebibytes = 500;
    const read = () => sleep(readingMs).then(() => ({ throttling: [], pids: [77], usedMebibytes }));
    const monitor = new GpuMonitor({ read }, () => "none");
    await monitor.look(true);
    monitor.begin();
    usedMebibytes += takenMebibytes;
    await monitor.poll(AbortSignal.timeout(300));
    return (await monitor.end()).disturbed;
  };
  assert.equal(await disturbed({ takenMebibytes: 100 }), "another process on the GPU");
  assert.equal(await disturbed({ readingMs: 250 }), "another process on the GPU");
});

test("where amd-smi has no violation counters, its throttle status counts", async (folder) => {
  const tool = `#!/bin/sh
[ -e ran ] && status=THROTTLED || status=UNTHROTTLED
echo '[{"gpu": 0, "process_list": [], "power": {"throttle_status": "'$status'"},
  "throttle": {"accumulation_counter": "N/A", "prochot_accumulated": "N/A"}}]'
`;
  const files = { "bin/nvidia-smi": "#!/bin/sh\nexit 9\n", "bin/amd-smi": tool };
  const { records } = await versus(folder, "", ["--rounds", 1], files);
  assert.equal(records[0].disturbed, "power or thermal slowdown");
});

test("amd-smi's state is stored, and a rise of its thermal total is a disturbance", async (folder) => {
  const tool = `#!/bin/sh
[ -e ran ] && hot=500 now=2000 || hot=0 now=1000
case $1 in
  process) echo '[{"gpu": 0, "process_list": [{"process_info": "No running processes detected"}]}]' ;;
  *) echo '{"gpu_data": [{"gpu": 0, "uuid": "u", "temperature": {"hotspot": {"value": 97, "unit": "C"}},
    "throttle": {"accumulation_counter": '$now', "socket_thermal_accumulated": '$hot', "prochot_accumulated": "N/A"}}]}' ;;
esac
`;
  const files = { "bin/nvidia-smi": "#!/bin/sh\nexit 9\n", "bin/amd-smi": tool };
  const { records } = await versus(folder, "", ["--rounds", 1], files);
  assert.deepEqual(records[0].gpuState, { temperatureC: 97, otherProcesses: 0 });
  assert.equal(records[0].disturbed, "thermal or hardware slowdown");
  assert.equal(records.at(-1).disturbed, undefined);
});

Deno.test("short processes share a reading that is dear, and the next look tells if that hid a neighbour", async () => {
  let readings = 0;
  const pids = [];
  const probe = { read: () => sleep(100).then(() => ({ clockMhz: ++readings, throttling: [], pids })) };
  const monitor = new GpuMonitor(probe, () => "none");
  await monitor.look(true);
  for (let i = 0; i < 50; i++) {
    monitor.begin();
    assert.equal((await monitor.end()).gpuState.clockMhz, 2);
  }
  pids.push(77);
  assert.match(await monitor.close(), /another process on the GPU.* may be disturbed too/);
});

Deno.test("a job that lingers in the driver's list is no neighbour", async () => {
  const lists = [[], [77], []];
  const monitor = new GpuMonitor(
    { read: () => Promise.resolve({ throttling: [], pids: lists.shift() }) },
    () => "none",
  );
  await monitor.look(true);
  monitor.begin();
  assert.equal((await monitor.end()).disturbed, undefined);
  assert.deepEqual(lists, []);
});

Deno.test("heat and the hardware slow a GPU; idleness, settings and the power cap do not", () => {
  const slowdown = (bits) => findSlowdown({ throttling: throttlingOfNvidia(bits) }, undefined);
  assert.deepEqual([0x1, 0x2, 0x4, 0x10, 0x100].map(slowdown), Array(5).fill(undefined));
  assert.deepEqual([0x24, 0x40].map(slowdown), Array(2).fill("thermal slowdown"));
  assert.deepEqual([0x8, 0x80].map(slowdown), Array(2).fill("hardware slowdown"));
});

Deno.test("while our jobs run, an id that may be theirs in a container is not called a neighbour", () => {
  assert.deepEqual(surelyOthers(new Map([[5, "us"], [6, "other"], [7, "unknown"]]), "on this GPU"), [6, 7]);
  assert.deepEqual(surelyOthers(new Map([[6, "other"], [7, "unknown"]]), "on this GPU"), []);
  assert.deepEqual(surelyOthers(new Map([[1, "other"], [6, "other"], [7, "unknown"]]), "on other GPUs"), [6]);
});
