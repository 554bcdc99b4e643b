import assert from "node:assert/strict";
import { buildCollector } from "../../lib/run/cupti/build.ts";
import { readCuptiLog } from "../../lib/run/cupti/log.ts";
import { injectionVariables } from "../../lib/run/cupti/paths.ts";
import { read, run, test } from "../support/harness.ts";
import { survivesDamage } from "../support/property.ts";
import { buildStandInCuda } from "../support/python.ts";

const NEEDS = { needs: ["cc", "python3"] };

function parse(text) {
  const records = [];
  return { records, ...readCuptiLog(text.split("\n"), (record) => records.push(record)) };
}

/** Plays the driver, which loads the injected library, and then a program. CUPTI lies where a toolkit has it. */
async function inject(folder, program, env = {}) {
  assert.equal(await buildCollector(folder), undefined);
  Deno.mkdirSync(`${folder}/extras/CUPTI/lib64`, { recursive: true });
  const cupti = await buildStandInCuda(`${folder}/extras/CUPTI/lib64`, "libcupti.so.13");
  const script = `import ctypes, os
ctypes.CDLL(os.environ["CUDA_INJECTION64_PATH"]).InitializeInjection()
gpu = ctypes.CDLL("${cupti}")
print(os.getpid(), flush=True)
${program}`;
  const variables = { ...injectionVariables(folder, `${folder}/log`), CUDA_HOME: folder, ...env };
  const { stdout, stderr } = await run(["python3", "-c", script], { env: variables });
  assert.equal(stderr, "");
  return read(folder, `log.${stdout.trim()}`);
}

test("the injected collector logs kernels, copies and memsets, once, even if the program forks", async (folder) => {
  const text = await inject(
    folder,
    `gpu.stand_in_launch(3, 5000); gpu.stand_in_copy_to_host(64); gpu.cuMemsetD8Async(None, 0, 3000, None)
if os.fork(): os.wait()`,
  );
  const sizes = { grid: [1, 2, 3], block: [4, 5, 6], registers: 40, sharedBytes: 128, localBytes: 16 };
  assert.deepEqual(parse(text), {
    records: [
      { kind: "kernel", start: 0, end: 5000, device: 0, stream: 3, name: "_Z4gemmPf", ...sizes },
      { kind: "copy", start: 0, end: 700, device: 0, stream: 0, bytes: 64, direction: "DtoH" },
      { kind: "memset", start: 701, end: 1702, device: 0, stream: 0, bytes: 3000, direction: undefined },
    ],
    fault: undefined,
    hasEnd: true,
  });
  survivesDamage(text, parse);
}, NEEDS);

for (
  const [what, program, env, fault, hasEnd] of [
    ["dropped records", "gpu.stand_in_drop(7)", {}, /^CUPTI lost 7 records$/, true],
    ["an end without exit handlers", "gpu.stand_in_launch(0, 1); os._exit(0)", {}, /^none$/, false],
    ["another profiler", "", { STAND_IN_REFUSES: "1" }, /would not start.*error 39/, false],
    ["a machine without CUPTI", "", { WAVEKIT_CUPTI: "/nonexistent" }, /not found/, false],
  ]
) {
  test(`the collector's log shows ${what}`, async (folder) => {
    const log = parse(await inject(folder, program, env));
    assert.match(log.fault ?? "none", fault);
    assert.equal(log.hasEnd, hasEnd);
  }, NEEDS);
}
