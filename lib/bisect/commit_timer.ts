// Builds the commits of a bisection's timing, and measures them as `versus` would.
import { join } from "node:path";
import { buildCheckout, checkoutOf, folderInCommit, type Project } from "../build/commits/checkouts.ts";
import type { Tenant } from "../build/commits/tenancy.ts";
import type { Broken, Culprit, Timed, Timing } from "../compare/bisect/types.ts";
import { zip } from "../core/collections.ts";
import { UserError } from "../core/errors.ts";
import { countUnfinished, type ResultSet } from "../core/result_set.ts";
import { type Combination, nameOf } from "../core/sweep/parameters.ts";
import { plural, shortHash } from "../core/text.ts";
import { type CommandPlan, measureCommands, tellFormats } from "../experiment/measure_commands.ts";
import type { RunSettings } from "../experiment/run_settings.ts";
import { describeKernels } from "../kernels/explain.ts";
import { recordKernelsOf } from "../kernels/record.ts";
import { type CommandSide, planCommands } from "../run/command/plan.ts";
import { fingerprintedIn } from "../run/concluded.ts";
import { hasLink, journalPath } from "../run/output.ts";
import { statOf } from "../system/files.ts";
import { sha256 } from "../system/fingerprint.ts";
import { readText } from "../system/text_files.ts";
import { blamesDisk, lackOf } from "./machine_faults.ts";
import type { BisectSettings } from "./settings.ts";
import { type BisectState, timingPrefixes, writeState } from "./state.ts";

type Ready = { kind: "ready"; side: CommandSide } | Broken;

/** The values of `--case` that give the wanted cases, whose ids begin with those values. */
function valuesGiving(all: readonly Combination[], wanted: readonly string[] | undefined): readonly Combination[] {
  if (!wanted || all.length === 1) return all;
  return all.filter((values) => wanted.some((id) => `${id} `.startsWith(`${nameOf(values)} `)));
}

export class CommitTimer {
  readonly #project: Project;
  readonly #settings: BisectSettings;
  #state: BisectState;
  readonly #tenant: Tenant;
  readonly #ready = new Map<string, Ready>();
  readonly #uses = new Map<string, number>();
  readonly #checked = new Map<string, ResultSet>();
  readonly #onFinish = tellFormats();

  constructor(project: Project, settings: BisectSettings, state: BisectState) {
    this.#project = project;
    this.#settings = settings;
    this.#state = state;
    const keeps = timingPrefixes(settings.out, state).flatMap(fingerprintedIn);
    this.#tenant = { out: this.folder, began: [], keeps, isVisiting: settings.run.action === "cancel" };
  }

  /** Holds a folder of results for each timing. */
  get folder(): string {
    return join(this.#settings.out, this.#state.id);
  }

  /** What changed in the kernels from a commit's parent to it, where their programs hold any. */
  describeKernels({ parent, commit }: Culprit): string[] {
    const [before, after] = [parent, commit].map((hash) => this.#checked.get(hash));
    return before && after ? describeKernels(before, after) : [];
  }

  save(changes: Partial<BisectState>): void {
    this.#state = { ...this.#state, ...changes };
    writeState(this.#settings.out, this.#state);
  }

  async #build(commit: string, began: readonly string[]): Promise<Ready> {
    const { side, benchmark: { cases, figures } } = this.#settings;
    const { good, bad, unbuilt } = this.#state;
    const known = unbuilt.find((item) => item.commit === commit && !lackOf(item.detail));
    if (known) return { kind: "broken", ...known };
    const cwd = folderInCommit(this.#project, side.cwd);
    const result = await buildCheckout(this.#project, checkoutOf(commit), {
      name: shortHash(commit),
      tenant: { ...this.#tenant, began },
    });
    if (result.kind === "failed") {
      const lack = lackOf(`${result.detail}\n${statOf(result.log) ? readText(result.log) : ""}`);
      if (lack) {
        throw new UserError(
          `The build of ${
            shortHash(commit)
          } ran out of ${lack}. See ${result.log}. Free some and go on with --resume, ` +
            "or add --skip if the commit is to blame.",
        );
      }
      const detail = `does not build: ${result.detail}. See ${result.log}`;
      // The search stops at a broken end, and must try it again once the user has mended the cause.
      if (commit !== good && commit !== bad) this.save({ unbuilt: [...unbuilt, { commit, detail }] });
      return { kind: "broken", commit, detail };
    }
    const placed = { ...side, name: shortHash(commit), cwd: join(result.cwd, cwd), confine: result.confine };
    try {
      // Planning looks for the program, which an old commit may lack.
      planCommands([placed], { cases, figures });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      return { kind: "broken", commit, detail: `does not run. ${error.message.replace(/\.$/, "")}` };
    }
    return { kind: "ready", side: placed };
  }

  /** The same timing gets the same name in a resumed search. One that is made again in a search gets a new one. */
  #nameOf(timing: Timing): string {
    const { purpose, commits } = timing;
    const about = purpose === "step" ? `step-${shortHash(commits[1] ?? "")}` : purpose;
    const stem = `${about}-${sha256(JSON.stringify(timing)).slice(0, 6)}`;
    const use = (this.#uses.get(stem) ?? 0) + 1;
    this.#uses.set(stem, use);
    return use === 1 ? stem : `${stem}-${use}`;
  }

  /** A timing that has begun is resumed, whether or not the search is. */
  #runSettingsOf({ rounds: count }: Timing, prefix: string): RunSettings {
    const { run } = this.#settings;
    const rounds = count === undefined ? run.rounds : { kind: "fixed" as const, count };
    if (run.action === "cancel") return { ...run, rounds };
    if (!statOf(journalPath({ prefix }))) return { ...run, rounds, action: "start" };
    return { ...run, rounds, action: run.action === "retry" ? "retry" : "resume" };
  }

  async #measure(timing: Timing, sides: readonly CommandSide[], name: string): Promise<Timed> {
    const {
      builds,
      side: { name: _name, confine: _confine, command: bench, ...others },
      benchmark,
      search: { compare },
    } = this.#settings;
    const plan: CommandPlan = {
      tool: "bisect",
      goal: timing.purpose === "step" && timing.rounds === undefined ? "likeness" : undefined,
      sides,
      benchmark: { ...benchmark, cases: valuesGiving(benchmark.cases, timing.cases) },
      only: timing.cases,
      settings: { build: builds.commands, bench, ...others },
      commits: Object.fromEntries(timing.commits.map((commit) => [shortHash(commit), commit])),
    };
    const prefix = join(this.folder, name, "/");
    const run = this.#runSettingsOf(timing, prefix);
    // Only a check times a commit beside its parent.
    const describe = timing.purpose === "check" ? recordKernelsOf : undefined;
    const sets = await measureCommands(plan, run, { prefix, compare, onFinish: this.#onFinish, describe });
    const lost = countUnfinished(sets);
    if (lost > 0) throw new UserError(`${plural(lost, "process", "processes")} never ran. Go on with --resume.`);
    const failures = sets.flatMap(({ cases }) => cases).flatMap((result) => result.failures);
    if (failures.some(({ detail = "" }) => blamesDisk(detail))) {
      throw new UserError("The benchmark ran out of disk space. Free some, and go on with --resume --retry-failed.");
    }
    for (const [commit, set] of describe ? zip(timing.commits, sets) : []) this.#checked.set(commit, set);
    return { kind: "timed", sets };
  }

  /** `earlierName` is that of a timing that has begun already. */
  async time(timing: Timing, earlierName?: string): Promise<Timed> {
    const name = earlierName ?? this.#nameOf(timing);
    // A timing that has begun keeps its builds. A new one gets today's, lest a new compiler be taken for a commit's work.
    const began = fingerprintedIn(join(this.folder, name, "/"));
    const sides: CommandSide[] = [];
    for (const commit of timing.commits) {
      const key = began.find((path) => path.includes(`/${shortHash(commit)}-`)) ?? commit;
      const ready = this.#ready.get(key) ?? await this.#build(commit, began);
      this.#ready.set(key, ready);
      if (ready.kind === "broken") return ready;
      sides.push(ready.side);
    }
    const { latest } = this.#state;
    // On its way back to a timing that has Slurm jobs, a resumed search must not lose track of it.
    const hasJobs = latest && hasLink({ prefix: join(this.folder, latest.name, "/"), sides: [] });
    const isNew = !statOf(join(this.folder, name));
    if (!earlierName && (isNew || !hasJobs)) this.save({ latest: { ...timing, name } });
    return await this.#measure(timing, sides, name);
  }
}
