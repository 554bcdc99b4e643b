import type { CaseResult, ResultSet } from "../core/result_set.ts";

/** A case's id is that of its work, or starts with that and a blank. */
function placeOf({ id = "" }: CaseResult, places: ReadonlyMap<string, number>): number {
  for (let end = id.length; end > 0; end = id.lastIndexOf(" ", end - 1)) {
    const place = places.get(id.slice(0, end));
    if (place !== undefined) return place;
  }
  return 0;
}

/** Puts the cases in the order of the plan's work. On several GPUs or nodes their results arrive in any order. */
export function inPlanOrder(sets: readonly ResultSet[], workIds: readonly string[]): ResultSet[] {
  const places = new Map(workIds.map((id, place) => [id, place]));
  return sets.map((set) => {
    const placed = set.cases.map((item) => ({ item, place: placeOf(item, places) }));
    return { ...set, cases: placed.sort((a, b) => a.place - b.place).map(({ item }) => item) };
  });
}
