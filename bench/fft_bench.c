/*
 * The FFTW calls of fft_bench, from C: fft_bench.c TYPE IN_PLACE BATCH TRIALS LENGTH...
 * TYPE is that of -t. Built with -DSINGLE for single precision. Prints each trial's milliseconds.
 */
#include <fftw3.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef SINGLE
typedef float Real;
#define FFTW(name) fftwf_##name
#else
typedef double Real;
#define FFTW(name) fftw_##name
#endif

static double now_ms(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

int main(int argc, char **argv) {
  if (argc < 6 || argc > 8) return 2;
  /* As in fft_bench: otherwise glibc may fault FFTW's scratch memory in again on every call. */
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
  int type = atoi(argv[1]), in_place = atoi(argv[2]), batch = atoi(argv[3]), trials = atoi(argv[4]), rank = argc - 5;
  long last = atol(argv[argc - 1]), half = last / 2 + 1, real_row = in_place ? 2 * half : last;
  long in_row = type == 2 ? real_row : type == 3 ? half : last, out_row = type == 3 ? real_row : type == 2 ? half : last;

  FFTW(iodim64) axes[3], batches = {batch, 1, 1};
  for (int i = rank - 1; i >= 0; i--) {
    axes[i] = (FFTW(iodim64)){atol(argv[5 + i]), batches.is, batches.os};
    batches.is *= i == rank - 1 ? in_row : axes[i].n;
    batches.os *= i == rank - 1 ? out_row : axes[i].n;
  }
  size_t count = batch * batches.is * (type == 2 ? 1 : 2), bytes = count * sizeof(Real);
  Real *original = malloc(bytes);
  void *in = aligned_alloc(64, bytes), *out = in_place ? in : aligned_alloc(64, batch * batches.os * 2 * sizeof(Real));
  FFTW(plan) plan = type == 2   ? FFTW(plan_guru64_dft_r2c)(rank, axes, 1, &batches, in, out, FFTW_ESTIMATE)
                    : type == 3 ? FFTW(plan_guru64_dft_c2r)(rank, axes, 1, &batches, in, out, FFTW_ESTIMATE)
                                : FFTW(plan_guru64_dft)(rank, axes, 1, &batches, in, out, type ? 1 : -1, FFTW_ESTIMATE);
  for (size_t i = 0; i < count; i++) original[i] = drand48() - 0.5;
  memcpy(in, original, bytes);

  double times[trials], warm_at = now_ms() + 20;
  for (int done = 0; done < trials;) {
    if (in_place || type == 3) memcpy(in, original, bytes);
    double start = now_ms();
    FFTW(execute)(plan);
    times[done] = now_ms() - start;
    done += start > warm_at;
  }
  printf("Execution gpu time:");
  for (int i = 0; i < trials; i++) printf(" %f", times[i]);
  printf(" ms\n");
}
