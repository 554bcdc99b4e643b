import type { Job, Work } from "../../run/plan.ts";
import { type Protocol, singleCase } from "../../run/protocol.ts";
import { sha256 } from "../../system/fingerprint.ts";
import { gpuMask } from "../../system/gpus.ts";
import { concealer } from "../../system/secrets.ts";
import { CK_BUILDS } from "../ck_builds.ts";
import type { Command } from "../command_line.ts";
import { caseLabel, caseName, type Operation, type Part } from "../operation.ts";
import { readCkOutput, readConvOutput, readOtherOutput } from "../output.ts";
import { ConvError, DIRECTIONS } from "../problem.ts";
import type { CaseFacts } from "../subject.ts";
import { type CkOptions, toCkProfiler } from "../to_ck.ts";
import type { Problem } from "./problems.ts";
import type { BatchSide, Programs } from "./sides.ts";

/** One process of MIOpenDriver or ckProfiler. */
export interface DriverJob {
  tool: Command["tool"];
  argv: readonly string[];
  env: Readonly<Record<string, string>>;
  part: Part;
  verifies: boolean;
}

export const convProtocol: Protocol<DriverJob> = {
  launch({ job }, { device }) {
    const { argv, env } = job.data;
    // The runner's choice of GPU beats a line's, or two jobs could share one.
    return { argv, env: { ...env, ...gpuMask(device) } };
  },
  read(task, result) {
    const { tool, part, verifies } = task.job.data;
    if (tool === "ck") return singleCase(task, [readCkOutput(result)]);
    return singleCase(task, [part === "other" ? readOtherOutput(result) : readConvOutput(result, part, verifies)]);
  },
};

/** One part of one problem. */
export interface BatchCase extends Work<DriverJob>, CaseFacts {
  name: string;
  problem: Problem;
  part: Part;
  /** Why the side that converts has no job. */
  unconverted: ConvError | undefined;
}

export interface JobOptions {
  sides: readonly BatchSide[];
  programs: Programs;
  askedOnly: boolean;
  noVerify: boolean;
  ckOptions: CkOptions;
}

/** What a job is to time. */
interface Target {
  command: Command;
  operation: Operation;
  part: Part;
}

const PARTS: readonly Part[] = [...DIRECTIONS, "other"];

/** Gives `undefined` where a side that converts meets an operation that is no convolution. */
function jobOf(target: Target, side: BatchSide, options: JobOptions): DriverJob | ConvError | undefined {
  const { command, operation, part } = target;
  const { programs, noVerify, ckOptions } = options;
  const env = { ...command.env, ...side.env };
  const verifies = operation.verify && !noVerify;
  if (!side.converts) {
    const argv = [...programs.of(command, side.driver), ...operation.argumentsFor(part, !noVerify)];
    return { tool: command.tool, argv, env, part, verifies };
  }
  if (!operation.conv || part === "other") return undefined;
  const [converted] = toCkProfiler(operation.conv, { ...ckOptions, directions: [part], verify: verifies });
  if (!converted?.args) return converted?.error;
  const { program } = CK_BUILDS[ckOptions.version ?? "current"];
  const argv = [...programs.of({ tool: "ck", program }, undefined), ...converted.args];
  return { tool: "ck", argv, env, part, verifies };
}

function jobsOf(target: Target, options: JobOptions): Pick<BatchCase, "jobs" | "unconverted"> {
  const jobs: Job<DriverJob>[] = [];
  let unconverted: ConvError | undefined;
  for (const side of options.sides) {
    const data = jobOf(target, side, options);
    if (data instanceof ConvError) unconverted = data;
    else if (data) jobs.push({ sides: [side.name], data });
  }
  return { jobs, unconverted };
}

/**
 * What a problem's ids are made from. Stored runs are matched by these ids, which leave out the default `-M 1` unless
 * the list has the problem both ways.
 */
function idTextOf({ key }: Problem, allKeys: ReadonlySet<string>): string {
  const withoutMathType = key.replace(/(?<=(?:^| )conv\w*(?: .*)?) -M 1(?=\s)/, "");
  return allKeys.has(withoutMathType) ? key : withoutMathType;
}

/** The cases of a list, each with one job for every side that can run it. */
export function planCases(problems: readonly Problem[], options: JobOptions): BatchCase[] {
  const allKeys = new Set(problems.map(({ key }) => key));
  const timesNamed = new Map<string, number>();
  const cases: BatchCase[] = [];
  for (const problem of problems) {
    const { command, operation, calls } = problem;
    if (operation instanceof ConvError) continue;
    const unasked = operation.conv && !options.askedOnly ? operation.parts : [];
    for (const part of PARTS.filter((part) => part in calls || unasked.includes(part))) {
      const plainName = caseName(operation, part);
      const variant = (timesNamed.get(plainName) ?? 0) + 1;
      timesNamed.set(plainName, variant);
      cases.push({
        id: sha256(`${idTextOf(problem, allKeys)}\n${part}`).slice(0, 16),
        name: concealer().text(caseName(operation, part, variant)),
        label: concealer().text(caseLabel(operation, part, variant)),
        group: part,
        problem,
        part,
        calls: calls[part] ?? 0,
        ...jobsOf({ command, operation, part }, options),
      });
    }
  }
  return cases;
}
