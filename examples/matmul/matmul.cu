// Checks or times the product of two square matrices of floats, by whichever kernel kernels/matmul.cuh holds.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include "kernels/matmul.cuh"

static void require(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
  std::exit(1);
}

// Random entries, on the host and on the device.
struct Matrix {
  std::vector<float> host;
  float* device = nullptr;

  Matrix(int n, unsigned seed) : host(size_t(n) * n) {
    std::minstd_rand random(seed);
    std::uniform_real_distribution<float> entry(-1, 1);
    for (float& value : host) value = entry(random);
    require(cudaMalloc(&device, bytes()));
    require(cudaMemcpy(device, host.data(), bytes(), cudaMemcpyHostToDevice));
  }
  Matrix(const Matrix&) = delete;
  ~Matrix() { cudaFree(device); }
  size_t bytes() const { return host.size() * sizeof(float); }
};

static bool is_right(int n) {
  Matrix a(n, 1), b(n, 2), c(n, 3);
  matmul(a.device, b.device, c.device, n);
  require(cudaGetLastError());
  require(cudaMemcpy(c.host.data(), c.device, c.bytes(), cudaMemcpyDeviceToHost));
  for (int row = 0; row < n; row++) {
    for (int column = 0; column < n; column++) {
      double wanted = 0, found = c.host[row * n + column];
      for (int k = 0; k < n; k++) wanted += double(a.host[row * n + k]) * b.host[k * n + column];
      if (std::fabs(found - wanted) <= 1e-3) continue;
      std::fprintf(stderr, "n = %d: c[%d][%d] is %g, not %g\n", n, row, column, found, wanted);
      return false;
    }
  }
  return true;
}

static void print_rates(int n) {
  const int warm_ups = 2, launches = 5;
  Matrix a(n, 1), b(n, 2), c(n, 3);
  cudaEvent_t start, stop;
  require(cudaEventCreate(&start));
  require(cudaEventCreate(&stop));
  for (int launch = -warm_ups; launch < launches; launch++) {
    require(cudaEventRecord(start));
    matmul(a.device, b.device, c.device, n);
    require(cudaGetLastError());
    require(cudaEventRecord(stop));
    require(cudaEventSynchronize(stop));
    float ms;
    require(cudaEventElapsedTime(&ms, start, stop));
    if (launch >= 0) std::printf("GFLOP/s: %.1f\n", 2e-6 * n * n * n / ms);
  }
}

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "";
  const int n = argc > 2 ? std::atoi(argv[2]) : 0;
  // 333 is no multiple of any tile.
  if (mode == "check") return is_right(256) && is_right(333) ? 0 : 1;
  if (mode == "time" && n > 0 && n <= 32768) return print_rates(n), 0;
  std::fprintf(stderr, "usage: matmul check | matmul time N\n");
  return 2;
}
