// Lists the largest built-in suite, against the original. PYTHON needs sympy, numpy and the rest of what perflib imports.
import { conclude, race, requirePaths, scratchFolder, script } from "./support.ts";

const [python, original] = requirePaths("PYTHON", "ORIGINAL_ROCFFT_PERF");
const cwd = scratchFolder();
const list = ["run", "-S", "large_prime_extended", "--list"];
const costs = race({
  original: { argv: [python, "-B", original, ...list], cwd },
  ours: { argv: [...script("rocfft_perf"), ...list], cwd },
}, 7);

conclude([
  {
    name: "listing 88,224 problems, against the original",
    value: costs.original.wallMs / costs.ours.wallMs,
    unit: "times as fast",
    atLeast: 1,
    detail: `${costs.ours.wallMs.toFixed(0)} ms, and ${costs.original.wallMs.toFixed(0)} ms`,
  },
  { name: "its peak memory", value: costs.ours.peakMb, unit: "MB", atMost: 200 },
]);
