import { processFailure } from "../../core/process_result.ts";
import { type Protocol, singleCase } from "../../run/protocol.ts";
import { gpuMask } from "../../system/gpus.ts";
import { type Metric, readMetric } from "../../results/metric.ts";

/** A command in one variant's frozen folder. */
export interface VariantCall {
  argv: readonly string[];
  cwd: string;
  env: Readonly<Record<string, string>>;
  metric?: Metric;
}

export const variantProtocol: Protocol<VariantCall> = {
  launch: ({ job: { data: { argv, cwd, env } } }, { device }) => ({ argv, cwd, env: { ...env, ...gpuMask(device) } }),
  read(task, result) {
    const { metric } = task.job.data;
    const failed = processFailure(result);
    if (failed || !metric) return singleCase(task, [failed ?? { status: "ok", samples: [result.wallMs] }]);
    return singleCase(task, readMetric(result, metric));
  },
};
