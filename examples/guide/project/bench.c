/* Times each kernel at two sizes, and prints the table that wavekit reads. A wrong result ends it with an error. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include "kernels.h"

enum { LARGEST = 4096, ELEMENTS_PER_SAMPLE = 1 << 19, SAMPLES = 5 };

static float x[LARGEST], y[LARGEST], sums[LARGEST];

static float run_dot(int n) { return dot(x, y, n); }
static float run_scan(int n) { return scan(x, sums, n); }

/* Processor time, unlike wall time, leaves out the other programs on a busy machine. */
static double now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

/* The pointer is volatile so that the compiler makes every call. */
static void measure(const char *name, float (*volatile kernel)(int), int n) {
  int calls = ELEMENTS_PER_SAMPLE / n;
  if (kernel(n) != n) exit(1);
  for (int sample = 0; sample < SAMPLES; sample++) {
    double start = now_ns();
    for (int call = 0; call < calls; call++) kernel(n);
    printf("%s %d,%f,ns\n", name, n, (now_ns() - start) / calls);
  }
}

int main(void) {
  for (int i = 0; i < LARGEST; i++) x[i] = y[i] = 1;
  puts("case,value,unit");
  measure("dot", run_dot, 64);
  measure("dot", run_dot, LARGEST);
  measure("scan", run_scan, LARGEST);
}
