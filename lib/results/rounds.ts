import { distinct, groupBy } from "../core/collections.ts";
import { UserError } from "../core/errors.ts";
import type { CaseResult, ResultSet } from "../core/result_set.ts";
import { listSome, plural, printable } from "../core/text.ts";

function mergeCase(parts: readonly CaseResult[]): CaseResult {
  const observations = parts.flatMap((part) => part.observations);
  return { ...parts[0]!, observations, failures: parts.flatMap(({ failures }) => failures) };
}

/** Joins the results of several files of one side, so that each file adds its processes to each case. */
export function mergeRounds(sets: readonly ResultSet[], source: string): ResultSet {
  const first = sets[0]!;
  if (sets.length === 1) return first;
  const measures = ({ kind, unit, higherIsBetter = false }: ResultSet): string => `${kind} ${unit} ${higherIsBetter}`;
  const odd = sets.find((set) => measures(set) !== measures(first));
  if (odd) {
    throw new UserError(
      `${first.source} and ${odd.source} measure different things, so they cannot be rounds of one set. Name files of one kind.`,
    );
  }
  const byCase = [
    ...groupBy(sets.flatMap(({ cases }) => cases), ({ group = "", name }) => `${group}\n${name}`).values(),
  ];
  const patchy = byCase.filter(({ length }) => length < sets.length).map(([part]) =>
    printable(part!.label ?? part!.name)
  );
  const warnings = sets.flatMap((set) => set.warnings ?? []);
  if (patchy.length > 0) {
    warnings.push(
      `Not every file of ${source} has every case: ${plural(patchy.length, "is", "are")} missing from some (${
        listSome(patchy)
      }).`,
    );
  }
  const machines = distinct(sets.map(({ specs }) => specs));
  if (machines.length > 1) {
    warnings.push(`The files of ${source} describe ${machines.length} different machines. The first is shown.`);
  }
  const groups = new Map(sets.flatMap((set) => [...set.groups ?? []]));
  return { ...first, label: source, source, cases: byCase.map(mergeCase), groups, specs: machines[0], warnings };
}
