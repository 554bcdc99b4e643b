/* Sums that do not wait for each other let the CPU work on several products at once. */
#ifndef LANES
#define LANES 8
#endif

__attribute__((noinline, aligned(64))) static float dot(const float *x, const float *y, int n) {
  float sums[LANES] = {0};
  for (int i = 0; i < n; i += LANES) {
#pragma GCC unroll 64
    for (int lane = 0; lane < LANES; lane++) sums[lane] += x[i + lane] * y[i + lane];
  }
  float total = 0;
  for (int lane = 0; lane < LANES; lane++) total += sums[lane];
  return total;
}

__attribute__((noinline, aligned(64))) static float scan(const float *x, float *sums, int n) {
  float total = 0;
  for (int i = 0; i < n; i++) sums[i] = total += x[i];
  return total;
}
