import { type CaseName, DEVICE, keyed } from "../../core/case_keys.ts";
import { distinct, groupBy } from "../../core/collections.ts";
import { inputError } from "../../core/errors.ts";
import { labelKernelCases } from "../../core/kernel_names/labels.ts";
import type { CaseResult } from "../../core/result_set.ts";
import { listSome, printable, quoted } from "../../core/text.ts";
import { PartTally, requireWhole, threadsOf } from "../profile/tally.ts";
import { caseOf, numberOf, poolRepeats } from "./cases.ts";
import { findMetrics, type Launch, type Metric } from "./ncu_metrics.ts";
import { type Extracted, type Input, unknownValue } from "./reader.ts";
import { scaleOf } from "./scales.ts";

/** A kernel's time, by its label in a section and by its own name. */
const DURATIONS = ["Duration", "gpu__time_duration.sum", "gpu__time_duration.avg"];
/** ncu follows the locale. Where a comma marks decimals, `88.320` is a whole number. */
const OTHER_LOCALE = /^\d[\d.\s]*,\d\d?$|^\d+(\.\d{3}){2,}$/;

function fullName({ section, name }: Metric): string {
  return `${section}/${name}`;
}

function chooseMetrics(all: readonly Metric[], input: Input): Metric[] {
  const place = { file: input.source, line: all[0]?.line };
  const wanted = input.options.value ?? DURATIONS.find((duration) => all.some(({ name }) => name === duration));
  if (wanted === undefined) {
    throw inputError(place, "it has no kernel's duration", "Give ncu --metrics gpu__time_duration.sum, or use --value");
  }
  const chosen = all.filter((metric) => metric.name === wanted || fullName(metric) === wanted);
  if (chosen.length === 0) throw unknownValue(input, distinct(all.map(({ name }) => name)));
  const meanings = distinct(chosen.map(fullName));
  if (meanings.length === 1) return chosen;
  const advice = `Give --value one of ${printable(listSome(meanings))}`;
  throw inputError(place, `${quoted(wanted)} stands in several sections`, advice);
}

/** A change may give a kernel another grid. Within one run, though, launches of other shapes are other work. */
function nameOf({ kernel, grid, block, device }: Launch, hasOneShape: boolean): CaseName {
  const shape = Object.entries({ grid, block }).map(([key, size]): [string, string] => [
    key,
    size.match(/\d+/g)?.join("x") ?? "",
  ]);
  const name = keyed(kernel, hasOneShape ? [] : shape);
  return { ...name, settings: { ...hasOneShape ? Object.fromEntries(shape) : {}, [DEVICE]: device } };
}

/** ncu replays each kernel alone, and by default with cold caches and fixed clocks, so its times are like no others. */
function readProfile(durations: readonly Metric[], input: Input): CaseResult[] {
  const tally = new PartTally(input.source);
  for (const { launch: { kernel, grid, block, count }, name, unit, value, line } of durations) {
    const { factor } = scaleOf(unit, input.options, { file: input.source, line }, name);
    const size = threadsOf(`${grid} ${block}`.match(/\d+/g) ?? []);
    tally.add({ name: kernel, launches: count, ms: count * numberOf(value) * factor, size }, line);
  }
  return tally.cases("replayed");
}

/** Reads what Nsight Compute prints, with `--csv` or without. With `--value`, each launch is a sample of a plain case. */
export function readNcu(input: Input): Extracted | undefined {
  const found = findMetrics(input);
  if (!found) return undefined;
  const { metrics, warnings } = found;
  if (metrics.length === 0) return { cases: [], warnings };
  const foreign = metrics.find(({ value }) => OTHER_LOCALE.test(value));
  if (foreign) {
    const cause = `${quoted(foreign.value)} shows that a point marks thousands here`;
    throw inputError({ file: input.source, line: foreign.line }, cause, "Run ncu with LC_ALL=C");
  }
  const chosen = chooseMetrics(metrics, input);
  const error = /^==ERROR== (.*)/m.exec(input.text)?.[1];
  if (input.options.value === undefined) {
    requireWhole(warnings, input.source);
    if (!error) return { cases: readProfile(chosen, input), warnings };
    const cause = `it may lack kernels, since ncu says ${quoted(error)}`;
    throw inputError({ file: input.source }, cause, "Profile again, or judge each kernel alone with --value Duration");
  }
  const byKernel = groupBy(chosen, ({ launch }) => launch.kernel);
  const cases = [...byKernel.values()].flatMap((own) => {
    const hasOneShape = distinct(own.map(({ launch }) => launch.grid + launch.block)).length === 1;
    return own.map(({ launch, name, unit, value, line }) =>
      caseOf(nameOf(launch, hasOneShape), [value], scaleOf(unit, input.options, { file: input.source, line }, name))
    );
  });
  if (error) warnings.push(`${input.source} may lack kernels, since ncu says ${quoted(error)}.`);
  return { cases: labelKernelCases(poolRepeats(cases)), warnings };
}
