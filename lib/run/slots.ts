import type { Measurement } from "../core/measurement.ts";

/** One side of one round of a case. */
export type Slot = Pick<Measurement, "case" | "side" | "round">;

/** One item for each slot, in the order in which the slots were first filled. */
export class Slots<Item extends Slot> {
  readonly items: Item[] = [];
  // Case ids are long: joining one into a key for each look-up is slow in a large run.
  readonly #places = new Map<string, Map<string, number>[]>();

  constructor(items: Iterable<Item> = []) {
    for (const item of items) this.set(item);
  }

  get(slot: Slot): Item | undefined {
    const place = this.#places.get(slot.side)?.[slot.round]?.get(slot.case);
    return place === undefined ? undefined : this.items[place];
  }

  /** Replaces any item of the same slot. */
  set(item: Item): void {
    const rounds = this.#places.get(item.side) ?? [];
    const places = rounds[item.round] ??= new Map();
    const place = places.get(item.case) ?? this.items.length;
    this.#places.set(item.side, rounds);
    places.set(item.case, place);
    this.items[place] = item;
  }
}
