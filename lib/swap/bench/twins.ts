// Sides that built to the same bytes.
import { join } from "node:path";
import { hashCode } from "../../build/code_hash.ts";
import { groupBy } from "../../core/collections.ts";
import { isTuning, type Sweep } from "../../core/sweep/sweep.ts";
import { listSome, plural, printable } from "../../core/text.ts";
import { warn } from "../../system/terminal.ts";
import { fillCommand } from "../names.ts";
import type { ReadySide } from "../sides.ts";
import type { BenchSettings } from "./plan.ts";

/** Equal for two combinations whose builds made the same bytes, and which are benchmarked by the same commands. */
function keyOf({ name, values, run: { record } }: ReadySide, bench: BenchSettings): string {
  const commands = bench.commands.map(({ command }) => fillCommand(command, { suffix: record.suffix, values }, ""));
  // Two variants are never one, since a benchmark may load a variant's files itself.
  return JSON.stringify([record.suffix, record.outputs ?? name, commands]);
}

function warnOfIdleParameters(sweep: Sweep, groups: readonly (readonly ReadySide[])[]): void {
  const twins = groups.filter(({ length }) => length > 1);
  const [example] = twins;
  if (!example) return;
  const differsIn = (group: readonly ReadySide[], name: string): boolean =>
    group.some(({ values }) => values[name] !== group[0]?.values[name]);
  const idle = sweep.parameters.map(({ name }) => name).filter((name) => twins.some((group) => differsIn(group, name)));
  const isAlways = idle.every((name) => groups.every((group) => differsIn(group, name)));
  const spared = groups.flat().length - groups.length;
  const alike = listSome(example.map(({ name }) => name));
  const when = isAlways ? "" : " for some values";
  warn(printable(
    `${alike} build to the same bytes, so ${idle.join(" or ")} does nothing${when}. ` +
      `${plural(spared, "combination is", "combinations are")} not timed again. ` +
      "Check that the build and the kernel read it.",
  ));
}

/** Variants with one and the same binary most often mean that the build never read the swapped files. */
function warnOfEqualVariants(sides: readonly ReadySide[]): void {
  if (sides.every(({ variant }) => variant === sides[0]?.variant)) return;
  for (const group of groupBy(sides, ({ run }) => hashCode(join(run.tree, run.record.artifact))).values()) {
    const names = [...new Set(group.map(({ variant }) => variant.name))];
    if (names.length < 2) continue;
    warn(`${names.join(" and ")} have the same binary. Check that the build reads the swapped files.`);
  }
}

/** Finds the combinations that need no timing of their own. Gives for each the name of the side that stands for it. */
export function findTwins(sides: readonly ReadySide[], sweep: Sweep, bench: BenchSettings): Map<string, string> {
  warnOfEqualVariants(sides);
  if (!isTuning(sweep)) return new Map();
  const groups = [...groupBy(sides, (side) => keyOf(side, bench)).values()];
  warnOfIdleParameters(sweep, groups);
  return new Map(
    groups.flatMap(([first, ...others]) => others.map(({ name }) => [name, first?.name ?? name] as const)),
  );
}
