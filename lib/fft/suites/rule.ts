import { product } from "../../core/numbers.ts";
import { makeTag, type Precision, type Problem, type RecordStyle, type Transform } from "../problem.ts";
import type { Size } from "./sizes.ts";

/** The values that each field of a transform takes. */
export interface Choices {
  precision: readonly Precision[];
  direction: readonly (-1 | 1)[];
  inplace: readonly boolean[];
  real: readonly boolean[];
  length: readonly Size[];
  batch: readonly number[];
}

/** A product of choices. A kind of transform that is left out takes both of its values. */
export interface Rule extends Partial<Choices> {
  /** Begins the tags. */
  name: string;
  length: Choices["length"];
  /** Make the length the outermost loop, rather than the innermost but for the batch. */
  lengthFirst?: boolean;
  /** Stands in for the usual tag. */
  tag?(transform: Transform): string;
  layout?: Pick<Transform, "istride" | "ostride" | "idist" | "odist">;
  meta?: Problem["meta"];
  record?: RecordStyle;
}

function choicesOf(rule: Rule): Choices {
  const { length, batch = [1], precision = ["single", "double"], direction = [-1, 1] } = rule;
  const { inplace = [true, false], real = [true, false] } = rule;
  return { length, batch, precision, direction, inplace, real };
}

export function countProblems(rule: Rule): number {
  return product(Object.values(choicesOf(rule)).map((values) => values.length));
}

export function* expandRule(rule: Rule): Generator<Problem> {
  const choices = choicesOf(rule);
  const { name, layout, meta, record } = rule;
  const innermostFirst: readonly (keyof Choices)[] = rule.lengthFirst
    ? ["batch", "real", "inplace", "precision", "direction", "length"]
    : ["batch", "length", "real", "inplace", "direction", "precision"];
  const count = countProblems(rule);
  for (let index = 0; index < count; index++) {
    const picked: Partial<Record<keyof Choices, unknown>> = {};
    let rest = index;
    for (const field of innermostFirst) {
      picked[field] = choices[field][rest % choices[field].length];
      rest = Math.floor(rest / choices[field].length);
    }
    const transform = picked as Transform;
    yield Object.assign(transform, layout, { tag: rule.tag?.(transform) ?? makeTag(name, transform), meta, record });
  }
}
