// What counts as right, with real NumPy, PyTorch and JAX.
import assert from "node:assert/strict";
import { checkSides, duelTest } from "./duels.ts";

duelTest("small outputs, single elements, types and arguments are all checked", async (cwd) => {
  const { code } = await checkSides(
    cwd,
    `import numpy as np
def inputs(): return np.random.rand(1000, 1000).astype("f4") * 1e-9 + 1e-10
def reference(x): return x * 3
def added(x): return x + x + x
def zeros(x): return np.zeros_like(x)
def half(x): return (x * 3e9).astype("f2").astype("f4") / np.float32(1e9)
def one(x):
    y = x * 3; y[617, 3] *= 1.01; return y
def nan(x):
    y = x * 3; y[5, 5] = np.nan; return y
def double(x): return (x * 3).astype("f8")
def flat(x): return (x * 3).ravel()
def pair(x): return x * 3, x
def nothing(x): pass
def in_place(x):
    x *= 3; return x`,
    {
      added: "right",
      zeros: /^wrong: output at \[\d+, \d+\] is 0.0, and should be 3.*; 1000000 of 1000000 elements \(100%\) wrong/,
      half: /^wrong: output at/,
      one:
        /^wrong: output at \[617, 3\] is .*; 1 of 1000000 elements \(0.0001%\) wrong; input: numpy float32\[1000, 1000\]/,
      nan: /^wrong: output at \[5, 5\] is nan/,
      double: /^wrong: output is numpy float64\[1000, 1000\], and the reference's is numpy float32/,
      flat: /^wrong: output is numpy float32\[1000000\]/,
      pair: /^wrong: output is absent/,
      nothing: /^wrong: output is None/,
      in_place: /^wrong: it changed argument 1 at .* that the reference leaves alone/,
    },
  );
  assert.equal(code, 1);
});

duelTest(
  "an argument that the reference changes is an output, and its NaN and integers must match",
  (cwd) =>
    checkSides(
      cwd,
      `import numpy as np
def inputs(): return dict(x=np.random.randn(300), out=np.empty(300))
def reference(x, out):
    out[:] = np.where(x > 0, x, np.nan); out[0] = np.inf
    return {"big": np.array([2**60]), "n": 3}
def alike(x, out): return reference(x * (1 + 1e-15), out)
def idle(x, out): return reference(x, out.copy())
def finite(x, out):
    result = reference(x, out); out[0] = 1e300; return result
def off_by_one(x, out): return {**reference(x, out), "big": np.array([2**60 + 1])}`,
      {
        alike: "right",
        idle: /^wrong: argument out at/,
        finite: /^wrong: argument out at \[0\] is 1e\+300, and should be inf/,
        off_by_one: /^wrong: output\['big'\] at \[0\] is 1152921504606846977/,
      },
    ),
);

duelTest("what the reference puts into an argument's list or dictionary is an output too", (cwd) =>
  checkSides(
    cwd,
    `import numpy as np
def inputs(): return np.random.rand(40), {"keys": [], "mean": np.random.rand(40), "step": 0}
def reference(x, state):
    state["keys"].append(x * 2); state["mean"] = state["mean"] + x; state["step"] += 1
    return x + 1
def in_place(x, state):
    state["keys"].append(x + x); state["mean"] += x; state["step"] = 1
    return x + 1
def no_key(x, state): return reference(x, {**state, "keys": []})
def other_key(x, state):
    y = reference(x, state); state["keys"][0] *= 2; return y
def no_mean(x, state):
    mean = state["mean"]; y = reference(x, state); state["mean"] = mean.copy(); return y
def other_step(x, state):
    state["step"] += 1; return reference(x, state)`,
    {
      in_place: "right",
      no_key: /^wrong: argument 2\['keys'\]\[0\] is absent/,
      other_key: /^wrong: argument 2\['keys'\]\[0\] at/,
      no_mean: /^wrong: argument 2\['mean'\] at/,
      other_step: /^wrong: argument 2\['step'\] is 2/,
    },
  ));

duelTest("a sum may be taken in another order, but not in half precision", (cwd) =>
  checkSides(
    cwd,
    `import numpy as np
def inputs(mean): return (np.random.randn(200_000) * 0.1 + mean).astype("f4")
def reference(x): return x.sum()
def one_by_one(x): return np.cumsum(x)[-1]
def exact(x): return np.float32(x.sum(dtype="f8"))
def half(x): return np.float32(np.float16(x.sum()))
def zero(x): return np.float32(0)`,
    { one_by_one: "right", exact: "right", half: /^wrong/, zero: /^wrong/ },
    { flags: ["--case", "mean=0,0.2"] },
  ));

duelTest("a mask's fill does not widen the limit of the values beside it", (cwd) =>
  checkSides(
    cwd,
    `import torch
def inputs(fill): return torch.randn(32, 32), torch.full((32, 32), -float(fill)).triu(1)
def reference(x, mask): return x * 3 + mask
def added(x, mask): return x + x + x + mask
def zeros(x, mask): return mask.clone()
def rough(x, mask): return x * 3.01 + mask`,
    { added: "right", zeros: /^wrong: output/, rough: /^wrong: output/ },
    { flags: ["--case", "fill=1e4,1e9,3.4e38"] },
  ));

duelTest("a plain number is held to the precision that it was computed in", (cwd) =>
  checkSides(
    cwd,
    `import numpy as np
def inputs(dtype): return np.random.randn(5000).astype(dtype)
def reference(x): return x.sum().item()
def one_by_one(x): return np.cumsum(x)[-1].item()
def narrower(x): return x.astype("f2" if x.dtype == "f4" else "f4").sum().item()`,
    { one_by_one: "right", narrower: /^wrong/ },
    { flags: ["--case", "dtype=f4,f8"] },
  ));

duelTest("arrays of every kind and layout can be checked", (cwd) =>
  checkSides(
    cwd,
    `import torch
def inputs(kind):
    x = torch.randn(20, 13)
    return {
        "complex": torch.complex(x, x), "bool": x > 0, "fp8": x.to(torch.float8_e4m3fn), "strided": x.t()[::2],
        "expanded": x[:1].expand(9, 13), "scalar": x[0, 0], "with_nan": x.log(), "sparse": x.relu().to_sparse(),
    }[kind]
def reference(x): return x.clone()
def itself(x): return x
def ones(x): return torch.ones(x.shape).to(x.dtype)`,
    { itself: "right", ones: /^wrong: output/ },
    { flags: ["--case", "kind=complex,bool,fp8,strided,expanded,scalar,with_nan,sparse"] },
  ));

duelTest("--rtol and --atol replace the default", async (cwd) => {
  const text = `import numpy as np
def inputs(): return np.random.rand(500) + 1
def reference(x): return x
def near(x): return x * 1.001
def far(x): return x * 1.1`;
  await checkSides(cwd, text, { near: "right", far: /^wrong.* --rtol=0.01 / }, { flags: ["--rtol", 0.01] });
  await checkSides(cwd, text, { near: "right", far: /^wrong/ }, { flags: ["--atol", 0.003] });
});

duelTest("good attention kernels pass in each precision, with their gradients, and faulty ones fail", async (cwd) => {
  const { results } = await checkSides(
    cwd,
    `import torch
from torch.nn.functional import scaled_dot_product_attention as attention
def inputs(dtype): return [torch.randn(1, 1, 96, 32).mul(2).to(getattr(torch, dtype)) for _ in range(3)]
def reference(q, k, v):
    scores = q @ k.transpose(-1, -2) / 32 ** 0.5
    return scores.masked_fill(torch.ones(96, 96, dtype=torch.bool).triu(1), -torch.inf).softmax(-1) @ v
def fused(q, k, v): return attention(q, k, v, is_causal=True)
def unmasked(q, k, v): return attention(q, k, v)
def misscaled(q, k, v): return attention(q, k, v, is_causal=True, scale=0.2)`,
    { fused: "right", unmasked: /^wrong: output/, misscaled: /^wrong: output/ },
    { flags: ["--case", "dtype=float16,bfloat16,float32", "--backward"] },
  );
  assert.equal(new Set(results.map((result) => result.case)).size, 6);
});

duelTest(
  "attention's gradients pass in the rare rows whose terms cancel, but not where a row is dropped",
  (cwd) =>
    checkSides(
      cwd,
      `import torch
def inputs(dtype): return [torch.randn(1, 96, 8, 64).to(getattr(torch, dtype)) for _ in range(4)]
def textbook(q, k, v):
    future = torch.ones(8, 8, dtype=torch.bool).triu(1)
    return (q @ k.transpose(-1, -2) / 8).masked_fill(future, -torch.inf).softmax(-1) @ v
def gradient(attend, q, k, v, weights):
    q = q.detach().requires_grad_()
    early = torch.autograd.grad(attend(q, k, v), q, weights)[0]
    # In a long sequence, most rows are far smaller than the first.
    return torch.cat([early, v / 16, k / 16], 2)
def reference(*arrays): return gradient(textbook, *arrays)
def fused(*arrays): return gradient(lambda *qkv: torch.nn.functional.scaled_dot_product_attention(*qkv, is_causal=True), *arrays)
def uncancelled(*arrays):
    result = reference(*arrays)
    # The first row is exactly 0 in the textbook. This is what a GPU's fused kernel left there in float32.
    result[0, 3, 0, 39] = -8.4e-6
    return result
def dropped(*arrays):
    result = fused(*arrays)
    result[0, 5, 8] = 0
    return result`,
      { fused: "right", uncancelled: "right", dropped: /^wrong: output at \[0, 5, 8, / },
      { flags: ["--case", "dtype=float16,bfloat16,float32"] },
    ),
);

for (const [library, stop] of [["torch", "x.detach()"], ["jax", "jax.lax.stop_gradient(x)"]]) {
  duelTest(`--backward finds a wrong gradient behind a right value in ${library}`, (cwd) =>
    checkSides(
      cwd,
      `import ${library}
def inputs(): return ${library === "jax" ? "jax.random.normal(jax.random.key(0), (200,))" : "torch.randn(200)"}
def reference(x): return x * x * x
def power(x): return x ** 3
def stopped(x): return x * x * ${stop}`,
      { power: "right", stopped: /^wrong: the gradient of argument 1 at/ },
      { flags: ["--backward", "--filter", "backward"] },
    ));
}

duelTest("huge values do not widen the limit of the small ones beside them, wherever they stand", (cwd) =>
  checkSides(
    cwd,
    `import numpy as np
def inputs(huge):
    shape, where = {
        "column": ((40, 1024), np.s_[:, 0]), "narrow": ((501, 4), np.s_[:, 1]), "most": ((64, 200), np.s_[:, 9:]),
        "rows": ((64, 48), np.s_[8:]), "diagonal": ((150, 150), np.diag_indices(150)), "one": ((1009,), 0),
    }[huge]
    scale = np.ones(shape, "f4"); scale[where] = 1e6
    return np.random.randn(*shape, 8).astype("f4") * scale[..., None], scale > 1
def reference(x, is_huge): return x.sum(-1)
def reordered(x, is_huge): return x[..., ::-1].cumsum(-1)[..., -1]
def zeros(x, is_huge): return x.sum(-1) * is_huge
def half(x, is_huge): return np.where(is_huge, x.sum(-1), x.sum(-1).astype("f2"))
def one(x, is_huge):
    y = x.sum(-1); y.flat[np.flatnonzero(~is_huge)[1]] += 0.01; return y`,
    { reordered: "right", zeros: /^wrong: output/, half: /^wrong: output/, one: /^wrong: output.*; 1 of/ },
    { flags: ["--case", "huge=column,narrow,most,rows,diagonal,one"] },
  ));

duelTest("a result among the subnormal numbers may be a step off", (cwd) =>
  checkSides(
    cwd,
    `import torch
def inputs(): return (torch.randn(2, 200_000) / 4).half()
def reference(x): return x.softmax(-1)
def by_logarithm(x): return x.double().log_softmax(-1).exp().mul(1.0002).half()
def eight_steps(x): return x.softmax(-1) + 8 * 2 ** -24
def zeros(x): return x * 0`,
    { by_logarithm: "right", eight_steps: /^wrong: output/, zeros: /^wrong: output/ },
  ));

duelTest("a result that is nothing but rounding may be rounded otherwise, and no more", (cwd) =>
  checkSides(
    cwd,
    `import numpy as np
def inputs(columns): return np.random.rand(300, columns).astype(np.float32)
def reference(x): return x * 2, (x - x.mean(0)).sum(0)
def backwards(x): return x * 2, (x - x[::-1].mean(0))[::-1].sum(0)
def exact(x): return x * 2, np.zeros_like(x[0])
def uncentred(x): return x * 2, (x - 0.5).sum(0)`,
    { backwards: "right", exact: "right", uncentred: /^wrong: output\[1\]/ },
    { flags: ["--case", "columns=8,256"] },
  ));

duelTest("a reference that computes something else in higher precision widens no limit", (cwd) =>
  checkSides(
    cwd,
    `import numpy as np
def inputs(kind): return kind, np.random.rand(4096).astype(np.float32) + 1
def reference(kind, x):
    # As a raw kernel reads its memory, and as one that knows only one type leaves it.
    if kind == "raw": return np.nan_to_num(x.view(np.float32)[:len(x)]).clip(-9, 9) * 2
    return x * 2 if x.dtype == np.float32 else np.zeros_like(x)
def added(kind, x): return x + x
def off(kind, x): return x * 2.2`,
    { added: "right", off: /^wrong: output/ },
    { flags: ["--case", "kind=raw,typed"] },
  ));

duelTest("an index may name any of the floats that tie, but each only once", (cwd) =>
  checkSides(
    cwd,
    `import numpy as np
def inputs(): return np.random.randn(90, 200).round(1), np.random.randint(0, 9, 300)
def top(x): return np.argsort(-x, kind="stable")[:, :8]
def reference(x, keys): return top(x), x.argmax(1), keys.argsort(kind="stable")
def last(x, keys): return 199 - top(x[:, ::-1]), 199 - x[:, ::-1].argmax(1), keys.argsort(kind="stable")
def coarse(x, keys): return top(x.round()), *reference(x, keys)[1:]
def repeated(x, keys):
    picked = np.take_along_axis(x, top(x), 1)
    return (x[:, None] == picked[..., None]).argmax(2), *reference(x, keys)[1:]
def unstable(x, keys): return *reference(x, keys)[:2], 299 - keys[::-1].argsort(kind="stable")`,
    { last: "right", coarse: /^wrong: output\[0\]/, repeated: /^wrong: output\[0\]/, unstable: /^wrong: output\[2\]/ },
  ));

duelTest("a step below the tolerance must still be taken, unless it is only rounding", (cwd) =>
  checkSides(
    cwd,
    `import numpy as np
def inputs(): return [np.random.rand(999).astype("f4") + 1 for _ in range(2)]
def reference(p, g): p -= 1e-5 * g; return np.exp(np.log(g))
def reordered(p, g): p += g / -1e5; return np.sqrt(g) ** 2
def skipped(p, g): return g + 0
def backwards(p, g): p += 1e-5 * g; return g + 0`,
    { reordered: "right", skipped: /^wrong: argument 1 at/, backwards: /^wrong: argument 1 at/ },
  ));

duelTest("JAX's reference runs in higher precision too", (cwd) =>
  checkSides(
    cwd,
    `import jax, numpy as np
def inputs(): return jax.numpy.asarray(np.random.randn(64, 64).astype("f4") + 1000)
reference = jax.jit(lambda x: x - x.mean(1, keepdims=True))
shifted = jax.jit(lambda x: x - 1000 - (x - 1000).mean(1, keepdims=True))
uncentred = jax.jit(lambda x: x - 1000)`,
    { shifted: "right", uncentred: /^wrong: output/ },
  ));

duelTest("each side gets a generator in the same state, and may return a quantised tensor", (cwd) =>
  checkSides(
    cwd,
    `import numpy as np, torch
def inputs(): return torch.rand(99), torch.Generator(), np.random.default_rng()
def reference(x, first, second, scale=0.1):
    return torch.rand(99, generator=first) + x * second.random(), torch.quantize_per_tensor(x, scale, 0, torch.qint8)
def same(*given): return reference(*given)
def coarse(*given): return reference(*given, 0.2)`,
    { same: "right", coarse: /^wrong: output\[1\]/ },
  ));

duelTest("a quantised value may round either way only where it lies half way", (cwd) =>
  checkSides(
    cwd,
    `import torch
def inputs(dtype): return torch.randn(64, 4096).to(getattr(torch, dtype))
def scale(x): return x.float().abs().amax(1, keepdim=True) / 127
def reference(x): return (x / scale(x)).round().char()
def by_inverse(x): return (x * (1 / scale(x))).round().char()
def truncated(x): return (x / scale(x)).char()
def one(x):
    y = reference(x); y[3, x[3].abs().argmin()] += 1; return y`,
    { by_inverse: "right", truncated: /^wrong: output/, one: /^wrong: output.*; 1 of/ },
    { flags: ["--case", "dtype=float32,bfloat16"] },
  ));
