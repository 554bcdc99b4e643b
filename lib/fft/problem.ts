import { product } from "../core/numbers.ts";

export const PRECISIONS = ["half", "single", "double"] as const;

/** The width of a real number. */
export type Precision = "half" | "single" | "double";

/** One FFT, as a bench is asked to time it. */
export interface Transform {
  /** Slowest axis first. */
  length: readonly number[];
  batch: number;
  /** -1 is forward, 1 backward. */
  direction: -1 | 1;
  real: boolean;
  inplace: boolean;
  precision: Precision;
  /** In elements, slowest axis first. Left out, the layout is dense. */
  istride?: readonly number[];
  ostride?: readonly number[];
  /** Elements from one transform of a batch to the next. */
  idist?: number;
  odist?: number;
}

/** How `--list` writes what only the original's Python record has. It has no effect on a run. */
export interface RecordStyle {
  /** The Python type of the length. Default: `list`. */
  lengthAs?: "list" | "tuple" | "array";
  /** Python text by field, such as the tuner's `min_wgs`. */
  fields?: Readonly<Record<string, string>>;
}

/** A transform as a suite lists it. */
export interface Problem extends Transform {
  /** Names the `.dat` file and the figure that it belongs to. */
  tag: string;
  /** Becomes the `# key: value` lines of the `.dat` file. */
  meta?: Readonly<Record<string, string>>;
  /** Sent with `--token`, where the fields above cannot say it all: bricks, planar arrays or offsets. */
  token?: string;
  record?: RecordStyle;
}

/** Whether the strides or distances are given, and so tied to the batch size and the lengths. */
export function hasOwnLayout({ istride, ostride, idist, odist }: Transform): boolean {
  return Boolean(istride || ostride || idist || odist);
}

/** Whether its layout or its token depends on the batch size. */
export function hasFixedBatch(problem: Problem): boolean {
  return hasOwnLayout(problem) || problem.token !== undefined;
}

/** The tag of a transform in the suite or generator `name`. */
export function makeTag(name: string, transform: Transform, dimension: number = transform.length.length): string {
  const { precision, direction, real, inplace } = transform;
  const kind = `${direction < 0 ? "forward" : "backward"}_${real ? "real" : "complex"}`;
  return `${name}_${dimension}D_${precision}_${kind}_${inplace ? "in-place" : "out-of-place"}`;
}

/** Complex interleaved, real, or Hermitian interleaved. */
export type ArrayType = "CI" | "R" | "HI";

/** Where the input or the output of a transform lies in memory, in elements of its own type. */
export interface Layout {
  type: ArrayType;
  /** The elements along each axis: a Hermitian array holds n/2+1 on the last. */
  shape: readonly number[];
  stride: readonly number[];
  dist: number;
}

/** The layout of one end of a transform, with rocfft-bench's defaults where it gives none. */
export function layoutOf(transform: Transform, end: "input" | "output"): Layout {
  const { length, real, direction, inplace } = transform;
  const isInput = end === "input";
  const last = length.at(-1)!;
  const half = Math.floor(last / 2) + 1;
  const type = !real ? "CI" : isInput === direction < 0 ? "R" : "HI";
  const shape = [...length.slice(0, -1), type === "HI" ? half : last];
  // In place, each real row is padded to the size of the Hermitian row that replaces it.
  const padded = [...shape.slice(0, -1), type === "R" && inplace ? 2 * half : shape.at(-1)!];
  const dense = padded.map((_, axis) => product(padded.slice(axis + 1)));
  const stride = (isInput ? transform.istride : transform.ostride) ?? dense;
  const dist = (isInput ? transform.idist : transform.odist) || Math.max(...padded.map((n, axis) => n * stride[axis]!));
  return { type, shape, stride, dist };
}

/** A problem as a TypeScript suite gives it. By default it is one forward, complex, out-of-place, single transform. */
export interface SuiteProblem extends Partial<Transform> {
  length: readonly number[];
  /** Names the `.dat` file. Default: the suite's name, followed by the kind of transform. */
  tag?: string;
  /** Becomes the `# key: value` lines of the `.dat` file. */
  meta?: Readonly<Record<string, string>>;
}
