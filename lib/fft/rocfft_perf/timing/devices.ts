import { UserError } from "../../../core/errors.ts";
import { plural } from "../../../core/text.ts";
import type { Where } from "../../../experiment/run_settings.ts";
import { findProgram, resolveCommand } from "../../../system/programs.ts";
import { note, warn } from "../../../system/terminal.ts";
import { checkGrids, gridsFit, type Spread } from "../../bricks.ts";
import type { Problem } from "../../problem.ts";
import { countDevices, parseToken } from "../../token.ts";

/** Where each problem runs. */
export interface Devices {
  spread: Spread;
  /** The GPU to use, unless `--gpus` names several. */
  device: number;
  /** Present if any problem has several ranks. */
  launcher?: readonly string[];
}

/** Which GPU to use, and how each problem is spread over several. */
export interface DeviceSettings {
  spread: Spread;
  device?: number;
  /** What starts the ranks. */
  mpExec?: string;
}

export const ON_ONE_GPU: Spread = { ranks: 1, gpus: 1 };

function checkFit(problems: readonly Problem[], spread: Spread): void {
  const misfits = problems.filter((problem) => !gridsFit(problem, spread)).length;
  const rule = "--ingrid and --outgrid need one number for each axis of a problem";
  if (misfits === problems.length) throw new UserError(`${rule}, and fit none of these. Check them, or -d.`);
  if (misfits > 0) warn(`${rule}, so the bench will refuse ${plural(misfits, "problem")}. Leave those out with -d.`);
}

function checkDeviceChoice({ device }: DeviceSettings, where: Where, hasRanks: boolean, isSpread: boolean): void {
  const gpus = where.kind === "local" ? where.gpus : undefined;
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
export function arrangeDevices(problems: readonly Problem[], settings: DeviceSettings, where: Where): Devices {
  const { spread, device = 0, mpExec } = settings;
  checkGrids(spread);
  checkFit(problems, spread);
  // A problem that is given as a token may bring its own devices.
  const parsed = problems.flatMap(({ token }) => token === undefined ? [] : parseToken(token) ?? []);
  const own = parsed.map(countDevices);
  const hasRanks = spread.ranks > 1 || own.some((count) => count.ranks > 1);
  const hasSeveralGpus = spread.gpus > 1 || own.some(({ gpusPerRank }) => gpusPerRank > 1);
  checkDeviceChoice(settings, where, hasRanks, hasRanks || hasSeveralGpus);
  if (!hasRanks) {
    if (mpExec !== undefined) note("--mp_exec is not needed: with --mp_size 1 the bench starts by itself.");
    return { device, spread };
  }
  const launcher = mpExec ?? findProgram("/usr/bin/mpirun") ?? "mpirun";
  return { device, spread, launcher: resolveCommand(launcher, "the MPI launcher (--mp_exec)") };
}
