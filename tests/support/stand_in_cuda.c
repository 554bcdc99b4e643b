// A stand-in for CUDA's driver and for CUPTI, in one library. Its GPU is a clock: work takes the time that it is told to.
// The records' offsets are written out here from NVIDIA's headers, apart from the collector's structures.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define PUT(type, offset, value) (*(type *)(record + (offset)) = (value))
enum { RECORD_BYTES = 200, MOST_RECORDS = 5000, STREAMS = 8 };

static uint8_t records[MOST_RECORDS][RECORD_BYTES];
static size_t count, dropped;
static uint64_t now = 1790000000000000000, busy_until[STREAMS];
static int started, has_pinned_lines, enabled[64];
static void (*requested)(uint8_t **, size_t *, size_t *);
static void (*completed)(void *, uint32_t, uint8_t *, size_t, size_t);

static uint32_t calls, ranges;

// A call of the driver. The functions are numbered as in `cuptiGetCallbackName` below.
static void add_call(uint32_t function) {
  calls++;
  if (!enabled[4]) return;
  uint8_t *record = memset(records[count++], 0, RECORD_BYTES);
  PUT(uint32_t, 0, 4), PUT(uint32_t, 4, function), PUT(uint64_t, 8, ++now), PUT(uint32_t, 32, calls);
}

static uint8_t *add(int kind, uint64_t stream, uint64_t ns) {
  static uint8_t unwanted[RECORD_BYTES];
  add_call(0);
  uint8_t *record = enabled[kind] ? records[count++] : unwanted;
  uint64_t start = (busy_until[stream] > now ? busy_until[stream] : now) + 1;
  busy_until[stream] = start + ns;
  memset(record, 0, RECORD_BYTES);
  PUT(uint32_t, 0, kind), PUT(uint64_t, 16, start), PUT(uint64_t, 24, start + ns);
  PUT(uint32_t, kind == 10 ? 48 : 40, stream), PUT(uint32_t, kind == 10 ? 92 : 44, calls);
  return record;
}

void stand_in_start(void) { started = 1; }
void stand_in_pin_lines(void) { has_pinned_lines = 1; }
void stand_in_drop(int records) { dropped += records; }

void stand_in_launch(int stream, int ns) {
  uint8_t *record = add(10, stream, has_pinned_lines ? ns / 5 : ns);
  for (int i = 0; i < 6; i++) PUT(int32_t, 52 + 4 * i, i + 1);
  PUT(uint16_t, 6, 40), PUT(int32_t, 76, 100), PUT(int32_t, 80, 28), PUT(uint32_t, 84, 16);
  PUT(const char *, 104, "_Z4gemmPf");
}

void stand_in_launch_named(const char *name, int blocks, int ns) {
  uint8_t *record = add(10, 0, ns);
  for (int i = 0; i < 6; i++) PUT(int32_t, 52 + 4 * i, i == 0 ? blocks : 1);
  PUT(const char *, 104, strdup(name));
}

void stand_in_launch_with(const char *name, int registers, int ns) {
  stand_in_launch_named(name, 1, ns);
  if (!enabled[10]) return;
  uint8_t *record = records[count - 1];
  PUT(uint16_t, 6, registers), PUT(int32_t, 64, 128);
}

// Opens an NVTX range, or without a name closes the last.
void stand_in_range(const char *name) {
  if (!enabled[12]) return;
  uint8_t *record = memset(records[count++], 0, RECORD_BYTES);
  PUT(uint32_t, 0, 12), PUT(uint32_t, 4, name ? 2 : 4), PUT(uint64_t, 8, ++now);
  PUT(uint32_t, 16, name ? ++ranges : ranges), PUT(const char *, 40, name ? strdup(name) : NULL);
}

static void discard(void *context, uint32_t stream, uint8_t *buffer, size_t size, size_t used) {}
void stand_in_start_other_profiler(void) { completed = discard; }

int cuDriverGetVersion(int *version) { return add_call(1), 0; }
int cuProfilerStart(void) { return add_call(2), 0; }
int cuProfilerStop(void) { return add_call(3), 0; }
int cuptiGetCallbackName(int domain, uint32_t function, const char **name) {
  static const char *names[] = {"cuLaunchKernel", "cuDriverGetVersion", "cuProfilerStart", "cuProfilerStop"};
  return *name = names[function], 0;
}

void stand_in_copy_to_host(int bytes) {
  uint8_t *record = add(1, 0, 700);
  PUT(uint8_t, 4, 2), PUT(uint64_t, 8, bytes);
}

int cuMemsetD8Async(void *address, uint8_t value, size_t bytes, uint64_t stream) {
  uint8_t *record = add(2, stream, 1000 + bytes / 3000);
  PUT(uint64_t, 8, bytes);
  return 0;
}

int cuCtxSynchronize(void) {
  for (int i = 0; i < STREAMS; i++) now = busy_until[i] > now ? busy_until[i] : now;
  return 0;
}

int cuCtxGetCurrent(void **context) { return *context = &started, started ? 0 : 3; }
int cuCtxResetPersistingL2Cache(void) { return has_pinned_lines = 0; }
int cuCtxSetCurrent(void *context) { return 0; }
int cuDevicePrimaryCtxRetain(void **context, int device) { return cuCtxGetCurrent(context); }
int cuMemAlloc_v2(void **address, size_t bytes) { return *address = &started, 0; }
int cuEventCreate(uint64_t **event, int flags) { return *event = malloc(8), 0; }
int cuEventRecord(uint64_t *event, uint64_t stream) { return *event = busy_until[stream], 0; }
int cuEventElapsedTime(float *ms, uint64_t *start, uint64_t *end) { return *ms = (*end - *start) / 1e6, 0; }

int cuptiActivityRegisterCallbacks(void *ask, void *give) { return requested = ask, completed = give, 0; }
int cuptiActivityEnable(int kind) { return enabled[kind] = 1, getenv("STAND_IN_REFUSES") ? 39 : 0; }
int cuptiActivityGetNumDroppedRecords(void *context, uint32_t stream, size_t *lost) {
  return *lost = dropped, dropped = 0;
}

int cuptiActivityGetNextRecord(uint8_t *buffer, size_t used, uint8_t **record) {
  *record = *record ? *record + RECORD_BYTES : buffer;
  return *record < buffer + used ? 0 : 12;
}

int cuptiActivityFlushAll(uint32_t flag) {
  uint8_t *buffer;
  size_t size, most;
  requested(&buffer, &size, &most);
  memcpy(buffer, records, count * RECORD_BYTES);
  completed(NULL, 0, buffer, size, count * RECORD_BYTES);
  return count = 0;
}
