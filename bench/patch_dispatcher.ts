// Times patch_dispatcher beside the original.
import { deepStrictEqual } from "node:assert";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { CALLEES_AND_TARGET, DISPATCHER, withLongCode, withManyKernels } from "./inputs/assembly.ts";
import { conclude, type Contender, type Figure, race, requirePaths, scratchFolder, script } from "./support.ts";

const [original] = requirePaths("ORIGINAL_PATCH_DISPATCHER_PY");
const folder = scratchFolder();

function saved(name: string, text: string): string {
  Deno.writeTextFileSync(join(folder, name), text);
  return join(folder, name);
}

function patching(program: readonly string[], input: string, output: string): Contender {
  return { argv: [...program, input, join(folder, output), ...CALLEES_AND_TARGET] };
}

const ours = script("patch_dispatcher");
const digest = (name: string): string =>
  createHash("sha256").update(Deno.readFileSync(join(folder, name))).digest("hex");

function besideOriginal(name: string, input: string, { rounds = 3, isTarget = true } = {}): Figure[] {
  const { theirs, mine } = race({
    theirs: patching(["/usr/bin/python3", original], input, "theirs.s"),
    mine: patching(ours, input, "mine.s"),
  }, rounds);
  deepStrictEqual(digest("mine.s"), digest("theirs.s"), `${name}: the outputs differ`);
  return [{
    name: `${name}: speed, same bytes`,
    value: theirs.wallMs / mine.wallMs,
    unit: "x the original's",
    atLeast: isTarget ? 20 : undefined,
    detail: `${mine.wallMs.toFixed(0)} ms, original ${theirs.wallMs.toFixed(0)} ms`,
  }, {
    name: `${name}: memory`,
    value: mine.peakMb / theirs.peakMb,
    unit: "x the original's",
    atMost: isTarget ? 1 : undefined,
    detail: `${mine.peakMb.toFixed(0)} MB, original ${theirs.peakMb.toFixed(0)} MB`,
  }];
}

function tenfold(name: string, input: string, larger: string): Figure {
  const { once, ten } = race({ once: patching(ours, input, "once.s"), ten: patching(ours, larger, "ten.s") }, 3);
  const detail = `${once.wallMs.toFixed(0)} ms, then ${ten.wallMs.toFixed(0)} ms`;
  return { name, value: ten.wallMs / once.wallMs, unit: "x the time", atMost: 12, detail };
}

const longCode = saved("code.s", withLongCode(30e6));
const manyKernels = saved("kernels.s", withManyKernels(30e6));
conclude([
  ...besideOriginal("24 kB", DISPATCHER, { rounds: 21, isTarget: false }),
  ...besideOriginal("30 MB of long code", longCode),
  ...besideOriginal("30 MB of many kernels", manyKernels),
  tenfold("ten times the size", longCode, saved("larger.s", withLongCode(300e6))),
  tenfold("ten times the kernels", manyKernels, saved("larger.s", withManyKernels(300e6))),
]);
