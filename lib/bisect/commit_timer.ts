// Builds the commits of a bisection's timing, and measures them as `versus` would.
import { join } from "node:path";
import { buildCheckout, checkoutOf, type Project, shortHash } from "../build/commits/checkouts.ts";
import type { Broken, Timed, Timing } from "../compare/bisect/types.ts";
import type { CompareOptions } from "../compare/types.ts";
import { UserError } from "../core/errors.ts";
import { countUnfinished } from "../core/result_set.ts";
import { type Combination, nameOf } from "../core/sweep/parameters.ts";
import { plural, quoted } from "../core/text.ts";
import { measure } from "../experiment/measure.ts";
import type { RunSettings } from "../experiment/run_settings.ts";
import { figureSettings, type FigureSource } from "../run/command/job.ts";
import { planCommands } from "../run/command/plan.ts";
import { commandProtocol } from "../run/command/protocol.ts";
import type { CommandSide } from "../run/command/sides.ts";
import { journalPath } from "../run/output.ts";
import { hasLink } from "../run/slurm/link.ts";
import { statOf } from "../system/files.ts";
import { sha256 } from "../system/fingerprint.ts";
import { tellFormats } from "../versus/main.ts";
import { type BisectState, writeState } from "./state.ts";

/** What all the timings of a search have in common. */
export interface Benchmark {
  project: Project;
  /** Its `cwd` is within each commit's folder. */
  side: CommandSide;
  figures: FigureSource;
  /** The values of `--case`. */
  cases: readonly Combination[];
  filter?: RegExp;
  warmup: number;
  compare: CompareOptions;
  run: RunSettings;
  out: string;
}

type Ready = { kind: "ready"; side: CommandSide } | Broken;

/** The values of `--case` that give the wanted cases, whose ids begin with those values. */
function valuesGiving(all: readonly Combination[], wanted: readonly string[] | undefined): readonly Combination[] {
  if (!wanted || all.length === 1) return all;
  return all.filter((values) => wanted.some((id) => `${id} `.startsWith(`${nameOf(values)} `)));
}

export class CommitTimer {
  readonly #benchmark: Benchmark;
  #state: BisectState;
  readonly #ready = new Map<string, Ready>();
  readonly #uses = new Map<string, number>();
  readonly #onFinish = tellFormats();

  constructor(benchmark: Benchmark, state: BisectState) {
    this.#benchmark = benchmark;
    this.#state = state;
  }

  /** Holds a folder of results for each timing. */
  get folder(): string {
    return join(this.#benchmark.out, this.#state.id);
  }

  #save(changes: Partial<BisectState>): void {
    this.#state = { ...this.#state, ...changes };
    writeState(this.#benchmark.out, this.#state);
  }

  async #build(commit: string): Promise<Ready> {
    const { project, side, cases, figures } = this.#benchmark;
    const { good, bad, unbuilt } = this.#state;
    const known = unbuilt.find((item) => item.commit === commit);
    if (known) return { kind: "broken", ...known };
    const checkout = await checkoutOf(project, commit);
    const result = await buildCheckout(checkout, shortHash(commit));
    if (result.kind === "failed") {
      const detail = `does not build: ${result.detail}. See ${result.log}`;
      // The search stops at a broken end, and must try it again once the user has mended the cause.
      if (commit !== good && commit !== bad) this.#save({ unbuilt: [...unbuilt, { commit, detail }] });
      return { kind: "broken", commit, detail };
    }
    const placed = { ...side, name: shortHash(commit), cwd: join(checkout.cwd, side.cwd) };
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

  #settingsOf({ rounds }: Timing, prefix: string): RunSettings {
    const { run } = this.#benchmark;
    const hasBegun = statOf(journalPath({ prefix })) !== undefined;
    const resumed = run.action === "start" ? "resume" : run.action;
    const action = hasBegun || run.action === "cancel" ? resumed : "start";
    return { ...run, action, rounds: rounds === undefined ? run.rounds : { kind: "fixed", count: rounds } };
  }

  async #measure(timing: Timing, sides: readonly CommandSide[], name: string): Promise<Timed> {
    const { project, side, figures, cases, filter, warmup, compare } = this.#benchmark;
    const only = timing.cases;
    const work = planCommands(sides, { cases: valuesGiving(cases, only), figures, filter: filter?.source, only });
    const { name: _name, command: bench, ...others } = side;
    const settings = { build: project.commands, bench, ...others, filter: filter?.source, ...figureSettings(figures) };
    const commits = Object.fromEntries(timing.commits.map((commit) => [shortHash(commit), commit]));
    const goal = timing.purpose === "step" ? "likeness" as const : undefined;
    const prefix = join(this.folder, name, "/");
    const outputs = [{ prefix, sides: sides.map((side) => side.name) }];
    const measured = await measure(
      { tool: "bisect", goal, work, warmup, settings, commits },
      this.#settingsOf(timing, prefix),
      { protocol: commandProtocol, outputs, compare, describesMachine: true, onFinish: this.#onFinish },
    );
    const sets = measured.sets();
    const lost = countUnfinished(sets);
    if (lost > 0) throw new UserError(`${plural(lost, "process", "processes")} never ran. Go on with --resume.`);
    if (filter && sets.every((set) => set.cases.length === 0)) {
      throw new UserError(`--filter ${quoted(filter.source)} matches no case. Leave it out to see the names.`);
    }
    return { kind: "timed", sets };
  }

  /** `earlierName` is that of a timing that has begun already. */
  async time(timing: Timing, earlierName?: string): Promise<Timed> {
    const sides: CommandSide[] = [];
    for (const commit of timing.commits) {
      const ready = this.#ready.get(commit) ?? await this.#build(commit);
      this.#ready.set(commit, ready);
      if (ready.kind === "broken") return ready;
      sides.push(ready.side);
    }
    const name = earlierName ?? this.#nameOf(timing);
    const { latest } = this.#state;
    // On its way back to a timing that has Slurm jobs, a resumed search must not lose track of it.
    const hasJobs = latest && hasLink({ prefix: join(this.folder, latest.name, "/"), sides: [] });
    const isNew = !statOf(join(this.folder, name));
    if (!earlierName && (isNew || !hasJobs)) this.#save({ latest: { ...timing, name } });
    return await this.#measure(timing, sides, name);
  }
}
