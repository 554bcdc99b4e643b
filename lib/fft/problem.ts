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

/** A transform as a suite lists it. */
export interface Problem extends Transform {
  /** Names the `.dat` file and the figure that it belongs to. */
  tag: string;
  /** Becomes the `# key: value` lines of the `.dat` file. */
  meta?: Readonly<Record<string, string>>;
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
  const isInput = end === "input", last = length.at(-1)!, half = Math.floor(last / 2) + 1;
  const type = !real ? "CI" : isInput === direction < 0 ? "R" : "HI";
  const shape = [...length.slice(0, -1), type === "HI" ? half : last];
  // In place, each real row is padded to the size of the Hermitian row that replaces it.
  const padded = [...shape.slice(0, -1), type === "R" && inplace ? 2 * half : shape.at(-1)!];
  const dense = padded.map((_, axis) => padded.slice(axis + 1).reduce((size, n) => size * n, 1));
  const stride = (isInput ? transform.istride : transform.ostride) ?? dense;
  const dist = (isInput ? transform.idist : transform.odist) || Math.max(...padded.map((n, axis) => n * stride[axis]!));
  return { type, shape, stride, dist };
}
