import { applyEdits, patchAssembly } from "../../lib/asm/mod.ts";
import { planPatch } from "../../lib/asm/plan.ts";
import { processorOf } from "../../lib/asm/processors.ts";
import { checkResources } from "../../lib/asm/resources.ts";
import { reviewKernels } from "../../lib/asm/review.ts";
import { fixture, read } from "../support/harness.ts";

export const asm = (name) => read(fixture("asm", name));
export const figures = (name) => JSON.parse(asm(`${name}.json`));
export const encode = (text) => new TextEncoder().encode(text);

export const ZERO = Object.fromEntries(Object.keys(figures("gfx942")).map((key) => [key, 0]));

export function patched(text, callees, target, options = {}) {
  return new TextDecoder().decode(applyEdits(patchAssembly(text, callees, { target, ...options })));
}

export function reviewed(text, callees, target) {
  const processor = processorOf(target);
  const options = { processor, file: "in.s", calleesFile: "max.json" };
  return reviewKernels(planPatch(encode(text), checkResources(callees, processor, "max.json"), options));
}

/** The value of one directive in a kernel's descriptor. */
export function directive(text, kernel, name) {
  const block = text.slice(text.indexOf(`.amdhsa_kernel ${kernel}\n`)).split(".end_amdhsa_kernel")[0];
  return Number(new RegExp(`\\.amdhsa_${name} (.*)`).exec(block)?.[1]);
}
