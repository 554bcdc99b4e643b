// `versus --check`: each side's test, and the findings where one fails.
import { join } from "node:path";
import { withLog } from "../core/causes.ts";
import { distinct } from "../core/collections.ts";
import { UserError } from "../core/errors.ts";
import type { ResultSet } from "../core/result_set.ts";
import { listSome, plural } from "../core/text.ts";
import { joinWords } from "../core/words.ts";
import { casesFor, type CheckFailure, checkSides, nameOfCheck } from "../experiment/check_sides.ts";
import type { CommandPlan } from "../experiment/measure_commands.ts";
import type { RunSettings } from "../experiment/run_settings.ts";
import { paragraphs } from "../report/blocks.ts";
import type { Content, Findings, Test } from "../report/findings.ts";
import { formatTerminal } from "../report/terminal.ts";
import { type CommandSide, jobOf, readCommand, textsOf } from "../run/command/plan.ts";
import { note } from "../system/terminal.ts";

/** As a word of a check, it stands for the side's own command. */
const OWN_COMMAND = "{command}";

/** Reads `--check`, which is given once for all sides or once for each. */
export function withChecks<Side extends CommandSide>(sides: readonly Side[], texts: readonly string[]): Side[] {
  if (texts.length > 1 && texts.length !== sides.length) {
    throw new UserError(
      `--check is given ${texts.length} times for ${plural(sides.length, "side")}. Give one for all, or one for each.`,
    );
  }
  return sides.map((side, i) => {
    const text = texts[i] ?? texts[0];
    if (text === undefined) return side;
    return {
      ...side,
      check: readCommand(text, "--check").flatMap((word) => word === OWN_COMMAND ? side.command : word),
    };
  });
}

/** Tests each side once. Gives the failures by the sides' names, and a set for each side with the checks as cases. */
export async function runChecks(
  { tool, sides, benchmark, commits }: CommandPlan,
  run: RunSettings,
  out: string,
): Promise<{ failures: ReadonlyMap<string, CheckFailure>; sets: ResultSet[] }> {
  const tested = sides.flatMap((side) => side.check ? { ...side, command: side.check } : []);
  if (tested.length === 0) return { failures: new Map(), sets: [] };
  const texts = tested.flatMap(textsOf);
  const work = casesFor(texts, benchmark.cases).map((values) => ({
    id: nameOfCheck(values),
    jobs: tested.map((side) => jobOf(side, values, { figures: { kind: "wall" } }, "--check")),
  }));
  const settings = { check: distinct(tested.map(({ command }) => joinWords(command))) };
  const checks = { tool, work, settings, sides: sides.map(({ name }) => name), prefix: join(out, "check", "check.") };
  // A run that goes on, or is cancelled, takes the results of its checks from their journal.
  const action = run.action === "cancel" ? "resume" : run.action;
  const { failures, measured } = await checkSides(checks, { ...run, action }, note);
  return {
    failures,
    sets: measured.sets().map((set) => ({ ...set, label: set.side ?? set.label, commit: commits?.[set.side ?? ""] })),
  };
}

/** The findings of a run that times nothing, since a side is wrong. No rule excuses that, and no check's time counts. */
export function judgeFailedChecks(sets: readonly ResultSet[], failures: ReadonlyMap<string, CheckFailure>): Findings {
  const lines = [...failures].map(([side, { detail, log }]) => withLog(`${side}: ${detail}`, log));
  const text = `${listSome([...failures.keys()])} failed --check, so nothing was timed`;
  const blocks = [{ kind: "banner", tone: "failed", title: "FAILS", text } as const, ...paragraphs(lines)];
  const sides = sets.map(({ label }) => ({ side: label, passed: !failures.has(label), ...failures.get(label) }));
  const tests = sides.map(({ side, passed, detail = "passed" }): Test => (
    { name: side, outcome: passed ? "passed" : "failure", type: "check", message: detail }
  ));
  const content: Content = {
    title: "Performance report: a check failed",
    blocks: () => blocks,
    json: () => ({ format: "wavekit-checks", version: 1, verdict: "failed", sides }),
    rows:
      () => [["side", "passed", "note"], ...sides.map(({ side, passed, detail }) => [side, Number(passed), detail])],
    tests: () => [{ name: "check", tests, output: lines }],
    tracked: { sets: [], comparisons: [] },
  };
  return {
    status: 1,
    warnings: [],
    sets,
    text: (colour) => formatTerminal(blocks, colour),
    content: () => Promise.resolve(content),
  };
}
