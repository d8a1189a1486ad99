#include "stand_in/machine.h"

#include "stand_in/fibres.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ARGUMENT_LIMIT_BYTES = 512, ENTRY_LIMIT = 16, SOILED_BYTES = 8 << 20 };

enum kind { DEVICE_MEMORY, PINNED_MEMORY, STREAM, DEFAULT_STREAM, CLOSED_STREAM, EVENT, MODULE };

/* The first `count` pieces of a stream's work. */
struct moment {
    struct object *stream;
    long count;
};

struct function {
    struct program *program;
    void *kernel;
};

/* A wait, a copy or a launch. */
struct work {
    struct work *next;
    struct moment awaited;
    struct rectangle copy;
    struct function function;
    struct grid grid;
    _Alignas(16) char arguments[PARAMETER_COUNT][ARGUMENT_LIMIT_BYTES];
};

struct object {
    struct object *next;
    enum kind kind;
    const struct chip *chip;
    union {
        struct {
            char *start;
            size_t bytes;
            bool is_mapped, is_managed, is_registered;
        };
        struct {
            struct work *first, *last;
            long queued, done;
        };
        struct moment recorded;
        struct {
            struct program program;
            struct function functions[ENTRY_LIMIT];
        };
    };
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct object *objects;
static long calls, launches;
static size_t largest_bytes;

long setting(const char *variable, long otherwise)
{
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : otherwise;
}

int stand_in_calls(void) { return (int)calls; }

static enum outcome enter(const struct chip *chip)
{
    pthread_mutex_lock(&lock);
    calls++;
    return !chip                                     ? INVALID_CONTEXT
           : setting("STAND_IN_FAIL_AT", 0) == calls ? LAUNCH_FAILED
                                                     : SUCCEEDED;
}

static void leave(const enum outcome *entered)
{
    (void)entered;
    pthread_mutex_unlock(&lock);
}

#define REQUIRE(condition, otherwise)                                                              \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return otherwise;                                                                      \
    } while (0)

/* Holds the lock until the function returns. */
#define ENTER(chip)                                                                                \
    __attribute__((cleanup(leave))) const enum outcome entered = enter(chip);                      \
    REQUIRE(entered == SUCCEEDED, entered)

__attribute__((destructor)) static void write_report(void)
{
    const char *path = getenv("STAND_IN_REPORT");
    FILE *file = path && calls ? fopen(path, "w") : NULL;
    int left = 0;
    if (!file)
        return;
    for (const struct object *object = objects; object; object = object->next)
        left += object->kind != DEFAULT_STREAM && object->kind != CLOSED_STREAM;
    fprintf(file, "{\"calls\": %ld, \"launches\": %ld, \"objects\": %d, \"largest_bytes\": %zu}\n",
            calls, launches, left, largest_bytes);
    fclose(file);
}

static void *zeroed(size_t bytes)
{
    void *memory = calloc(1, bytes);
    if (!memory)
        kernel_fault("out of host memory");
    return memory;
}

static struct object *object_new(const struct chip *chip, enum kind kind)
{
    struct object *object = zeroed(sizeof *object);
    object->next = objects;
    object->kind = kind;
    object->chip = chip;
    return objects = object;
}

static void object_free(struct object *object)
{
    struct object **link = &objects;
    while (*link && *link != object)
        link = &(*link)->next;
    *link = object->next;
    free(object);
}

/* With a NULL chip, of any. */
static struct object *object_at(const struct chip *chip, const void *handle, enum kind kind)
{
    struct object *object = objects;
    while (object && object != handle)
        object = object->next;
    return object && object->kind == kind && (!chip || object->chip == chip) ? object : NULL;
}

/* ---- Work */

static void reach(struct moment moment);

static void protect_hidden_memory(int protection)
{
    for (const struct object *object = objects; object; object = object->next)
        if (object->kind == DEVICE_MEMORY && object->is_mapped && !object->is_managed &&
            mprotect(object->start, object->bytes, protection) != 0)
            kernel_fault("mprotect has failed");
}

static void perform(struct work *work)
{
    const struct rectangle *copy = &work->copy;
    void *arguments[PARAMETER_COUNT];
    reach(work->awaited);
    protect_hidden_memory(PROT_READ | PROT_WRITE);
    for (size_t line = 0; line < copy->height; line++)
        memcpy((char *)copy->to + line * copy->to_pitch,
               (const char *)copy->from + line * copy->from_pitch, copy->width);
    for (int i = 0; i < PARAMETER_COUNT; i++)
        arguments[i] = work->arguments[i];
    if (work->function.kernel)
        program_run(work->function.program, work->function.kernel, work->grid.blocks[0],
                    work->grid.threads[0], work->grid.is_cooperative, arguments);
    protect_hidden_memory(PROT_NONE);
}

static bool is_reached(struct moment moment)
{
    return !moment.stream || moment.stream->done >= moment.count;
}

static void reach(struct moment moment)
{
    while (!is_reached(moment)) {
        struct work *work = moment.stream->first;
        perform(work);
        moment.stream->first = work->next;
        moment.stream->done++;
        free(work);
    }
}

static struct moment end_of(struct object *stream)
{
    return (struct moment){stream, stream->queued};
}

static void finish_everything(void)
{
    for (struct object *object = objects; object; object = object->next)
        if (object->kind == STREAM || object->kind == DEFAULT_STREAM ||
            object->kind == CLOSED_STREAM)
            reach(end_of(object));
}

static struct work *work_new(struct object *stream)
{
    struct work *work = zeroed(sizeof *work);
    *(stream->first ? &stream->last->next : &stream->first) = work;
    stream->queued++;
    return stream->last = work;
}

/* ---- Memory */

/* With a NULL chip, of any. Pinned memory is of all. */
static struct object *memory_around(const struct chip *chip, enum kind kind, const void *first,
                                    size_t bytes)
{
    for (struct object *object = objects; object; object = object->next)
        if (object->kind == kind && (!chip || kind == PINNED_MEMORY || object->chip == chip) &&
            bytes <= object->bytes &&
            (uintptr_t)first - (uintptr_t)object->start <= object->bytes - bytes)
            return object;
    return NULL;
}

static bool is_reachable(const struct chip *chip, const void *first, size_t bytes)
{
    return memory_around(chip, DEVICE_MEMORY, first, bytes) ||
           memory_around(chip, PINNED_MEMORY, first, bytes);
}

static enum outcome allocate(const struct chip *chip, void **memory, size_t bytes, enum kind kind,
                             bool is_managed)
{
    ENTER(chip);
    const bool is_mapped = is_managed || (kind == DEVICE_MEMORY && getenv("STAND_IN_HIDES_MEMORY"));
    REQUIRE(bytes > 0, INVALID_VALUE);
    REQUIRE(bytes <= MACHINE_MEMORY_BYTES, OUT_OF_MEMORY);
    if (is_mapped)
        *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(is_mapped ? *memory != MAP_FAILED : posix_memalign(memory, 256, bytes) == 0,
            OUT_OF_MEMORY);
    /* New memory holds NaN, as far as is cheap. */
    memset(*memory, 0xff, kind == PINNED_MEMORY ? 0 : bytes < SOILED_BYTES ? bytes : SOILED_BYTES);
    struct object *object = object_new(chip, kind);
    object->start = *memory;
    object->bytes = bytes;
    largest_bytes = kind == DEVICE_MEMORY && bytes > largest_bytes ? bytes : largest_bytes;
    object->is_mapped = is_mapped;
    object->is_managed = is_managed;
    protect_hidden_memory(PROT_NONE);
    return SUCCEEDED;
}

enum outcome memory_new(const struct chip *chip, void **memory, size_t bytes, bool is_pinned)
{
    return allocate(chip, memory, bytes, is_pinned ? PINNED_MEMORY : DEVICE_MEMORY, false);
}

enum outcome memory_new_managed(const struct chip *chip, void **memory, size_t bytes)
{
    return allocate(chip, memory, bytes, DEVICE_MEMORY, true);
}

enum outcome memory_free(const struct chip *chip, void *memory, bool is_pinned)
{
    ENTER(chip);
    struct object *object =
        memory_around(chip, is_pinned ? PINNED_MEMORY : DEVICE_MEMORY, memory, 1);
    REQUIRE(object && object->start == memory && !object->is_registered, INVALID_VALUE);
    finish_everything();
    if (object->is_mapped)
        munmap(memory, object->bytes);
    else
        free(memory);
    object_free(object);
    return SUCCEEDED;
}

enum outcome memory_register(const struct chip *chip, void *memory, size_t bytes)
{
    ENTER(chip);
    REQUIRE(bytes > 0 && !is_reachable(chip, memory, 1), INVALID_VALUE);
    REQUIRE(bytes <= MACHINE_MEMORY_BYTES, OUT_OF_MEMORY);
    struct object *object = object_new(chip, PINNED_MEMORY);
    object->start = memory;
    object->bytes = bytes;
    object->is_registered = true;
    return SUCCEEDED;
}

enum outcome memory_unregister(const struct chip *chip, void *memory)
{
    ENTER(chip);
    struct object *object = memory_around(chip, PINNED_MEMORY, memory, 1);
    REQUIRE(object && object->start == memory && object->is_registered, INVALID_VALUE);
    finish_everything();
    object_free(object);
    return SUCCEEDED;
}

static struct allocation allocation_at(const void *address)
{
    const struct object *object = memory_around(NULL, DEVICE_MEMORY, address, 1);
    object = object ? object : memory_around(NULL, PINNED_MEMORY, address, 1);
    return object ? (struct allocation){object->chip, object->start, object->bytes,
                                        object->kind == PINNED_MEMORY, object->is_managed}
                  : (struct allocation){0};
}

enum outcome memory_find(const struct chip *chip, struct allocation *found, const void *address)
{
    ENTER(chip);
    REQUIRE(allocation_at(address).owner, INVALID_VALUE);
    *found = allocation_at(address);
    return SUCCEEDED;
}

struct allocation memory_describe(const void *address)
{
    pthread_mutex_lock(&lock);
    const struct allocation found = allocation_at(address);
    pthread_mutex_unlock(&lock);
    return found;
}

/* ---- Streams */

static struct object *stream_at(const struct chip *chip, const void *handle)
{
    if (handle)
        return object_at(chip, handle, STREAM);
    for (struct object *object = objects; object; object = object->next)
        if (object->kind == DEFAULT_STREAM && object->chip == chip)
            return object;
    return object_new(chip, DEFAULT_STREAM);
}

/* As ENTER, and declares `stream`. */
#define ENTER_STREAM(chip, handle)                                                                 \
    ENTER(chip);                                                                                   \
    struct object *stream = stream_at(chip, handle);                                               \
    REQUIRE(stream, INVALID_HANDLE)

enum outcome stream_new(const struct chip *chip, void **stream)
{
    ENTER(chip);
    *stream = object_new(chip, STREAM);
    return SUCCEEDED;
}

/* Its work and its events outlive it. */
enum outcome stream_free(const struct chip *chip, void *handle)
{
    ENTER_STREAM(chip, handle);
    REQUIRE(handle, INVALID_HANDLE);
    stream->kind = CLOSED_STREAM;
    return SUCCEEDED;
}

const struct chip *stream_chip(const struct chip *chip, void *handle)
{
    pthread_mutex_lock(&lock);
    const struct object *stream = object_at(NULL, handle, STREAM);
    pthread_mutex_unlock(&lock);
    return !handle ? chip : stream ? stream->chip : NULL;
}

enum outcome stream_copy(const struct chip *chip, void *handle, struct rectangle copy)
{
    ENTER_STREAM(chip, handle);
    if (copy.width == 0 || copy.height == 0)
        return SUCCEEDED;
    const void *device = copy.is_upload ? copy.to : copy.from;
    const void *host = copy.is_upload ? copy.from : copy.to;
    const size_t pitch = copy.is_upload ? copy.to_pitch : copy.from_pitch;
    REQUIRE(copy.width <= copy.to_pitch && copy.width <= copy.from_pitch, INVALID_VALUE);
    REQUIRE(is_reachable(chip, device, (copy.height - 1) * pitch + copy.width), INVALID_VALUE);
    REQUIRE(host && !memory_around(chip, DEVICE_MEMORY, host, 1), INVALID_VALUE);
    work_new(stream)->copy = copy;
    return SUCCEEDED;
}

static bool is_function(const struct chip *chip, const struct function *function)
{
    for (const struct object *object = objects; object; object = object->next)
        for (int i = 0; i < ENTRY_LIMIT && object->kind == MODULE && object->chip == chip; i++)
            if (function == &object->functions[i])
                return true;
    return false;
}

/* Twins have one dimension, and no dynamic shared memory. */
static bool is_legal(struct grid grid)
{
    return grid.blocks[0] > 0 && grid.blocks[0] <= INT32_MAX && grid.threads[0] > 0 &&
           grid.threads[0] <= THREAD_LIMIT && grid.blocks[1] == 1 && grid.blocks[2] == 1 &&
           grid.threads[1] == 1 && grid.threads[2] == 1 && grid.shared_bytes == 0;
}

enum outcome stream_launch(const struct chip *chip, void *handle, void *function, struct grid grid,
                           void **arguments)
{
    ENTER_STREAM(chip, handle);
    REQUIRE(is_function(chip, function), INVALID_HANDLE);
    REQUIRE(is_legal(grid) && arguments, INVALID_VALUE);
    for (int i = 0; i < POINTER_PARAMETERS; i++) {
        const void *pointer = *(void **)arguments[i];
        REQUIRE(!pointer || is_reachable(chip, pointer, 0), INVALID_VALUE);
    }
    struct work *work = work_new(stream);
    work->function = *(struct function *)function;
    work->grid = grid;
    launches++;
    for (int i = 0; i < PARAMETER_COUNT; i++) {
        const size_t bytes = work->function.program->twin->parameter_bytes[i];
        if (bytes > ARGUMENT_LIMIT_BYTES)
            kernel_fault("a kernel's argument has outgrown ARGUMENT_LIMIT_BYTES");
        memcpy(work->arguments[i], arguments[i], bytes);
    }
    return SUCCEEDED;
}

enum outcome stream_wait(const struct chip *chip, void *handle, void *event)
{
    ENTER_STREAM(chip, handle);
    const struct object *awaited = object_at(NULL, event, EVENT);
    REQUIRE(awaited, INVALID_HANDLE);
    work_new(stream)->awaited = awaited->recorded;
    return SUCCEEDED;
}

enum outcome stream_finish(const struct chip *chip, void *handle)
{
    ENTER_STREAM(chip, handle);
    reach(end_of(stream));
    return SUCCEEDED;
}

/* ---- Events */

enum outcome event_new(const struct chip *chip, void **event)
{
    ENTER(chip);
    *event = object_new(chip, EVENT);
    return SUCCEEDED;
}

enum outcome event_free(const struct chip *chip, void *handle)
{
    ENTER(chip);
    struct object *event = object_at(chip, handle, EVENT);
    REQUIRE(event, INVALID_HANDLE);
    object_free(event);
    return SUCCEEDED;
}

enum outcome event_record(const struct chip *chip, void *handle, void *stream_handle)
{
    ENTER_STREAM(chip, stream_handle);
    struct object *event = object_at(chip, handle, EVENT);
    REQUIRE(event, INVALID_HANDLE);
    event->recorded = end_of(stream);
    return SUCCEEDED;
}

enum outcome event_finish(const struct chip *chip, void *handle, bool blocks)
{
    ENTER(chip);
    const struct object *event = object_at(chip, handle, EVENT);
    REQUIRE(event, INVALID_HANDLE);
    const bool was_reached = is_reached(event->recorded);
    reach(event->recorded);
    return blocks || was_reached ? SUCCEEDED : NOT_READY;
}

/* ---- Modules */

enum outcome module_load(const struct chip *chip, void **module, const void *code)
{
    ENTER(chip);
    struct program program;
    const enum outcome refusal = (enum outcome)setting("STAND_IN_LOAD_ERROR", SUCCEEDED);
    REQUIRE(refusal == SUCCEEDED, refusal);
    REQUIRE(code && program_load(&program, chip, code), NO_BINARY);
    struct object *object = *module = object_new(chip, MODULE);
    object->program = program;
    return SUCCEEDED;
}

enum outcome module_unload(const struct chip *chip, void *handle)
{
    ENTER(chip);
    struct object *module = object_at(chip, handle, MODULE);
    REQUIRE(module, INVALID_HANDLE);
    finish_everything();
    dlclose(module->program.library);
    object_free(module);
    return SUCCEEDED;
}

enum outcome module_function(const struct chip *chip, void **function, void *handle,
                             const char *name)
{
    ENTER(chip);
    struct object *module = object_at(chip, handle, MODULE);
    REQUIRE(module, INVALID_HANDLE);
    void *kernel = dlsym(module->program.library, name);
    for (int i = 0; i < ENTRY_LIMIT && kernel; i++)
        if (!module->functions[i].kernel || module->functions[i].kernel == kernel) {
            module->functions[i] = (struct function){&module->program, kernel};
            *function = &module->functions[i];
            return SUCCEEDED;
        }
    return NOT_FOUND;
}
