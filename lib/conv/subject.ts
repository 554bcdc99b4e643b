// What the engine needs to read the results of `batch_exec`.
import { isCount, isRecord, isText, type Json } from "../core/json.ts";
import type { ResultSet } from "../core/result_set.ts";
import type { Subject } from "../results/subject.ts";

/** What a run's header says of each case, in the list's order. */
export interface CaseFacts {
  id: string;
  label: string;
  calls: number;
}

type StoredFacts = [id: string, label: string, calls: number];

/** The `extra` of a run. */
export function formatCaseFacts(cases: readonly CaseFacts[]): Json {
  return { cases: cases.map(({ id, label, calls }) => [id, label, calls]) };
}

function isStoredFacts(entry: unknown): entry is StoredFacts {
  return Array.isArray(entry) && isText(entry[0]) && isText(entry[1]) && isCount(entry[2]);
}

/** Gives `undefined` if they are damaged. */
function readCaseFacts(extra: unknown = {}): StoredFacts[] | undefined {
  if (!isRecord(extra)) return undefined;
  const { cases = [] } = extra;
  return Array.isArray(cases) && cases.every(isStoredFacts) ? cases : undefined;
}

/** Puts the cases in the list's order, with their labels and calls. */
function withCaseFacts(set: ResultSet): ResultSet {
  const byId = new Map(set.cases.map((item) => [item.id, item]));
  const listed = (readCaseFacts(set.extra) ?? []).flatMap(([id, label, calls]) => {
    const item = byId.get(id);
    byId.delete(id);
    return item ? { ...item, label, calls } : [];
  });
  return { ...set, cases: [...listed, ...byId.values()] };
}

export const CONVOLUTIONS: Subject = {
  name: "conv",
  tool: "batch_exec",
  acceptsExtra: (extra) => readCaseFacts(extra) !== undefined,
  complete: withCaseFacts,
  async readText(text, file) {
    // This brings a CSV library, which journals and JSON need not wait for.
    const { looksLikeBatchCsv, parseBatchCsv } = await import("./results/csv.ts");
    return looksLikeBatchCsv(text) ? parseBatchCsv(text, file) : undefined;
  },
};
