// Adds to measured sets what changed in their kernels: a line for each case that is named after one, and one for the rest.
import { distinct, groupBy } from "../core/collections.ts";
import { isRecord } from "../core/json.ts";
import { demangle } from "../core/kernel_names/demangle.ts";
import { labelKernels } from "../core/kernel_names/labels.ts";
import { lastingName } from "../core/kernel_names/lasting.ts";
import { withFields } from "../core/lazy_observations.ts";
import { casesOfParts, GPU_TIME, hasParts } from "../core/parts.ts";
import type { CaseResult, ResultSet } from "../core/result_set.ts";
import { listSome, plural } from "../core/text.ts";
import { changeOf } from "./change.ts";
import type { Facts } from "./facts.ts";
import { matchKernels } from "./match.ts";

/** What a journal keeps of one side, under `extra.kernels`. */
export interface RecordedKernels {
  kernels: readonly Facts[];
  /** The files whose GPU code was too large, or could not be read. */
  unread: readonly string[];
}

const NOTE_START = "Kernels of ";

interface Line {
  /** Demangled. */
  name: string;
  label: string;
  /** The label, with the processor or the configuration where the kernel has several. */
  title: string;
  text: string;
  differs: boolean;
}

function isFacts(value: unknown): value is Facts {
  if (!isRecord(value)) return false;
  const { name, target, code = "", registers, stackBytes, sharedBytes } = value;
  return [name, target, code].every((text) => typeof text === "string") &&
    [registers, stackBytes, sharedBytes].every((count) => typeof count === "number");
}

function recordedIn({ extra, side = "" }: ResultSet): RecordedKernels | undefined {
  const own: unknown = isRecord(extra) && isRecord(extra.kernels) ? extra.kernels[side] : undefined;
  if (!isRecord(own)) return undefined;
  const { kernels, unread } = own;
  if (!Array.isArray(kernels) || !kernels.every(isFacts) || !Array.isArray(unread)) return undefined;
  return { kernels, unread: unread.map(String) };
}

function linesOf(before: RecordedKernels, after: RecordedKernels): Line[] {
  // A kernel that one side seems to lack may lie in a file that was not read.
  const isWhole = before.unread.length + after.unread.length === 0;
  const matches = matchKernels(before.kernels, after.kernels).filter((match) =>
    isWhole || match.reference && match.new
  );
  const labels = labelKernels(matches.map(({ name }) => name));
  return [...groupBy(matches, ({ name }) => name)].flatMap(([name, builds]) => {
    const label = labels.get(name) ?? name;
    const hasTargets = distinct(builds.map((match) => (match.new ?? match.reference)?.target)).length > 1;
    return builds.map(({ reference, new: now }) => {
      const { target, variant } = (now ?? reference)!;
      const which = builds.length > 1 ? [hasTargets && target, variant].filter(Boolean).join(", ") : "";
      const { text, differs } = reference && now
        ? changeOf(reference, now)
        : { text: now ? "new" : "gone", differs: true };
      return { name, label, title: which ? `${label} for ${which}` : label, text, differs };
    });
  });
}

function listChanges(lines: readonly Line[]): string {
  const changed = lines.filter(({ differs }) => differs);
  // Those whose figures changed say the most, and their lines hold numbers.
  const ordered = [...changed.filter(({ text }) => /\d/.test(text)), ...changed.filter(({ text }) => !/\d/.test(text))];
  return listSome(ordered.map(({ title, text }) => `${title} [${text}]`));
}

/** Gives the kernels of a case: those of its very name, or else those whose function is a word of it, as in `BM_scan/64`. */
function finderOf(lines: readonly Line[]): (item: CaseResult) => readonly Line[] {
  const byName = groupBy(lines, ({ name }) => lastingName(name));
  const byLabel = groupBy(lines, ({ label }) => label);
  const byFunction = groupBy(lines, ({ label }) => /^\w*/.exec(label)?.[0]);
  return ({ name, stem = name }) => {
    const words = distinct(stem.match(/(?<![\w=])[A-Za-z_]\w*(?![\w=])/g) ?? []);
    return byName.get(lastingName(demangle(stem))) ?? byLabel.get(stem) ??
      words.flatMap((word) => byFunction.get(word) ?? byFunction.get(word.replace(/^(BM|bench|test)_/, "")) ?? []);
  };
}

function describeCase(lines: readonly Line[]): CaseResult["code"] {
  const [text, ...others] = distinct(lines.map((line) => line.text));
  const differs = lines.some((line) => line.differs);
  return text === undefined ? undefined : { text: others.length > 0 && differs ? listChanges(lines) : text, differs };
}

/** What is left to say when the cases have their lines. */
function describeRest(lines: readonly Line[], told: ReadonlySet<Line>, unread: readonly string[]): string[] {
  const changes = listChanges(lines.filter((line) => !told.has(line)));
  const texts = distinct(lines.map(({ text }) => text));
  const isSame = told.size === 0 && lines.length > 0 && !changes;
  return [
    isSame &&
    `${texts.join(" or ")} in ${lines.length === 1 ? "the one kernel" : `all ${plural(lines.length, "kernel")}`} found`,
    changes,
    unread.length > 0 && `${listSome(unread)} not read, which \`wavekit why\` can do`,
  ].filter((part) => typeof part === "string").filter(Boolean);
}

function explain(reference: ResultSet, set: ResultSet, before: RecordedKernels, after: RecordedKernels): ResultSet {
  const lines = linesOf(before, after);
  const kernelsOf = finderOf(lines);
  const told = new Set<Line>();
  const describeParts = (total: CaseResult): CaseResult["codeOfParts"] =>
    new Map(
      casesOfParts({ ...total, name: GPU_TIME }).map((part) => [lastingName(part.name), describeCase(kernelsOf(part))]),
    );
  const cases = set.cases.map((item) => {
    if (hasParts(item)) return { ...item, codeOfParts: describeParts(item) };
    const own = kernelsOf(item);
    for (const line of own) told.add(line);
    return own.length > 0 ? withFields(item, { code: describeCase(own) }) : item;
  });
  const rest = describeRest(lines, told, distinct([...before.unread, ...after.unread]));
  const notes = rest.length > 0 ? [`${NOTE_START}${set.label} against ${reference.label}: ${rest.join("; ")}.`] : [];
  return { ...set, cases, notes: [...set.notes ?? [], ...notes] };
}

/** Two functions that do one job seldom give their kernels one name, so the only one gone is held to the only new one. */
function describeLaunches(before: readonly Facts[], after: readonly Facts[]): CaseResult["code"] {
  const matches = matchKernels(before, after);
  const [gone, ...othersGone] = matches.flatMap((match) => match.new ? [] : match.reference ?? []);
  const [added, ...othersAdded] = matches.flatMap((match) => match.reference ? [] : match.new ?? []);
  const isRenamed = gone && added && othersGone.length + othersAdded.length === 0;
  const renamed = before.map((facts) => isRenamed && facts === gone ? { ...facts, name: added.name } : facts);
  const lines = linesOf({ kernels: renamed, unread: [] }, { kernels: after, unread: [] });
  const differs = lines.some((line) => line.differs);
  if (lines.length > 1 && differs) return { text: listChanges(lines), differs };
  // What is said of several must hold for each, and the same code has the same figures.
  const line = lines.find(({ text }) => !text.includes("code")) ?? lines[0];
  return line && { text: isRenamed && !differs ? `another name, ${line.text}` : line.text, differs };
}

/** Adds a line to each case that has stored its own kernels on both sides. */
function explainLaunches(reference: ResultSet, set: ResultSet): ResultSet {
  if (!set.cases.some(({ kernels }) => kernels)) return set;
  const byId = new Map(reference.cases.map(({ id, kernels }) => [id, kernels]));
  const cases = set.cases.map((item) => {
    const [before, after] = [byId.get(item.id), item.kernels];
    const code = before?.every(isFacts) && after?.every(isFacts) && describeLaunches(before, after);
    return code ? withFields(item, { code }) : item;
  });
  return { ...set, cases };
}

/** Each set is explained against the first. Those without recorded kernels stay as they are. */
export function explainSets(sets: readonly ResultSet[]): ResultSet[] {
  const [reference, ...others] = sets;
  if (!reference) return [];
  const before = recordedIn(reference);
  const explained = others.map((set) => {
    const after = recordedIn(set);
    return explainLaunches(reference, before && after ? explain(reference, set, before, after) : set);
  });
  return [reference, ...explained];
}

/** The line for all the kernels of two sets, if they have any, for a report that shows no case's notes. */
export function describeKernels(reference: ResultSet, set: ResultSet): string[] {
  const [, explained] = explainSets([reference, { ...set, notes: [], cases: [] }]);
  return [...explained?.notes ?? []];
}

/** Tells the note of {@link explainSets} from a set's others. */
export function isKernelNote(note: string): boolean {
  return note.startsWith(NOTE_START);
}
