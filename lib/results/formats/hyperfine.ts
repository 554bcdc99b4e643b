import { inputError } from "../../core/errors.ts";
import { fieldsOf, isRecord } from "../../core/json.ts";
import type { CaseResult, Failure } from "../../core/result_set.ts";
import { quoted } from "../../core/text.ts";
import { failed, numberRepeats } from "./cases.ts";
import { findDocuments, type JsonObject } from "./embedded_json.ts";
import { type Extracted, type Input, textOf, unknownValue } from "./reader.ts";
import { knownScale, type Scale, scaleOf, SECONDS } from "./scales.ts";

const WRITE_AGAIN = "Write the file again with `hyperfine --export-json`";
const WALL_TIME = "time_wall_clock";
export const TOO_QUICK: Failure = {
  status: "skipped",
  cause: "no_time",
  detail: "too quick to time through a shell; use hyperfine -N",
};

/** One process that hyperfine timed. */
interface TimedProcess {
  value: unknown;
  scale: Scale;
  /** Null after a signal. Undefined in files from before hyperfine kept it. */
  exitCode: unknown;
}

/** Version 1 of the file has a list of times, and version 2 a list of measurements. */
function runsOf(result: JsonObject, input: Input): TimedProcess[] {
  const field = input.options.value;
  if (Array.isArray(result.measurements)) {
    return result.measurements.map(fieldsOf).map((measurement) => {
      if (field !== undefined && !isRecord(measurement[field])) {
        throw unknownValue(input, Object.keys(measurement).filter((name) => isRecord(measurement[name])));
      }
      const name = field ?? WALL_TIME;
      const { value, unit } = fieldsOf(measurement[name]);
      // A counter, such as `instructions`, is its own unit.
      const scale = scaleOf(
        textOf(unit) ?? (knownScale(name) ? name : ""),
        input.options,
        { file: input.source },
        name,
      );
      return { value, scale, exitCode: measurement.exit_code };
    });
  }
  if (field !== undefined && field !== "times") throw unknownValue(input, []);
  const times: unknown[] = Array.isArray(result.times) ? result.times : [];
  const codes: unknown[] = Array.isArray(result.exit_codes) ? result.exit_codes : [];
  return times.map((value, i) => ({ value, scale: SECONDS, exitCode: codes[i] }));
}

function failureOf({ exitCode }: TimedProcess): Failure | undefined {
  if (exitCode === undefined || exitCode === 0) return undefined;
  return typeof exitCode === "number"
    ? failed("exit", `exit status ${exitCode}`)
    : failed("crash", "killed by a signal");
}

function commandOf(result: JsonObject): string {
  return textOf(result.name) ?? textOf(result.command) ?? "";
}

/** The command, with the parameters that it does not show, such as one that only `--prepare` uses. */
function nameOf(result: JsonObject, isShared: boolean): string {
  const command = commandOf(result);
  const parameters = Object.entries(fieldsOf(result.parameters))
    .map(([name, value]) => [name, String(isRecord(value) ? value.value : value)] as const)
    .filter(([, value]) => isShared || !command.includes(value))
    .map(([name, value]) => `${name}=${value}`);
  return parameters.length === 0 ? command : `${command} (${parameters.sort().join(", ")})`;
}

function caseOfResult(result: JsonObject, name: string, input: Input): CaseResult {
  const runs = runsOf(result, input);
  const figureOf = ({ value, scale }: TimedProcess): number => typeof value === "number" ? value * scale.factor : NaN;
  const scale = runs[0]?.scale;
  if (!scale || !runs.map(figureOf).every((figure) => figure >= 0 && figure < Infinity)) {
    const field = "measurements" in result ? "measurements" : "times";
    throw inputError(
      { file: input.source },
      `the "${field}" of ${quoted(name)} are not a list of seconds`,
      WRITE_AGAIN,
    );
  }
  const { unit, higherIsBetter } = scale;
  const failures = runs.flatMap((run) => failureOf(run) ?? []);
  const figures = runs.filter((run) => !failureOf(run)).map(figureOf);
  if (!figures.includes(0)) {
    return { name, observations: figures.map((figure) => ({ samples: [figure] })), failures, unit, higherIsBetter };
  }
  // hyperfine subtracts the shell's start-up and stops at 0. Dropping just those runs would bias the rest.
  failures.push(TOO_QUICK);
  return { name, observations: [], failures, unit, higherIsBetter };
}

/** Reads hyperfine's JSON. Each of its runs is one process. */
export function readHyperfine(input: Input): Extracted | undefined {
  const documents = findDocuments(input, "results");
  if (documents.length === 0) return undefined;
  const results = documents.flatMap((document) => document.results).map(fieldsOf);
  const commands = results.map(commandOf);
  const cases = results.map((result, index) => {
    if (typeof result.command !== "string") {
      throw inputError({ file: input.source }, `result ${index + 1} has no "command"`, WRITE_AGAIN);
    }
    const isShared = commands.indexOf(commandOf(result)) !== commands.lastIndexOf(commandOf(result));
    return caseOfResult(result, nameOf(result, isShared), input);
  });
  return { cases: numberRepeats(cases) };
}
