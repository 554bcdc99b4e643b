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

enum { COPY = 1, MEMSET = 2, DRIVER_CALL = 4, RUNTIME_CALL = 5, KERNEL = 10, MARKER = 12, PEER_COPY = 22 };
enum { DRIVER_DOMAIN = 1, RUNTIME_DOMAIN = 2, MARKER_OPENS = 2, MARKER_CLOSES = 4 };
enum { FLUSH_FINISHED = 0, FLUSH_ALL = 1, NO_MORE_RECORDS = 12, BUFFER_BYTES = 1 << 20 };

typedef struct {
  uint32_t kind;
  uint16_t unused1, registers;
  uint64_t unused2, start, end, unused3;
  uint32_t device, context, stream;
  int32_t grid[3], block[3], static_shared, dynamic_shared;
  uint32_t local_per_thread, unused4, call, unused5[2];
  const char *name;
} Kernel;
_Static_assert(offsetof(Kernel, grid) == 52 && offsetof(Kernel, name) == 104, "the layout of CUpti_ActivityKernel");

// A copy or a memset. Only a copy has a direction.
typedef struct {
  uint32_t kind;
  uint8_t direction, unused[3];
  uint64_t bytes, start, end;
  uint32_t device, context, stream, call;
} Transfer;
// A copy between GPUs has its call further on.
enum { PEER_CALL_OFFSET = 60 };

typedef struct {
  uint32_t kind, function;
  uint64_t start, end;
  uint32_t process, thread, id;
} Call;

// One end of an NVTX range.
typedef struct {
  uint32_t kind, flags;
  uint64_t time;
  uint32_t id, unused[5];
  const char *name;
} Marker;

typedef void Requested(uint8_t **buffer, size_t *size, size_t *most_records);
typedef void Completed(void *context, uint32_t stream, uint8_t *buffer, size_t size, size_t used);

static int (*register_callbacks)(Requested *, Completed *);
static int (*enable)(int kind);
static int (*next_record)(uint8_t *buffer, size_t used, uint32_t **record);
static int (*count_dropped)(void *context, uint32_t stream, size_t *dropped);
static int (*flush_all)(uint32_t flag);
static int (*name_function)(int domain, uint32_t function, const char **name);

static void *cupti;
static FILE *out;
static int logs_ranges, has_started_cuda;
static _Atomic int has_seen_call;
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
  if (logs_ranges) fprintf(out, "from\t%u\n", k->call);
  fprintf(out, "kernel\t%" PRIu64 "\t%" PRIu64 "\t%u\t%u\t%d,%d,%d\t%d,%d,%d\t%u\t%d\t%u\t%s\n", k->start, k->end,
          k->device, k->stream, k->grid[0], k->grid[1], k->grid[2], k->block[0], k->block[1], k->block[2],
          k->registers, k->static_shared + k->dynamic_shared, k->local_per_thread, k->name ? k->name : "");
}

static void write_transfer(const Transfer *t) {
  const uint32_t *call = t->kind == PEER_COPY ? (const uint32_t *)((const char *)t + PEER_CALL_OFFSET) : &t->call;
  if (logs_ranges) fprintf(out, "from\t%u\n", *call);
  fprintf(out, "%s\t%" PRIu64 "\t%" PRIu64 "\t%u\t%u\t%" PRIu64 "\t%u\n", t->kind == MEMSET ? "memset" : "copy",
          t->start, t->end, t->device, t->stream, t->bytes, t->kind == MEMSET ? 0 : t->direction);
}

static void write_mark(const char *word, uint64_t time, uint32_t id, const char *name) {
  fprintf(out, "%s\t%" PRIu64 "\t%u\t%.*s\n", word, time, id, (int)strcspn(name, "\t\r\n"), name);
}

// The range of cudaProfilerStart has the id 0, and those of NVTX follow.
static void write_call(const Call *c) {
  has_seen_call = 1;
  const char *name = NULL;
  if (logs_ranges) name_function(c->kind == DRIVER_CALL ? DRIVER_DOMAIN : RUNTIME_DOMAIN, c->function, &name);
  if (!name) return;
  if (strstr(name, "ProfilerStart")) write_mark("open", c->start, 0, "cudaProfilerStart");
  else if (strstr(name, "ProfilerStop")) write_mark("close", c->start, 0, "");
  // Many other calls launch work, as by filling what they allocate. These never do, and are by far the most frequent.
  else if (!strstr(name, "GetDevice") && !strstr(name, "Error")) write_mark("call", c->start, c->id, "");
}

static void write_marker(const Marker *m) {
  if (m->flags & MARKER_OPENS) write_mark("open", m->time, m->id + 1, m->name ? m->name : "");
  if (m->flags & MARKER_CLOSES) write_mark("close", m->time, m->id + 1, "");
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
    if (*record == DRIVER_CALL || *record == RUNTIME_CALL) write_call((Call *)record);
    if (*record == MARKER) write_marker((Marker *)record);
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
  cupti = open_cupti();
  if (!cupti) return refuse("CUPTI was not found. Set WAVEKIT_CUPTI to the path of libcupti.so", 0);
  register_callbacks = dlsym(cupti, "cuptiActivityRegisterCallbacks");
  enable = dlsym(cupti, "cuptiActivityEnable");
  next_record = dlsym(cupti, "cuptiActivityGetNextRecord");
  count_dropped = dlsym(cupti, "cuptiActivityGetNumDroppedRecords");
  flush_all = dlsym(cupti, "cuptiActivityFlushAll");
  name_function = dlsym(cupti, "cuptiGetCallbackName");
  if ((logs_ranges && !name_function) || !register_callbacks || !enable || !next_record || !count_dropped || !flush_all) {
    return refuse("the library that was found is not CUPTI", 0);
  }
  owner = getpid();
  int status = register_callbacks(requested, completed);
  const int kinds[] = {KERNEL, COPY, MEMSET, PEER_COPY, MARKER, DRIVER_CALL, RUNTIME_CALL};
  for (int i = 0; i < (logs_ranges ? 7 : 4) && status == 0; i++) status = enable(kinds[i]);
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

// A profiler in the program takes CUPTI's records for itself, and nothing says so. So see if one of ours still comes.
static int still_gets_records(void *driver) {
  int (*get_version)(int *) = dlsym(driver, "cuDriverGetVersion");
  int version;
  if (!get_version) return 1;
  flush_all(FLUSH_ALL);
  has_seen_call = 0;
  if (enable(DRIVER_CALL) != 0) return 0;
  get_version(&version);
  flush_all(FLUSH_ALL);
  return has_seen_call;
}

static void stop_injected(void) {
  if (owner != getpid()) return;
  void *driver = has_started_cuda ? dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD) : NULL;
  // A program need not wait for its last kernels.
  int (*synchronize)(void) = driver ? dlsym(driver, "cuCtxSynchronize") : NULL;
  if (synchronize) synchronize();
  if (driver && !still_gets_records(driver)) {
    refuse("it uses a profiler of its own, which took the records. Turn that off, or compare its traces", 0);
  }
  wavekit_cupti_stop();
}

static void start_injected(void) {
  const char *stem = getenv("WAVEKIT_CUPTI_LOG");
  if (!stem) return;
  if (owner != getpid()) {
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path - 16, "%s.%d", stem, (int)getpid());
    // A process keeps its id through exec, and ids come round again.
    for (int n = 2; length < PATH_MAX - 16 && access(path, F_OK) == 0; n++) snprintf(path + length, 16, ".%d", n);
    logs_ranges = getenv("WAVEKIT_CUPTI_RANGES") != NULL;
    if (!wavekit_cupti_start(path)) return;
  }
  // The latest handler runs first, and this one must run before the driver's.
  atexit(stop_injected);
}

// The driver calls this when CUDA starts.
int InitializeInjection(void) {
  has_started_cuda = 1;
  start_injected();
  return 1;
}

// NVTX calls this at its first use, which may come earlier.
int InitializeInjectionNvtx2(void *get_table) {
  start_injected();
  int (*attach)(void *) = owner ? dlsym(cupti, "InitializeInjectionNvtx2") : NULL;
  return attach ? attach(get_table) : 0;
}
