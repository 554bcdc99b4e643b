import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { formatTable } from "../lib/core/table.ts";
import { median } from "../lib/stats/summary.ts";

/** What one program cost. */
export interface Cost {
  wallMs: number;
  peakMb: number;
}

export interface Contender {
  argv: readonly string[];
  cwd?: string;
  env?: Record<string, string>;
  /** Runs before each timing, unmeasured. */
  prepare?(): void;
  /** The exit statuses that are no failure. Default: 0. */
  statuses?: readonly number[];
}

/** The command that runs one of our scripts. */
export function script(name: string): string[] {
  return [Deno.execPath(), "run", "--allow-all", fileURLToPath(new URL(`../scripts/${name}.ts`, import.meta.url))];
}

/** Runs a program once under GNU time, discarding its output. A failure ends the benchmark. */
export function measure({ argv, cwd, env, prepare, statuses = [0] }: Contender): Cost {
  prepare?.();
  const started = performance.now();
  const { code, stderr } = new Deno.Command("time", { args: ["-f", "\\n%M", ...argv], cwd, env, stdout: "null" })
    .outputSync();
  const wallMs = performance.now() - started;
  const text = new TextDecoder().decode(stderr).trim();
  if (!statuses.includes(code)) throw new Error(`${argv.join(" ")} exited with ${code}:\n${text.slice(-2000)}`);
  return { wallMs, peakMb: Number(text.split("\n").at(-1)) * 1024 / 1e6 };
}

/** Runs the contenders in turn, `rounds` times over, and gives each one's median time and highest memory. */
export function race<Name extends string>(contenders: Record<Name, Contender>, rounds: number): Record<Name, Cost> {
  const entries = Object.entries<Contender>(contenders);
  const costs = Array.from({ length: rounds }, () => entries.map(([, contender]) => measure(contender)));
  return Object.fromEntries(entries.map(([name], i) => [name, {
    wallMs: median(costs.map((round) => round[i]!.wallMs)),
    peakMb: Math.max(...costs.map((round) => round[i]!.peakMb)),
  }])) as Record<Name, Cost>;
}

/** One measured figure. With `atLeast` or `atMost` it is a target. */
export interface Figure {
  name: string;
  value: number;
  unit: string;
  atLeast?: number;
  atMost?: number;
  /** The measurements behind a ratio. */
  detail?: string;
}

/** Prints the figures and exits, with 1 if a target is missed. */
export function conclude(figures: readonly Figure[]): never {
  const holds = ({ value, atLeast = -Infinity, atMost = Infinity }: Figure): boolean =>
    value >= atLeast && value <= atMost;
  const rows = figures.map((figure) => {
    const { name, value, unit, atLeast, atMost, detail = "" } = figure;
    const target = [atLeast !== undefined && `at least ${atLeast}`, atMost !== undefined && `at most ${atMost}`].filter(
      Boolean,
    ).join(", ");
    return [
      name,
      `${Number(value.toPrecision(3))} ${unit}`,
      target,
      target && (holds(figure) ? "holds" : "MISSED"),
      detail,
    ];
  });
  console.log(formatTable(["figure", "measured", "target", "", ""].map((title) => ({ title })), rows).join("\n"));
  Deno.exit(figures.every(holds) ? 0 : 1);
}

/** A folder that is removed when the benchmark ends. */
export function scratchFolder(): string {
  const folder = Deno.makeTempDirSync({ prefix: "wavekit-bench-" });
  addEventListener("unload", () => Deno.removeSync(folder, { recursive: true }));
  return folder;
}

/** The benchmark's arguments, which are paths, made absolute. `names` are for the usage line. */
export function requirePaths<const Names extends readonly string[]>(...names: Names): { [I in keyof Names]: string } {
  if (Deno.args.length !== names.length) {
    console.error(`usage: deno run -A bench/${Deno.mainModule.split("/").at(-1)} ${names.join(" ")}`);
    Deno.exit(2);
  }
  return Deno.args.map((path) => resolve(path)) as { [I in keyof Names]: string };
}

/** The command that runs a helper script, in TypeScript or Python. */
export function helper(path: string, python: string): string[] {
  return path.endsWith(".ts") ? [Deno.execPath(), "run", "--allow-all", path] : [python, path];
}
