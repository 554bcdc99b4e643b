/*
 * A stand-in for cuFFT (-DFFT=cufft) or hipFFT (-DFFT=hipfft): a plain DFT in the memory of stand_in_runtime.c.
 * A launch "takes" COST ms. Plans are ints, or pointers with -DPOINTER_PLANS. With -DIDLE a launch writes nothing.
 * It holds four plans at a time. Planning the length STAND_IN_CRASH aborts, and the length STAND_IN_HANG never ends.
 */
#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#define JOIN(a, b) a##b
#define NAMED(a, b) JOIN(a, b)
#define API(name) int NAMED(FFT, name)

void stand_in_launch(double ms);
int stand_in_holds(const void *address, size_t size);

enum { INVALID_PLAN = 1, INVALID_VALUE = 4, EXEC_FAILED = 6, INVALID_SIZE = 8, NO_WORKSPACE = 13, WORK = 4096 };

typedef struct { long long embed[3], stride, dist; int given; } End;
typedef struct { long long n[3], batch; End in, out; int type; void *work; } Plan;
static Plan plans[4];
static int taken[4];

#ifdef POINTER_PLANS
typedef Plan *Handle;
#define HANDLE(index) &plans[index]
#define PLAN(handle) (handle)
#else
typedef int Handle;
#define HANDLE(index) (index) + 1
#define PLAN(handle) (&plans[(handle) - 1])
#endif

API(GetVersion)(int *version) { return *version = 12345, 0; }
API(Create)(Handle *plan) {
  for (int i = 0; i < 4; i++) {
    if (!taken[i]) return taken[i] = 1, *plan = HANDLE(i), 0;
  }
  return INVALID_PLAN;
}

API(Destroy)(Handle plan) { return taken[PLAN(plan) - plans] = 0; }
API(SetAutoAllocation)(Handle plan, int automatic) { return plan && !automatic ? 0 : INVALID_VALUE; }
API(SetWorkArea)(Handle plan, void *work) { return PLAN(plan)->work = work, 0; }

API(MakePlanMany64)(Handle handle, int rank, long long *n, long long *inembed, long long istride, long long idist,
                    long long *onembed, long long ostride, long long odist, int type, long long batch, size_t *work) {
  Plan *plan = PLAN(handle);
  *plan = (Plan){{1, 1, 1}, batch, {{1, 1, 1}, istride, idist, !!inembed}, {{1, 1, 1}, ostride, odist, !!onembed}, type};
  for (int i = 0, at = 3 - rank; i < rank; i++, at++) {
    plan->n[at] = n[i];
    if (inembed) plan->in.embed[at] = inembed[i];
    if (onembed) plan->out.embed[at] = onembed[i];
  }
  if (getenv("STAND_IN_CRASH") && atoi(getenv("STAND_IN_CRASH")) == n[0]) abort();
  if (getenv("STAND_IN_HANG") && atoi(getenv("STAND_IN_HANG")) == n[0]) pause();
  *work = WORK;
  return n[0] == 127 ? INVALID_SIZE : 0;
}

/* With no embedding given, rows of `row` elements lie side by side. */
static End layout(const Plan *plan, End end, long long row) {
  return end.given ? end : (End){{plan->n[0], plan->n[1], row}, 1, plan->n[0] * plan->n[1] * row};
}

static long long offset(End end, long long batch, const long long *at) {
  return batch * end.dist + ((at[0] * end.embed[1] + at[1]) * end.embed[2] + at[2]) * end.stride;
}

#define EACH(at, last) \
  for (long long at[3] = {0}; at[0] < n[0]; at[0]++) \
    for (at[1] = 0; at[1] < n[1]; at[1]++) \
      for (at[2] = 0; at[2] < (last); at[2]++)

static int launch(const Plan *plan, int type, char *from, char *to, int sign) {
  if (type != plan->type) return INVALID_PLAN;
  if (!stand_in_holds(plan->work, WORK)) return NO_WORKSPACE;
  const long long *n = plan->n, half = n[2] / 2 + 1, padded = from == to ? 2 * half : n[2];
  const int size = type & 0x40 ? 8 : 4, r2c = (type & 15) == 10, c2r = (type & 15) == 12;
  const End in = layout(plan, plan->in, r2c ? padded : c2r ? half : n[2]);
  const End out = layout(plan, plan->out, c2r ? padded : r2c ? half : n[2]);
  stand_in_launch(COST);
#ifdef IDLE
  return 0;
#endif
  double complex x[n[0]][n[1]][n[2]];
  for (long long b = 0; b < plan->batch; b++) {
    EACH(j, c2r ? half : n[2]) {
      char *at = from + offset(in, b, j) * size * (2 - r2c);
      if (!stand_in_holds(at, size * (2 - r2c))) return INVALID_VALUE;
      double complex value = size == 8 ? (r2c ? *(double *)at : *(double complex *)at)
                                       : (r2c ? *(float *)at : *(float complex *)at);
      /* The bench's input is below 1, so anything larger is the output of an earlier launch. */
      if (!(cabs(value) < 1)) return EXEC_FAILED;
      if (c2r) x[(n[0] - j[0]) % n[0]][(n[1] - j[1]) % n[1]][(n[2] - j[2]) % n[2]] = conj(value);
      x[j[0]][j[1]][j[2]] = value;
      if (c2r) *(float *)at = NAN, *(float *)(at + size - 4) = NAN;
    }
    EACH(k, r2c ? half : n[2]) {
      double complex sum = 0;
      EACH(j, n[2]) {
        double turns = 1.0 * j[0] * k[0] / n[0] + 1.0 * j[1] * k[1] / n[1] + 1.0 * j[2] * k[2] / n[2];
        sum += x[j[0]][j[1]][j[2]] * cexp(sign * 2 * M_PI * I * turns);
      }
      char *at = to + offset(out, b, k) * size * (2 - c2r);
      if (!stand_in_holds(at, size * (2 - c2r))) return INVALID_VALUE;
      if (c2r && size == 8) *(double *)at = creal(sum);
      else if (c2r) *(float *)at = creal(sum);
      else if (size == 8) *(double complex *)at = sum;
      else *(float complex *)at = sum;
    }
  }
  return 0;
}

API(ExecC2C)(Handle plan, void *from, void *to, int sign) { return launch(PLAN(plan), 0x29, from, to, sign); }
API(ExecZ2Z)(Handle plan, void *from, void *to, int sign) { return launch(PLAN(plan), 0x69, from, to, sign); }
API(ExecR2C)(Handle plan, void *from, void *to) { return launch(PLAN(plan), 0x2a, from, to, -1); }
API(ExecD2Z)(Handle plan, void *from, void *to) { return launch(PLAN(plan), 0x6a, from, to, -1); }
API(ExecC2R)(Handle plan, void *from, void *to) { return launch(PLAN(plan), 0x2c, from, to, 1); }
API(ExecZ2D)(Handle plan, void *from, void *to) { return launch(PLAN(plan), 0x6c, from, to, 1); }
