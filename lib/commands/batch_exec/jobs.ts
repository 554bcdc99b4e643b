import { CK_BUILDS } from "../../conv/ck_builds.ts";
import type { Command } from "../../conv/command_line.ts";
import { caseLabel, caseName, type Operation, type Part } from "../../conv/operation.ts";
import { ConvError } from "../../conv/problem.ts";
import { type CkOptions, toCkProfiler } from "../../conv/to_ck.ts";
import type { CaseFacts } from "../../results/journal_sets.ts";
import type { Work } from "../../run/plan.ts";
import { sha256 } from "../../system/fingerprint.ts";
import type { Programs } from "./programs.ts";
import type { Call } from "./protocol.ts";
import type { Side } from "./sides.ts";
import type { Problem } from "./workload.ts";

/** One part of one problem. */
export interface BatchCase extends Work<Call>, CaseFacts {
  name: string;
  problem: Problem;
  part: Part;
  /** Why the side that converts has no job. */
  unconverted?: ConvError;
}

export interface JobOptions {
  sides: readonly Side[];
  programs: Programs;
  askedOnly: boolean;
  noVerify: boolean;
  ckOptions: CkOptions;
}

/** The cases of a list, each with one job for every side that can run it. */
export function planCases(problems: readonly Problem[], options: JobOptions): BatchCase[] {
  const { sides, programs, askedOnly, noVerify, ckOptions } = options;

  function callOf(command: Command, operation: Operation, part: Part, side: Side): Call | ConvError | undefined {
    const common = { env: { ...command.env, ...side.env }, part, verifies: operation.verify && !noVerify };
    if (!side.converts) {
      const argv = [...programs.of(command, side.driver), ...operation.argumentsFor(part, !noVerify)];
      return { ...common, tool: command.tool, argv };
    }
    if (!operation.conv || part === "other") return undefined;
    const { args, error } = toCkProfiler(operation.conv, {
      ...ckOptions,
      directions: [part],
      verify: common.verifies,
    })[0]!;
    const { program } = CK_BUILDS[ckOptions.version ?? "current"];
    return error ?? { ...common, tool: "ck", argv: [...programs.of({ tool: "ck", program }, undefined), ...args] };
  }

  const variants = new Map<string, number>();
  return problems.flatMap((problem) => {
    const { command, operation, calls, key } = problem;
    if (operation instanceof ConvError) return [];
    const parts = operation.conv && !askedOnly ? operation.parts : [];
    return (["fwd", "bwd", "wrw", "other"] as const).filter((part) => part in calls || parts.includes(part)).map(
      (part) => {
        const plain = caseName(operation, part);
        const variant = (variants.get(plain) ?? 0) + 1;
        variants.set(plain, variant);
        const planned = sides.map((side) => callOf(command, operation, part, side));
        return {
          id: sha256(`${key}\n${part}`).slice(0, 16),
          group: part,
          problem,
          part,
          calls: calls[part] ?? 0,
          name: caseName(operation, part, variant),
          label: caseLabel(operation, part, variant),
          jobs: planned.flatMap((data, i) =>
            !data || data instanceof ConvError ? [] : { sides: [sides[i]!.name], data }
          ),
          unconverted: planned.find((data) => data instanceof ConvError),
        };
      },
    );
  });
}
