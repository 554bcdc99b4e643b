// The limit for bench/fft_gpu.ts: the least that a process must do to time the 24 problems of the suite `noise` with the
// stream held, 20 trials each. It has no guard against a deadlock, and checks nothing but the calls' statuses.
#include <cuda.h>
#include <cuda_runtime.h>
#include <cufft.h>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call) \
  if (int status = (int)(call)) fprintf(stderr, "%s: %d\n", #call, status), exit(1)

struct Problem { std::vector<int> length; int batch; };

static const Problem PROBLEMS[] = {
    {{256}, 1},     {{4096}, 1},     {{4096}, 2000},    {{1000}, 10000},   {{8191}, 500},     {{65536}, 100},
    {{1048576}, 8}, {{256, 256}, 1}, {{1024, 1024}, 8}, {{2048, 2048}, 2}, {{64, 64, 64}, 1}, {{200, 200, 200}, 1},
};

__global__ void fill(void *data, size_t count, bool is_double) {
  for (size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x; i < count; i += (size_t)gridDim.x * blockDim.x) {
    float value = (i * 2654435761u % 1000) / 1000.f - .5f;
    if (is_double) ((double *)data)[i] = value;
    else ((float *)data)[i] = value;
  }
}

int main() {
  volatile unsigned *flag;
  CUdeviceptr gate;
  cudaEvent_t start, stop;
  CHECK(cudaHostAlloc((void **)&flag, 4, cudaHostAllocMapped));
  CHECK(cudaHostGetDevicePointer((void **)&gate, (void *)flag, 0));
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&stop));
  unsigned ticket = *flag = 0;

  for (bool is_double : {false, true}) {
    for (Problem problem : PROBLEMS) {
      size_t points = problem.batch;
      for (int n : problem.length) points *= n;
      void *in, *out;
      cufftHandle plan;
      CHECK(cudaMalloc(&in, points * (is_double ? 16 : 8)));
      CHECK(cudaMalloc(&out, points * (is_double ? 16 : 8)));
      fill<<<1024, 256>>>(in, 2 * points, is_double);
      cufftType type = is_double ? CUFFT_Z2Z : CUFFT_C2C;
      CHECK(cufftPlanMany(&plan, problem.length.size(), problem.length.data(), 0, 1, 0, 0, 1, 0, type, problem.batch));

      // Four runs warm up. The first loads the kernels, so it cannot be held.
      for (int trial = -4; trial < 20; trial++) {
        if (trial > -4) { CHECK(cuStreamWaitValue32(0, gate, ++ticket, CU_STREAM_WAIT_VALUE_GEQ)); }
        CHECK(cudaEventRecord(start));
        CHECK(is_double ? cufftExecZ2Z(plan, (double2 *)in, (double2 *)out, CUFFT_FORWARD)
                        : cufftExecC2C(plan, (float2 *)in, (float2 *)out, CUFFT_FORWARD));
        CHECK(cudaEventRecord(stop));
        *flag = ticket;
        CHECK(cudaEventSynchronize(stop));
        float ms;
        CHECK(cudaEventElapsedTime(&ms, start, stop));
        if (trial >= 0) printf("%g%c", ms, trial < 19 ? ' ' : '\n');
      }
      CHECK(cufftDestroy(plan));
      CHECK(cudaFree(in));
      CHECK(cudaFree(out));
    }
  }
}
