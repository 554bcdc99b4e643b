import assert from "node:assert/strict";
import { figureSettings, figureSourceOf } from "../../lib/run/command/job.ts";
import { findResumable, identityOf, storedIdentity } from "../../lib/run/resume.ts";

const WORK = [{ id: "a", jobs: [] }];
const ROUNDS = { kind: "fixed", count: 4 };
const PLAN = {
  tool: "t",
  sides: ["x"],
  work: WORK,
  rounds: ROUNDS,
  seed: 1,
  timeoutMs: 5000,
  devices: [],
  settings: {},
};
// What commit 091b9df stored of that plan.
const RELEASED = {
  "the script": "t",
  "the sides": ["x"],
  "the list of cases": "1 cases, hash ca978112ca1b",
  "--rounds": 4,
  "--seed": 1,
  "--timeout": 5,
  "the GPUs": [],
};

/** Why a run with that header cannot go on under the changed plan, or `undefined` if it can. */
function refusal(header, changes) {
  const run = JSON.parse(JSON.stringify({ id: "r", sides: ["x"], builds: {}, ...header }));
  const claimed = [{ output: { prefix: "out/", sides: ["x"] }, earlier: { runs: [run], processes: [] } }];
  try {
    assert.equal(findResumable(claimed, identityOf({ ...PLAN, ...changes }, {})), run);
  } catch (error) {
    return /^Cannot resume out\/journal.jsonl: (.*?)\. [A-Z]/.exec(error.message)[1];
  }
}

Deno.test("a setting that nobody has listed is checked, and the refusal names its flag", () => {
  const header = identityOf({ ...PLAN, settings: { tileSize: 16 } }, {});
  assert.equal(refusal(header, { settings: { tileSize: 16 } }), undefined);
  assert.equal(refusal(header, { settings: { tileSize: 32 } }), "--tile-size was 16 and is now 32");
  const before = identityOf(PLAN, {});
  assert.equal(refusal(before, { lockClocks: true }), "--lock-clocks was not given and is now true");
  assert.equal(refusal(before, { timeoutMs: 0 }), "--timeout was 5 and is now 0");
  assert.equal(refusal(before, { sides: ["y"] }), 'the sides changed from ["x"] to ["y"]');
});

Deno.test("a resumed run may change its limits, its warm-up and its waiting, and gain an empty list", () => {
  const stopping = { name: "rule", significance: 0.05, threshold: 0 };
  const rounds = { kind: "auto", stopping, comparisons: 1, maxRounds: 5 };
  const header = identityOf({ ...PLAN, rounds }, {});
  const raised = { ...rounds, maxRounds: 50, maxTimeMs: 1 };
  assert.equal(refusal(header, { rounds: raised, warmup: 2, waitIdle: true, settings: { skip: [] } }), undefined);
  const wider = { ...rounds, stopping: { ...stopping, threshold: 0.03 } };
  assert.equal(refusal(header, { rounds: wider }), "--threshold was 0 and is now 0.03");
});

Deno.test("each key of commit 091b9df is still matched, and still checked", () => {
  const figures = (flags) => ({ settings: figureSettings(figureSourceOf(flags)) });
  const metric = '{"kind":"metric","metric":{"pattern":"t:","scale":0.001},"unit":"ms","higherIsBetter":false}';
  const pairs = [
    [{ "--per-process": 2, "--mp_size": 4 }, { settings: { perProcess: 2, mp_size: 4 } }],
    [{ "--no-verify": true, "--split-k": "2" }, { settings: { noVerify: true, splitK: "2" } }],
    [{ "the commands": ["a"], "the commits": ["edited"] }, { inputs: { commands: ["a"], commits: ["edited"] } }],
    [{ "the binaries": { a: "1" } }, { inputs: { binaries: { a: "1" } } }],
    [{ "the build-a": "1", "the build-b": "2" }, { inputs: { libraries: { "build-a": "1", "build-b": "2" } } }],
    [{ "MIOpen's variables": ["A=1"] }, { inputs: { environment: ["A=1"] } }],
    [{ "ROCFFT_DEVICE_BW": "900" }, { inputs: { environment: ["ROCFFT_DEVICE_BW=900"] } }],
    [{ "the way of reading the figures": metric }, figures({ metric: "t:", unit: "us" })],
    [{ "the way of reading the figures": '{"kind":"wall"}' }, figures({ format: "wall" })],
    [{ "--metric": ["t:", "us", false] }, figures({ metric: "t:", unit: "us" })],
    [{ "--metric": ["", "", false] }, figures({ format: "wall" })],
    [{ "--metric": ["", "", false], "--format": '{"value":"cpu"}' }, figures({ value: "cpu" })],
  ];
  for (const [stored, changes] of pairs) {
    const header = { settings: { ...RELEASED, ...stored } };
    assert.equal(refusal(header, changes), undefined);
    assert.match(refusal(header, {}), /(is now|to) not given$/);
  }
  const header = { settings: { ...RELEASED, "the way of reading the figures": metric } };
  assert.equal(refusal(header, figures({ metric: "t:", unit: "ms" })), '--unit was "0.001 ms" and is now "ms"');
});

Deno.test("a run that began in version 1 has no identity, even where commit 091b9df went on with it", () => {
  assert.equal(storedIdentity({ settings: RELEASED }), undefined);
  assert.equal(storedIdentity({ settings: { ...RELEASED, "the way of timing": "launch" }, builds: {} }), undefined);
});
