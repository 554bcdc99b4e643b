// The vendors' tools are stand-ins here, which answer in the shapes of the real ones.
import assert from "node:assert/strict";
import { parseAmdList } from "../../lib/system/vendors/amd_smi.ts";
import { parseNvidiaList } from "../../lib/system/vendors/nvidia_smi.ts";
import { parseRocmList } from "../../lib/system/vendors/rocm_smi.ts";
import { read, ROOT, run, test, writeFiles } from "../support/harness.ts";

const NVIDIA_LIST = [0, 1, 2, 3].map((i) => `GPU ${i}: NVIDIA H200 (UUID: GPU-${i}aaa)`).join("\n");
const AMD_LIST = [
  { gpu: 0, bdf: "0000:05:00.0", uuid: "1fff74a1-0000-1000-8075-000000000001", node_id: 3 },
  { gpu: 1, bdf: "0000:26:00.0", uuid: "2fff74a1-0000-1000-8076-000000000002", node_id: 2 },
];
const answering = (text) => `#!/bin/sh\necho "$*" >>asked\ncat <<E\n${text}\nE\n`;

/** Evaluates an expression in a process of its own, with `gpus` and `specs` in scope. */
async function evaluate(folder, expression, env = {}) {
  const code = `import * as gpus from "${ROOT}lib/system/gpus.ts"; import * as specs from "${ROOT}lib/system/specs.ts";
    try { console.log(JSON.stringify(${expression})); } catch (error) { console.log(JSON.stringify(error.message)); }`;
  const options = { cwd: folder, env: { PATH: `${folder}/bin:/usr/bin:/bin`, ...env } };
  const { stdout, stderr } = await run([Deno.execPath(), "eval", code], options);
  return { value: JSON.parse(stdout), stderr };
}

test("a job's GPU is named by its UUID, from one question to the tool", async (folder) => {
  writeFiles(folder, { "bin/nvidia-smi": answering(NVIDIA_LIST) });
  const calls = `[
    await gpus.selectGpus("all"), gpus.gpuMask("0"),
    await gpus.identifyGpu(undefined), await gpus.identifyGpu("1"), await gpus.identifyGpu("1", gpus.gpuMask("1")),
    await gpus.identifyGpu(undefined, { CUDA_VISIBLE_DEVICES: undefined }), (await gpus.findGpu("1")).number]`;
  const { value } = await evaluate(folder, calls, { HIP_VISIBLE_DEVICES: "", CUDA_VISIBLE_DEVICES: "2,3" });
  const mask = { HIP_VISIBLE_DEVICES: "2", CUDA_VISIBLE_DEVICES: "2" };
  assert.deepEqual(value, [["0", "1"], mask, "GPU-2aaa", "GPU-3aaa", "GPU-3aaa", "GPU-0aaa", "3"]);
  assert.equal(read(folder, "asked"), "-L\n");
});

test("amd-smi alone finds and describes GPUs, in the runtime's order", async (folder) => {
  const facts = {
    gpu: 1,
    asic: { market_name: "MI300X" },
    vram: { size: { value: 2048, unit: "MB" } },
    clock: { gfx_0: { clk: { value: 132, unit: "MHz" } }, mem_0: { clk: "N/A" } },
  };
  const [list, details] = [AMD_LIST, { gpu_data: [facts] }].map((answer) => JSON.stringify(answer));
  writeFiles(folder, { "bin/amd-smi": `#!/bin/sh\n[ $1 = list ] && echo '${list}' || echo '${details}'\n` });
  const calls = `[await gpus.selectGpus("all"), await specs.describeMachine(0, "device"),
    await gpus.identifyGpu(undefined, { ROCR_VISIBLE_DEVICES: "GPU-1f75000000000001" })]`;
  const [devices, text, id] = (await evaluate(folder, calls)).value;
  assert.deepEqual(devices, ["0", "1"]);
  assert.match(text, /device: +MI300X\n.*vram: +2\.00 GiB\n.*system clock: +132Mhz\n +memory clock: +unknown/s);
  assert.equal(id, AMD_LIST[0].uuid);
});

test("--gpus all says so when it finds no GPU, and refuses masks and answers that give none", async (folder) => {
  const all = (env) => evaluate(folder, 'await gpus.selectGpus("all")', env);
  const { value, stderr } = await all();
  assert.deepEqual(value, []);
  assert.match(stderr, /--gpus all found no GPU .* one at a time/);
  assert.match((await all({ CUDA_VISIBLE_DEVICES: "" })).value, /no GPU can be seen under CUDA_VISIBLE_DEVICES=\./);
  writeFiles(folder, { "bin/amd-smi": answering("GPU: 0") });
  assert.match((await all()).value, /Cannot read amd-smi's answer .*GPU: 0.* --gpus 0,1/);
  writeFiles(folder, { "bin/amd-smi": "#!/bin/sh\necho no driver >&2; exit 1" });
  assert.match((await all()).value, /amd-smi failed \(no driver\)/);
});

Deno.test("each tool's list of GPUs is read whole, or is an error", () => {
  const ids = (gpus) => gpus.map(({ id }) => id);
  const withMig = "GPU 0: A100 (UUID: GPU-a)\n  MIG 1g.5gb Device 0: (UUID: MIG-b)\n";
  assert.deepEqual(ids(parseNvidiaList(withMig)), ["GPU-a"]);
  assert.deepEqual(parseNvidiaList("No devices found.\n"), []);
  const partitions = AMD_LIST.map((gpu) => ({ ...gpu, uuid: AMD_LIST[0].uuid }));
  assert.deepEqual(ids(parseAmdList(`WARNING: groups\n${JSON.stringify(partitions)}`)), [
    "0000:26:00.0",
    "0000:05:00.0",
  ]);
  const rocm = "=== ID ===\nGPU[0]\t\t: Unique ID: 0xabc\nGPU[0]\t\t: PCI Bus: 0000:C3:00.0\n";
  assert.deepEqual(parseRocmList(rocm), [
    { vendor: "amd", toolIndex: 0, id: "0000:c3:00.0", maskName: "GPU-0000000000000abc" },
  ]);
  for (const parse of [parseNvidiaList, parseAmdList, parseRocmList]) {
    for (const text of ["Usage: see --help", '{"cards": 2}', "GPU zero"]) {
      assert.throws(() => parse(text), /Cannot read/);
    }
  }
});

Deno.test("amd-smi's network cards and switches are passed over, in lists of their own or among the GPUs", () => {
  const others = [{ ai_nic: 0, bdf: "0000:09:00.0" }, { brcm_nic: 1 }, { brcm_switch: 0 }];
  const answers = [[AMD_LIST, others], [AMD_LIST, ...others], [[others[0], ...AMD_LIST]], [{ gpu_data: AMD_LIST }, []]];
  for (const documents of answers) {
    for (const indent of [0, 4]) {
      const text = documents.map((document) => JSON.stringify(document, null, indent) + "\n").join("");
      assert.deepEqual(parseAmdList(text), parseAmdList(JSON.stringify(AMD_LIST)));
    }
  }
  assert.throws(() => parseAmdList('[{"card": 0}]'), /Cannot read amd-smi's answer/);
});
