import type { Protocol } from "../../run/plan.ts";
import { gpuMask } from "../../system/gpus.ts";
import { type Metric, readFigure } from "../../variants/metric.ts";

/** A command in one variant's frozen folder. */
export interface VariantCall {
  argv: readonly string[];
  cwd: string;
  env: Readonly<Record<string, string>>;
  metric?: Metric;
}

export const variantProtocol: Protocol<VariantCall> = {
  launch: ({ argv, cwd, env }, device) => ({ argv, cwd, env: { ...env, ...gpuMask(device) } }),
  read: ({ metric }, result) => [readFigure(result, metric)],
};
