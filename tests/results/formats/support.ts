import { readProgramOutput } from "../../../lib/results/program_output.ts";
import { fixture, read } from "../../support/harness.ts";
import { withPartsAsCases } from "../../../lib/core/parts.ts";

export const sample = (name) => read(fixture("inputs", name));
export const lines = (...all) => all.join("\n") + "\n";
export const reading = (text, options) => readProgramOutput(text, "out", options);

/** A case's samples to six digits, or its status and cause. */
export function figureOf({ observations, failures: [failure] }) {
  if (failure) return `${failure.status} ${failure.cause}`;
  return observations.flatMap(({ samples }) => samples).map((value) => Number(value.toPrecision(6))).join(" ");
}

export const figuresOf = ({ cases }) =>
  Object.fromEntries(withPartsAsCases(cases).map((item) => [item.name, figureOf(item)]));
export const figures = async (text, options) => figuresOf(await reading(text, options));
