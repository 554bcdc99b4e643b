import { join } from "node:path";
import { type ExperimentSettings, experimentSettingsOf } from "../cli/flags/benchmark_settings.ts";
import { UserError } from "../core/errors.ts";
import { nameOf } from "../core/sweep/parameters.ts";
import { isTuning, readSweep, type Sweep } from "../core/sweep/sweep.ts";
import { numberedNames, quoted } from "../core/text.ts";
import { checkLabelCount } from "../experiment/selection.ts";
import { matchesNoCase } from "../run/command/plan.ts";
import { wordsToStart } from "../system/invocation.ts";
import { findProgram, requireProgram } from "../system/programs.ts";
import type { Counts } from "./details.ts";
import type { DuelFlags } from "./flags.ts";
import type { DuelCase, DuelJob, DuelSide } from "./job.ts";
import { parseSource, type Source } from "./sources.ts";

export interface DuelSettings extends ExperimentSettings {
  job: Omit<DuelJob, "files" | "preload">;
  sweep: Sweep;
  /** By the case's id. */
  counts: ReadonlyMap<string, Counts>;
}

/** The reference, then each candidate with each combination of `--param`. */
function sidesOf({ sides: texts, labels }: DuelFlags, sweep: Sweep): [DuelSide, ...DuelSide[]] {
  checkLabelCount(labels, texts.length, "side");
  const names = numberedNames(texts.map((text, i) => labels[i] || text));
  const given = texts.map((text, i) => ({ name: names[i] ?? text, text, source: parseSource(text), values: {} }));
  const [reference, ...candidates] = given;
  if (!reference) throw new UserError("Name the functions, as in: duel ref.py:softmax fast.py:softmax. See --help.");
  const odd = given.find(({ source }) => (source.name === null) !== (reference.source.name === null));
  if (odd) {
    throw new UserError(
      `${quoted(reference.text)} and ${quoted(odd.text)} do not go together. Give every side as FILE:NAME, or else ` +
        "only KernelBench's files.",
    );
  }
  if (!isTuning(sweep)) return [reference, ...candidates];
  if (candidates.length === 0) throw new UserError("--param goes to the candidates. Name one after the reference.");
  const swept = candidates.flatMap((side) =>
    sweep.combinations.map((values) => {
      const name = candidates.length > 1 ? `${side.name} ${nameOf(values)}` : nameOf(values);
      return { ...side, name, values };
    })
  );
  return [reference, ...swept];
}

function inputsOf(flags: DuelFlags, reference: Source): Source | null {
  if (reference.name === null) {
    if (flags.inputs === undefined && flags.case.length === 0) return null;
    throw new UserError(
      "Bare files follow KernelBench's convention, in which get_inputs takes no --inputs or --case. " +
        "Leave those out, or name functions, as in ref.py:softmax.",
    );
  }
  const source = flags.inputs === undefined ? { ...reference, name: null } : parseSource(flags.inputs);
  return { ...source, name: source.name ?? "inputs" };
}

function casesOf(sweep: Sweep, { backward, filter }: { backward: boolean; filter?: RegExp }): DuelCase[] {
  const cases = sweep.cases.flatMap((values) => {
    const forward = { id: nameOf(values) || "call", values, backward: false };
    return backward ? [forward, { id: `${forward.id} with backward`, values, backward }] : forward;
  });
  const kept = cases.filter(({ id }) => filter?.test(id) ?? true);
  if (filter && kept.length === 0) throw matchesNoCase(filter.source);
  return kept;
}

/** A count is that of the forward pass, so a case with its backward pass has none. */
async function countsOf(flags: DuelFlags, sweep: Sweep, cases: readonly DuelCase[]): Promise<Map<string, Counts>> {
  if (flags.flops === undefined && flags.bytes === undefined) return new Map();
  const { parseFormula } = await import("../core/sweep/where.ts");
  const names = sweep.caseParameters.map(({ name }) => name);
  const [flops, bytes] = (["flops", "bytes"] as const).map((name) => {
    const text = flags[name];
    return text === undefined ? undefined : parseFormula(text, names, `--${name}`);
  });
  const forward = cases.filter(({ backward }) => !backward);
  return new Map(forward.map(({ id, values }) => [id, { flops: flops?.(values), bytes: bytes?.(values) }]));
}

/** Reads and checks the flags, so that a slip shows before Python starts. */
export async function duelSettingsOf(flags: DuelFlags): Promise<DuelSettings> {
  const { rtol, atol, timing, inputSeed, fresh, backward } = flags;
  const { filter, ...experiment } = experimentSettingsOf(flags);
  const sweep = await readSweep(flags, ["side"]);
  const sides = sidesOf(flags, sweep);
  const cases = casesOf(sweep, { backward, filter });
  const given = Object.entries({ "--inputs": flags.inputs, "--python": flags.python, "-o": join(flags.out, "again") });
  const job = {
    python: requireProgram(flags.python ?? (findProgram("python3") ? "python3" : "python"), "Python"),
    cwd: Deno.cwd(),
    sides,
    cases,
    inputs: inputsOf(flags, sides[0].source),
    method: { rtol, atol, timing, inputSeed, fresh },
    again: { start: wordsToStart("duel"), flags: given.flatMap(([flag, value]) => value ? [flag, value] : []) },
  };
  return { ...experiment, job, sweep, counts: await countsOf(flags, sweep, cases) };
}
