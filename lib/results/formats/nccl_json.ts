import { distinct } from "../../core/collections.ts";
import { fieldsOf, isRecord } from "../../core/json.ts";
import { poolRepeats } from "./cases.ts";
import { findJson, type JsonObject, objectsIn, refuseBroken } from "./embedded_json.ts";
import { caseOfHalf, failureOfWrongCount, type Half, ofCollective } from "./nccl.ts";
import { cutShortWarning, type Extracted, formatFacts, type Input, textOf } from "./reader.ts";

const PLACES = [["out_of_place", "out-of-place"], ["in_place", "in-place"]] as const;

function halvesOf(row: JsonObject): Half[] {
  return PLACES.flatMap(([key, place]) => {
    const half = row[key];
    if (!isRecord(half)) return [];
    const figures = new Map(Object.entries(half).map(([name, value]) => [name, [value]]));
    const samples = fieldsOf(row[`${key}_per_iter`]).times_us;
    if (Array.isArray(samples)) figures.set("times_us", samples);
    return [{
      size: String(row.size),
      type: textOf(row.type) ?? "",
      redop: textOf(row.redop) || undefined,
      root: textOf(row.root)?.trim(),
      place,
      figures,
      failure: failureOfWrongCount(half.nwrong),
    }];
  });
}

/** Reads the file of `-J`. Rows are written as they end, so a crash leaves the earlier ones whole. */
export function readNcclJson(input: Input): Extracted | undefined {
  const { objects, broken: [start] } = findJson(input.text);
  const rows = objects.flatMap((object) => [object, ...objectsIn(object.results)]).filter((row) => "in_place" in row);
  if (start !== undefined && input.text.includes('"nccl_version"') && (rows.length === 0 || input.origin === "file")) {
    refuseBroken(input, start);
  }
  const document = objects.find((object) => "nccl_version" in object && Array.isArray(object.results));
  if (!document && rows.length === 0) return undefined;
  const ranks = objectsIn(fieldsOf(document?.config).devices ?? document?.devices);
  const listOf = (field: string): string => distinct(ranks.map((rank) => textOf(rank[field])?.trim())).join(", ");
  const program = Array.isArray(document?.args) ? textOf(document.args[0]) : undefined;
  const collective = /(\w+?)_perf\w*$/.exec(program ?? "")?.[1];
  const cases = poolRepeats(rows.flatMap(halvesOf).map((half) => caseOfHalf(half, input)));
  return {
    cases: cases.map((item) => ofCollective(item, collective, distinct([collective]))),
    specs: formatFacts({
      hostname: listOf("hostname"),
      device: listOf("device_info"),
      gpus: ranks.length || undefined,
    }),
    warnings: start === undefined ? [] : [cutShortWarning(input.source)],
  };
}
