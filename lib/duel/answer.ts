// Turns the harness's messages into results. What has none is left to a new process.
import { type Cause, failure, type Outcome, type Result, WRONG } from "../core/process_record.ts";
import { processFailure, type ProcessResult } from "../core/process_result.ts";
import type { Task } from "../run/plan.ts";
import type { Answer } from "../run/protocol.ts";
import { type DuelJob, reproduction } from "./job.ts";
import type { Message, Step } from "./messages.ts";
import { doubtsOf, type GpuTimes, outcomeOf } from "./outcomes.ts";
import { describeEnd, describeMismatch, describeRaised } from "./wording.ts";

const WITHOUT_REFERENCE = "The reference failed there, so nothing was checked. Mend it, or leave the case out.";

/** The results of one process. The first word on a side and case stands. */
class Results {
  readonly #task: Task<DuelJob>;
  readonly #found = new Map<string, Result>();

  constructor(task: Task<DuelJob>) {
    this.#task = task;
  }

  get all(): Result[] {
    return [...this.#found.values()];
  }

  /** The places of the sides that a case is asked for. */
  wanted(id: string): number[] {
    const { job, sidesByCase } = this.#task;
    return (sidesByCase?.get(id) ?? []).map((name) => job.sides.indexOf(name));
  }

  add(id: string, place: number, outcome: Outcome): void {
    const { job: { data }, round } = this.#task;
    const side = data.sides[place];
    const item = data.cases.find((known) => known.id === id);
    const key = `${place} ${id}`;
    if (!side || !item || !this.wanted(id).includes(place) || this.#found.has(key)) return;
    const isWrong = outcome.cause === WRONG;
    const detail = isWrong
      ? `${outcome.detail}. To see it again: ${reproduction(data, side, item, round)}`
      : outcome.detail;
    this.#found.set(key, { case: id, side: side.name, ...outcome, detail });
  }

  /** A side that cannot be loaded fails in every case. Without the reference, no other side can be checked. */
  fail({ case: own, side, doing }: Pick<Step, "case" | "side" | "doing">, { cause, detail }: Cause): void {
    for (const id of doing === "load" ? this.#task.cases ?? [] : [own]) {
      this.add(id, side, failure(cause, detail));
      const unchecked = { ...failure(cause, `the reference failed: ${detail}`), unproven: WITHOUT_REFERENCE };
      for (const other of side === 0 ? this.wanted(id) : []) this.add(id, other, unchecked);
    }
  }
}

/** What a process left behind. */
export interface Left {
  result: ProcessResult;
  messages: readonly Message[];
  gpu: GpuTimes;
}

export function answerOf(task: Task<DuelJob>, { result, messages, gpu }: Left): Answer {
  const { data } = task.job;
  const results = new Results(task);
  const warnings: string[] = [];
  for (const message of messages) {
    if (message.event === "error") results.fail(message, describeRaised(message, data.cwd));
    if (message.event === "mismatch") {
      results.add(message.case, message.side, failure(WRONG, describeMismatch(message)));
    }
    if (message.event !== "timed") continue;
    warnings.push(...doubtsOf(message, data.method));
    for (const side of results.wanted(message.case)) {
      results.add(message.case, side, outcomeOf(message, side, { method: data.method, gpu }));
    }
  }
  const last = messages.at(-1);
  if (last?.event === "step") results.fail(last, describeEnd(result, last, data));
  if (results.all.length > 0) return { results: results.all, warnings };
  const { cause = "no_result", detail = "the harness gave no result" } = processFailure(result) ?? {};
  return { results: [], failure: { cause, detail } };
}
