import { UserError } from "../errors.ts";
import { formatTable } from "../table.ts";
import { plural, quoted } from "../text.ts";
import {
  checkNames,
  type Combination,
  combinationsOf,
  countCombinations,
  nameOf,
  type Parameter,
  parseParameter,
} from "./parameters.ts";

/** The most combinations that are timed, and likewise the most cases. */
const MOST_COMBINATIONS = 1000;
/** The most that `--where` may choose from. */
const MOST_CANDIDATES = 1_000_000;

/** The values of `--param`, `--case` and `--where`. */
export interface SweepText {
  param: readonly string[];
  case: readonly string[];
  where: readonly string[];
}

export interface Sweep {
  /** With none, nothing is tuned, and there may still be cases. */
  parameters: readonly Parameter[];
  /** Those that `--where` keeps. Each is a side. With no parameter there is one, which is empty. */
  combinations: readonly Combination[];
  caseParameters: readonly Parameter[];
  /** With no `--case` there is one, which is empty. */
  cases: readonly Combination[];
}

export function isTuning({ parameters }: Sweep): boolean {
  return parameters.length > 0;
}

/** The names that commands can hold in braces. */
export function namesOf({ parameters, caseParameters }: Sweep): string[] {
  return [...parameters, ...caseParameters].map(({ name }) => name);
}

async function select(parameters: readonly Parameter[], where: readonly string[]): Promise<Combination[]> {
  const total = countCombinations(parameters);
  const tooMany = (count: number, limit: number): UserError =>
    new UserError(
      `The parameters give ${count} combinations, and the limit is ${limit}. ` +
        `Give fewer values${limit === MOST_COMBINATIONS ? ", or narrow them with --where" : ""}.`,
    );
  if (where.length === 0) {
    if (total > MOST_COMBINATIONS) throw tooMany(total, MOST_COMBINATIONS);
    return [...combinationsOf(parameters)];
  }
  if (parameters.length === 0) throw new UserError("--where has nothing to choose from. Add --param NAME=A,B.");
  if (total > MOST_CANDIDATES) throw tooMany(total, MOST_CANDIDATES);

  const { parseCondition } = await import("./where.ts");
  const conditions = where.map((text) => parseCondition(text, parameters.map(({ name }) => name)));
  const kept: Combination[] = [];
  for (const combination of combinationsOf(parameters)) {
    if (conditions.every((holds) => holds(combination))) kept.push(combination);
  }
  if (kept.length > MOST_COMBINATIONS) throw tooMany(kept.length, MOST_COMBINATIONS);
  if (kept.length > 0) return kept;
  throw new UserError(`--where ${where.map(quoted).join(" and ")} keeps none of the ${total} combinations. Loosen it.`);
}

/** Reads and checks a sweep. `reserved` are the names that the script itself puts in braces. */
export async function readSweep(text: SweepText, reserved: readonly string[]): Promise<Sweep> {
  const parameters = text.param.map((item) => parseParameter(item, "--param"));
  const caseParameters = text.case.map((item) => parseParameter(item, "--case"));
  checkNames([...parameters, ...caseParameters], reserved);
  const caseCount = countCombinations(caseParameters);
  if (caseCount > MOST_COMBINATIONS) {
    throw new UserError(`--case gives ${caseCount} cases, and the limit is ${MOST_COMBINATIONS}. Give fewer values.`);
  }
  const combinations = await select(parameters, text.where);
  return { parameters, combinations, caseParameters, cases: [...combinationsOf(caseParameters)] };
}

/** The combination that `--baseline T=32,U=1` names. What it leaves out takes the first value that fits. */
export function findBaseline({ combinations }: Sweep, text: string): Combination {
  const wanted = text.split(/[, ]+(?=\w+=)/).map((part) => part.trim().split(/=(.*)/s));
  const found = combinations.find((values) =>
    wanted.every(([name = "", value]) => value !== undefined && values[name] === value)
  );
  if (found) return found;
  const example = quoted(nameOf(combinations[0] ?? {}));
  throw new UserError(`--baseline ${quoted(text)} is none of the combinations. Write one such as ${example}.`);
}

/** What a dry run prints: the sides, the cases, and how many there are. */
export function describeSweep(sweep: Sweep, sides: readonly string[]): string[] {
  const { parameters, combinations, caseParameters, cases } = sweep;
  const total = countCombinations(parameters);
  const dropped = total > combinations.length ? ` (--where keeps them out of ${total})` : "";
  const counts = [
    ...isTuning(sweep) ? [plural(combinations.length, "combination") + dropped] : [],
    ...isTuning(sweep) && sides.length === combinations.length ? [] : [plural(sides.length, "side")],
    ...caseParameters.length > 0 ? [plural(cases.length, "case")] : [],
  ];
  const list = (title: string, names: readonly string[]): string[] => [
    ...formatTable([{ title }], names.map((name) => [name])),
    "",
  ];
  return [
    ...list("side", sides),
    ...caseParameters.length > 0 ? list("case", cases.map(nameOf)) : [],
    `${counts.join(", ")}. Nothing was built or run.`,
  ];
}

/** Why a side was never timed. */
export type EarlyFailure = {
  cause: "build" | "test";
  detail: string;
  log?: string;
};

/** One side of a sweep, timed or not. */
export interface SweepSide {
  /** The label of its set. */
  name: string;
  /** One for each parameter. Where several variants or commands are swept, one more names which. */
  values: Combination;
  /** It is there only to be compared with, and its program was not swept. */
  isOutsider?: boolean;
  failure?: EarlyFailure;
  /** The name of the side that was timed in its place, since the two are the same program. */
  sameAs?: string;
}
