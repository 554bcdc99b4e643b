// Tiles in shared memory, and several entries of c in each thread's registers, so that a load feeds several products.
#pragma once

// A block has THREADS by THREADS threads, and each works out ROWS by COLUMNS entries. sweep.yaml tries other values.
#ifndef THREADS
#define THREADS 16
#endif
#ifndef ROWS
#define ROWS 4
#endif
#ifndef COLUMNS
#define COLUMNS 4
#endif

constexpr int HEIGHT = THREADS * ROWS, WIDTH = THREADS * COLUMNS;

__global__ void matmul_kernel(const float* a, const float* b, float* c, int n) {
  __shared__ float a_tile[HEIGHT][THREADS], b_tile[THREADS][WIDTH];
  const int y = threadIdx.y, x = threadIdx.x, top = blockIdx.y * HEIGHT + y, left = blockIdx.x * WIDTH + x;
  float sums[ROWS][COLUMNS] = {};
  for (int start = 0; start < n; start += THREADS) {
    for (int i = 0; i < HEIGHT; i += THREADS) {
      a_tile[y + i][x] = top + i < n && start + x < n ? a[(top + i) * n + start + x] : 0;
    }
    for (int j = 0; j < WIDTH; j += THREADS) {
      b_tile[y][x + j] = start + y < n && left + j < n ? b[(start + y) * n + left + j] : 0;
    }
    __syncthreads();
    for (int k = 0; k < THREADS; k++) {
      for (int i = 0; i < ROWS; i++) {
        for (int j = 0; j < COLUMNS; j++) sums[i][j] += a_tile[y + i * THREADS][k] * b_tile[k][x + j * THREADS];
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < ROWS; i++) {
    for (int j = 0; j < COLUMNS; j++) {
      const int row = top + i * THREADS, column = left + j * THREADS;
      if (row < n && column < n) c[row * n + column] = sums[i][j];
    }
  }
}

inline void matmul(const float* a, const float* b, float* c, int n) {
  const dim3 blocks((n + WIDTH - 1) / WIDTH, (n + HEIGHT - 1) / HEIGHT);
  matmul_kernel<<<blocks, dim3(THREADS, THREADS)>>>(a, b, c, n);
}
