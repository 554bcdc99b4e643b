// Whether `--resume` has anything to go on with. Fingerprints cannot see all that a benchmark depends on, so a run that
// has given its verdict is measured again, and that verdict never stands for today's code.
import { distinct, groupBy } from "../core/collections.ts";
import { caseIdsOf } from "../core/packed_results.ts";
import { hasFailed, type ProcessRecord } from "../core/process_record.ts";
import type { Rounds } from "../core/stopping_rule.ts";
import { History } from "./history.ts";
import { recoverJournal } from "./journal_file.ts";
import { hasLink, journalPath } from "./output.ts";
import type { Plan, Work } from "./plan.ts";
import { nextTasks } from "./schedule.ts";

/** What a resumed run may change about how far it goes. */
export interface Reach {
  maxRounds?: number;
  maxTimeMs?: number;
  retriesFailed: boolean;
}

/** The work as far as the schedule needs it, from its records. */
function workOf(id: string, records: readonly ProcessRecord[]): Work<undefined> {
  const jobs = [...groupBy(records, ({ sides }) => sides.join("\n")).values()]
    .map(([{ sides }]) => ({ sides, data: undefined }));
  if (records.some(({ unlisted }) => unlisted)) return { id, jobs, cases: "unlisted" };
  return { id, jobs, cases: distinct(records.flatMap(caseIdsOf)).map((id) => ({ id })) };
}

function hasRoundToAdd(records: readonly ProcessRecord[], sides: readonly string[], rounds: Rounds): boolean {
  const work = [...groupBy(records, ({ work }) => work)].map(([id, own]) => workOf(id, own));
  const plan: Plan<undefined> = { tool: "", sides, work, rounds, seed: 0, timeoutMs: 0, devices: [], settings: {} };
  const history = new History(records);
  return work.some((item) => nextTasks(plan, item, history.of(item.id)).length > 0);
}

/** Whether the last run in some outputs has ended, and would run no further process. */
export function isConcluded(prefixes: readonly string[], { maxRounds = 0, maxTimeMs, retriesFailed }: Reach): boolean {
  if (prefixes.some((prefix) => hasLink({ prefix, sides: [] }))) return false;
  const journals = prefixes.map((prefix) => recoverJournal(journalPath({ prefix })));
  const lasts = journals.map(({ runs }) => runs.at(-1));
  const [run] = lasts;
  if (!run || lasts.some((last) => last?.id !== run.id || !last.ended)) return false;
  const records = journals.flatMap(({ processes }) => processes.filter((record) => record.run === run.id));
  if (records.some((record) => record.unfinished || (retriesFailed && hasFailed(record)))) return false;
  if (run.rounds?.kind !== "auto") return true;
  return !hasRoundToAdd(records, lasts.flatMap((last) => last?.sides ?? []), { ...run.rounds, maxRounds, maxTimeMs });
}

/** The paths that the last run in an output has fingerprinted. */
export function fingerprintedIn(prefix: string): string[] {
  const { runs, processes } = recoverJournal(journalPath({ prefix }));
  const last = runs.at(-1);
  const prepared = processes.filter(({ run }) => run === last?.id).map(({ builds }) => builds);
  return distinct([last?.builds, ...prepared].flatMap((builds) => Object.keys(builds ?? {})));
}
