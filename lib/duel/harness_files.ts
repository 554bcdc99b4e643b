// The harness, as it travels in bundles and binaries. Load this file with `await import`, since it carries texts.
import { join } from "node:path";
import { makeFolder, writeAtomic } from "../system/files.ts";
import harness from "./harness.py" with { type: "text" };
import init from "./wavekit_duel/__init__.py" with { type: "text" };
import allowance from "./wavekit_duel/allowance.py" with { type: "text" };
import arrays from "./wavekit_duel/arrays.py" with { type: "text" };
import binaries from "./wavekit_duel/binaries.py" with { type: "text" };
import checks from "./wavekit_duel/checks.py" with { type: "text" };
import difference from "./wavekit_duel/difference.py" with { type: "text" };
import failures from "./wavekit_duel/failures.py" with { type: "text" };
import gpu from "./wavekit_duel/gpu.py" with { type: "text" };
import gradients from "./wavekit_duel/gradients.py" with { type: "text" };
import loading from "./wavekit_duel/loading.py" with { type: "text" };
import main from "./wavekit_duel/main.py" with { type: "text" };
import messages from "./wavekit_duel/messages.py" with { type: "text" };
import problem from "./wavekit_duel/problem.py" with { type: "text" };
import quantised from "./wavekit_duel/quantised.py" with { type: "text" };
import rounding from "./wavekit_duel/rounding.py" with { type: "text" };
import scope from "./wavekit_duel/scope.py" with { type: "text" };
import seeds from "./wavekit_duel/seeds.py" with { type: "text" };
import sharing from "./wavekit_duel/sharing.py" with { type: "text" };
import states from "./wavekit_duel/states.py" with { type: "text" };
import ties from "./wavekit_duel/ties.py" with { type: "text" };
import timers from "./wavekit_duel/timers.py" with { type: "text" };
import trees from "./wavekit_duel/trees.py" with { type: "text" };
import trials from "./wavekit_duel/trials.py" with { type: "text" };
import updates from "./wavekit_duel/updates.py" with { type: "text" };
import variety from "./wavekit_duel/variety.py" with { type: "text" };

const MODULES = {
  __init__: init,
  allowance,
  arrays,
  binaries,
  checks,
  difference,
  failures,
  gpu,
  gradients,
  loading,
  main,
  messages,
  problem,
  quantised,
  rounding,
  scope,
  seeds,
  sharing,
  states,
  ties,
  timers,
  trees,
  trials,
  updates,
  variety,
};

export function writeHarness(folder: string): void {
  writeAtomic(join(folder, "harness.py"), harness, { durable: false });
  makeFolder(join(folder, "wavekit_duel"));
  for (const [name, text] of Object.entries(MODULES)) {
    writeAtomic(join(folder, "wavekit_duel", `${name}.py`), text, { durable: false });
  }
}
