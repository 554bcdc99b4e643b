// Logs every kernel, copy and memset of a CUDA process through CUPTI. log.ts describes the lines.
//
// The driver loads it into any program that has CUDA_INJECTION64_PATH set, and it then writes $WAVEKIT_CUPTI_LOG.PID.
// A program may also load it itself, and call wavekit_cupti_start, _flush and _stop.
// It needs no CUDA headers: the fields that it reads lie at the same places in CUPTI 11 to 13.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { COPY = 1, MEMSET = 2, KERNEL = 10, PEER_COPY = 22 };
enum { FLUSH_FINISHED = 0, FLUSH_ALL = 1, NO_MORE_RECORDS = 12, BUFFER_BYTES = 1 << 20 };

typedef struct {
  uint32_t kind;
  uint16_t unused1, registers;
  uint64_t unused2, start, end, unused3;
  uint32_t device, context, stream;
  int32_t grid[3], block[3], static_shared, dynamic_shared;
  uint32_t local_per_thread, unused4[4];
  const char *name;
} Kernel;
_Static_assert(offsetof(Kernel, grid) == 52 && offsetof(Kernel, name) == 104, "the layout of CUpti_ActivityKernel");

// A copy or a memset. Only a copy has a direction.
typedef struct {
  uint32_t kind;
  uint8_t direction, unused[3];
  uint64_t bytes, start, end;
  uint32_t device, context, stream;
} Transfer;

typedef void Requested(uint8_t **buffer, size_t *size, size_t *most_records);
typedef void Completed(void *context, uint32_t stream, uint8_t *buffer, size_t size, size_t used);

static int (*register_callbacks)(Requested *, Completed *);
static int (*enable)(int kind);
static int (*next_record)(uint8_t *buffer, size_t used, uint32_t **record);
static int (*count_dropped)(void *context, uint32_t stream, size_t *dropped);
static int (*flush_all)(uint32_t flag);

static FILE *out;
// The process that is logged, or 0. A forked child inherits the file, and would hang if it flushed CUPTI.
static pid_t owner;

static void *open_match(const char *folder, int length, const char *pattern) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%.*s/%s/libcupti.so*", length, folder, pattern);
  glob_t found;
  if (glob(path, 0, NULL, &found) != 0) return NULL;
  void *library = dlopen(found.gl_pathv[found.gl_pathc - 1], RTLD_NOW);
  globfree(&found);
  return library;
}

// The paths of the loaded libraries that tell where CUPTI is.
typedef struct {
  const char *cupti, *runtime, *in_wheel;
} Loaded;

static int note_loaded(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  Loaded *loaded = data;
  if (strstr(info->dlpi_name, "/libcupti")) loaded->cupti = info->dlpi_name;
  if (strstr(info->dlpi_name, "/libcudart")) loaded->runtime = info->dlpi_name;
  if (strstr(info->dlpi_name, "-packages/")) loaded->in_wheel = info->dlpi_name;
  return 0;
}

// Two copies in one process would fight, so one that is loaded wins. Next comes that of the program's own CUDA.
static void *open_cupti(void) {
  const char *chosen = getenv("WAVEKIT_CUPTI");
  if (chosen && *chosen) return dlopen(chosen, RTLD_NOW);
  Loaded loaded = {0};
  dl_iterate_phdr(note_loaded, &loaded);
  if (loaded.cupti) return dlopen(loaded.cupti, RTLD_NOW);

  void *library = NULL;
  if (loaded.runtime) library = open_match(loaded.runtime, strrchr(loaded.runtime, '/') - loaded.runtime, ".");
  if (!library && loaded.in_wheel) {
    int length = strstr(loaded.in_wheel, "-packages/") - loaded.in_wheel + strlen("-packages");
    library = open_match(loaded.in_wheel, length, "nvidia/*/lib");
  }
  const char *toolkits[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), getenv("CONDA_PREFIX"), "/usr/local/cuda"};
  const char *folders[] = {"extras/CUPTI/lib64", "lib64", "lib"};
  for (int i = 0; i < 4; i++) {
    for (int j = 0; j < 3 && toolkits[i] && !library; j++) library = open_match(toolkits[i], PATH_MAX, folders[j]);
  }
  const char *names[] = {"libcupti.so", "libcupti.so.13", "libcupti.so.12"};
  for (int i = 0; i < 3 && !library; i++) library = dlopen(names[i], RTLD_NOW);
  return library;
}

static void write_kernel(const Kernel *k) {
  fprintf(out, "kernel\t%" PRIu64 "\t%" PRIu64 "\t%u\t%u\t%d,%d,%d\t%d,%d,%d\t%u\t%d\t%u\t%s\n", k->start, k->end,
          k->device, k->stream, k->grid[0], k->grid[1], k->grid[2], k->block[0], k->block[1], k->block[2],
          k->registers, k->static_shared + k->dynamic_shared, k->local_per_thread, k->name ? k->name : "");
}

static void write_transfer(const Transfer *t) {
  fprintf(out, "%s\t%" PRIu64 "\t%" PRIu64 "\t%u\t%u\t%" PRIu64 "\t%u\n", t->kind == MEMSET ? "memset" : "copy",
          t->start, t->end, t->device, t->stream, t->bytes, t->kind == MEMSET ? 0 : t->direction);
}

static void write_dropped(void *context, uint32_t stream) {
  size_t dropped = 0;
  count_dropped(context, stream, &dropped);
  if (dropped > 0) fprintf(out, "dropped\t%zu\n", dropped);
}

// CUPTI asks for a buffer for each thread. Where it gets none, it counts the records as dropped.
static void requested(uint8_t **buffer, size_t *size, size_t *most_records) {
  *buffer = malloc(BUFFER_BYTES);
  *size = *buffer ? BUFFER_BYTES : 0;
  *most_records = 0;
}

static void completed(void *context, uint32_t stream, uint8_t *buffer, size_t size, size_t used) {
  (void)size;
  uint32_t *record = NULL;
  int status = NO_MORE_RECORDS;
  flockfile(out);
  while (owner && used > 0 && (status = next_record(buffer, used, &record)) == 0) {
    if (*record == KERNEL) write_kernel((Kernel *)record);
    if (*record == COPY || *record == PEER_COPY || *record == MEMSET) write_transfer((Transfer *)record);
  }
  if (status != NO_MORE_RECORDS && status != 0) fprintf(out, "error\tCUPTI gave error %d for a record\n", status);
  if (owner) write_dropped(context, stream);
  // Nothing stays in the buffer, for a forked child to write a second time.
  fflush(out);
  funlockfile(out);
  free(buffer);
}

static int refuse(const char *why, int status) {
  if (status) fprintf(out, "error\t%s (error %d)\n", why, status);
  else fprintf(out, "error\t%s\n", why);
  fflush(out);
  owner = 0;
  return 0;
}

// Gives 1 once it is logging. Otherwise the log says why not.
int wavekit_cupti_start(const char *path) {
  out = fopen(path, "we");
  if (!out) return 0;
  fputs("wavekit-cupti\t1\n", out);
  fflush(out);
  void *cupti = open_cupti();
  if (!cupti) return refuse("CUPTI was not found. Set WAVEKIT_CUPTI to the path of libcupti.so", 0);
  register_callbacks = dlsym(cupti, "cuptiActivityRegisterCallbacks");
  enable = dlsym(cupti, "cuptiActivityEnable");
  next_record = dlsym(cupti, "cuptiActivityGetNextRecord");
  count_dropped = dlsym(cupti, "cuptiActivityGetNumDroppedRecords");
  flush_all = dlsym(cupti, "cuptiActivityFlushAll");
  if (!register_callbacks || !enable || !next_record || !count_dropped || !flush_all) {
    return refuse("the library that was found is not CUPTI", 0);
  }
  owner = getpid();
  int status = register_callbacks(requested, completed);
  const int kinds[] = {KERNEL, COPY, MEMSET, PEER_COPY};
  for (int i = 0; i < 4 && status == 0; i++) status = enable(kinds[i]);
  return status == 0 ? 1 : refuse("CUPTI would not start, as under another profiler or with an older driver", status);
}

// Writes the records so far. Wait for the GPU first, since a buffer with unfinished work is held back.
void wavekit_cupti_flush(void) {
  if (owner == getpid()) flush_all(FLUSH_FINISHED);
}

void wavekit_cupti_stop(void) {
  if (owner != getpid()) return;
  int status = flush_all(FLUSH_ALL);
  if (status != 0) fprintf(out, "error\tCUPTI could not hand over its records (error %d)\n", status);
  flockfile(out);
  write_dropped(NULL, 0);
  fputs("end\n", out);
  fflush(out);
  owner = 0;
  funlockfile(out);
}

// The driver calls this when CUDA starts.
int InitializeInjection(void) {
  const char *stem = getenv("WAVEKIT_CUPTI_LOG");
  if (!stem || owner == getpid()) return 1;
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s.%d", stem, (int)getpid());
  if (wavekit_cupti_start(path)) atexit(wavekit_cupti_stop);
  return 1;
}
