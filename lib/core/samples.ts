/** Whether samples can stand as a figure: none negative, and the median above zero. */
export function usableSamples(samples: unknown): samples is number[] {
  if (!Array.isArray(samples)) return false;
  let zeros = 0;
  for (const value of samples) {
    if (!Number.isFinite(value) || value < 0) return false;
    if (value === 0) zeros++;
  }
  return samples.length > 0 && zeros <= samples.length / 2;
}
