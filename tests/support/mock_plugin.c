/* A device made of host memory, whose queues run nothing until an event is waited for. It finds
 * missing dependencies and writes past a buffer, and fails on request. Its variables:
 *
 *   MOCK_FAIL_AT       the operation, counted from 1, that fails; queued work fails late, after
 *                      spoiling its destination, and only its own queue's next event says so
 *   MOCK_FAIL_DOWN     the same, counting only downloads
 *   MOCK_FAIL_HOW      1: that work is refused at once; 2: the device is lost from MOCK_FAIL_AT on
 *   MOCK_CRASH_AT      the operation at which it aborts the process
 *   MOCK_HANG_AT       the operation that never returns
 *   MOCK_WRONG_AT      the primitive, counted from 1, that zeroes its last 128 x 128 outputs
 *   MOCK_WRONG_BY      if set, that primitive adds this to its last output instead
 *   MOCK_SLOW_KERNELS  if 1, polling never finishes a primitive, so the host gets far ahead
 *   MOCK_NEWEST_FIRST  if 1, the queue that was last given a primitive overtakes the others
 *   MOCK_EAGER         if 1, a primitive runs at once, ahead of all that it does not wait for
 *   MOCK_POLLS         how many polls find work pending; 2 unless set
 *   MOCK_MEMORY        the device bytes that can really be allocated
 *   MOCK_MEMORY_FROM   the operation from which that holds, as if others then took the rest
 *   MOCK_LARGEST       the largest buffer that it admits to, which may be under any memory_limit
 *   MOCK_OVERCOMMITS   if set, it has that capability
 *   MOCK_FLOPS         the speed that it claims
 *   MOCK_PANEL_NANOSECONDS what it adds to the time that it claims for a panel, as a self-check's
 *                      timing might; so not for a reproducible one
 *   MOCK_F32_ONLY      if set, it has no f64
 *   MOCK_FLUSHES       if set, it says that its f32 may flush subnormals
 *   MOCK_LACKS_VARIANT a variant of a primitive, by number, that it declines
 *   MOCK_NO_BATCHES    if set, it lacks the capabilities from solving batches on
 *   MOCK_UNBUILT       a primitive, by number, that it declines once it sees a buffer, as OpenCL
 *                      does when a kernel fails to build
 *   MOCK_BUILD_SECONDS how long it takes to answer for the first such op that is not a gemm
 *   MOCK_LIST_SECONDS  how long listing its devices takes
 *   MOCK_START_SECONDS how long opening a device takes; a fork or an exit meanwhile aborts. It
 *                      creates the file "starting", and ends sooner if there is a file "go"
 *   MOCK_IDLE          if set, primitives take no time, and compute nothing
 *   MOCK_NARROW        if set, it has faster kernels for emulated and tf32, whose guard refuses a
 *                      NaN in a's first element
 *   MOCK_TUNABLE       if set, it lists kernels for tuning: each does as its name says, and the
 *                      default is slow
 *   MOCK_KNOWS_PINNED  if set, it says which memory is pinned, of its first few allocations
 *   MOCK_REPORT        a file for its counters, as JSON, at exit
 *   MOCK_DEVICES       how many devices it lists, of which only one may work at a time
 *   MOCK_BUS           the first device's place on the bus; 1 unless set
 *   MOCK_DOMAIN        that bus's PCI domain
 *
 * A copy of the file is a plugin of its own. For twin.so, MOCK_FLOPS_twin overrides MOCK_FLOPS. */
#include "support/primitives.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

struct work {
    struct work *next;
    enum { COPY, PRIMITIVE, WAIT } kind;
    struct gpublas_copy copy;
    struct gpublas_op op;
    struct gpublas_plugin_queue *awaited;
    long awaited_count;
    bool fails;
};

struct gpublas_plugin_queue {
    struct work *first, *last;
    long queued, done, failed_at;
};

struct gpublas_plugin_event {
    struct gpublas_plugin_queue *queue;
    long count;
    int polls;
};

static struct {
    _Atomic long operations, primitives, downloads, handles;
    _Atomic size_t device_bytes, peak_device_bytes, pinned_bytes;
    size_t uploaded_bytes, downloaded_bytes;
    long submitted, stalls; /* a stall is a primitive that ends with no other queued */
} counters;

static struct gpublas_plugin_queue *_Atomic newest_queue;

static char own_name[32];

__attribute__((constructor)) static void find_own_name(void)
{
    Dl_info info;
    if (!dladdr(own_name, &info))
        abort();
    const char *file = basename(info.dli_fname);
    snprintf(own_name, sizeof own_name, "%.*s", (int)strcspn(file, "."), file);
}

static const char *variable_value(const char *variable)
{
    char own[64];
    snprintf(own, sizeof own, "%s_%s", variable, own_name);
    return getenv(getenv(own) ? own : variable);
}

static double number_in(const char *variable, double fallback)
{
    const char *text = variable_value(variable);
    return text ? strtod(text, NULL) : fallback;
}

enum failure { FAILS_LATE, FAILS_AT_ONCE, FAILS_FOR_GOOD };

static enum failure failure(void) { return (enum failure)number_in("MOCK_FAIL_HOW", FAILS_LATE); }

static bool is_lost(void)
{
    return failure() == FAILS_FOR_GOOD &&
           (double)counters.operations >= number_in("MOCK_FAIL_AT", INFINITY);
}

static bool next_fails(void)
{
    const long operation = ++counters.operations;
    if (operation == (long)number_in("MOCK_CRASH_AT", 0))
        abort();
    while (operation == (long)number_in("MOCK_HANG_AT", 0))
        pause();
    return operation == (long)number_in("MOCK_FAIL_AT", 0) || is_lost();
}

__attribute__((destructor)) static void report(void)
{
    const char *path = variable_value("MOCK_REPORT");
    FILE *file = path ? fopen(path, "w") : NULL;
    if (!file)
        return;
    struct rusage usage = {.ru_maxrss = 0};
    getrusage(RUSAGE_SELF, &usage);
    fprintf(file,
            "{\"operations\": %ld, \"primitives\": %ld, \"handles\": %ld, \"device_bytes\": %zu, "
            "\"pinned_bytes\": %zu, \"downloads\": %ld, \"held_bytes\": %zu, "
            "\"uploaded_bytes\": %zu, \"downloaded_bytes\": %zu, \"stalls\": %ld, "
            "\"resident_bytes\": %ld}\n",
            counters.operations, counters.primitives, counters.handles, counters.peak_device_bytes,
            counters.pinned_bytes, counters.downloads, counters.device_bytes,
            counters.uploaded_bytes, counters.downloaded_bytes, counters.stalls,
            usage.ru_maxrss * 1024);
    fclose(file);
}

static const char *last_error(void) { return "a planted failure"; }

static enum gpublas_status enumerate(int index, struct gpublas_device_info *info)
{
    if (variable_value("MOCK_LIST_SECONDS") && index == 0)
        sleep((unsigned)number_in("MOCK_LIST_SECONDS", 0));
    *info = (struct gpublas_device_info){
        .size = sizeof *info,
        .name = "Mock \"device\"",
        .architecture = "mock_1",
        .memory_bytes = 1 << 30,
        .largest_buffer_bytes = (size_t)number_in("MOCK_LARGEST", 1 << 30),
        .capabilities = (variable_value("MOCK_FLUSHES") ? GPUBLAS_CAN_F32_FTZ : GPUBLAS_CAN_F32) |
                        GPUBLAS_CAN_PANEL_MARGIN |
                        (variable_value("MOCK_NO_BATCHES")
                             ? 0
                             : GPUBLAS_CAN_SOLVE_BATCHES | GPUBLAS_CAN_DIAGONALIZE |
                                   GPUBLAS_CAN_TRSV_AND_SYMV) |
                        (variable_value("MOCK_OVERCOMMITS") ? GPUBLAS_OVERCOMMITS : 0) |
                        (variable_value("MOCK_F32_ONLY") ? 0 : GPUBLAS_CAN_F64)};
    snprintf(info->bus_address, sizeof info->bus_address, "%04x:%02x:00",
             (unsigned short)number_in("MOCK_DOMAIN", 0),
             (unsigned char)(number_in("MOCK_BUS", 1) + index));
    return index < number_in("MOCK_DEVICES", 1) ? GPUBLAS_OK : GPUBLAS_UNAVAILABLE;
}

static atomic_bool is_starting;

static void abort_if_starting(void)
{
    if (is_starting)
        abort();
}

/* As a GPU driver does, it registers its handlers part of the way through. */
static void start_slowly(double seconds)
{
    is_starting = true;
    atexit(abort_if_starting);
    pthread_atfork(NULL, abort_if_starting, NULL);
    close(creat("starting", 0600));
    for (int i = 0; i < 200 * seconds && access("go", F_OK) != 0; i++)
        usleep(5000);
    is_starting = false;
}

static enum gpublas_status open_device(int index, struct gpublas_plugin_device **device)
{
    (void)index;
    *device = NULL;
    if (variable_value("MOCK_START_SECONDS"))
        start_slowly(number_in("MOCK_START_SECONDS", 0));
    return next_fails() ? GPUBLAS_DEVICE_FAULT : GPUBLAS_OK;
}

static enum gpublas_status close_device(struct gpublas_plugin_device *device)
{
    (void)device;
    return GPUBLAS_OK;
}

/* A buffer's size is kept in front of it. */
enum { HEADER = 256 };

/* AddressSanitizer would spend a third of a short test on marking the link's memory. So large
 * pinned memory is mapped, and a page that faults follows it. */
static bool is_mapped(size_t bytes, bool pinned) { return pinned && bytes >= (size_t)64 << 20; }

static char *map_block(size_t bytes)
{
    const size_t page = getpagesize();
    char *pages = mmap(NULL, bytes + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages, bytes + page, PROT_READ | PROT_WRITE) != 0)
        abort();
    return pages + page - HEADER;
}

static struct {
    uintptr_t start, bytes;
} first_pinned[8];
static atomic_int pinned_count;

static int is_pinned(struct gpublas_plugin_device *device, const void *host, size_t bytes)
{
    (void)device;
    for (int i = 0; i < 8; i++)
        if (bytes <= first_pinned[i].bytes &&
            (uintptr_t)host - first_pinned[i].start <= first_pinned[i].bytes - bytes)
            return 1;
    return 0;
}

static enum gpublas_status alloc(struct gpublas_plugin_device *device,
                                 enum gpublas_memory_kind kind, size_t bytes,
                                 struct gpublas_memory *memory)
{
    (void)device;
    const bool pinned = kind == GPUBLAS_MEMORY_PINNED;
    if (next_fails())
        return is_lost() ? GPUBLAS_DEVICE_FAULT : GPUBLAS_OUT_OF_MEMORY;
    if (!pinned && (double)counters.operations >= number_in("MOCK_MEMORY_FROM", 0) &&
        (double)(counters.device_bytes + bytes) > number_in("MOCK_MEMORY", 1e12))
        return GPUBLAS_OUT_OF_MEMORY;
    char *block = is_mapped(bytes, pinned) ? map_block(bytes) : malloc(HEADER + bytes);
    if (!block)
        return GPUBLAS_OUT_OF_MEMORY;
    memcpy(block, &bytes, sizeof bytes);
    *memory = (struct gpublas_memory){block + HEADER, pinned ? block + HEADER : NULL};
    if (!pinned)
        memset(memory->buffer, 0xff, bytes);
    const int index = pinned && variable_value("MOCK_KNOWS_PINNED") ? pinned_count++ : 8;
    if (index < 8) {
        first_pinned[index].start = (uintptr_t)memory->host;
        first_pinned[index].bytes = bytes;
    }
    counters.handles++;
    *(pinned ? &counters.pinned_bytes : &counters.device_bytes) += bytes;
    if (counters.device_bytes > counters.peak_device_bytes)
        counters.peak_device_bytes = counters.device_bytes;
    return GPUBLAS_OK;
}

static enum gpublas_status free_handle(void *handle)
{
    counters.handles--;
    free(handle);
    return GPUBLAS_OK;
}

static enum gpublas_status free_memory(struct gpublas_plugin_device *device,
                                       struct gpublas_memory memory)
{
    (void)device;
    size_t *block = (size_t *)((char *)memory.buffer - HEADER);
    *(memory.host ? &counters.pinned_bytes : &counters.device_bytes) -= *block;
    if (!is_mapped(*block, memory.host))
        return free_handle(block);
    const size_t page = getpagesize();
    munmap((char *)memory.buffer - page, *block + 2 * page);
    return free_handle(NULL);
}

static void require_within(const void *buffer, size_t bytes)
{
    if (bytes > *(const size_t *)((const char *)buffer - HEADER))
        abort();
}

static void *new_handle(size_t bytes)
{
    void *handle = calloc(1, bytes);
    if (!handle)
        abort();
    counters.handles++;
    return handle;
}

static enum gpublas_status queue_new(struct gpublas_plugin_device *device,
                                     struct gpublas_plugin_queue **queue)
{
    (void)device;
    if (next_fails())
        return GPUBLAS_DEVICE_FAULT;
    *queue = new_handle(sizeof **queue);
    return GPUBLAS_OK;
}

static enum gpublas_status queue_free(struct gpublas_plugin_queue *queue)
{
    newest_queue = NULL;
    return free_handle(queue);
}

static enum gpublas_status enqueue(struct gpublas_plugin_queue *queue, struct work work)
{
    work.fails |= next_fails();
    if (work.fails && failure() != FAILS_LATE)
        return GPUBLAS_DEVICE_FAULT;
    struct work *queued = new_handle(sizeof work);
    *queued = work;
    if (work.kind == PRIMITIVE) {
        counters.submitted++;
        newest_queue = queue;
    }
    *(queue->first ? &queue->last->next : &queue->first) = queued;
    queue->last = queued;
    queue->queued++;
    return GPUBLAS_OK;
}

static void run_copy(const struct gpublas_copy *copy, bool spoil)
{
    *(copy->direction == GPUBLAS_UPLOAD ? &counters.uploaded_bytes : &counters.downloaded_bytes) +=
        copy->width * copy->height;
    for (size_t line = 0; line < copy->height; line++) {
        char *host = (char *)copy->host + line * copy->host_pitch;
        char *device = (char *)copy->buffer + copy->offset + line * copy->pitch;
        char *to = copy->direction == GPUBLAS_UPLOAD ? device : host;
        if (spoil)
            memset(to, 0x55, copy->width);
        else
            memcpy(to, to == host ? device : host, copy->width);
    }
}

static void go_wrong(const struct gpublas_op *op)
{
    const double error = number_in("MOCK_WRONG_BY", 0);
    const int64_t side = error != 0 ? 1 : 128;
    struct gpublas_view c = op->c;
    c.offset += (op->batch - 1) * c.batch_stride;
    for (int64_t j = c.columns > side ? c.columns - side : 0; j < c.columns; j++)
        for (int64_t i = c.rows > side ? c.rows - side : 0; i < c.rows; i++)
            if (view_stores(&c, i, j))
                view_set(&c, i, j, error != 0 ? view_get(&c, i, j) + error : 0);
}

static void run_primitive(const struct gpublas_op *op, bool spoil)
{
    counters.stalls += ++counters.primitives == counters.submitted;
    if (op->verdict && isnan((double)view_get(&op->a, 0, 0)))
        *(uint32_t *)op->verdict = GPUBLAS_FELL_BACK_NOT_FINITE;
    primitive_run(*op, spoil);
    if (counters.primitives == (long)number_in("MOCK_WRONG_AT", 0))
        go_wrong(op);
}

static void run_until(struct gpublas_plugin_queue *queue, long count)
{
    while (queue->done < count) {
        struct work *work = queue->first;
        if (work->kind == COPY)
            run_copy(&work->copy, work->fails);
        else if (work->kind == PRIMITIVE)
            run_primitive(&work->op, work->fails);
        else
            run_until(work->awaited, work->awaited_count);
        queue->done++;
        if (work->fails)
            queue->failed_at = queue->done;
        queue->first = work->next;
        free_handle(work);
    }
}

static enum gpublas_status copy2d(struct gpublas_plugin_queue *queue,
                                  const struct gpublas_copy *copy)
{
    if (copy->height > 0)
        require_within(copy->buffer, copy->offset + (copy->height - 1) * copy->pitch + copy->width);
    const bool fails = copy->direction == GPUBLAS_DOWNLOAD &&
                       ++counters.downloads == (long)number_in("MOCK_FAIL_DOWN", 0);
    return enqueue(queue, (struct work){.kind = COPY, .copy = *copy, .fails = fails});
}

static enum gpublas_status record(struct gpublas_plugin_queue *queue,
                                  struct gpublas_plugin_event **event)
{
    if (next_fails())
        return GPUBLAS_DEVICE_FAULT;
    if (!*event)
        *event = new_handle(sizeof **event);
    **event = (struct gpublas_plugin_event){queue, queue->queued, 0};
    return GPUBLAS_OK;
}

static enum gpublas_status wait_for(struct gpublas_plugin_queue *queue,
                                    struct gpublas_plugin_event *event)
{
    return enqueue(
        queue, (struct work){.kind = WAIT, .awaited = event->queue, .awaited_count = event->count});
}

static bool awaits_primitive(const struct gpublas_plugin_event *event)
{
    const struct work *work = event->queue->first;
    for (long place = event->queue->done; place < event->count; place++, work = work->next)
        if (work->kind == PRIMITIVE)
            return true;
    return false;
}

static enum gpublas_status sync_event(struct gpublas_plugin_event *event, int block)
{
    if (is_lost())
        return GPUBLAS_DEVICE_FAULT;
    if (!block && event->queue->done < event->count &&
        (event->polls++ < number_in("MOCK_POLLS", 2) ||
         (number_in("MOCK_SLOW_KERNELS", 0) && awaits_primitive(event))))
        return GPUBLAS_PENDING;
    if (number_in("MOCK_NEWEST_FIRST", 0) && newest_queue && awaits_primitive(event))
        run_until(newest_queue, newest_queue->queued);
    run_until(event->queue, event->count);
    const long failed_at = event->queue->failed_at;
    return failed_at && failed_at <= event->count ? GPUBLAS_DEVICE_FAULT : GPUBLAS_OK;
}

static enum gpublas_status event_free(struct gpublas_plugin_event *event)
{
    return free_handle(event);
}

static bool has_kernel_for(const struct gpublas_op *op)
{
    static atomic_bool has_built;
    if (op->variant == number_in("MOCK_LACKS_VARIANT", -1))
        return false;
    /* As a real plugin, it leaves a large triangle's product with one column to the core. */
    if (op->variant == GPUBLAS_TRI_MULTIPLY && op->a.rows > GPUBLAS_TRI_ORDER &&
        (op->a.below >= GPUBLAS_TRI_ORDER || op->a.above >= GPUBLAS_TRI_ORDER))
        return false;
    if (!op->a.buffer && !op->c.buffer)
        return true;
    if (op->primitive != GPUBLAS_GEMM && !atomic_exchange(&has_built, true))
        sleep((unsigned)number_in("MOCK_BUILD_SECONDS", 0));
    return op->primitive != number_in("MOCK_UNBUILT", -1);
}

static enum gpublas_status supports(struct gpublas_plugin_device *device,
                                    const struct gpublas_op *op, struct gpublas_offer *offer)
{
    (void)device;
    const bool flushes = variable_value("MOCK_FLUSHES") && !gpublas_type_is_double(op->a.type) &&
                         !gpublas_type_is_double(op->c.type);
    if (!primitive_is_legal(op, !variable_value("MOCK_NO_BATCHES")) ||
        (op->precision == GPUBLAS_FTZ && !variable_value("MOCK_FLUSHES")) ||
        (flushes && op->primitive == GPUBLAS_GEMM && op->precision != GPUBLAS_FTZ))
        abort();
    /* As a driver that has yet to load the kernel. */
    if (is_lost())
        return GPUBLAS_DEVICE_FAULT;
    if (!has_kernel_for(op) || (op->kernel && strncmp(op->kernel, "mock", strlen("mock")) != 0))
        return GPUBLAS_UNSUPPORTED;
    const bool is_narrow = op->precision == GPUBLAS_EMULATED || op->precision == GPUBLAS_TF32;
    const double m = (double)op->c.rows, n = (double)op->c.columns, k = (double)op->a.columns;
    if (op->a.type == GPUBLAS_I8 || (is_narrow && (!variable_value("MOCK_NARROW") || k < 64)))
        return GPUBLAS_UNSUPPORTED;
    snprintf(offer->kernel, sizeof offer->kernel, "%s", op->kernel ? op->kernel : "mock_default");
    offer->seconds = 2 * (double)op->batch * (is_narrow ? m * n / 4 + 16 * (m + n) : m * n) * k /
                     number_in("MOCK_FLOPS", 50e12);
    if (op->primitive == GPUBLAS_PANEL && op->precision != GPUBLAS_REPRODUCIBLE)
        offer->seconds += 1e-9 * number_in("MOCK_PANEL_NANOSECONDS", 0);
    offer->scratch_bytes = is_narrow ? (size_t)(4 * (m + n) * k) : 0;
    offer->share = op->primitive == GPUBLAS_PANEL ? 0.125 : 0;
    return GPUBLAS_OK;
}

static bool is_named(const struct gpublas_op *op, const char *kernel)
{
    return op->kernel && strcmp(op->kernel, kernel) == 0;
}

static enum gpublas_status submit(struct gpublas_plugin_queue *queue, const struct gpublas_op *op)
{
    if (!op->c.structure)
        require_within(op->c.buffer, view_bytes(&op->c));
    struct work work = {.kind = PRIMITIVE, .op = *op, .fails = is_named(op, "mock_faults")};
    if (is_named(op, "mock_crashes"))
        abort();
    if (is_named(op, "mock_cannot_launch"))
        return GPUBLAS_UNSUPPORTED;
    if (is_named(op, "mock_default") && variable_value("MOCK_TUNABLE"))
        usleep(20000);
    if (variable_value("MOCK_IDLE"))
        return GPUBLAS_OK;
    /* No tuner reads the results that it times, and they would take long here. */
    if ((is_named(op, "mock_misses_edges") && op->c.rows % 2) ||
        (is_named(op, "mock_fails_without_scratch") && op->scratch_allowance == 0) ||
        (variable_value("MOCK_TUNABLE") && op->c.rows * op->c.columns >= INT64_C(512) * 512))
        return GPUBLAS_OK;
    const enum gpublas_status status = enqueue(queue, work);
    if (number_in("MOCK_EAGER", 0))
        run_until(queue, queue->queued);
    return status;
}

static const char *candidate(struct gpublas_plugin_device *device, const struct gpublas_op *op,
                             int index)
{
    static const char *const names[] = {
        "unknown",     "mock_cannot_launch", "mock_misses_edges", "mock_fails_without_scratch",
        "mock_faults", "mock_crashes",       "mock_quick",        NULL};
    (void)device;
    (void)op;
    return names[index];
}

const struct gpublas_plugin *gpublas_plugin_v1(const struct gpublas_core *core)
{
    (void)core;
    /* It ends where the required functions do. */
    static struct gpublas_plugin table = {offsetof(struct gpublas_plugin, open_in),
                                          last_error,
                                          enumerate,
                                          open_device,
                                          close_device,
                                          alloc,
                                          free_memory,
                                          queue_new,
                                          queue_free,
                                          copy2d,
                                          record,
                                          wait_for,
                                          sync_event,
                                          event_free,
                                          supports,
                                          .submit = submit,
                                          .candidate = candidate,
                                          .is_pinned = is_pinned};
    if (variable_value("MOCK_TUNABLE") || variable_value("MOCK_KNOWS_PINNED"))
        table.size = sizeof table;
    return &table;
}
