// What `versus` compares: its commands, each in its commit's folder, with each combination of a sweep.
import { join } from "node:path";
import { folderInCommit } from "../build/commits/checkouts.ts";
import { ownPackagesFirst } from "../build/view/worktrees.ts";
import { UserError } from "../core/errors.ts";
import { checkNames, nameOf } from "../core/sweep/parameters.ts";
import { findBaseline, isTuning, type Sweep, type SweepSide } from "../core/sweep/sweep.ts";
import { plural } from "../core/text.ts";
import { checkCluster } from "../experiment/measure.ts";
import type { CommandPlan } from "../experiment/measure_commands.ts";
import type { Where } from "../experiment/run_settings.ts";
import { arrangeSides, checkBraces, type CommandSide, type SideTexts } from "../run/command/plan.ts";
import { recoverJournal } from "../run/journal_file.ts";
import { journalPath } from "../run/output.ts";
import { GPU_MASK } from "../run/slurm/client/commands.ts";
import { withChecks } from "./checks.ts";
import { buildCheckouts, type Checkouts, commitsOfSides, findCheckouts, type NamedCheckout } from "./commits.ts";
import type { VersusSettings } from "./settings.ts";

type FoundSide = CommandSide & { checkout?: NamedCheckout };

/** The sides, and the commits that must be built for them. */
export interface FoundSides {
  sides: readonly (FoundSide & SweepSide)[];
  checkouts?: Checkouts;
}

/** Where several commands are swept, this is the parameter that says which. */
const WHICH = "side";

/** Makes a side of each commit. */
function withCommits(texts: SideTexts, checkouts: readonly NamedCheckout[]): SideTexts {
  if (checkouts.length === 0) return texts;
  const { commands, env, cwd: cwds, prepare, labels } = texts;
  const lists = { "COMMAND": commands, "--env": env, "--cwd": cwds, "--prepare": prepare };
  for (const [flag, { length }] of Object.entries(lists)) {
    if (length <= 1 || length === checkouts.length) continue;
    throw new UserError(
      `${flag} is given ${length} times for ${plural(checkouts.length, "commit")}. Give one for all, or one for each.`,
    );
  }
  return {
    ...texts,
    cwd: checkouts.map((_, i) => cwds[i] ?? cwds[0] ?? ""),
    labels: [...checkouts.map(({ name }, i) => labels[i] || name), ...labels.slice(checkouts.length)],
  };
}

/** Each side with each combination. The one that `baseline` names comes first. */
function sweepSides(
  sides: readonly FoundSide[],
  sweep: Sweep,
  baseline?: string,
): (FoundSide & SweepSide)[] {
  if (!isTuning(sweep)) {
    if (baseline === undefined) return sides.map((side) => ({ ...side, values: {} }));
    throw new UserError("--baseline names values of --param. Without that, the first command is the reference.");
  }
  const hasSeveral = sides.length > 1;
  if (hasSeveral) checkNames([...sweep.parameters, ...sweep.caseParameters], [WHICH]);
  const first = baseline === undefined ? undefined : findBaseline(sweep, baseline);
  const combinations = first ? [first, ...sweep.combinations.filter((values) => values !== first)] : sweep.combinations;
  return sides.flatMap((side) =>
    combinations.map((values) =>
      hasSeveral
        ? { ...side, name: `${side.name} ${nameOf(values)}`, values: { [WHICH]: side.name, ...values } }
        : { ...side, name: nameOf(values), values }
    )
  );
}

/** `--gpus` and Slurm set the mask themselves, so sides that are named after different GPUs would share one. */
function checkMasks(sides: readonly CommandSide[], where: Where): void {
  if (where.kind === "local" && where.gpus === undefined) return;
  const masks = sides.map(({ env }) => Object.entries(env).filter(([name]) => GPU_MASK.test(name)));
  const [name] = masks.flat()[0] ?? [];
  if (name === undefined || (where.kind === "slurm" && new Set(masks.map(String)).size === 1)) return;
  const flag = where.kind === "slurm" ? "--slurm" : "--gpus";
  throw new UserError(`${flag} chooses the GPU for all sides, and --env sets ${name}. Leave out one of them.`);
}

/** A run that commit 091b9df began keeps its names, which have the shared variables too. */
function namedAsStored(today: FoundSides["sides"], released: FoundSides["sides"], out: string): FoundSides["sides"] {
  const names = String(released.map(({ name }) => name));
  if (names === String(today.map(({ name }) => name))) return today;
  const stored = recoverJournal(journalPath({ prefix: join(out, "/") })).runs.at(-1);
  return names === String(stored?.sides) ? released : today;
}

/** Works out and checks the sides, and builds nothing. */
export async function findSides(settings: VersusSettings): Promise<FoundSides> {
  const { sides: given, run, out } = settings;
  const checkouts = await findCheckouts(settings);
  const all = checkouts?.all ?? [];
  const texts = withCommits(given, all);
  function arrange(nameParts?: SideTexts): FoundSides["sides"] {
    const arranged = arrangeSides(texts, nameParts).map((side, i) => ({ ...side, checkout: all[i] ?? all[0] }));
    return sweepSides(withChecks(arranged, settings.checks), given.sweep, given.baseline);
  }
  const sides = run.action === "start" ? arrange() : namedAsStored(arrange(), arrange(texts), out);
  if (checkouts) given.cwd.forEach((cwd) => folderInCommit(checkouts.project, cwd));
  checkBraces(sides, given.sweep);
  checkMasks(sides, run.where);
  return { sides, checkouts };
}

/** Builds the commits, and gives the plan that times them. */
export async function buildSides(found: FoundSides, settings: VersusSettings): Promise<CommandPlan> {
  const { benchmark, run, out, bisectFlags } = settings;
  const checkouts = found.checkouts?.all ?? [];
  if (found.checkouts || settings.checks.length > 0) await checkCluster(run, [join(out, "/")]);
  const built = found.checkouts ? await buildCheckouts(found.checkouts, settings) : [];
  const hasFolders = found.sides.some(({ cwd }) => cwd !== found.sides[0]?.cwd || cwd.includes("{"));
  const confine = hasFolders ? ownPackagesFirst() : undefined;
  const sides = found.sides.map((side) => {
    const own = side.checkout && built[checkouts.indexOf(side.checkout)];
    if (!own || !found.checkouts) return { ...side, confine };
    return { ...side, cwd: join(own.cwd, folderInCommit(found.checkouts.project, side.cwd)), confine: own.confine };
  });
  // `--resume` checks labels and sweeps through the names of the sides and cases.
  const { labels: _labels, baseline: _baseline, sweep, commits: builds, commands, ...others } = settings.sides;
  const commits = await commitsOfSides(sides, commands);
  return {
    tool: "versus",
    goal: isTuning(sweep) ? "winner" : undefined,
    sides,
    benchmark,
    settings: { ...others, build: builds?.build },
    inputs: { commands, commits: checkouts.map(({ commit = "edited" }) => commit) },
    commits,
    extra: commits && { bisect: bisectFlags },
  };
}
