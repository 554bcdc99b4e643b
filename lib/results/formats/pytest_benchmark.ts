import { inputError } from "../../core/errors.ts";
import { fieldsOf } from "../../core/json.ts";
import type { CaseResult } from "../../core/result_set.ts";
import { caseOf, numberRepeats } from "./cases.ts";
import { findDocuments, type JsonObject } from "./embedded_json.ts";
import { type Extracted, formatFacts, type Input, isoTime, textOf, unknownValue } from "./reader.ts";
import { rate, SECONDS } from "./scales.ts";

const FIELDS = ["data", "median", "mean", "min", "max", "q1", "q3", "ops"];

function caseOfTest(test: JsonObject, index: number, input: Input): CaseResult {
  const name = textOf(test.fullname) ?? textOf(test.name);
  if (name === undefined) {
    const advice = "Write the file again with `pytest --benchmark-json=FILE`";
    throw inputError({ file: input.source }, `benchmark ${index + 1} has no "fullname"`, advice);
  }
  const stats = fieldsOf(test.stats);
  // `--benchmark-save` leaves out the time of each round.
  const hasRounds = Array.isArray(stats.data) && stats.data.length > 0;
  const field = input.options.value ?? (hasRounds ? "data" : "median");
  if (!FIELDS.includes(field)) throw unknownValue(input, FIELDS);
  return caseOf(name, [stats[field]].flat(), field === "ops" ? rate("ops/s") : SECONDS);
}

export function readPytestBenchmark(input: Input): Extracted | undefined {
  const documents = findDocuments(input, "benchmarks").filter((document) => "machine_info" in document);
  const [first] = documents;
  if (!first) return undefined;
  const tests = documents.flatMap(({ benchmarks }) => benchmarks).map(fieldsOf);
  const machine = fieldsOf(first.machine_info);
  const cpu = fieldsOf(machine.cpu);
  const { id, dirty } = fieldsOf(first.commit_info);
  return {
    cases: numberRepeats(tests.map((test, index) => caseOfTest(test, index, input))),
    specs: formatFacts({
      "hostname": machine.node,
      "cpu info": cpu.brand_raw ?? cpu.brand,
      "cpus": cpu.count,
      "kernel version": machine.release,
      "python version": machine.python_version,
    }),
    startedAt: isoTime(first.datetime),
    // With changes that were not committed, something else was measured.
    commit: dirty === true ? undefined : /^[0-9a-f]{40,64}$/.exec(textOf(id) ?? "")?.[0],
  };
}
