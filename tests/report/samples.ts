import { compareSets } from "../../lib/compare/compare.ts";
import { seededRandom } from "../../lib/core/random.ts";
import { describeToken, formatToken } from "../../lib/fft/token.ts";
import { FORMATS } from "../../lib/report/formats.ts";
import { contentOfPairs } from "../../lib/report/pairs/content.ts";
import { SUBJECT_BLOCKS } from "../../lib/subjects/blocks.ts";
import { fixture, read } from "../support/harness.ts";

export const HOSTILE = `<b>x</b></script><!-- | "q" 'a' &amp; $& {a} {@0} Жλ`;

export const token = (length, { batch = 1, precision = "single" } = {}) =>
  formatToken({ length: [length].flat(), batch, precision, direction: -1, real: false, inplace: false });

export const setOf = (label, cases, more = {}) => ({ label, source: label, kind: "other", unit: "ms", cases, ...more });

export const fftSet = (label, cases, groups = {}) =>
  setOf(label, cases.map((item) => ({ ...item, label: describeToken(item.name) })), {
    kind: "fft",
    groups: new Map(Object.entries(groups)),
  });

/** Ten interleaved rounds of three samples, within 0.3% of `time`. */
export function caseOf(name, time, { solver, seed = time, ...more } = {}) {
  const random = seededRandom(`${name} ${seed}`);
  const observations = Array.from({ length: 10 }, (_, round) => ({
    run: "r",
    round,
    solver,
    samples: [0, 1, 2].map(() => time * (1 + 0.006 * (random() - 0.5))),
  }));
  return { name, observations, failures: [], ...more };
}

export const failedCase = (name, detail = "signal 11", more = {}) => ({
  name,
  observations: [],
  failures: [{ status: "failed", cause: "crash", detail }],
  ...more,
});

/** The first set against each of the others. */
export const resultsOf = (reference, ...others) => ({
  sets: [reference, ...others],
  comparisons: others.map((other) => compareSets(reference, other)),
  subject: SUBJECT_BLOCKS.find(({ kind }) => kind === reference.kind),
});

/** The report of some results in one format. */
export const reportAs = async (format, results, options = {}) =>
  await FORMATS[format](contentOfPairs(results), options);

/** One case of each verdict. */
export function everyVerdict([before, after] = ["old", "new"]) {
  const noisy = (seed) => ({
    ...caseOf("noisy", 1),
    observations: [1, 1.5, 0.7].map((time) => ({ samples: [time + seed] })),
  });
  const skipped = { name: "too big", observations: [], failures: [{ status: "skipped", cause: "memory" }] };
  return resultsOf(
    setOf(before, [
      caseOf("slows", 10),
      caseOf("gains", 3),
      caseOf("stays", 0.2),
      noisy(0),
      caseOf("breaks", 1),
      skipped,
      caseOf("gone", 1),
    ], {
      specs: "Device info:\n    device: H200\n    ram: 1 GiB\n",
    }),
    setOf(after, [
      caseOf("slows", 12),
      caseOf("gains", 1),
      caseOf("stays", 0.2, { seed: 1 }),
      noisy(0.01),
      failedCase("breaks"),
      skipped,
    ], {
      specs: "Device info:\n    device: H100\n    ram: 1 GiB\n",
    }),
  );
}

/** Every place that takes users' text holds markup. */
export function hostileResults() {
  const side = (label, time) => {
    const more = { group: `tag ${HOSTILE}`, solver: `${time} ${HOSTILE}` };
    const cases = [
      caseOf(`name ${HOSTILE}\x00\x1b\uffff\ud800`, time, more),
      caseOf("=1+1", 2, more),
      failedCase("bad", HOSTILE),
    ];
    return setOf(label, cases, {
      specs: `host: ${label}`,
      groups: new Map([[more.group, { caption: HOSTILE }]]),
      warnings: [HOSTILE],
    });
  };
  return resultsOf(side(`a ${HOSTILE}`, 1), side(`b ${HOSTILE}`, 1.5));
}

/** Ten of the twenty real H200 rounds, with the times of some cases multiplied by `planted(index)`. */
export function noiseSet(label, half, planted = () => 1) {
  const cases = new Map();
  for (const line of read(fixture("noise/h200.tsv")).trim().split("\n").slice(1)) {
    const [precision, length, batch, round, times] = line.split("\t");
    const name = token(length.split("x").map(Number), { batch: Number(batch), precision });
    if (!cases.has(name)) {
      cases.set(name, { name, group: `h200_${precision}`, observations: [], failures: [], index: cases.size });
    }
    if (round % 2 !== half) continue;
    const samples = times.split(" ").map((time) => time * planted(cases.get(name).index));
    cases.get(name).observations.push({ samples, run: "r", round: round >> 1, host: "node", device: "0" });
  }
  return fftSet(label, [...cases.values()]);
}

/** `times` are those on 1, 2, 4, ... devices. */
export function scalingSet(label, scaling, times) {
  const cases = times.map((time, i) => {
    const devices = 2 ** i;
    const length = scaling === "weak" ? 256 * devices : 256;
    return caseOf(token([length, length]) + (i > 0 ? `_multigpu_${devices}` : ""), time, { group: scaling });
  });
  return fftSet(label, cases, { [scaling]: { title: scaling, scaling } });
}

/** `layers` are `[name, time, calls, solver]`. */
export const convSet = (label, layers) =>
  setOf(
    label,
    layers.map(([name, time, calls, solver]) =>
      caseOf(name, time, { calls, solver, group: name.split(" ")[0], seed: label })
    ),
    { kind: "conv" },
  );

/** The case, with the process of one round failed. */
export const failingOnce = (item, round) => ({
  ...item,
  observations: item.observations.filter((observation) => observation.round !== round),
  failures: [{ status: "failed", cause: "crash", detail: "signal 11", run: "r", round }],
});

/** A time and a rate, both `factor` times worse than at 1, and a time that stays. */
export const mixedSet = (label, factor, more = {}) =>
  setOf(label, [
    caseOf("gemm", 10 * factor),
    caseOf("copy", 900 / factor, { unit: "GB/s", higherIsBetter: true }),
    caseOf("softmax", 0.02, { seed: label }),
  ], more);

/** A case whose rounds take the times in turn. */
export const timedCase = (name, times) => ({
  name,
  observations: times.map((time, round) => ({ run: "r", round, samples: [time] })),
  failures: [],
});
