import assert from "node:assert/strict";
import { formatMs } from "../../lib/core/units.ts";
import { splitWords } from "../../lib/core/words.ts";
import { read, runScript, writeFiles } from "../support/harness.ts";
import { checkSides, duel, duelTest } from "./duels.ts";

const SLEEPERS = `import time, numpy as np
def inputs(N=8):
    assert type(N) is int
    return (np.random.rand(N),)
def slow(x, MS=20):
    time.sleep(MS / 1000)
    return x * 2
def fast(x): return x + x`;

duelTest("duel gives a verdict with rates, resumes, and refuses to resume other code", async (cwd) => {
  writeFiles(cwd, { "k.py": "from helper import *", "helper.py": SLEEPERS });
  const args = ["k.py:slow", "k:fast", "--case", "N=8,16", "--flops", "1000*N"];
  const reports = ["--json", "r.json", "--html", "r.html", "--markdown", "r.md"];
  assert.equal((await duel(cwd, [...args, "--max-rounds", 2])).processes.length, 2);
  writeFiles(cwd, { "helper.py": `${SLEEPERS}\n` });
  assert.match((await duel(cwd, [...args, "--resume"])).stderr, /Cannot resume.*helper.py changed/);
  writeFiles(cwd, { "helper.py": SLEEPERS });

  const { code, stdout, processes } = await duel(cwd, [...args, "--resume", ...reports]);
  assert.equal(code, 0);
  assert.match(stdout, /^FASTER: k:fast is faster than k.py:slow in 2 of 2 cases/);
  assert.deepEqual(processes.map(({ round }) => round), processes.map((_, i) => i));
  const [first] = JSON.parse(read(cwd, "r.json")).calls;
  assert.ok(stdout.split(formatMs(first.timeMs)).length === 3, stdout);
  assert.equal(first.flopsPerSecond, 8000 * 1000 / first.timeMs);
  for (const text of [stdout, read(cwd, "r.html"), read(cwd, "r.md")]) assert.match(text, /\d\skFLOP\/s/);
  assert.match((await runScript("compare", ["duel-results"], { cwd })).stdout, /^FASTER/);
});

duelTest("a sweep names its winner, and stops the values that are wrong", async (cwd) => {
  writeFiles(cwd, { "k.py": `${SLEEPERS}\ndef tuned(x, MS): return slow(x, MS) * (MS > 0)` });
  const { code, results } = await duel(cwd, [
    "k.py:slow",
    "k.py:tuned",
    "--param",
    "MS=0,0.5,12",
    "--winners",
    "w.json",
  ]);
  const { cases: [{ best }], failed } = JSON.parse(read(cwd, "w.json"));
  assert.deepEqual([code, best, failed.map(({ values }) => values)], [1, { MS: "0.5" }, [{ MS: "0" }]]);
  assert.equal(results.filter(({ side }) => side === "MS=0").length, 1);
});

duelTest("a side that is wrong once has no speed, and its command shows the same fault again", async (cwd) => {
  writeFiles(cwd, {
    "k.py":
      `${SLEEPERS}\nimport os\ndef late(x): return x * (2 if os.path.getsize("duel-results/journal.jsonl") < SIZE else 3)`,
  });
  Deno.writeTextFileSync(`${cwd}/k.py`, '\nSIZE = 0 if os.path.exists("broken") else 1e6', { append: true });
  await duel(cwd, ["k.py:slow", "k.py:late", "--case", "N=5", "--max-rounds", 1]);
  writeFiles(cwd, { broken: "" });
  const resuming = ["k.py:slow", "k.py:late", "--case", "N=5", "--resume"];
  const { code, stdout, results } = await duel(cwd, resuming);
  const own = results.filter(({ side }) => side === "k.py:late");
  assert.deepEqual([code, own.map(({ status }) => status)], [1, ["ok", "failed"]]);
  assert.match(stdout, /^failed +N=5 +[\d.]+ ms +- /m);

  const [finding, command] = own[1].detail.split(". To see it again: ");
  const again = await runScript("duel", splitWords(command).slice(1), { cwd });
  assert.ok(again.stdout.includes(finding), again.stdout);
});

duelTest("an exception, a crash or a hang fails its own side, with the user's line", (cwd) =>
  checkSides(
    cwd,
    `import ctypes, sys, numpy as np
def inputs(N): return np.random.rand(N)
def reference(x): return x * 2
def raises(x):
    return np.linalg.inv(x)
def crashes(x):
    ctypes.string_at(0)
def hangs(x):
    while len(x) == 4: pass
    raise KeyError
def exits(x): sys.exit(0)
def fine(x): return x + x`,
    {
      raises: /^exception: k.py:5 \(return np.linalg.inv\(x\)\): LinAlgError/,
      crashes: /^crash: k.py:7: killed by SIGSEGV/,
      hangs: /^timeout: k.py:9: killed at the time limit|^exception: k.py:10/,
      exits: /^exception: k.py:11.*SystemExit/,
      absent: /^load: LookupError: k.py defines no absent. It has inputs, reference/,
      fine: "right",
    },
    { flags: ["--case", "N=4,5", "--timeout", 6] },
  ));

duelTest("each side imports its own folder's modules, and a file that cannot be imported fails alone", async (cwd) => {
  const kernel =
    "import numpy as np\ndef inputs(): return np.random.rand(9)\ndef f(x):\n    from tiles import K\n    return x * K";
  writeFiles(cwd, { "old/k.py": kernel, "old/tiles.py": "K = 2", "new/k.py": kernel, "new/tiles.py": "K = 3" });
  writeFiles(cwd, {
    "bad.py": "\ndef f(x:",
    "pkg/__init__.py": "",
    "pkg/a.py": "from .b import f",
    "pkg/b.py": "f = lambda x: x + x",
  });
  for (const flags of [[], ["--fresh"]]) {
    const { results } = await duel(cwd, [
      "old/k.py:f",
      "new/k.py:f",
      "bad.py:f",
      "pkg/a.py:f",
      "--rounds",
      1,
      ...flags,
    ]);
    const causes = Object.fromEntries(results.map(({ side, cause }) => [side, cause]));
    assert.deepEqual(causes, {
      "old/k.py:f": undefined,
      "new/k.py:f": "wrong",
      "bad.py:f": "load",
      "pkg/a.py:f": undefined,
    });
    assert.match(results.find(({ cause }) => cause === "load").detail, /^bad.py:2 .*SyntaxError/);
  }
});

duelTest("bare files follow KernelBench's convention", async (cwd) => {
  const model = (name, body) =>
    `import torch
class ${name}(torch.nn.Module):
    def __init__(self, width):
        super().__init__()
        self.layer = torch.nn.Linear(width, width)
    def forward(self, x): return ${body}
`;
  writeFiles(cwd, {
    "1_Problem.py": model("Model", "self.layer(x).relu()") +
      "def get_inputs(): return [torch.rand(8, 32)]\ndef get_init_inputs(): return [32]",
    "good.py": model("ModelNew", "(x @ self.layer.weight.T + self.layer.bias).clamp(min=0)"),
    "bad.py": model("ModelNew", "(x @ self.layer.weight.T).relu()"),
  });
  const { code, results } = await duel(cwd, ["1_Problem.py", "good.py", "bad.py", "--rounds", 1, "--backward"]);
  assert.equal(code, 1);
  assert.equal(results.length, 6);
  for (const { side, cause } of results) assert.equal(cause, side === "bad.py" ? "wrong" : undefined);
});

duelTest("a model's state is checked under any name, and one in another form is never faster", async (cwd) => {
  const model = (init, forward, name = "ModelNew") =>
    `import torch
from torch import nn
from torch.nn.functional import batch_norm
class ${name}(nn.Module):
    def __init__(self):
        super().__init__()
        ${init}
    def forward(self, x):
        ${forward}
`;
  const named = "self.a, self.b = nn.BatchNorm1d(4), nn.BatchNorm1d(4)";
  const renamed = "self.second, self.first = nn.BatchNorm1d(4), nn.BatchNorm1d(4)";
  const both = (a, b) => `return (${a}(x) * ${b}(x * x)).sum(0)`;
  const through = (a, b) =>
    both(`(lambda x: batch_norm(x, ${a}, training=True))`, `(lambda x: batch_norm(x, ${b}, training=True))`);
  const sides = {
    same: [model(named, both("self.a", "self.b")), /^right$/],
    renamed: [model(renamed, both("self.first", "self.second")), /^right$/],
    plain: [
      model(
        "self.m, self.n, self.v, self.w = (torch.full([4], k) for k in (0., 0., 1., 1.))",
        through("self.n, self.v", "self.m, self.w"),
      ),
      /^right$/,
    ],
    skips: [model(named, through("None, None", "None, None")), /^the model's a.running_mean at \[\d\] is 0.0, and/],
    renamed_skips: [model(renamed, through("None, None", "None, None")), /^the model's a.running_mean at/],
    stateless: [model("pass", through("None, None", "None, None")), /^the model's a.running_mean is None/],
    forgets: [
      model(named, `self.a.reset_running_stats(); ${both("self.a", "self.b")}`),
      /^the model's a.running_\w+ at/,
    ],
    damages: [
      model(renamed, `self.first.weight[2] += 2e-7; ${both("self.first", "self.second")}`),
      /^it changed the model's first.weight at \[2\] from 1.0 to/,
    ],
    packed: [
      model("self.s = torch.tensor([[0.] * 4, [1.] * 4] * 2)", through("*self.s[:2]", "*self.s[2:]")),
      /^The reference's model updates a.running_mean, and no tensor/,
    ],
  };
  const files = Object.fromEntries(Object.entries(sides).map(([name, [text]]) => [`${name}.py`, text]));
  const problem = model(named, both("self.a", "self.b"), "Model") +
    "def get_inputs(): return [torch.rand(64, 4)]\ndef get_init_inputs(): return []";
  writeFiles(cwd, { "problem.py": problem, ...files });
  const { results } = await duel(cwd, ["problem.py", ...Object.keys(files), "--rounds", 1]);
  for (const [name, [, expected]] of Object.entries(sides)) {
    const { detail, unproven } = results.find(({ side }) => side === `${name}.py`);
    assert.match(detail ?? unproven ?? "right", expected, name);
  }
});

duelTest("a model's hidden state, packed weights, order and failed backward pass spoil no other check", async (cwd) => {
  const model = (name, { first = "", end = "" } = {}) =>
    `import torch
class ${name}(torch.nn.Module):
    def __init__(self):
        super().__init__()
        ${first}
        self.packed = torch.randn(2, 128, 128) / 12
        self.weight = torch.nn.Parameter(self.packed[0])
        self.norm, self.hidden = torch.nn.BatchNorm1d(128), torch.zeros(8, 128)
        self.layer = torch.nn.Linear(128, 128)
    def forward(self, x):
        assert self.weight.data_ptr() == self.packed.data_ptr()
        self.hidden = self.norm(self.layer(self.hidden.copy_(x)) @ self.weight).tanh()
        return (self.hidden * 2)${end}
`;
  writeFiles(cwd, {
    "problem.py": model("Model") + "def get_inputs(): return [torch.randn(8, 128)]\nget_init_inputs = list",
    "reordered.py": model("ModelNew", { first: "self.layer = torch.nn.Identity()" }),
    "forward.py": model("ModelNew", { end: ".detach()" }),
  });
  const { results } = await duel(cwd, ["problem.py", "reordered.py", "forward.py", "--backward", "--rounds", 2]);
  const failed = results.filter(({ status }) => status !== "ok").map(({ side, case: id }) => `${side} ${id}`);
  assert.deepEqual([...new Set(failed)], ["forward.py call with backward"]);
});

duelTest("models use the same memory for a weight, and one that damages it harms no other", async (cwd) => {
  const model = (name, layer, first = "pass") =>
    `import torch
class ${name}(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.${layer}, self.calls = torch.nn.Linear(128, 128), 0
    def forward(self, x):
        self.calls += 1
        print(self.${layer}.weight.data_ptr(), file=open("places", "a"))
        result = self.${layer}(x)
        ${first}
        return result
`;
  writeFiles(cwd, {
    "problem.py": model("Model", "layer") + "def get_inputs(): return [torch.rand(8, 128)]\nget_init_inputs = list",
    "same.py": model("ModelNew", "layer"),
    "renamed.py": model("ModelNew", "other"),
    "damages.py": model("ModelNew", "layer", "if self.calls == 3: self.layer.weight.data.zero_()"),
  });
  await duel(cwd, ["problem.py", "same.py", "renamed.py", "--rounds", 1]);
  assert.equal(new Set(read(cwd, "places").trim().split("\n")).size, 1);
  const { results } = await duel(cwd, ["problem.py", "damages.py", "same.py", "renamed.py", "--rounds", 1]);
  assert.deepEqual(results.filter(({ status }) => status !== "ok").map(({ side }) => side), ["damages.py"]);
});

duelTest("a model's small gradients, and a running mean that is only rounding, pass", async (cwd) => {
  writeFiles(cwd, {
    "problem.py": `import torch
class Model(torch.nn.BatchNorm1d):
    def forward(self, x): return super().forward(self.centred(x))
    def centred(self, x): return x - x.mean(0)
def get_inputs(): return [torch.rand(50, 4)]
def get_init_inputs(): return [4]`,
    "new.py": "from problem import *\nclass ModelNew(Model):\n    def centred(self, x): return x - x.mean(0) + 1e-6",
  });
  const { results } = await duel(cwd, ["problem.py", "new.py", "--rounds", 1, "--backward"]);
  assert.deepEqual(results.map(({ detail, unproven }) => detail ?? unproven), Array(4).fill(undefined));
});

duelTest("bad input, and a reference that fails, give 2 and say why", async (cwd) => {
  writeFiles(cwd, { "k.py": SLEEPERS });
  const refusals = [
    [[], /Name the functions/],
    [["k.py:slow", "absent.py:f"], /There is no file "absent.py"/],
    [["k.py:slow", "k.py"], /do not go together/],
    [["k.py:slow", "k.py:a b"], /Cannot read "k.py:a b"/],
    [["k.py:slow", "--param", "A=1"], /Name one after the reference/],
    [["k.py:slow", "--case", "N=1", "--flops", "M"], /--flops "M": M is none of the parameters N/],
    [["k.py:slow", "k.py:fast", "--case", "M=1"], /unexpected keyword argument 'M'/],
    [["k.py:slow", "k.py:fast", "--backward", "--filter", "backward"], /--backward needs arguments/],
  ];
  for (const [args, message] of refusals) {
    const { code, stderr } = await duel(cwd, args);
    assert.match(stderr, message);
    assert.equal(code, 2, stderr);
  }
});
