// Prints the warps on an SM by CUDA's own occupancy calculator:
//   calculator VERSION SM_THREADS SM_SHARED_KIB BLOCK_THREADS REGISTERS SHARED_BYTES BARRIERS
#include <cstdio>
#include <cstdlib>
#include <cuda_occupancy.h>

int main(int, char **argv) {
  const auto number = [argv](int index) { return std::atoi(argv[index]); };
  cudaOccDeviceProp device;
  device.computeMajor = number(1) / 10;
  device.computeMinor = number(1) % 10;
  device.maxThreadsPerBlock = 1024;
  device.maxThreadsPerMultiprocessor = number(2);
  device.regsPerBlock = device.regsPerMultiprocessor = 65536;
  device.warpSize = 32;
  device.numSms = 1;
  device.reservedSharedMemPerBlock = device.computeMajor >= 8 ? 1024 : 0;
  device.sharedMemPerBlock = 48 * 1024;
  device.sharedMemPerMultiprocessor = number(3) * 1024;
  device.sharedMemPerBlockOptin = device.sharedMemPerMultiprocessor - device.reservedSharedMemPerBlock;

  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = 1024;
  kernel.numRegs = number(5);
  kernel.sharedSizeBytes = number(6);
  kernel.numBlockBarriers = number(7);

  cudaOccDeviceState state;
  cudaOccResult result;
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, number(4), 0)) return 1;
  std::printf("%d\n", result.activeBlocksPerMultiprocessor * ((number(4) + 31) / 32));
}
