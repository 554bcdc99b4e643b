// llama-bench's table and CSV, turned into the fields of its JSON, so that all three match one another.
import { distinct } from "../../core/collections.ts";
import { isNumeric } from "./cases.ts";
import { type Cells, type CsvTable, findTables, wholeRowsOfAll } from "./embedded_csv.ts";
import type { JsonObject } from "./embedded_json.ts";
import { readTests } from "./llama_bench.ts";
import type { Extracted, Input } from "./reader.ts";
import { findTextTables } from "./text_tables.ts";

/** The headings that differ from the names of their fields. */
const FIELD_OF_HEADING = new Map(Object.entries({
  model: "model_type",
  size: "model_size",
  params: "model_n_params",
  backend: "backends",
  ngl: "n_gpu_layers",
  threads: "n_threads",
  sm: "split_mode",
  nkvo: "no_kv_offload",
  fa: "flash_attn",
  mmap: "use_mmap",
  dio: "use_direct_io",
  lm: "load_mode",
  embd: "embeddings",
  nopo: "no_op_offload",
  noh: "no_host",
  dev: "devices",
  ts: "tensor_split",
  ot: "tensor_buft_overrides",
  fitt: "fit_target",
  fitc: "fit_min_ctx",
}));
const TEST = /^(?=pp|tg)(?:pp ?(\d+))?\+?(?:tg ?(\d+))?(?: @ d(\d+))?$/;

function rowsOf(tables: CsvTable[], input: Input, isRow: (cells: Cells) => boolean): [Cells[], string[]] {
  const { rows, warnings } = wholeRowsOfAll(tables, input, isRow);
  return [rows.map(({ cells }) => cells), warnings];
}

function testOfRow(cells: Cells): JsonObject {
  const { test = "", "t/s": rate = "", ...fields } = Object.fromEntries(
    [...cells].map(([heading, cell]) => [FIELD_OF_HEADING.get(heading) ?? heading, cell]),
  );
  const [, n_prompt, n_gen, n_depth] = TEST.exec(test) ?? [];
  return { ...fields, n_prompt, n_gen, n_depth, avg_ts: rate.split(" ")[0] };
}

/** The table names no file. Models of one type differ in their size, and tables that were joined may in their backend. */
function toldApart(tests: readonly JsonObject[]): JsonObject[] {
  const count = (...fields: string[]): number => distinct(tests.map((test) => `${fields.map((f) => test[f])}`)).length;
  const needsSize = count("model_type", "model_size") > count("model_type");
  const needsBackend = count("backends") > 1;
  return tests.map((test) => ({
    ...test,
    ...needsSize ? { size: test.model_size } : {},
    ...needsBackend ? { backend: test.backends } : {},
  }));
}

export function readLlamaBenchTable(input: Input): Extracted | undefined {
  const tables = findTextTables(input, (names) => ["model", "test", "t/s"].every((name) => names.includes(name)));
  if (tables.length === 0) return undefined;
  const [rows, warnings] = rowsOf(tables, input, (cells) => TEST.test(cells.get("test") ?? ""));
  const commit = /^build: ([0-9a-f]{7,64}) /m.exec(input.text)?.[1];
  return { ...readTests(toldApart(rows.map(testOfRow)), input), commit, warnings };
}

export function readLlamaBenchCsv(input: Input): Extracted | undefined {
  const isHeader = (names: string[]): boolean => names.includes("n_prompt") && names.includes("avg_ts");
  const tables = findTables(input, /avg_ts/i, isHeader, (heading) => heading.toLowerCase());
  if (tables.length === 0) return undefined;
  const [rows, warnings] = rowsOf(
    tables,
    input,
    (cells) => !!cells.get("model_type") && isNumeric(cells.get("n_prompt") ?? ""),
  );
  return { ...readTests(rows.map((cells) => Object.fromEntries(cells)), input), warnings };
}
