import { UserError } from "../../core/errors.ts";
import { plural, safeFileName } from "../../core/text.ts";
import { readEnvFlag } from "../../core/words.ts";

/** What decides the sides, as the user typed it. */
export interface SideTexts {
  drivers: readonly string[];
  /** Each as `A=1 B=2`. */
  envs: readonly string[];
  labels: readonly string[];
  /** The profiler to time against, or an empty text for the installed one. */
  ck: string | undefined;
  /** The first side's CSV. */
  out: string;
}

/** One way of running the list, with a CSV of its own. */
export interface BatchSide {
  name: string;
  csv: string;
  /** As the user typed it. */
  driver?: string;
  env: Readonly<Record<string, string>>;
  /** It runs each convolution converted, in ckProfiler. */
  converts: boolean;
}

/** `results.csv` gives `results.`, which starts the names of the journal, the logs and further sides' CSVs. */
export function prefixOf(csv: string): string {
  return csv.replace(/(?<=[^/])\.csv$/i, "") + ".";
}

function nameSides(count: number, { labels, ck }: SideTexts): readonly string[] {
  if (labels.length === 0 && ck !== undefined) return ["miopen", "ck"];
  if (labels.length === 0) return Array.from({ length: count }, (_, i) => ["ref", "new"][i] ?? `new${i}`);
  const fileNames = new Set(labels.map((label) => safeFileName(label)));
  if (labels.length === count && fileNames.size === count) return labels;
  throw new UserError(`--label: the run has ${plural(count, "side")}. Give each a different name.`);
}

/** Pairs the drivers with the sets of variables. One of either serves every side. */
export function arrangeSides(options: SideTexts): BatchSide[] {
  const { drivers, out } = options;
  const envs = options.envs.map(readEnvFlag);
  const againstCk = options.ck !== undefined;
  const given = Math.max(1, drivers.length, envs.length);
  if ([drivers, envs].some(({ length }) => length > 1 && length < given)) {
    const counts = `${plural(drivers.length, "driver")} and ${plural(envs.length, "set")} of variables`;
    throw new UserError(`There are ${counts}. Give one of either for all sides, or one for each.`);
  }
  if (againstCk && given > 1) throw new UserError("--ck compares CK with one MIOpen. Give one --driver and one --env.");
  return nameSides(againstCk ? 2 : given, options).map((name, i) => ({
    name,
    csv: i === 0 ? out : `${prefixOf(out)}${safeFileName(name)}.csv`,
    driver: drivers[i] ?? drivers[0],
    env: envs[i] ?? envs[0] ?? {},
    converts: againstCk && i === 1,
  }));
}
