// What was judged. Every report ends with it, whichever judge made the rest.
import { knownSpecsOf } from "../compare/machines.ts";
import { distinct } from "../core/collections.ts";
import type { ResultSet } from "../core/result_set.ts";
import { listSome, shorten, shortHash } from "../core/text.ts";
import { VERSION } from "../core/version.ts";
import { joinConcealed } from "../core/words.ts";
import type { Block } from "./blocks.ts";
import type { Content } from "./findings.ts";
import { describeRule } from "./wording.ts";

export interface Judged {
  wavekit: string;
  /** The command lines of the runs, or else that which read their results. */
  commands: string[];
  benchmarks: string[];
  commits: { side: string; commit: string }[];
  machines: string[];
  gpus: string[];
  /** The rules for single cases that applied. */
  rules: string[];
}

const MOST_LISTED = 8;
const MOST_LETTERS = 1000;

/** What a set's processes tell of where they ran. Under Slurm, that is all there is. */
function placesOf({ cases }: ResultSet, key: "host" | "gpu"): string[] {
  const found = new Set<string | undefined>();
  for (const { observations } of cases) for (const observation of observations) found.add(observation[key]);
  return distinct([...found]);
}

function machinesOf(set: ResultSet): string[] {
  const host = knownSpecsOf(set).get("hostname");
  const cpu = knownSpecsOf(set).get("cpu info");
  const described = host && cpu ? `${host} (${cpu})` : host ?? cpu;
  return described ? [described] : placesOf(set, "host");
}

/** `command` is the one that is making the reports. */
export function judgedOf(sets: readonly ResultSet[], command?: readonly string[]): Judged {
  const stored = sets.flatMap((set) => set.command ? [set.command] : []);
  const isAllStored = stored.length > 0 && stored.length === sets.length;
  const commands = isAllStored || !command ? stored : [command, ...stored];
  return {
    wavekit: VERSION,
    commands: distinct(commands.map((words) => joinConcealed(words))),
    benchmarks: distinct(sets.flatMap(({ benchmarks = [] }) => benchmarks)),
    commits: sets.flatMap(({ label, commit }) => commit === undefined ? [] : { side: label, commit }),
    machines: distinct(sets.flatMap(machinesOf)),
    gpus: distinct(sets.flatMap((set) => knownSpecsOf(set).get("device") ?? placesOf(set, "gpu"))),
    rules: distinct(sets.flatMap(({ cases }) => cases.map(({ rule }) => describeRule(rule)))),
  };
}

function sentencesOf({ wavekit, commands, benchmarks, commits, machines, gpus, rules }: Judged): string[] {
  const facts = {
    Commits: commits.map(({ side, commit }) => distinct([side, shortHash(commit)]).join(" at ")),
    Benchmark: benchmarks,
    Applied: rules,
    Machine: machines,
    GPU: gpus,
    Command: commands,
  };
  const known = Object.entries(facts).filter(([, values]) => values.length > 0);
  return [
    `Judged by wavekit ${wavekit}.`,
    ...known.map(([name, values]) => `${name}: ${shorten(listSome(values, MOST_LISTED), MOST_LETTERS)}.`),
  ];
}

/** One line for a terminal, whose reader has just typed the command. Nothing where no commit or machine is known. */
export function describeOrigin(judged: Judged): string | undefined {
  const sentences = sentencesOf({ ...judged, commands: [], benchmarks: [], rules: [] });
  return sentences.length > 1 ? sentences.join(" ") : undefined;
}

/** The same reports, each of which also says what was judged. */
export function withJudged(content: Content, judged: Judged): Content {
  const text = sentencesOf(judged).join(" ");
  const footnote: Block = { kind: "footnote", text };
  return {
    ...content,
    blocks: (medium) => [...content.blocks(medium), footnote],
    json: () => ({ ...content.json(), judged }),
    tests: () => content.tests().map((suite) => ({ ...suite, output: [...suite.output, text] })),
  };
}
