// What each line of a journal must hold, and the error for one that does not. Other stored records use valibot,
// but here it takes nearly three times as long for each line, and loading it would slow every start of `compare` by 7%.
import { inputError, type Place } from "../../core/errors.ts";
import { isCount, isRecord, isText } from "../../core/json.ts";
import type { ProcessRecord } from "../../core/process_record.ts";
import { usableSamples } from "../../core/samples.ts";
import type { Subject } from "../subject.ts";

type Check = (value: unknown) => boolean;

/** What each field of a stored object must be. Other fields pass unchecked. */
type Fields = Readonly<Record<string, Check>>;

function optional(check: Check): Check {
  return (value) => value === undefined || check(value);
}

function listOf(check: Check): Check {
  return (value) => Array.isArray(value) && value.every(check);
}

function wrongField(record: Record<string, unknown>, fields: Fields): string | undefined {
  for (const name in fields) if (!fields[name]?.(record[name])) return name;
  return undefined;
}

function recordOf(fields: Fields): Check {
  return (value) => isRecord(value) && wrongField(value, fields) === undefined;
}

const optionalText = optional(isText);
const optionalSwitch = optional((value) => typeof value === "boolean");
const isTextTable = (value: unknown): boolean => isRecord(value) && Object.values(value).every(isText);
const isFixed = recordOf({ kind: (kind) => kind === "fixed", count: isCount });
const isAuto = recordOf({
  kind: (kind) => kind === "auto",
  stopping: recordOf({ name: isText, significance: Number.isFinite, threshold: Number.isFinite }),
  comparisons: isCount,
  maxRounds: isCount,
  maxTimeMs: optional(Number.isFinite),
});

export function isRounds(value: unknown): boolean {
  return isFixed(value) || isAuto(value);
}

function isPattern(value: unknown): boolean {
  try {
    return isText(value) && Boolean(new RegExp(value));
  } catch {
    return false;
  }
}

const isCaseRule = recordOf({
  match: isPattern,
  threshold: optional(Number.isFinite),
  higherIsBetter: optionalSwitch,
  gate: optionalSwitch,
});

const RUN_FIELDS: Fields = {
  id: isText,
  tool: isText,
  unit: isText,
  startedAt: optionalText,
  higherIsBetter: optionalSwitch,
  planned: isCount,
  settings: isRecord,
  inputs: optional(recordOf({ caseRules: optional(listOf(isCaseRule)) })),
  sides: listOf(isText),
  rounds: optional(isRounds),
  builds: optional(isTextTable),
  variables: optional(isTextTable),
  command: optional(listOf(isText)),
  specs: optionalText,
  commits: optional(isTextTable),
};

const isAmount = (value: unknown): boolean => typeof value === "number" && value >= 0;
const PART_FIELDS: Fields = {
  name: isText,
  launches: isAmount,
  ms: isAmount,
  size: optional(isAmount),
  operator: optionalText,
  registers: optional(isAmount),
};

const RESULT_FIELDS: Fields = {
  case: isText,
  side: isText,
  status: (value) => value === "ok" || value === "skipped" || value === "failed",
  samples: Array.isArray,
  name: optionalText,
  stem: optionalText,
  formerName: optionalText,
  keys: optional(isTextTable),
  settings: optional(isTextTable),
  step: optional((value) => typeof value === "number" && value > 0),
  printedUnit: optionalText,
  mixed: optionalSwitch,
  unproven: optionalText,
  kernels: optional(listOf(isRecord)),
  label: optionalText,
  group: optionalText,
  unit: optionalText,
  higherIsBetter: optionalSwitch,
  timing: optionalText,
  solver: optionalText,
  parts: optional(listOf(recordOf(PART_FIELDS))),
  cause: optionalText,
  detail: optionalText,
  secrets: optional(isRecord),
  extra: optional(isRecord),
};

const PROCESS_FIELDS: Fields = {
  run: isText,
  work: isText,
  unlisted: optionalSwitch,
  sides: listOf(isText),
  round: isCount,
  repeat: optional(isCount),
  host: isText,
  device: optionalText,
  gpu: optionalText,
  disturbed: optionalText,
  startedAt: optionalText,
  clockMs: optional(Number.isFinite),
  builds: optional(isTextTable),
  unfinished: optionalSwitch,
  format: optionalText,
  failure: optional(recordOf({ cause: isText, detail: isText })),
  log: optionalText,
  warnings: optional(listOf(isText)),
  comparisons: optional(isCount),
  results: listOf(isRecord),
};

export function isProcessRecord(value: unknown): boolean {
  return isRecord(value) && wrongField(value, PROCESS_FIELDS) === undefined;
}

export function damaged(place: Place, cause: string): Error {
  // The first line opens the run to which the others belong.
  const advice = place.line === 1 ? "Mend that line" : "Mend or delete that line; the others are not affected";
  return inputError(place, `the journal is damaged: ${cause}`, advice);
}

function check(value: object, fields: Fields, place: Place): void {
  const wrong = wrongField(value as Record<string, unknown>, fields);
  if (wrong) throw damaged(place, `"${wrong}" is missing or wrong`);
}

export function checkRun(header: Record<string, unknown>, place: Place, subjects: readonly Subject[]): void {
  check(header, RUN_FIELDS, place);
  const subject = subjects.find(({ tool }) => tool === header.tool);
  if (subject?.acceptsExtra) check(header, { extra: subject.acceptsExtra }, place);
}

export function checkProcess(record: ProcessRecord, place: Place): void {
  if (Array.isArray(record.results)) {
    for (const result of record.results) {
      if (!isRecord(result)) continue;
      check(result, RESULT_FIELDS, place);
      if (result.status === "ok" && !usableSamples(result.samples, String(result.unit))) {
        throw damaged(place, "a sample is no time");
      }
    }
  }
  check(record, PROCESS_FIELDS, place);
}
