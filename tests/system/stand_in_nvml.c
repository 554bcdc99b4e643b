// A stand-in for NVIDIA's management library. Its processes are the ids in the file `pids`.
#include <stdio.h>
#include <time.h>
typedef unsigned long long u64;

static u64 numberIn(const char *path, u64 number) {
  FILE *file = fopen(path, "r");
  if (file && fscanf(file, "%llu", &number) >= 0) fclose(file);
  return number;
}

int nvmlInit_v2(void) { return 0; }
int nvmlDeviceGetHandleByUUID(const char *uuid, u64 *handle) { return *handle = 0x7f0012345678, 0; }
int nvmlDeviceGetClockInfo(u64 handle, unsigned type, unsigned *mhz) {
  return *mhz = 1755, handle == 0x7f0012345678 && type == 1 ? 0 : 2;
}
int nvmlDeviceGetTemperature(u64 handle, unsigned sensor, unsigned *celsius) { return *celsius = 44, 0; }
int nvmlDeviceGetPowerUsage(u64 handle, unsigned *milliwatts) { return 3; }
int nvmlDeviceGetDisplayActive(u64 handle, unsigned *active) { return *active = 0, 0; }
int nvmlDeviceGetCurrentClocksThrottleReasons(u64 handle, u64 *bits) { return *bits = 4, 0; }
int nvmlDeviceGetMemoryInfo_v2(u64 handle, u64 *memory) { return memory[4] = numberIn("used", 1) << 20, 0; }
#ifdef NUMA
int nvmlDeviceGetNumaNodeId(u64 handle, unsigned *node) { return (*node = numberIn("node", 0)) ? 0 : 3; }
#endif

struct Field {
  unsigned id, scope;
  long long timestamp, latency;
  unsigned type, status;
  u64 value;
};

// It has only the counter that the file `field` names, which rises half as fast as time. The others hold rubbish.
int nvmlDeviceGetFieldValues(u64 handle, int count, struct Field *fields) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  for (struct Field *field = fields; field < fields + count; field++) {
    field->type = 3;
    field->status = field->id == numberIn("field", 0) ? 0 : 3;
    field->value = (now.tv_sec * 1000000000ull + now.tv_nsec) / 2;
  }
  return 0;
}

int nvmlDeviceGetComputeRunningProcesses_v3(u64 handle, unsigned *count, unsigned (*items)[6]) {
  FILE *file = fopen("pids", "r");
  for (*count = 0; file && fscanf(file, "%u", &items[*count][0]) == 1;) ++*count;
  if (file) fclose(file);
  return 0;
}
