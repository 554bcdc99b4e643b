// A stand-in for NVIDIA's management library. Its processes are the ids in the file `pids`.
#include <stdio.h>
typedef unsigned long long u64;

int nvmlInit_v2(void) { return 0; }
int nvmlDeviceGetHandleByUUID(const char *uuid, u64 *handle) { return *handle = 0x7f0012345678, 0; }
int nvmlDeviceGetClockInfo(u64 handle, unsigned type, unsigned *mhz) {
  return *mhz = 1755, handle == 0x7f0012345678 && type == 1 ? 0 : 2;
}
int nvmlDeviceGetTemperature(u64 handle, unsigned sensor, unsigned *celsius) { return *celsius = 44, 0; }
int nvmlDeviceGetPowerUsage(u64 handle, unsigned *milliwatts) { return 3; }
int nvmlDeviceGetDisplayActive(u64 handle, unsigned *active) { return *active = 0, 0; }
int nvmlDeviceGetCurrentClocksThrottleReasons(u64 handle, u64 *bits) { return *bits = 4, 0; }
int nvmlDeviceGetViolationStatus(u64 handle, unsigned policy, u64 *times) { return times[1] = 0, 0; }
int nvmlDeviceGetMemoryInfo_v2(u64 handle, u64 *memory) { return memory[4] = 1 << 20, 0; }

int nvmlDeviceGetComputeRunningProcesses_v3(u64 handle, unsigned *count, unsigned (*items)[6]) {
  FILE *file = fopen("pids", "r");
  for (*count = 0; file && fscanf(file, "%u", &items[*count][0]) == 1;) ++*count;
  if (file) fclose(file);
  return 0;
}
