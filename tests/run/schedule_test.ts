// The schedule, driven by an executor in memory.
import assert from "node:assert/strict";
import { compareAll } from "../../lib/compare/compare.ts";
import { stoppingRuleOf } from "../../lib/compare/stopping.ts";
import { hasFailed } from "../../lib/core/process_record.ts";
import { seededRandom } from "../../lib/core/random.ts";
import { setsOfJournal } from "../../lib/results/journal/sets.ts";
import { accountFor, placeInPlan } from "../../lib/run/accounting.ts";
import { drive } from "../../lib/run/drive.ts";
import { finishedRecords, History } from "../../lib/run/history.ts";
import { Forecast } from "../../lib/run/progress.ts";
import { MOST_REPEATS } from "../../lib/run/schedule.ts";
import { fc } from "../support/property.ts";

const fixed = (count) => ({ kind: "fixed", count });
const auto = (more) => ({ kind: "auto", stopping: stoppingRuleOf({}), comparisons: 3, maxRounds: 40, ...more });
const CRASH = { cause: "crash", detail: "killed by SIGSEGV" };

function planOf({ rounds, sides = ["old", "new"], work = [{ id: "w", cases: "unlisted" }], devices = [] }) {
  const jobs = () => sides.map((side) => ({ sides: [side], data: {} }));
  return { tool: "t", sides, rounds, seed: 1, devices, work: work.map((item) => ({ ...item, jobs: jobs() })) };
}

/** `same` does not change, `slow` loses 20% on the side `new`, and `noisy` is too noisy ever to settle. */
function timeOf(id, side, round) {
  const noise = seededRandom(`${id} ${side} ${round}`)() - 0.5;
  return (id === "slow" && side === "new" ? 1.2 : 1) * Math.exp(noise * (id === "noisy" ? 1 : 0.004));
}

function figures({ job: { sides: [side] }, round }, ids) {
  return ids.map((id) => ({ case: id, side, status: "ok", samples: [timeOf(id, side, round)] }));
}

const honest = (task) => ({ results: figures(task, task.cases ?? ["same", "slow", "noisy"]) });

/** Runs a plan to its end, or until `stopAfter` processes have run. `program` plays each process. */
async function play(plan, program = honest, { earlier = [], toRetry = [], stopAfter = Infinity } = {}) {
  const history = new History(earlier, toRetry);
  const records = [...earlier];
  const stop = new Error("stopped");
  const devices = drive(plan, history, async (task, device) => {
    if (records.length - earlier.length >= stopAfter) throw stop;
    await Promise.resolve();
    const { disturbed, ...answer } = program(task);
    const account = accountFor(task, answer, { reference: plan.sides[0], records: history.of(task.work.id) });
    const clockMs = history.clockMs + 10;
    const record = { run: "r", ...placeInPlan(task), host: "h", device, wallMs: 10, clockMs, disturbed, ...account };
    history.add(record);
    records.push(record);
  });
  await Promise.all(devices).catch((error) => assert.equal(error, stop));
  return records;
}

function conclude(plan, processes) {
  const run = { id: "r", tool: "t", sides: plan.sides, planned: 0, unit: "ms", rounds: plan.rounds, ended: true };
  const [reference, ...candidates] = setsOfJournal({ runs: [run], processes }, "j");
  const comparisons = compareAll(reference, candidates);
  const verdicts = comparisons.map(({ cases }) => Object.fromEntries(cases.map((item) => [item.name, item.verdict])));
  return { reference, candidates, comparisons, verdicts };
}

const roundsOf = (records, id, side = "new") =>
  records.filter(({ results }) => results.some((result) => result.case === id && result.side === side)).length;

Deno.test("settled cases stop, open ones go on to the limit, and the sets give the same verdicts", async () => {
  const plan = planOf({ rounds: auto({ comparisons: 1 }) });
  const records = await play(plan);
  assert.deepEqual(conclude(plan, records).verdicts, [{ same: "same", slow: "slower", noisy: "inconclusive" }]);
  assert.ok(roundsOf(records, "same") < 20 && roundsOf(records, "slow") < 20);
  assert.equal(roundsOf(records, "noisy"), 40);
  assert.equal(records.at(-1).comparisons, 3);
});

Deno.test("a program that ignores the list of open cases gets the same verdicts in the same rounds", async () => {
  const plan = planOf({ rounds: auto() });
  const deaf = await play(plan, (task) => honest({ ...task, cases: undefined }));
  assert.deepEqual(conclude(plan, deaf).verdicts, conclude(plan, await play(plan)).verdicts);
  assert.equal(roundsOf(deaf, "same"), 40);
});

Deno.test("a run that is stopped anywhere and resumed makes the decisions of one that was not", async () => {
  const listed = [{ id: "g", cases: ["same", "slow", "noisy"].map((id) => ({ id })) }];
  const plans = [planOf({ rounds: auto() }), planOf({ rounds: auto(), work: listed }), planOf({ rounds: fixed(5) })];
  const property = fc.asyncProperty(fc.constantFrom(...plans), fc.nat(80), async (plan, stopAfter) => {
    const earlier = await play(plan, honest, { stopAfter });
    assert.deepEqual(await play(plan, honest, { earlier }), await play(plan));
  });
  await fc.assert(property, { seed: 1, numRuns: 20 });
});

Deno.test("raising the limits goes on with the open cases alone", async () => {
  const first = await play(planOf({ rounds: auto({ maxRounds: 25 }) }));
  const more = await play(planOf({ rounds: auto() }), honest, { earlier: first });
  assert.deepEqual(more, await play(planOf({ rounds: auto() })));
  assert.deepEqual([...new Set(more.slice(first.length).flatMap(({ results }) => results.map((r) => r.case)))], [
    "noisy",
  ]);
});

Deno.test("the time limit ends a run between rounds, never between the sides of one", async () => {
  const records = await play(planOf({ rounds: auto({ maxTimeMs: 45 }) }));
  assert.deepEqual(records.map(({ round }) => round), [0, 0, 1, 1, 2, 2]);
});

Deno.test("a candidate with no open case stops while another goes on", async () => {
  const plan = planOf({ rounds: auto(), sides: ["old", "new", "wild"] });
  const records = await play(plan, (task) => {
    const [result] = figures(task, [task.job.sides[0] === "wild" ? "noisy" : "slow"]);
    return { results: [{ ...result, case: "x" }] };
  });
  assert.ok(roundsOf(records, "x", "new") < 20);
  assert.deepEqual([roundsOf(records, "x", "old"), roundsOf(records, "x", "wild")], [40, 40]);
});

Deno.test("listed cases are shuffled alike on every side, and a crash fails only its own", async () => {
  const ids = ["a", "b", "c", "d", "e"];
  const plan = planOf({ rounds: fixed(4), work: [{ id: "g", cases: ids.map((id) => ({ id })) }] });
  const records = await play(plan, (task) => {
    const at = task.job.sides[0] === "new" ? task.cases.indexOf("c") : -1;
    if (at < 0) return honest(task);
    return {
      results: [...figures(task, task.cases.slice(0, at)), {
        case: "c",
        side: "new",
        status: "failed",
        samples: [],
        ...CRASH,
      }],
    };
  });
  const orderOf = (side, round) =>
    records.filter((r) => r.round === round && r.sides[0] === side).flatMap((r) => r.results).map((r) => r.case).join(
      "",
    );
  const orders = [0, 1, 2, 3].map((round) => orderOf("old", round));
  assert.deepEqual([0, 1, 2, 3].map((round) => orderOf("new", round)), orders);
  assert.ok(new Set(orders).size > 1);
  const { candidates: [{ cases }] } = conclude(plan, records);
  assert.deepEqual(ids.map((id) => cases.find((item) => item.id === id).observations.length), [4, 4, 0, 4, 4]);

  const retried = await play(plan, honest, { earlier: finishedRecords(records, true) });
  assert.deepEqual(retried.slice(-4).map(({ results }) => results.map((r) => r.case)), Array(4).fill(["c"]));
});

Deno.test("a process that answers for none of its cases fails them, and is not started for ever", async () => {
  const records = await play(planOf({ rounds: fixed(1), work: [{ id: "a" }] }), () => ({ results: [] }));
  assert.deepEqual(records.map(({ results: [{ cause }] }) => cause), ["no_result", "no_result"]);
});

Deno.test("a case that keeps failing is given up, and one that hangs at once", async () => {
  for (const [cause, rounds] of [["crash", 3], ["timeout", 1]]) {
    const plan = planOf({ rounds: auto(), work: [{ id: "same" }] });
    const failing = (task) =>
      task.job.sides[0] === "new" ? { results: [], failure: { cause, detail: "" } } : honest(task);
    const records = await play(plan, failing);
    assert.deepEqual([roundsOf(records, "same"), conclude(plan, records).verdicts], [rounds, [{ same: "failed" }]]);
  }
});

Deno.test("a reference that crashes before it names a case, once, costs that round alone", async () => {
  const plan = planOf({ rounds: auto() });
  const flaky = (task) =>
    task.round === 0 && task.job.sides[0] === "old" ? { results: [], failure: CRASH } : honest(task);
  const { verdicts, reference } = conclude(plan, await play(plan, flaky));
  assert.deepEqual(verdicts, [{ same: "same", slow: "slower", noisy: "inconclusive" }]);
  assert.deepEqual(reference.cases.map(({ failures }) => failures.length), [1, 1, 1]);
});

Deno.test("a disturbed round is run again on all sides, and only its last results count", async () => {
  const plan = planOf({ rounds: fixed(3), work: [{ id: "same" }] });
  const records = await play(plan, (task) => {
    const isHit = task.round === 1 && task.repeat === 0;
    if (!isHit) return honest(task);
    const results = figures(task, ["same"]).map((result) => ({ ...result, samples: [99] }));
    return { results, disturbed: task.job.sides[0] === "new" ? "another process" : undefined };
  });
  assert.deepEqual(records.map(({ round }) => round), [0, 0, 1, 1, 1, 1, 2, 2]);
  const { reference } = conclude(plan, records);
  assert.deepEqual(reference.cases[0].observations.map(({ samples }) => Math.round(samples[0])), [1, 1, 1]);
  assert.match(reference.notes[0], /1 round was run again/);
  assert.deepEqual(reference.warnings, []);
});

Deno.test("a lasting disturbance costs a bounded number of repeats, and a warning", async () => {
  const plan = planOf({ rounds: fixed(5), work: [{ id: "same" }] });
  const records = await play(plan, (task) => ({ ...honest(task), disturbed: "another process" }));
  assert.equal(records.length, 2 * (5 + MOST_REPEATS));
  assert.match(conclude(plan, records).reference.warnings[0], /5 disturbed rounds \(another process\)/);
});

Deno.test("a work stays on one device, also after a resume", async () => {
  const plan = planOf({ rounds: fixed(3), work: [..."abcde"].map((id) => ({ id })), devices: ["0", "1"] });
  const records = await play(plan, honest, { earlier: await play(plan, honest, { stopAfter: 7 }) });
  assert.equal(records.length, 30);
  assert.equal(new Set(records.map(({ work, device }) => work + device)).size, 5);
  assert.equal(new Set(records.map(({ device }) => device)).size, 2);
});

Deno.test("the forecast counts the open cases, and bounds the time once a round is done", async () => {
  const plan = planOf({ rounds: auto() });
  const outlookAfter = async (stopAfter) =>
    new Forecast(plan, new History(await play(plan, honest, { stopAfter }))).outlook;
  assert.equal((await outlookAfter(1)).longestMs, undefined);
  assert.deepEqual(await outlookAfter(2), { openCases: 3, longestMs: 39 * 20 });
  assert.deepEqual(await outlookAfter(60), { openCases: 1, longestMs: 10 * 20 });
});

Deno.test("a case that the candidate lacks fails, even if the reference crashed before it first named it", async () => {
  const plan = planOf({ rounds: auto() });
  const records = await play(plan, (task) => {
    if (task.job.sides[0] === "new") return { results: figures(task, ["same"]) };
    return task.round === 0 ? { results: [], failure: CRASH } : { results: figures(task, ["same", "lost"]) };
  });
  assert.equal(conclude(plan, records).comparisons[0].cases.find(({ name }) => name === "lost").nowFails, true);
});

Deno.test("a first round that fails on all sides does not fix the number of cases", async () => {
  const plan = planOf({ rounds: auto({ comparisons: 1 }) });
  const records = await play(plan, (task) => task.round === 0 ? { results: [], failure: CRASH } : honest(task));
  assert.deepEqual(conclude(plan, records).reference.cases.map(({ comparisons }) => comparisons), [3, 3, 3]);
});

Deno.test("every failure is retried, also in a round that the retries have made needless", async () => {
  const plan = planOf({ rounds: auto() });
  const steady = (task) => ({ results: figures(task, ["slow"]) });
  const isHit = ({ job, round }) => job.sides[0] === "new" && round > 0 && round % 3 > 0;
  const first = await play(plan, (task) => isHit(task) ? { results: [], failure: CRASH } : steady(task));
  const earlier = finishedRecords(first, true);
  const retried = await play(plan, steady, { earlier, toRetry: first.filter(hasFailed) });
  assert.equal(retried.length, first.length);
  assert.deepEqual(conclude(plan, [...first, ...retried.slice(earlier.length)]).verdicts, [{ slow: "slower" }]);
});

Deno.test("a side that hangs after its figures in every round is given up", async () => {
  // Each process of these tests takes 10 ms.
  const records = await play({ ...planOf({ rounds: auto() }), timeoutMs: 10 });
  assert.equal(roundsOf(records, "noisy"), 10);
});

Deno.test("a crash that both sides had once does not excuse a side that crashes at every exit", async () => {
  const plan = planOf({ rounds: fixed(12) });
  const records = await play(plan, (task) => {
    const cases = task.round === 1 ? ["same"] : ["same", "slow"];
    const fails = task.round === 1 || (task.round > 1 && task.job.sides[0] === "new");
    return { results: figures(task, cases), failure: fails ? CRASH : undefined };
  });
  assert.deepEqual(conclude(plan, records).verdicts, [{ same: "failed", slow: "failed" }]);
});
