import { join, resolve } from "node:path";
import { asUserError, UserError } from "../../core/errors.ts";
import { plural, printable, safeFileName } from "../../core/text.ts";
import { readEnvFlag } from "../../core/words.ts";
import { findProgram, requireProgram, resolveCommand } from "../../system/programs.ts";
import { note } from "../../system/terminal.ts";
import type { Command } from "../command_line.ts";

/** What decides the sides, as the user typed it. */
export interface SideTexts {
  drivers: readonly string[];
  /** Each as `A=1 B=2`. */
  envs: readonly string[];
  labels: readonly string[];
  /** The profiler to time against, or an empty text for the installed one. */
  ck: string | undefined;
  /** The first side's CSV. */
  out: string;
}

/** One way of running the list, with a CSV of its own. */
export interface BatchSide {
  name: string;
  csv: string;
  /** As the user typed it. */
  driver?: string;
  env: Readonly<Record<string, string>>;
  /** It runs each convolution converted, in ckProfiler. */
  converts: boolean;
}

/** `results.csv` gives `results.`, which starts the names of the journal, the logs and further sides' CSVs. */
export function prefixOf(csv: string): string {
  return csv.replace(/(?<=[^/])\.csv$/i, "") + ".";
}

function nameSides(count: number, { labels, ck }: SideTexts): readonly string[] {
  if (labels.length === 0 && ck !== undefined) return ["miopen", "ck"];
  if (labels.length === 0) return Array.from({ length: count }, (_, i) => ["ref", "new"][i] ?? `new${i}`);
  const fileNames = new Set(labels.map((label) => safeFileName(label)));
  if (labels.length === count && fileNames.size === count) return labels;
  throw new UserError(`--label: the run has ${plural(count, "side")}. Give each a different name.`);
}

/** Pairs the drivers with the sets of variables. One of either serves every side. */
export function arrangeSides(options: SideTexts): BatchSide[] {
  const { drivers, out } = options;
  const envs = options.envs.map(readEnvFlag);
  const againstCk = options.ck !== undefined;
  const given = Math.max(1, drivers.length, envs.length);
  if ([drivers, envs].some(({ length }) => length > 1 && length < given)) {
    const counts = `${plural(drivers.length, "driver")} and ${plural(envs.length, "set")} of variables`;
    throw new UserError(`There are ${counts}. Give one of either for all sides, or one for each.`);
  }
  if (againstCk && given > 1) throw new UserError("--ck compares CK with one MIOpen. Give one --driver and one --env.");
  return nameSides(againstCk ? 2 : given, options).map((name, i) => ({
    name,
    csv: i === 0 ? out : `${prefixOf(out)}${safeFileName(name)}.csv`,
    driver: drivers[i] ?? drivers[0],
    env: envs[i] ?? envs[0] ?? {},
    converts: againstCk && i === 1,
  }));
}

// MIOpen's logger always writes ./bin/MIOpenDriver, and a script's variables are not expanded.
const PLACEHOLDER = /^(?:(?:\.\/)?(?:bin\/)?(?:MIOpenDriver|ck(?:Tile)?Profiler)(?:\.exe)?$|.*[$\\])/;

function findInstalled(name: string): string | undefined {
  const roots = [Deno.env.get("ROCM_PATH"), Deno.env.get("ROCM_HOME"), "/opt/rocm"];
  return [name, ...roots.flatMap((root) => root ? join(root, "bin", name) : [])].map(findProgram).find(Boolean);
}

/** Finds the program of each line, once. */
export class Programs {
  readonly #found = new Map<string, readonly string[]>();
  /** Why each program that is not there cannot be run. */
  readonly #absent = new Map<string, UserError>();

  readonly #profiler: string | undefined;
  /** Whose lines `--driver` runs: as its name says, or else those like the first. */
  #driven: Command["tool"] | undefined;

  /** `driver` and `profiler` are as the flags give them. */
  constructor(driver: string | undefined, profiler: string | undefined) {
    this.#profiler = profiler || undefined;
    if (profiler !== undefined || driver?.includes("MIOpenDriver")) this.#driven = "miopen";
    else if (/ck(Tile)?Profiler/.test(driver ?? "")) this.#driven = "ck";
  }

  /** What runs a command, on a side that may have a `driver`. */
  of({ tool, program }: Pick<Command, "tool" | "program">, driver: string | undefined): readonly string[] {
    this.#driven ??= tool;
    if (tool === this.#driven && driver !== undefined) return this.#given(driver, "the driver");
    if (tool === "miopen") return this.#ofLine(program, "MIOpenDriver");
    return this.#profiler ? this.#given(this.#profiler, "the profiler") : this.#ofLine(program, "ckProfiler");
  }

  #remember(key: string, find: () => readonly string[]): readonly string[] {
    const argv = this.#found.get(key) ?? find();
    this.#found.set(key, argv);
    return argv;
  }

  /** A program that a flag names, perhaps with arguments. It must be there. */
  #given(text: string, role: string): readonly string[] {
    return this.#remember(`given ${text}`, () => resolveCommand(text, role));
  }

  /** A line's own program, else the installed one. Another build never stands in for one that a line truly names. */
  #ofLine(written: string | undefined, usual: string): readonly string[] {
    return this.#remember(`${usual} ${written}`, () => {
      const own = written && findProgram(written);
      if (own) return [own];
      const isOpen = written === undefined || PLACEHOLDER.test(written);
      const name = written?.includes("ckTileProfiler") ? "ckTileProfiler" : usual;
      const installed = isOpen ? findInstalled(name) : undefined;
      if (installed && written && written !== name) {
        note(printable(`There is no ${written} here, so ${installed} runs in its place.`));
      }
      if (installed) return [installed];
      const wanted = isOpen ? name : written;
      const path = wanted.includes("/") ? resolve(wanted) : wanted;
      this.#absent.set(path, this.#explain(isOpen ? undefined : written, name));
      return [path];
    });
  }

  #explain(written: string | undefined, name: string): UserError {
    try {
      if (written !== undefined) requireProgram(written, "the program");
    } catch (error) {
      return new UserError(`${asUserError(error).message} Or name another with --driver.`);
    }
    const flag = name === "MIOpenDriver" || this.#driven === "ck" ? "--driver" : "--ck";
    return new UserError(`Cannot find ${name} on the PATH, under $ROCM_PATH or in /opt/rocm. Name it with ${flag}.`);
  }

  /** Refuses a side on which nothing could start. Where only some lines' programs are missing, those lines fail. */
  checkAny(argvs: readonly (readonly string[])[]): void {
    const absent = argvs.map(([program = ""]) => this.#absent.get(program));
    if (absent.length > 0 && absent.every(Boolean)) throw absent[0];
  }
}
