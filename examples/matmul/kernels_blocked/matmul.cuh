// Tiles in shared memory, and 4 by 4 entries of c in each thread's registers, so that a load feeds four products.
#pragma once

constexpr int THREADS = 16, EACH = 4, TILE = THREADS * EACH;

__global__ void matmul_kernel(const float* a, const float* b, float* c, int n) {
  __shared__ float a_tile[TILE][THREADS], b_tile[THREADS][TILE];
  const int y = threadIdx.y, x = threadIdx.x, top = blockIdx.y * TILE + y, left = blockIdx.x * TILE + x;
  float sums[EACH][EACH] = {};
  for (int start = 0; start < n; start += THREADS) {
    for (int i = 0; i < TILE; i += THREADS) {
      a_tile[y + i][x] = top + i < n && start + x < n ? a[(top + i) * n + start + x] : 0;
      b_tile[y][x + i] = start + y < n && left + i < n ? b[(start + y) * n + left + i] : 0;
    }
    __syncthreads();
    for (int k = 0; k < THREADS; k++) {
      for (int i = 0; i < EACH; i++) {
        for (int j = 0; j < EACH; j++) sums[i][j] += a_tile[y + i * THREADS][k] * b_tile[k][x + j * THREADS];
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < EACH; i++) {
    for (int j = 0; j < EACH; j++) {
      const int row = top + i * THREADS, column = left + j * THREADS;
      if (row < n && column < n) c[row * n + column] = sums[i][j];
    }
  }
}

inline void matmul(const float* a, const float* b, float* c, int n) {
  const int blocks = (n + TILE - 1) / TILE;
  matmul_kernel<<<dim3(blocks, blocks), dim3(THREADS, THREADS)>>>(a, b, c, n);
}
