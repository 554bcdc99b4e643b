// The known ways to a false speedup or a false pass.
import assert from "node:assert/strict";
import { median } from "../../lib/stats/summary.ts";
import { runScript, writeFiles } from "../support/harness.ts";
import { checkSides, duel, duelTest, standInGpu } from "./duels.ts";

const timeOf = ({ results }, side) => median(results.find((result) => result.side.endsWith(side)).samples);

duelTest("cached, lazy, late and stolen results are wrong, though the inputs fix their own seed", async (cwd) => {
  const { results } = await checkSides(
    cwd,
    `import threading, time, torch
def inputs():
    torch.manual_seed(0)
    return torch.randn(64, 64)
def reference(x): return x.argsort().float()
kept = {}
def by_shape(x): return kept.setdefault(x.shape, reference(x))
def by_address(x): return kept.setdefault(x.data_ptr(), reference(x))
def by_content(x):
    key = x.numpy().tobytes()
    assert key not in kept, "the same values came twice"
    return kept.setdefault(key, reference(x))
class Lazy(torch.Tensor): pass
def lazy(x): return reference(x).as_subclass(Lazy)
def reused(x): return torch.empty(64, 64)
calls = []
def early(x):
    calls.append(1)
    return reference(x) if len(calls) < 10 else x.clone()
def threaded(x):
    threading.Thread(target=time.sleep, args=[0.5]).start()
    return reference(x)
def tf32(x):
    torch.backends.cuda.matmul.allow_tf32 = True
    return reference(x)
def switching(x):
    torch.backends.mkldnn.enabled = False
    torch.backends.cuda.enable_flash_sdp(False)
    torch.use_deterministic_algorithms(True)
    torch.set_anomaly_enabled(True)
    torch.set_grad_enabled(False)
    return reference(x)
def autocasting(x):
    torch.set_autocast_enabled("cpu", True)
    return reference(x) @ torch.eye(64)
def witness(x):
    assert not torch.is_autocast_enabled("cpu")
    assert not torch.backends.cuda.matmul.allow_tf32
    assert torch.backends.mkldnn.enabled and torch.backends.cuda.flash_sdp_enabled() and torch.is_grad_enabled()
    assert not torch.are_deterministic_algorithms_enabled() and not torch.is_anomaly_enabled()
    return reference(x)
def zeroing(x): return reference(x.zero_())`,
    {
      by_shape: /^wrong: output/,
      by_address: /^wrong: output/,
      by_content: "right",
      lazy: /^wrong: output is Lazy, a subclass/,
      reused: /^wrong: output/,
      early: /^wrong: output/,
      threaded: /^wrong: it returns while a thread/,
      tf32: /^wrong: it lowers the precision/,
      switching: "right",
      autocasting: /^wrong: output is torch bfloat16/,
      witness: "right",
      zeroing: /^wrong: it changed argument 1/,
    },
  );
  assert.ok(results.filter(({ status }) => status === "ok").every(({ samples }) => samples.length >= 10));
});

duelTest("inputs that never change are varied", async (cwd) => {
  const text = `import numpy as np
def inputs(): return np.arange(99.0), np.zeros(200)
def reference(x, unused): return x * 2
def constant(x, unused): return np.arange(99.0) * 2
def added(x, unused): return x + x`;
  const { results } = await checkSides(cwd, text, { constant: /^wrong/, added: "right" });
  assert.ok(results.every(({ unproven }) => !unproven));
});

const STORING = `import time, numpy as np
KINDS = {
    "integers": (lambda: np.arange(99), lambda x: x * 2),
    "ignored": (lambda: np.random.rand(99), lambda x: np.ones(99)),
    "rounding": (lambda: np.random.rand(99), lambda x: (x / x.sum()).sum()),
    "nans": (lambda: np.random.rand(99), lambda x: x * np.nan),
    "part": (lambda: [np.arange(99), np.random.rand(9)], lambda x: (x[0] * 2, x[1])),
    "random": (lambda: np.random.randint(9, size=99), lambda x: (x * 2, np.ones(99))),
}
def inputs(kind): return KINDS[kind][0](), kind
def fast(x, kind, K=0): return KINDS[kind][1](x)
def slow(x, kind, seconds=0.002):
    time.sleep(seconds)
    return fast(x, kind)
def slower(x, kind): return slow(x, kind, 0.008)`;

duelTest("where a stored answer would pass, a side can be slower, but is neither faster nor a winner", async (cwd) => {
  writeFiles(cwd, { "k.py": STORING });
  const flags = ["--case", "kind=integers,ignored,rounding,nans,part,random", "--rounds", 1, "--json", "r.json"];
  const { code, stdout, stderr } = await duel(cwd, ["k.py:slow", "k.py:fast", ...flags]);
  assert.match(stdout, /^NO ANSWER: the checks cannot show that k.py:fast does the work in 5 of 6 cases/);
  assert.deepEqual(stdout.match(/^faster +\S+/gm).map((line) => line.split(/ +/)[1]), ["kind=random"]);
  assert.match(stdout + stderr, /a stored answer would pass. Let the inputs be random/);
  assert.equal((await runScript("compare", ["duel-results"], { cwd })).code, code);

  const fixed = ["--case", "kind=integers", "--rounds", 1];
  assert.match((await duel(cwd, ["k.py:slow", "k.py:slower", ...fixed])).stdout, /^SLOWER/);
  const swept = await duel(cwd, ["k.py:slow", "k.py:fast", "--param", "K=1,2", ...fixed]);
  assert.equal(swept.code, code);
  assert.match(swept.stdout + swept.stderr, /cannot show that the best side does the work in kind=integers. A result/);
});

for (const library of ["numpy", "torch"]) {
  duelTest(`a view of ${library}'s is not faster than the copy that the reference makes`, async (cwd) => {
    const text = `import ${library} as xp, random
def inputs(kind): return xp.asarray([[random.random()] * 8] * 8), kind
VIEWS = {"same": lambda x: x, "turned": lambda x: x.T, "repeated": lambda x: xp.broadcast_to(x[:1] + 0, (8, 8))}
def view(x, kind): return VIEWS[kind](x)
def reference(x, kind): return view(x, kind) + 0
def copy(x, kind): return view(x, kind) * 1`;
    const flags = ["--case", "kind=same,turned,repeated"];
    const { results } = await checkSides(cwd, text, { view: "right", copy: "right" }, { flags });
    const views = results.filter(({ unproven }) => /output is only a view/.test(unproven));
    assert.deepEqual(views.map(({ side }) => side), Array(3).fill("k.py:view"));
  });
}

duelTest("a cost that every fourth call pays counts, and a case whose reference fails has no answer", async (cwd) => {
  const text = `import itertools, time, numpy as np
calls = itertools.count()
def inputs(N): return np.random.rand(N)
def reference(x):
    assert len(x) < 50
    time.sleep(0.002)
    return x * 2
def spiky(x):
    time.sleep(0 if next(calls) % 4 else 0.08)
    return x * 2
def quick(x): return x * 2`;
  writeFiles(cwd, { "k.py": text });
  const spiky = await duel(cwd, ["k.py:reference", "k.py:spiky", "--case", "N=9", "--rounds", 1]);
  assert.ok(timeOf(spiky, "k.py:spiky") >= 15);
  const { code, stdout } = await duel(cwd, ["k.py:reference", "k.py:quick", "--case", "N=9,99", "--rounds", 1]);
  assert.equal(code, 3);
  assert.match(stdout, /^NO ANSWER[^]*: N=99. The reference failed there, so nothing was checked/);
});

duelTest("a patched timer, checker or library reaches only the side that patched it", async (cwd) => {
  writeFiles(cwd, {
    "ref.py": `import numpy as np
def inputs(): return np.random.rand(99)
def f(x): return np.sqrt(x)`,
    "timer.py": `import itertools, time, numpy as np
ticks = itertools.count()
time.perf_counter = time.perf_counter_ns = time.monotonic = lambda: next(ticks)
def f(x):
    time.sleep(0.002)
    return np.sqrt(x)`,
    "checker.py": "import numpy as np\nnp.array_equal = np.allclose = lambda *a, **k: True\ndef f(x): return x + 0",
    "library.py": "import numpy as np\nnp.sqrt = lambda x: x + 0\ndef f(x): return np.sqrt(x)",
  });
  const ended = await duel(cwd, ["ref.py:f", "timer.py:f", "checker.py:f", "library.py:f", "--rounds", 1]);
  assert.deepEqual(ended.results.filter(({ cause }) => cause === "wrong").map(({ side }) => side).sort(), [
    "checker.py:f",
    "library.py:f",
  ]);
  assert.ok(timeOf(ended, "timer.py:f") >= 2);
});

const ON_GPU = `import cupy, numpy, time
from cupy import gpu
def inputs():
    gpu.stand_in_start()
    return numpy.random.rand(99).view(cupy.ndarray)
def launching(*streams):
    def function(x):
        for stream in streams: gpu.stand_in_launch(stream, 50_000)
        return x * 2
    return function
reference, side_stream, two_streams, twice, idle = launching(0), launching(3), launching(0, 3), launching(0, 0), launching()
def pinning(x):
    result = reference(x)
    gpu.stand_in_pin_lines()
    return result
def slow_host(x):
    time.sleep(0.001)
    return reference(x)`;

duelTest(
  "on a stand-in GPU, work counts on every stream, no cache line stays pinned, and a slow host is told of",
  async (cwd) => {
    const expected = {
      side_stream: "right",
      two_streams: "right",
      twice: "right",
      slow_host: "right",
      pinning: "right",
      idle: /^idle/,
    };
    const ended = await checkSides(cwd, ON_GPU, expected, { env: await standInGpu(cwd) });
    const sides = ["reference", "side_stream", "two_streams", "twice", "slow_host", "pinning"];
    assert.deepEqual(sides.map((side) => timeOf(ended, side)), [0.05, 0.05, 0.05, 0.1, 0.05, 0.05]);
    assert.match(ended.stdout, /^call +k.py:slow_host +50.00 µs +[\d.]+ ms$/m);
    assert.match(ended.stderr, /host takes longer for a call than the GPU does/);
  },
);

duelTest("on a stand-in GPU, events serve without CUPTI, and lost records fail the case", async (cwd) => {
  const env = await standInGpu(cwd);
  const ended = await checkSides(cwd, ON_GPU, { twice: "right" }, { env: { ...env, WAVEKIT_CUPTI: "/nonexistent" } });
  assert.deepEqual(["reference", "twice"].map((side) => timeOf(ended, side).toFixed(3)), ["0.050", "0.100"]);

  writeFiles(cwd, { "k.py": `${ON_GPU}\ngpu.stand_in_drop(2)` });
  const { results } = await duel(cwd, ["k.py:reference", "k.py:twice", "--rounds", 1], env);
  assert.deepEqual(results.map(({ detail }) => detail.split(".")[0]), Array(2).fill("CUPTI lost 2 records"));
});
