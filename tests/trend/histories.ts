import { HistoryBuilder } from "../../lib/compare/trend/history.ts";
import { followHistory } from "../../lib/compare/trend/trend.ts";
import { seededRandom } from "../../lib/core/random.ts";

/** Made-up figures: `[10, 1], [5, 1.2]` is ten near 1, then five near 1.2, with about 0.3% noise. */
export function figuresOf(seed, ...levels) {
  const random = seededRandom(seed);
  return levels.flatMap(([count, level]) =>
    Array.from({ length: count }, () => level * (1 + 0.008 * (random() - random())))
  );
}

export const commitOf = (night) => night.toString(16).padStart(2, "0").repeat(20);

/**
 * The trend of `{ name: figures }`, where NaN is a night without the case and 0 one on which it failed. `set` and
 * `result` add fields for each night.
 */
export function trendOf(cases, { set = () => ({}), result = () => ({}), gpu = () => undefined, ...settings } = {}) {
  const builder = new HistoryBuilder();
  for (const night of Object.values(cases)[0].keys()) {
    const present = Object.entries(cases).filter(([, figures]) => !Number.isNaN(figures[night]));
    builder.add({
      label: `n${night}`,
      source: `n${night}`,
      kind: "other",
      unit: "ms",
      cases: present.map(([name, figures]) => ({
        name,
        observations: figures[night] ? [{ samples: [figures[night]], gpu: gpu(night) }] : [],
        failures: figures[night] ? [] : [{ status: "failed", cause: "crash" }],
        ...result(night, name),
      })),
      ...set(night),
    });
  }
  return followHistory(builder.history(), { threshold: 0.02, significance: 0.05, recent: 5, ...settings });
}
