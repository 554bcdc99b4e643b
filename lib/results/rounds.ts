import { CaseIndex, withVaryingSettings } from "../core/case_index.ts";
import { distinct, zip } from "../core/collections.ts";
import { UserError } from "../core/errors.ts";
import { inUnitOf, stepOfAll } from "../core/figures.ts";
import { type CaseResult, countUnfinished, type ResultSet } from "../core/result_set.ts";
import { listSome, plural, printable, quoted } from "../core/text.ts";

/** Makes a file one round of a run that the user interleaved. If it holds several processes, they count as one. */
export function asRound(set: ResultSet, round: number): ResultSet {
  const place = { run: "paired", round };
  const cases = set.cases.map((item) => {
    const samples = item.observations.flatMap((observation) => observation.samples);
    return {
      ...item,
      observations: item.observations.slice(0, 1).map((first) => ({ ...first, ...place, samples })),
      failures: item.failures.map((failure) => ({ ...failure, ...place })),
    };
  });
  return { ...set, cases, rule: undefined };
}

/** A case of one file. */
interface Part {
  item: CaseResult;
  set: ResultSet;
}

function cannotJoin(first: ResultSet, second: ResultSet, what: string): UserError {
  return new UserError(
    `${first.source} and ${second.source} ${what}, so they cannot be rounds of one set. Name files of one kind.`,
  );
}

function measureOf({ item, set }: Part): string {
  return `${item.unit ?? set.unit} ${item.higherIsBetter ?? set.higherIsBetter ?? false}`;
}

function mergeCase(parts: readonly Part[]): CaseResult[] {
  const first = parts.find(({ item }) => item.observations.length > 0) ?? parts[0];
  if (!first) return [];
  const alike = parts.map(({ item, set }) => ({ item: inUnitOf(first.item, item), set }));
  const figures = alike.filter(({ item }) => item.observations.length > 0);
  const odd = figures.find((part) => measureOf(part) !== measureOf(first));
  if (odd) throw cannotJoin(first.set, odd.set, `give ${quoted(first.item.name)} in different units`);
  return [{
    ...first.item,
    step: stepOfAll(figures.map(({ item }) => item)),
    mixed: figures.filter(({ item }) => item.mixed).length > figures.length / 2 || undefined,
    unproven: figures.find(({ item }) => item.unproven)?.item.unproven,
    observations: alike.flatMap(({ item }) => item.observations),
    failures: parts.flatMap(({ item }) => item.failures),
  }];
}

/** Whether two files can be rounds. Cases that have their own units are checked one by one. */
function isOfOneKind(first: ResultSet, second: ResultSet): boolean {
  if (first.kind !== second.kind) return false;
  if (first.format !== undefined && second.format !== undefined) return first.format === second.format;
  return first.unit === second.unit && (first.higherIsBetter ?? false) === (second.higherIsBetter ?? false);
}

/** The parts of each case, from all files. */
function gatherParts(sets: readonly ResultSet[]): Part[][] {
  const index = new CaseIndex<Part[]>();
  for (const [set, cases] of zip(sets, withVaryingSettings(sets.map(({ cases }) => cases)))) {
    for (const [item, parts] of zip(cases, index.add(cases, () => []))) parts.push({ item, set });
  }
  return index.values;
}

/** The cases that a file lacks although it has others of the same files. Files of different cases lack none. */
function patchyAmong(byCase: readonly (readonly Part[])[]): (readonly Part[])[] {
  const mostRounds = new Map<ResultSet, number>();
  for (const parts of byCase) {
    for (const { set } of parts) mostRounds.set(set, Math.max(mostRounds.get(set) ?? 0, parts.length));
  }
  return byCase.filter((parts) => parts.some(({ set }) => parts.length < (mostRounds.get(set) ?? 0)));
}

/** Joins the results of several files of one side, so that each file adds its processes to each case. */
export function mergeRounds(sets: readonly ResultSet[], source: string): ResultSet {
  const [first] = sets;
  if (!first) throw new RangeError("There are no sets to merge");
  if (sets.length === 1) return first;
  const odd = sets.find((set) => !isOfOneKind(first, set));
  if (odd) throw cannotJoin(first, odd, "measure different things");

  const byCase = gatherParts(sets);
  const lacking = new Set(patchyAmong(byCase));
  const patchy = [...lacking].flatMap(mergeCase).map(({ label, name }) => printable(label ?? name));
  const warnings = sets.flatMap((set) => set.warnings ?? []);
  if (patchy.length > 0) {
    const count = plural(patchy.length, "is", "are");
    warnings.push(`Not every file of ${source} has every case: ${count} missing from some (${listSome(patchy)}).`);
  }
  // A processor's clock changes from one moment to the next, so it does not tell machines apart.
  const machines = distinct(sets.map(({ specs }) => specs?.replace(/^(cpu clock|collective):.*\n/gm, "")));
  if (machines.length > 1) {
    warnings.push(`The files of ${source} describe ${machines.length} different machines. The first is shown.`);
  }
  const commits = distinct(sets.map(({ commit }) => commit));
  if (commits.length > 1) warnings.push(`The files of ${source} were measured at ${commits.length} different commits.`);
  return {
    ...first,
    label: source,
    source,
    cases: byCase.flatMap((parts) =>
      mergeCase(parts).map((item) => lacking.has(parts) ? { ...item, isPatchy: true } : item)
    ),
    groups: new Map(sets.flatMap((set) => [...set.groups ?? []])),
    specs: sets.find(({ specs }) => specs !== undefined)?.specs,
    warnings,
    unfinished: countUnfinished(sets) || undefined,
    isCutShort: sets.some(({ isCutShort }) => isCutShort) || undefined,
    isDisturbed: sets.some(({ isDisturbed }) => isDisturbed) || undefined,
    startedAt: distinct(sets.map(({ startedAt }) => startedAt)).sort()[0],
    commit: commits.length === 1 ? commits[0] : undefined,
  };
}

/** A profiler writes other tables of the same process beside that of the kernels. */
export const KERNEL_TABLE = /(kernel_stats|cuda_gpu_kern_sum|gpukernsum|\.stats)\.csv$/i;

/** Of the files that one process wrote, those that hold its results. */
export function resultFilesAmong(names: readonly string[]): readonly string[] {
  const ofKernels = names.filter((name) => KERNEL_TABLE.test(name));
  return ofKernels.length > 0 ? ofKernels : names;
}
