/* A stand-in for the CUDA runtime (-DRT=cuda) or HIP's (-DRT=hip). It has two "GPUs" of 64 MiB, and a made-up clock. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define JOIN(a, b) a##b
#define NAMED(a, b) JOIN(a, b)
#define API(name) int NAMED(RT, name)

static struct { char *start; size_t size; } blocks[1024];
static int count;
static size_t left = 64 << 20;
static double clock_ms;

void stand_in_spend(double ms) { clock_ms += ms; }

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
  *total = 64 << 20;
  return 0;
}

API(Malloc)(void **address, size_t size) {
  if (size > left) return 2;
  left -= size;
  blocks[count].size = size;
  *address = blocks[count++].start = malloc(size);
  return 0;
}

API(Memcpy)(void *to, const void *from, size_t size, int kind) {
  if (stand_in_holds(to, size) + 2 * stand_in_holds(from, size) != kind) return 1;
  memcpy(to, from, size);
  stand_in_spend(1000);
  return 0;
}

API(Memset)(void *to, int value, size_t size) {
  if (!stand_in_holds(to, size)) return 1;
  memset(to, value, size);
  return 0;
}

API(EventCreate)(double **event) { return (*event = malloc(sizeof **event)) == NULL; }

API(EventRecord)(double *event, void *stream) {
  *event = clock_ms;
  return stream != NULL;
}

API(EventSynchronize)(double *event) { return getenv("STAND_IN_FAULT") ? 700 : event == NULL; }

API(EventElapsedTime)(float *ms, double *start, double *stop) {
  *ms = *stop - *start;
  return 0;
}

const char *NAMED(RT, GetErrorString)(int code) {
  return code == 101 ? "invalid device ordinal" : code == 700 ? "an illegal memory access" : "invalid argument";
}
