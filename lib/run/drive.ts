import type { History } from "./history.ts";
import type { Plan, Task, Work } from "./plan.ts";
import { endsBefore, tasksInRound, tasksToRetry } from "./schedule.ts";

/** Runs one task on a device, and adds its record to the history. */
export type RunTask<Data> = (task: Task<Data>, device: string | undefined) => Promise<void>;

/**
 * Follows the schedule to its end, round by round, one task at a time on each device. A work stays on the device that
 * first takes it. Gives one promise for each device.
 */
export function drive<Data>(plan: Plan<Data>, history: History, runTask: RunTask<Data>): Promise<void>[] {
  const devices = plan.devices.length > 0 ? plan.devices : [undefined];
  const owners = new Map<Work<Data>, string | undefined>();
  for (const work of plan.work) {
    const last = history.recordsOf(work.id).at(-1);
    const device = last?.seat ?? last?.device;
    if (device !== undefined && plan.devices.includes(device)) owners.set(work, device);
  }

  async function runRound(work: Work<Data>, round: number, device: string | undefined): Promise<void> {
    const next = (): Task<Data>[] => tasksInRound(plan, work, history.of(work.id), round);
    for (let tasks = next(); tasks.length > 0; tasks = next()) {
      for (const task of tasks) await runTask(task, device);
    }
  }

  async function retryWhatIsLeft(work: Work<Data>, device: string | undefined): Promise<void> {
    for (const failed of history.toRetry.get(work.id) ?? []) {
      for (const task of tasksToRetry(plan, work, history.of(work.id), failed)) await runTask(task, device);
    }
  }

  async function serve(device: string | undefined): Promise<void> {
    let open = plan.work;
    for (let round = 0; open.length > 0; round++) {
      const goingOn: Work<Data>[] = [];
      for (const work of open) {
        if (!owners.has(work)) owners.set(work, device);
        if (owners.get(work) !== device) continue;
        await runRound(work, round, device);
        if (endsBefore(plan, history.of(work.id), round)) await retryWhatIsLeft(work, device);
        else goingOn.push(work);
      }
      open = goingOn;
    }
  }

  return devices.map(serve);
}
