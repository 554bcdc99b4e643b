import { basename } from "node:path";
import { build, type Built, type Failed } from "../build/build.ts";
import { findWritable } from "../build/guard.ts";
import { awaitLock } from "../build/locks.ts";
import type { Recipe, Workplace } from "../build/recipe.ts";
import { linkedData, type Survey } from "../build/survey.ts";
import { distinct, groupBy } from "../core/collections.ts";
import { listSome, printable } from "../core/text.ts";
import { readText } from "../system/files.ts";
import { sha256 } from "../system/fingerprint.ts";
import type { Lock } from "../system/lock.ts";
import { note, warn } from "../system/terminal.ts";
import { artifactOf, buildCommandsOf, type Filling } from "./commands.ts";
import { buildLockPath } from "./locks.ts";
import { withSuffix } from "./names.ts";
import { shown, statePath, type Variant } from "./project.ts";
import type { Request } from "./request.ts";
import type { BuiltSide, SideFailure, VariantSide } from "./sides.ts";

// What the three ways of building share: in private copies, in place, and in a sweep's few copies.

/** One build, and the sides that use it. There are several where only the benchmark takes a parameter. */
export interface Order {
  /** For messages. */
  name: string;
  variant: Variant;
  filling: Filling;
  /** Holds its log, and what is kept for the next time. */
  folder: string;
  sides: readonly VariantSide[];
}

/** How an order ended. */
export type Delivery = Pick<BuiltSide, "run" | "failure">;

/** The folder of a sweep's build is named by the suffix, this sign, and a hash of the build's commands. */
export const SWEEP_MARK = "@";

export function listOrders({ project, sides }: Request): Order[] {
  const { settings } = project;
  const fillingOf = ({ variant, values }: VariantSide): Filling => ({ suffix: variant.name, values });
  const folderNameOf = (side: VariantSide): string => {
    if (Object.keys(side.values).length === 0) return side.variant.name;
    const recipe = [buildCommandsOf(settings, fillingOf(side)), artifactOf(settings, fillingOf(side))];
    return side.variant.name + SWEEP_MARK + sha256(JSON.stringify(recipe)).slice(0, 16);
  };
  return [...groupBy(sides, folderNameOf)].flatMap(([folderName, group]) =>
    group.slice(0, 1).map((side) => ({
      name: side.name,
      variant: side.variant,
      filling: fillingOf(side),
      folder: statePath(project, "builds", folderName),
      sides: group,
    }))
  );
}

/** Whether a build is frozen, for jobs, a check or a benchmark to run in. */
export function needsRuns({ jobs, check, benches }: Request): boolean {
  return jobs.length > 0 || check !== undefined || benches.length > 0;
}

/** Does `work` while no other kernel_swap builds one of the request's variants. */
export async function withBuildLocks<T>({ project, sides }: Request, work: () => Promise<T>): Promise<T> {
  const locks: Lock[] = [];
  try {
    // In one order, so that two runs cannot wait for each other.
    for (const name of distinct(sides.map(({ variant }) => variant.name)).sort()) {
      locks.push(await awaitLock(buildLockPath(project, name), `another build of ${name}`));
    }
    return await work();
  } finally {
    for (const lock of locks) lock.release();
  }
}

/** Where the lines of one build go: those of the transcript, and those for stderr. */
export interface Voice {
  say(line: string): void;
  note(line: string): void;
}

export function announce({ project }: Request, { name, variant }: Order, { say }: Voice): void {
  const { kernels, inPlace } = project.settings;
  say(`Suffix: ${printable(name)}`);
  if (variant.folder === undefined) say(`Taking the kernel files in ${kernels} as they are`);
  else say(`Swapping kernel files from ${variant.folder} to ${kernels}${inPlace ? "" : " in a private copy"}`);
}

/** Builds in a place that is ready, and shows what the commands print. */
export function buildAloud(
  { project }: Request,
  order: Order,
  { place, recipe, voice }: { place: Workplace; recipe: Recipe; voice: Voice },
): Promise<Built | Failed> {
  voice.say(`Building ${basename(withSuffix(project.settings.binary, order.variant.name))}...`);
  return build({ prepare: () => place }, recipe, {
    folder: order.folder,
    onLine: (line, stream) => stream === "stdout" ? voice.say(line) : voice.note(line),
  });
}

export function failureOf({ detail, code, log }: Omit<Failed, "kind">): SideFailure {
  return { cause: "build", detail, code, log: shown(log) };
}

export function tellOfFailure({ name }: Order, { failure }: Delivery): void {
  if (failure) note(printable(`kernel_swap: ${name}: ${failure.detail}. Log: ${failure.log}`));
}

/** Warns of linked data that a command could write to, with `guard` before it. */
export async function warnIfExposed({ jobs }: Request, guard: readonly string[], survey: Survey): Promise<void> {
  const linked = linkedData(survey);
  const advice = "If a program could write there, use `chmod a-w` or --copy.";
  const exposed = await findWritable(guard, linked);
  if (exposed.length > 0) {
    return warn(`this system cannot make linked data read-only: ${listSome(exposed.map(shown))}. ${advice}`);
  }
  const stepping = jobs.find(({ file }) => /^[^#\n]*\bsrun\b/m.test(readText(file)));
  if (!stepping) return;
  const writable = await findWritable([], linked);
  if (writable.length === 0) return;
  warn(`what srun starts in ${stepping.file} can write to linked data: ${listSome(writable.map(shown))}. ${advice}`);
}
