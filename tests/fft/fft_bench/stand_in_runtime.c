/*
 * A stand-in for the CUDA runtime (-DRT=cuda) or HIP's (-DRT=hip). It has two "GPUs" of 320 MiB, and a made-up clock.
 * With -DWAIT=NAME it has the call that holds a stream. As on a real GPU, the host then blocks once the queue is full:
 * after 1,020 kernels, or STAND_IN_QUEUE. A launch that is not held adds STAND_IN_LATENCY ms, and a cold cache 8 ms.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define JOIN(a, b) a##b
#define NAMED(a, b) JOIN(a, b)
#define API(name) int NAMED(RT, name)

static struct { char *start; size_t size; } blocks[1024];
static int count;
enum { TOTAL = 320 << 20, CACHE = 50 << 20 };
static size_t left = TOTAL;
static double clock_ms;
static volatile unsigned *gate;
static unsigned opens_at;
static int queued, cold;

static double setting(const char *name, double usual) { return getenv(name) ? atof(getenv(name)) : usual; }
static int is_held(void) { return gate && *gate < opens_at; }

static void drain(void) {
  while (is_held()) usleep(1000);
  gate = NULL;
  queued = 0;
}

void stand_in_launch(double ms) {
  if (++queued > setting("STAND_IN_QUEUE", 1020)) drain();
  clock_ms += ms + 8 * cold + (is_held() ? 0 : setting("STAND_IN_LATENCY", 0));
  cold = 0;
}

#ifdef WAIT
int WAIT(void *stream, unsigned *address, unsigned value, unsigned comparison) {
  if (stream || comparison || getenv("STAND_IN_NO_WAIT")) return 801;
  gate = address;
  opens_at = value;
  return 0;
}
#endif

API(HostAlloc)(void **address, size_t size, unsigned flags) { return *address = malloc(size), !(flags & 2); }
API(HostMalloc)(void **address, size_t size, unsigned flags) { return *address = malloc(size), !(flags & 2); }
API(HostGetDevicePointer)(void **on_gpu, void *on_host, unsigned flags) { return *on_gpu = on_host, flags; }
API(GetLastError)(void) { return 0; }

int stand_in_holds(const void *address, size_t size) {
  for (int i = 0; i < count; i++) {
    const char *at = address;
    if (at >= blocks[i].start && at + size <= blocks[i].start + blocks[i].size) return 1;
  }
  return 0;
}

API(SetDevice)(int device) { return device < 2 ? 0 : 101; }

API(MemGetInfo)(size_t *available, size_t *total) {
  *available = left;
  *total = TOTAL;
  return 0;
}

API(Malloc)(void **address, size_t size) {
  if (size > left) return 2;
  left -= size;
  blocks[count].size = size;
  *address = blocks[count++].start = malloc(size);
  return 0;
}

API(Free)(void *address) {
  drain();
  for (int i = 0; i < count; i++) {
    if (blocks[i].start != address) continue;
    left += blocks[i].size;
    blocks[i] = blocks[--count];
    free(address);
    return 0;
  }
  abort();
}

API(Memcpy)(void *to, const void *from, size_t size, int kind) {
  if (stand_in_holds(to, size) + 2 * stand_in_holds(from, size) != kind) return 1;
  memcpy(to, from, size);
  clock_ms += 1000;
  return 0;
}

API(Memset)(void *to, int value, size_t size) {
  if (!stand_in_holds(to, size)) return 1;
  if (size > CACHE) cold = 1;
  else memset(to, value, size);
  clock_ms += 1000;
  return 0;
}

API(EventCreate)(double **event) { return (*event = malloc(sizeof **event)) == NULL; }

API(EventRecord)(double *event, void *stream) {
  *event = clock_ms;
  return stream != NULL;
}

API(EventSynchronize)(double *event) {
  drain();
  return getenv("STAND_IN_FAULT") ? 700 : event == NULL;
}

API(EventElapsedTime)(float *ms, double *start, double *stop) {
  *ms = *stop - *start;
  return 0;
}

const char *NAMED(RT, GetErrorString)(int code) {
  return code == 101 ? "invalid device ordinal" : code == 700 ? "an illegal memory access" : "invalid argument";
}
