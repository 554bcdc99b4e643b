import type { CompareOptions } from "../../compare/types.ts";
import type { JsonRecord } from "../../core/json.ts";
import { measure, type Measured } from "../../experiment/measure.ts";
import type { RunSettings } from "../../experiment/run_settings.ts";
import { sha256 } from "../../system/fingerprint.ts";
import { CONVOLUTIONS, formatCaseFacts } from "../subject.ts";
import type { Batch } from "./batch.ts";
import { followJournal, writeCsvs } from "./csv_files.ts";
import type { BatchCase } from "./jobs.ts";
import { convProtocol } from "./protocol.ts";

function inputsOf(cases: readonly BatchCase[]): JsonRecord {
  const inherited = Object.entries(Deno.env.toObject()).filter(([name]) => /^MIOPEN_(FIND|DEBUG)_/.test(name));
  return {
    commands: `hash ${sha256(cases.map(({ name }) => name).join("\n")).slice(0, 12)}`,
    environment: inherited.map((entry) => entry.join("=")).sort(),
  };
}

/** Runs the cases into the journal that `prefix` names, and keeps the CSVs in step with it. */
export async function timeBatch(
  batch: Batch,
  run: RunSettings,
  { prefix, compare }: { prefix: string; compare: CompareOptions },
): Promise<Measured> {
  const { sides, cases, programs } = batch;
  const { rounds } = run;
  const jobs = cases.flatMap((item) => item.jobs);
  for (const { name } of sides) {
    programs.checkAny(jobs.filter((job) => job.sides.includes(name)).map(({ data }) => data.argv));
  }
  const draft = {
    tool: CONVOLUTIONS.tool,
    work: cases.map(({ id, name, group, jobs }) => ({ id, name, group, jobs })),
    settings: { ...batch.commands, env: sides.map(({ env }) => env) },
    inputs: inputsOf(cases),
    extra: formatCaseFacts(cases),
  };
  // Until a run with `--rounds auto` has ended, any case may get another round.
  const derived = followJournal(batch, rounds.kind === "auto" ? Infinity : rounds.count);
  const measured = await measure(draft, run, {
    protocol: convProtocol,
    subject: CONVOLUTIONS,
    outputs: [{ prefix, sides: sides.map(({ name }) => name), derived }],
    compare,
  });
  if (rounds.kind === "auto") writeCsvs(batch, measured.processes, 1);
  return measured;
}
