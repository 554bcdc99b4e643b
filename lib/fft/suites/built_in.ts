// rocFFT's suites. Their tags and order are the original's, slips included, since stored results are matched by tag.
import { makeTag, type Problem, type RecordStyle, type Transform } from "../problem.ts";
import { expandRule, type Rule } from "./rule.ts";
import { cubes, geometric, isPrime, range, type Size, SIZES, sizes } from "./sizes.ts";

export interface BuiltInSuite {
  purpose: string;
  rules(): Rule[];
}

type Narrowing = Partial<Rule>;

const COMPLEX: Narrowing = { real: [false] };
const REAL: Narrowing = { real: [true] };
const SINGLE: Narrowing = { precision: ["single"] };
const DOUBLE: Narrowing = { precision: ["double"] };
const FORWARD: Narrowing = { direction: [-1] };
const BACKWARD: Narrowing = { direction: [1] };
const IN_PLACE: Narrowing = { inplace: [true] };
const OUT_OF_PLACE: Narrowing = { inplace: [false] };

const LAUNCHER_FIELDS = { mp_exec: "'/usr/bin/mpirun'", ingrid: "[1, 1, 1]", outgrid: "[1, 1, 1]" };

function narrow(rule: Rule, narrowings: readonly Narrowing[]): Rule {
  return narrowings.reduce<Rule>((all, next) => {
    const record = { ...all.record, ...next.record, fields: { ...all.record?.fields, ...next.record?.fields } };
    return { ...all, ...next, record };
  }, rule);
}

/** Each kind of transform in turn, over all the sizes. */
function byKind(name: string, length: readonly Size[], batch: number, ...narrowings: Narrowing[]): Rule {
  return narrow({ name, length, batch: [batch], record: { lengthAs: "tuple", fields: LAUNCHER_FIELDS } }, narrowings);
}

/** Each size in turn, over all the kinds of transform and batches. */
function bySize(name: string, length: readonly Size[], batch: number | number[], ...narrowings: Narrowing[]): Rule {
  const record: RecordStyle = { lengthAs: length[0]!.length > 1 ? "tuple" : "list" };
  return narrow({ name, length, batch: [batch].flat(), lengthFirst: true, record }, narrowings);
}

/** The work-group bounds that rocFFT's tuner reads. */
function workGroups(least: number, most: number): Narrowing {
  return { record: { fields: { min_wgs: String(least), max_wgs: String(most) } } };
}

function taggedAs1d(rule: Rule): Rule {
  return { ...rule, tag: (transform) => makeTag(rule.name, transform, 1) };
}

function primes(name: string, [from, to]: [number, number], batch: number, dimension = 1): Rule[] {
  const length = cubes(range(from, to).filter(isPrime), dimension);
  return [byKind(name, length, batch, dimension > 1 ? { record: { lengthAs: "array" } } : {})];
}

function upTo(list: readonly Size[], greatest: number): Size[] {
  return list.filter(([length]) => length! <= greatest);
}

function everySecond(rule: Rule): Rule {
  return { ...rule, length: rule.length.filter((_, i) => i % 2 === 0) };
}

function rulesOf(...names: string[]): Rule[] {
  return names.flatMap((name) => BUILT_IN.get(name)!.rules());
}

function benchmarks(): Rule[] {
  const powers = [...geometric(2, 2 ** 29, 2), ...geometric(3, 2 ** 29, 3)].sort((a, b) => a - b);
  return ([[256, 2 ** 29], [64, 32768], [16, 1024]] as const).map(([least, most], i) =>
    byKind("benchmark", cubes(powers.filter((n) => n >= least && n <= most), i + 1), 1, {
      record: { lengthAs: "list" },
    })
  );
}

/** Every problem is forward, whatever its tag, caption and strides say. */
function batchedPair(list: string, kind: Transform): Rule[] {
  const { length, precision, direction, inplace, real } = kind;
  const [n = 0] = length;
  const half = Math.floor(n / 2) + 1;
  const strides = real ? [inplace ? 2 * half : n, half] : [n, n];
  const [istride = n, ostride = n] = direction < 0 ? strides : strides.reverse();
  const caption = `1D ${precision} ${direction < 0 ? "forward" : "backward"}  ${real ? "real" : "complex"} ` +
    `${inplace ? "in-place" : "out-of-place"}  length $N$ batch size $N$.`;
  const one = (name: string, narrowing: Narrowing): Rule =>
    bySize(name, [length], n, FORWARD, narrowing, {
      precision: [precision],
      inplace: [inplace],
      real: [real],
      tag: () => makeTag(`batched_1d_${name}_${list}`, kind),
    });
  return [
    one("contiguous", { meta: { caption: `Batched ${caption}` } }),
    one("strided", {
      meta: { caption: `Batched strided ${caption}` },
      layout: { istride: [istride], ostride: [ostride], idist: 1, odist: 1 },
      record: { fields: { istride: String(istride), ostride: String(ostride) } },
    }),
  ];
}

function batched1d(): Rule[] {
  return (["simpleL1D", "large1d"] as const).flatMap((name) =>
    [...expandRule({ name, length: SIZES[name] })].flatMap((kind) => batchedPair(name, kind))
  );
}

function constantFootprint(): Rule[] {
  const footprints = (kind: Narrowing): Rule[] =>
    range(25, 32).flatMap((power) => {
      const name = `footprint2exp${power}`;
      const tag = (item: Transform): string => makeTag(name, { ...item, inplace: false });
      return [IN_PLACE, OUT_OF_PLACE].flatMap((place) =>
        geometric(16, 2 ** power, 2).map((n) => bySize(name, [[n]], 2 ** power / n, COMPLEX, kind, place, { tag }))
      );
    });
  return [FORWARD, BACKWARD].flatMap((way) => [SINGLE, DOUBLE].flatMap((width) => footprints({ ...way, ...width })));
}

function scaling(kind: "strong" | "weak"): Rule[] {
  const meta: Problem["meta"] = { scaling: kind };
  return [...SIZES.scaling2D, ...SIZES.scaling3D].map((size) =>
    taggedAs1d(bySize(`${kind}Scaling${size.join("x")}`, [size], 1, DOUBLE, FORWARD, COMPLEX, OUT_OF_PLACE, { meta }))
  );
}

function againstBatch(name: string, length: readonly Size[], batches: number[]): Rule[] {
  return [taggedAs1d(bySize(name, length, batches, COMPLEX, { meta: { ivariable: "batch" } }))];
}

function slab(batch: number, ...narrowings: Narrowing[]): Rule {
  return byKind(`336x336x56_b${batch}`, sizes("336x336x56"), batch, DOUBLE, FORWARD, COMPLEX, ...narrowings);
}

function largeInPlace(...narrowings: Narrowing[]): Rule[] {
  return (["qa1d10b", "qa2d10b", "qa3d10b"] as const)
    .map((name) => bySize(name, SIZES[name], 10, SINGLE, FORWARD, COMPLEX, IN_PLACE, ...narrowings));
}

function qa(): Rule[] {
  return [
    bySize("qa1", SIZES.large1d.filter(([n]) => n !== 10000), 10000, DOUBLE, COMPLEX, OUT_OF_PLACE),
    bySize("qa10k", [[10000]], 10000, DOUBLE, BACKWARD, COMPLEX, OUT_OF_PLACE),
    slab(1),
    slab(10),
    bySize("qa3md", SIZES.md, 10, SINGLE, REAL, OUT_OF_PLACE, { meta: { figtype: "bargraph" } }),
    ...largeInPlace(),
    bySize("qaReal3d10b", SIZES.qaReal3d10b, 10, SINGLE, REAL, OUT_OF_PLACE),
  ];
}

function tuningSuite(): Rule[] {
  const large = [DOUBLE, BACKWARD, COMPLEX, OUT_OF_PLACE, workGroups(128, 256)];
  return [
    bySize("qa1", upTo(SIZES.large1d, 21504), 10000, ...large),
    bySize("qa1", sizes("32256 43008"), 5000, ...large),
    slab(1, workGroups(64, 256), { record: { fields: { full_token: "True" } } }),
    slab(10, workGroups(64, 256)),
    bySize("qa3md", SIZES.md, 10, SINGLE, REAL, OUT_OF_PLACE, workGroups(128, 256)),
    ...largeInPlace(workGroups(128, 512)),
  ];
}

function tuningExample(): Rule[] {
  const lines = sizes("243 486 16807 16384");
  return [
    byKind("real_1d_fwd", lines, 40000, REAL, FORWARD),
    byKind("real_1d_fwd", lines, 1024, REAL, BACKWARD),
    byKind("real_2d", sizes("55x55 64x52 52x52"), 10000, REAL, OUT_OF_PLACE),
    byKind("real_3d", sizes("75x55x55 208x104x104 100x100x100 200x200x200"), 10, REAL, OUT_OF_PLACE),
    ...[60000, 8000, 500].map((batch, i) =>
      byKind(`81_${i + 1}d`, cubes([81], i + 1), batch, FORWARD, COMPLEX, OUT_OF_PLACE)
    ),
  ].map((rule) => narrow(rule, [DOUBLE, workGroups(128, 256)]));
}

const PARTIAL_PASS = sizes(`
  64x64x128 64x64x64 64x64x52 60x60x60 32x32x128 32x32x64 64x32x128 160x72x72 72x72x72 160x80x72 160x80x80 96x96x96
  108x108x80 72x72x52 80x80x80 84x84x72`);

const SUITES: Record<string, [purpose: string, rules: () => Rule[]]> = {
  all: ["rocFFT's regular testing", () => [
    ...benchmarks(),
    byKind("pow5", cubes(geometric(5 ** 4, 5 ** 7, 5)), 5000),
    byKind("pow7", cubes(geometric(7 ** 3, 7 ** 6, 7)), 5000),
    ...rulesOf("md", "prime_limited", "large1d", "misc2d", "misc3d"),
  ]],
  batch_const_count: ["1D powers of two, with length times batch fixed at 2^25 to 2^32", constantFootprint],
  batched_1d: ["large 1D with the batch equal to the length, contiguous and strided", batched1d],
  batched_1d_small_r2c: ["small real 1D in large batches", () => [byKind("small1d", SIZES.small1d, 10000, REAL)]],
  benchmarks: ["powers of 2 and 3 as lines, squares and cubes", benchmarks],
  generated1d: ["1D lengths that have a kernel of their own", () => [byKind("generated1d", SIZES.generated, 1000)]],
  generated2d: ["those up to 1024, in 1D", () => [byKind("generated2d", upTo(SIZES.generated, 1024), 100)]],
  generated3d: ["those up to 512, in 1D", () => [byKind("generated3d", upTo(SIZES.generated, 512), 1)]],
  large1d: ["complex 1D from 8192 to 43008", () => [byKind("large1d", SIZES.large1d, 10000, COMPLEX)]],
  large_1d_extended: [
    "complex 1D from 4096 to 262144, against the batch",
    () => againstBatch("large_1d_extended", SIZES.large1DExtended, geometric(1, 10000, 10)),
  ],
  large_prime_extended: ["every prime from 8192 to 65536", () => primes("large_prime_extended", [8192, 65536], 1000)],
  md: ["3D sizes of molecular dynamics", () => [byKind("md", SIZES.md, 10)]],
  mgpu: ["sizes for --ngpus", () => [byKind("mgpu", SIZES.mgpu, 1, SINGLE, COMPLEX)]],
  misc2d: ["four 2D sizes", () => [byKind("misc2d", SIZES.misc2d, 1)]],
  misc3d: ["two 3D sizes", () => [byKind("misc3d", SIZES.misc3d, 1)]],
  mixed1d: ["mixed-radix 1D from 225 to 24000", () => [byKind("mixed", SIZES.mixed, 10000)]],
  mpi: ["3D sizes for --mp_size", () => [byKind("mpi", SIZES.mpi, 1, SINGLE, COMPLEX)]],
  non_supported_lengths_1D: [
    "composite lengths that fall back to Bluestein's algorithm",
    () => [byKind("non_supported_lengths_1D", SIZES.nonSupported1D, 10000)],
  ],
  partial_pass: [
    "3D sizes with partial-pass kernels, against the batch",
    () =>
      againstBatch("partial_pass", PARTIAL_PASS, [1, 5, 20, 50, 100, 200, 500, 1000, 1500, 3000, 5000, 7500, 10000]),
  ],
  prime: ["every prime from 11 to 997", () => primes("prime", [11, 997], 10000)],
  prime_2D: ["squares with a prime side from 37 to 251", () => primes("prime_2D", [37, 251], 1000, 2)],
  prime_3D: ["cubes with a prime side from 37 to 251", () => primes("prime_3D", [37, 251], 100, 3)],
  prime_limited: ["three primes, under the tags of `prime`", () => [byKind("prime", sizes("23 521 997"), 10000)]],
  qa: ["AMD's quality checks in 1D, 2D and 3D", qa],
  short_test: ["a smoke test", () => [byKind("short_test", cubes([8, 16, 32, 2 ** 32]), 1, COMPLEX)]],
  simpleL1D: ["complex 1D from 6561 to 65536", () => [byKind("C2C_L1D", SIZES.simpleL1D, 8000, COMPLEX)]],
  small_prime_extended: ["every prime from 37 to 8191", () => primes("small_prime_extended", [37, 8191], 10000)],
  strongScaling: ["one size on 1, 2, 4, ... GPUs or ranks", () => scaling("strong")],
  tuning_2D_example: ["small 2D inputs for the kernel tuner", () => [
    byKind(
      "2D_SINGLE",
      sizes("81x32 81x25 125x32"),
      10000,
      SINGLE,
      FORWARD,
      COMPLEX,
      OUT_OF_PLACE,
      workGroups(64, 1024),
    ),
  ]],
  tuning_example: ["real and complex inputs for the kernel tuner", tuningExample],
  tuning_suite: ["most of `qa`, for the kernel tuner", tuningSuite],
  unbatched_1d: ["a cross-section of the 1D suites, batched despite its name", () => [
    ...rulesOf("simpleL1D", "large1d"),
    ...rulesOf("generated1d", "mixed1d").map(everySecond),
    ...rulesOf("prime_limited"),
  ]],
  weakScaling: ["sizes that grow with the number of GPUs or ranks", () => scaling("weak")],
};

export const BUILT_IN: ReadonlyMap<string, BuiltInSuite> = new Map(
  Object.entries(SUITES).map(([name, [purpose, rules]]) => [name, { purpose, rules }]),
);
