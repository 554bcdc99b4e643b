import { UserError } from "../../../core/errors.ts";
import { plural } from "../../../core/text.ts";
import { findProgram, resolveCommand } from "../../../system/programs.ts";
import { note, warn } from "../../../system/terminal.ts";
import { gridsFit, type Spread } from "../../bricks.ts";
import type { Problem } from "../../problem.ts";
import { checkGrids } from "../../spreading.ts";
import { countDevices, parseToken } from "../../token.ts";

/** Where each problem runs. */
export interface Devices {
  spread: Spread;
  /** Present if any problem has several ranks. */
  launcher?: readonly string[];
}

/** The flags that choose GPUs and spread each problem over them. */
export interface DeviceOptions {
  device?: number;
  gpus?: string;
  ngpus?: number;
  ranks?: number;
  mpExec?: string;
  ingrid?: readonly number[];
  outgrid?: readonly number[];
}

function checkFit(problems: readonly Problem[], spread: Spread): void {
  const misfits = problems.filter((problem) => !gridsFit(problem, spread)).length;
  const rule = "--ingrid and --outgrid need one number for each axis of a problem";
  if (misfits === problems.length) throw new UserError(`${rule}, and fit none of these. Check them, or -d.`);
  if (misfits > 0) warn(`${rule}, so the bench will refuse ${plural(misfits, "problem")}. Leave those out with -d.`);
}

function checkDeviceChoice({ device, gpus }: DeviceOptions, hasRanks: boolean, isSpread: boolean): void {
  if (device !== undefined && gpus !== undefined) {
    throw new UserError("--device and --gpus both choose GPUs. Give one of them.");
  }
  if (isSpread && gpus !== undefined) {
    throw new UserError(
      "--gpus runs problems side by side, and problems with several GPUs or ranks would then share them. " +
        "Leave out --gpus, and choose the GPUs with ROCR_VISIBLE_DEVICES.",
    );
  }
  if (hasRanks && device) {
    throw new UserError("MPI ranks take no --device. Leave it out, and choose the GPUs with ROCR_VISIBLE_DEVICES.");
  }
}

/** Checks the flags for GPUs and ranks against each other and the problems, before any GPU time is spent. */
export function arrangeDevices(problems: readonly Problem[], flags: DeviceOptions): Devices {
  const { ranks = 1, ngpus = 1, ingrid = [], outgrid = [] } = flags;
  const given = (grid: readonly number[]): readonly number[] | undefined => grid.length > 0 ? grid : undefined;
  const spread = { ranks, gpus: ngpus, ingrid: given(ingrid), outgrid: given(outgrid) };
  checkGrids(spread);
  checkFit(problems, spread);
  // A problem that is given as a token may bring its own devices.
  const parsed = problems.flatMap(({ token }) => token === undefined ? [] : parseToken(token) ?? []);
  const own = parsed.map(countDevices);
  const hasRanks = ranks > 1 || own.some((count) => count.ranks > 1);
  const hasSeveralGpus = ngpus > 1 || own.some(({ gpusPerRank }) => gpusPerRank > 1);
  checkDeviceChoice(flags, hasRanks, hasRanks || hasSeveralGpus);
  if (!hasRanks) {
    if (flags.mpExec !== undefined) note("--mp_exec is not needed: with --mp_size 1 the bench starts by itself.");
    return { spread };
  }
  const launcher = flags.mpExec ?? findProgram("/usr/bin/mpirun") ?? "mpirun";
  return { spread, launcher: resolveCommand(launcher, "the MPI launcher (--mp_exec)") };
}
