import { overlay, surveyProject } from "../../build/project/survey.ts";
import { UserError } from "../../core/errors.ts";
import { isRecord, type Json } from "../../core/json.ts";
import { listSome } from "../../core/text.ts";
import { recoverJournal } from "../../run/journal_file.ts";
import { note } from "../../system/terminal.ts";
import { copyRulesOf, type Project, swapOf, type Variant } from "../project.ts";
import { holdRun, readRun, sourcesKey, type VariantRun } from "../runs.ts";
import type { BuiltSide, SideFailure, VariantSide } from "../sides.ts";
import { type BenchSettings, journalIn, TOOL } from "./plan.ts";

/** What the journal keeps of the sides, so that {@link findResumed} can find their builds. */
export function describeSides(sides: readonly BuiltSide[]): Json {
  return { variants: sides.map(({ name, run, failure }) => ({ name, folder: run?.id, failure })) };
}

function readFailure(stored: unknown): SideFailure | undefined {
  if (!isRecord(stored)) return undefined;
  const log = typeof stored.log === "string" ? stored.log : undefined;
  return { cause: stored.cause === "test" ? "test" : "build", detail: String(stored.detail), log };
}

/** The sides of the benchmark that `--resume` continues, if there is one. The caller holds the project's lock. */
export async function findResumed(
  project: Project,
  sides: readonly VariantSide[],
  { out, run: { action } }: BenchSettings,
  made: ReadonlySet<string>,
): Promise<BuiltSide[] | undefined> {
  if (action === "start") return undefined;
  const last = recoverJournal(journalIn(out)).runs.at(-1);
  if (last?.tool !== TOOL || !isRecord(last.extra) || !Array.isArray(last.extra.variants)) {
    if (action !== "cancel") return undefined;
    throw new UserError(`There is no benchmark to cancel in ${out}. Check --out.`);
  }
  const refuse = (cause: string): Error =>
    new UserError(`Cannot resume ${journalIn(out)}: ${cause}. Leave out --resume to start afresh.`);
  const stored: Record<string, unknown>[] = last.extra.variants.filter(isRecord);
  const names = stored.map(({ name }) => String(name));
  if (names.join("\n") !== sides.map(({ name }) => name).join("\n")) throw refuse(`it ranks ${listSome(names, 10)}`);

  const survey = surveyProject(copyRulesOf(project, made));
  const keys = new Map<Variant, string>();
  const runs = new Map<unknown, VariantRun>();

  async function openRun(folder: unknown, { name, variant }: BuiltSide): Promise<VariantRun> {
    const run = readRun(project.root, String(folder));
    if (!run) throw refuse(`the run folder of ${name} is gone`);
    const { replacements } = swapOf(project, variant);
    const key = keys.get(variant) ?? sourcesKey(project, variant.name, overlay(survey, replacements));
    keys.set(variant, key);
    // Jobs can be cancelled whatever has become of the sources.
    if (run.record.sources !== key && action !== "cancel") {
      throw refuse(`the sources or the build command of ${name} have changed`);
    }
    await holdRun(run.folder);
    runs.set(folder, run);
    return run;
  }

  const resumed: BuiltSide[] = [];
  for (const [i, side] of sides.entries()) {
    const { folder, failure } = stored[i] ?? {};
    if (failure) resumed.push({ ...side, failure: readFailure(failure) });
    else resumed.push({ ...side, run: runs.get(folder) ?? await openRun(folder, side) });
  }
  note("Going on with the binaries that the benchmark started with.");
  return resumed;
}
