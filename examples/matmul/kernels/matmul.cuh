// One thread for each entry of c, reading straight from global memory.
#pragma once

__global__ void matmul_kernel(const float* a, const float* b, float* c, int n) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n || column >= n) return;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

inline void matmul(const float* a, const float* b, float* c, int n) {
  const int blocks = (n + 15) / 16;
  matmul_kernel<<<dim3(blocks, blocks), dim3(16, 16)>>>(a, b, c, n);
}
