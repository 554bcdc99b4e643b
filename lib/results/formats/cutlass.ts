import { keyed } from "../../core/case_keys.ts";
import type { Failure } from "../../core/result_set.ts";
import { printable } from "../../core/text.ts";
import { caseOf, caseWithout, failed, isNumeric, numberRepeats, skipped } from "./cases.ts";
import { type Cells, findTables, wholeRowsOfAll } from "./embedded_csv.ts";
import { type Settings, shortSettings, warnOfLookAlikes } from "./names.ts";
import { type Extracted, type Input, unknownValue } from "./reader.ts";
import { MILLISECONDS, rate, type Scale } from "./scales.ts";

const MAIN_SETTINGS = /^(Provider|Operation|[mnkhwcrs])$/;

function scaleOfColumn(column: string): Scale | undefined {
  if (/^Runtime(_\d+)?$/.test(column)) return MILLISECONDS;
  if (column === "GFLOPs") return rate("GFLOP/s");
  // The profiler divides by 2^30.
  return column === "GB/s" ? rate("GiB/s") : undefined;
}

/** A kernel with a wrong result is still timed, so its time says nothing about this. */
function failureOf(cells: Cells): Failure | undefined {
  const disposition = printable(cells.get("Disposition") ?? "");
  const status = printable(cells.get("Status") ?? "");
  if (disposition === "incorrect") return failed("wrong_result", "the profiler found its result incorrect");
  if (["not_run", "not_supported", "invalid_problem"].includes(disposition)) return skipped(disposition);
  const isGood = ["passed", "not_verified"].includes(disposition) && status === "success";
  return isGood ? undefined : failed("error", `${disposition}, ${status}`);
}

/** The provider, the kernel and its arguments. Tags and the counter `Problem` are left out. */
function settingsOf(cells: Cells): Settings {
  const names = [...cells.keys()];
  const firstResult = names.findIndex((name) => name === "Bytes" || name.startsWith("Runtime"));
  const kept = ["Provider", "Operation", ...names.slice(names.indexOf("Status") + 1, firstResult)];
  return new Map(kept.map((name) => [name, cells.get(name) ?? ""]));
}

/** The first two settings need no name. */
function plain(settings: string): string {
  return settings.replace(/^Provider=(\S+) Operation=/, "$1 ");
}

export function readCutlass(input: Input): Extracted | undefined {
  const columns = ["Problem", "Provider", "OperationKind", "Disposition", "Runtime"];
  const tables = findTables(input, /OperationKind/, (names) => columns.every((name) => names.includes(name)));
  const [first] = tables;
  if (!first) return undefined;
  const column = input.options.value ?? "Runtime";
  const scale = scaleOfColumn(column);
  if (!scale || !first.header.includes(column)) throw unknownValue(input, first.header.filter(scaleOfColumn));

  const isRow = (cells: Cells): boolean => isNumeric(cells.get("Problem") ?? "") && cells.get("Disposition") !== "";
  const found = wholeRowsOfAll(tables, input, isRow);
  const rows = found.rows.map(({ cells }) => cells);
  const labels = shortSettings(rows.map(settingsOf), MAIN_SETTINGS);
  const cases = rows.map((cells, i) => {
    const name = keyed(`${cells.get("Provider")} ${cells.get("Operation")}`, [...settingsOf(cells)].slice(2));
    const failure = failureOf(cells);
    const result = failure ? caseWithout(name, failure, scale) : caseOf(name, [cells.get(column)], scale);
    return { ...result, label: plain(labels[i] ?? name.name) };
  });
  const lookAlikes = warnOfLookAlikes(cases, input.source, "Write each run to a file of its own");
  return { cases: numberRepeats(cases), warnings: [...found.warnings, ...lookAlikes] };
}
