// Which parts of two totals are the same work. A name decides, and then the size of its launches.
import { distinct, groupBy, zip } from "../../core/collections.ts";
import { lastingName } from "../../core/kernel_names/lasting.ts";
import { findRenamed, withoutParameters } from "../../core/kernel_names/renamed.ts";
import { launchesOf } from "../../core/parts.ts";
import type { Part } from "../../core/process_record.ts";
import type { Observation } from "../../core/result_set.ts";
import { sorted } from "../../stats/summary.ts";

/** Launches that differ this many times in size are different work. */
const OTHER_SIZE = 4;

type Both<T> = readonly [reference: T, candidate: T];

/** One kernel at one size. */
export interface PartPair {
  name: string;
  /** Its largest size, where the name has several. */
  size?: number;
  /** Each side's processes, with only these parts. */
  sides: Both<readonly Observation[]>;
}

function sizeOf({ size = 0 }: Part): number {
  return size;
}

/** Runs of similar sizes, smallest first. */
function classesOf(parts: readonly Part[]): number[][] {
  const classes: number[][] = [];
  for (const size of sorted(distinct(parts.map(sizeOf)))) {
    const last = classes.at(-1);
    if (last && size < OTHER_SIZE * (last[0] ?? 0)) last.push(size);
    else classes.push([size]);
  }
  return classes;
}

/** The sizes of one name that belong together. `processes` is how many each side has. */
function matchSizes(parts: Both<readonly Part[]>, processes: Both<number>): Both<readonly number[]>[] {
  const launchesIn = (side: 0 | 1, sizes: readonly number[]): number =>
    launchesOf(parts[side].filter((part) => sizes.includes(sizeOf(part)))) / processes[side];
  const before = classesOf(parts[0]);
  const after = classesOf(parts[1]);
  const inOrder = zip(before, after);
  const isOneForOne = before.length === after.length;
  if (isOneForOne && inOrder.every(([a, b]) => launchesIn(0, a) === launchesIn(1, b))) return inOrder;
  // A summary has no sizes, and so stands for all those of a trace.
  const everything: Both<number[]> = [before.flat(), after.flat()];
  if (everything.some((sizes) => sizes.includes(0))) return [everything];

  const classes = classesOf([...parts[0], ...parts[1]]);
  const lost = classes.filter((sizes) => launchesIn(1, sizes) === 0);
  const gained = classes.filter((sizes) => launchesIn(0, sizes) === 0);
  const kept = classes.filter((sizes) => !lost.includes(sizes) && !gained.includes(sizes));
  const asTheyAre = (list: number[][]): Both<number[]>[] => list.map((sizes) => [sizes, sizes]);
  // A size that goes while another comes is a changed grid.
  if (lost.length === gained.length) return [...asTheyAre(kept), ...zip(lost, gained)];
  // So is one that has moved into another class, which shows in as many launches as before.
  return launchesIn(0, everything[0]) === launchesIn(1, everything[1]) ? [everything] : asTheyAre(classes);
}

function namesIn(side: readonly Observation[]): Set<string> {
  const names = distinct(side.flatMap(({ parts = [] }) => parts.map(({ name }) => name)));
  return new Set(names.map(lastingName));
}

/** Every part of both sides is in just one pair. */
export function pairParts(sides: Both<readonly Observation[]>): PartPair[] {
  const renamed = findRenamed(namesIn(sides[0]), namesIn(sides[1]), [withoutParameters]);
  function nameOf(part: Part): string {
    const name = lastingName(part.name);
    return renamed.get(name) ?? name;
  }
  const byName = sides.map((side) => side.map(({ parts = [] }) => groupBy(parts, nameOf)));
  const names = distinct(byName.flat().flatMap((ofProcess) => [...ofProcess.keys()]));
  return names.flatMap((name) => {
    const [before = [], after = []] = byName.map((side) => side.map((ofProcess) => ofProcess.get(name) ?? []));
    const classes = matchSizes([before.flat(), after.flat()], [before.length, after.length]);
    const narrowed = (side: readonly Observation[], own: readonly Part[][], sizes: readonly number[]): Observation[] =>
      zip(side, own).map(([one, parts]) => ({ ...one, parts: parts.filter((part) => sizes.includes(sizeOf(part))) }));
    return classes.map(([a, b]): PartPair => ({
      name,
      size: classes.length > 1 ? Math.max(...a, ...b) : undefined,
      sides: [narrowed(sides[0], before, a), narrowed(sides[1], after, b)],
    }));
  });
}
