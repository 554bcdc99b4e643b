// Wrong on purpose, to show that a variant which fails its test cannot win: it adds only the first 256 terms.
#pragma once

__global__ void matmul_kernel(const float* a, const float* b, float* c, int n) {
  const int entry = blockIdx.x * blockDim.x + threadIdx.x;
  if (entry >= n * n) return;
  float sum = 0;
  for (int k = 0; k < min(n, 256); k++) sum += a[entry / n * n + k] * b[k * n + entry % n];
  c[entry] = sum;
}

inline void matmul(const float* a, const float* b, float* c, int n) {
  matmul_kernel<<<(n * n + 255) / 256, 256>>>(a, b, c, n);
}
