// A duel as the runner sees it: one job, whose process runs all the open cases on their open sides.
import type { Combination } from "../core/sweep/parameters.ts";
import { joinWords } from "../core/words.ts";
import type { Timing } from "./messages.ts";
import type { Source } from "./sources.ts";
import type { Tolerance } from "./tolerance.ts";

export interface DuelSide {
  name: string;
  /** As the user wrote it. */
  text: string;
  source: Source;
  /** Those of `--param`. */
  values: Combination;
}

export interface DuelCase {
  id: string;
  /** Those of `--case`. */
  values: Combination;
  backward: boolean;
}

/** How the sides are called and checked. Each is named after its flag, and `--resume` checks them all. */
export type Method = Tolerance & { timing: Timing; inputSeed: number; fresh: boolean };

export interface DuelJob {
  python: string;
  cwd: string;
  /** The first is the reference. */
  sides: readonly DuelSide[];
  cases: readonly DuelCase[];
  inputs: Source | null;
  method: Method;
  /** The user's Python files. */
  files: readonly string[];
  preload: readonly string[];
  /** The words that start `duel`, and the flags that every reproduction needs. */
  again: { start: readonly string[]; flags: readonly string[] };
}

function flagsOf(flag: string, values: Combination): string[] {
  return Object.entries(values).flatMap(([name, value]) => [flag, `${name}=${value.replaceAll(",", "\\,")}`]);
}

/** The command that gives one side of one case the inputs of a round again. */
export function reproduction(job: DuelJob, side: DuelSide, item: DuelCase, round: number): string {
  const { sides: [reference = side], again, method } = job;
  const isReference = side === reference;
  const limits = (["rtol", "atol"] as const).flatMap((name) =>
    method[name] === undefined ? [] : `--${name}=${method[name]}`
  );
  return joinWords([
    ...again.start,
    reference.text,
    ...isReference ? [] : [side.text],
    ...flagsOf("--case", item.values),
    ...flagsOf("--param", side.values),
    ...item.backward ? ["--backward"] : [],
    ...limits,
    ...method.timing === "cold" ? [] : ["--timing", method.timing],
    `--input-seed=${method.inputSeed + round}`,
    "--rounds=1",
    ...again.flags,
  ]);
}
