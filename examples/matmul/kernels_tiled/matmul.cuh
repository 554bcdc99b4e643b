// One thread for each entry of c. A block loads each tile of a and b once, into shared memory.
#pragma once

constexpr int TILE = 32;

__global__ void matmul_kernel(const float* a, const float* b, float* c, int n) {
  __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
  const int y = threadIdx.y, x = threadIdx.x, row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    a_tile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
    b_tile[y][x] = start + y < n && column < n ? b[(start + y) * n + column] : 0;
    __syncthreads();
    for (int k = 0; k < TILE; k++) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  if (row < n && column < n) c[row * n + column] = sum;
}

inline void matmul(const float* a, const float* b, float* c, int n) {
  const int blocks = (n + TILE - 1) / TILE;
  matmul_kernel<<<dim3(blocks, blocks), dim3(TILE, TILE)>>>(a, b, c, n);
}
