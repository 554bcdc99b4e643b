import { type Layout, layoutOf, type Transform } from "../problem.ts";
import { Skipped } from "./backend.ts";
import { rearrangesInPlace } from "./geometry.ts";

/** One end of a transform in the "advanced data layout" of cuFFT and hipFFT. */
export interface Embedding {
  /** The sizes of the array that the data is a corner of. Left out, the layout is the default one. */
  embed?: readonly number[];
  stride: number;
  dist: number;
}

function embeddingOf({ shape, stride, dist }: Layout): Embedding {
  const embed = shape.map((count, axis) => axis === 0 ? count : stride[axis - 1]! / stride[axis]!);
  if (embed.some((size, axis) => !Number.isInteger(size) || size < shape[axis]!)) {
    throw new Skipped("cuFFT and hipFFT need each stride to be a multiple of the next, and to span that axis");
  }
  return { embed, stride: stride.at(-1)!, dist };
}

/** The input's and the output's layout. Skips what the libraries cannot express, or would get wrong unnoticed. */
export function embeddingsOf(transform: Transform): [input: Embedding, output: Embedding] {
  if (rearrangesInPlace(transform)) {
    throw new Skipped("in place, cuFFT and hipFFT need each row of the output to replace that of the input");
  }
  const { length, batch, direction, real, inplace, precision } = transform;
  const ends = (of: Transform): [Embedding, Embedding] => [
    embeddingOf(layoutOf(of, "input")),
    embeddingOf(layoutOf(of, "output")),
  ];
  const [input, output] = ends(transform);
  const dense = ends({ length, batch, direction, real, inplace, precision });
  if (JSON.stringify([input, output]) !== JSON.stringify(dense)) return [input, output];
  return [{ ...input, embed: undefined }, { ...output, embed: undefined }];
}
