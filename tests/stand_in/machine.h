/* What the stand-ins for HIP's runtime and CUDA's driver share: memory, streams, events and
 * modules.
 *
 * Arguments are checked, and every object must be of the chip that a call is for. Queued work waits
 * until something that depends on it is waited for, so a missing dependency gives a wrong answer.
 * Any thread may call. With STAND_IN_FAIL_AT=N in the environment the Nth call fails, and a file
 * that STAND_IN_REPORT names gets, at exit, the numbers of calls, launches and objects left, and
 * the largest allocation on the device. More variables describe the GPU:
 *
 *   STAND_IN_INTEGRATED, STAND_IN_WATCHDOG  if 1, it has that attribute
 *   STAND_IN_KILOHERTZ   the clock that it claims
 *   STAND_IN_FREE_BYTES  the memory that it says is free. As if it paged, more can be allocated
 *   STAND_IN_LOAD_ERROR  what loading any code gives
 *   STAND_IN_HIDES_MEMORY  device memory is mapped apart, and only queued work can touch it
 *   STAND_IN_BROKEN      a kernel whose name has this leaves out its last block */
#ifndef GPUBLAS_TESTS_STAND_IN_MACHINE_H
#define GPUBLAS_TESTS_STAND_IN_MACHINE_H

#include "stand_in/executor.h"

/* Both vendors number these alike. */
enum outcome {
    SUCCEEDED = 0,
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    INVALID_CONTEXT = 201,
    NO_BINARY = 209,
    INVALID_HANDLE = 400,
    NOT_FOUND = 500,
    NOT_READY = 600,
    LAUNCH_FAILED = 719,
};

enum { MACHINE_MEMORY_BYTES = 1 << 30 };

/* The number in a variable, if that is set. */
long setting(const char *variable, long otherwise);

struct rectangle {
    void *to;
    size_t to_pitch;
    const void *from;
    size_t from_pitch, width, height;
    bool is_upload;
};

struct grid {
    unsigned blocks[3], threads[3], shared_bytes;
    bool is_cooperative;
};

/* For a test that fails a later call. */
__attribute__((visibility("default"))) int stand_in_calls(void);

/* A NULL chip gives INVALID_CONTEXT, and a NULL stream is the chip's default one. `handle` is of
 * the kind that starts the function's name. */

enum outcome memory_new(const struct chip *chip, void **memory, size_t bytes, bool is_pinned);
enum outcome memory_new_managed(const struct chip *chip, void **memory, size_t bytes);
enum outcome memory_free(const struct chip *chip, void *memory, bool is_pinned);
enum outcome memory_register(const struct chip *chip, void *memory, size_t bytes);
enum outcome memory_unregister(const struct chip *chip, void *memory);

struct allocation {
    const struct chip *owner;
    void *start;
    size_t bytes;
    bool is_pinned, is_managed;
};

enum outcome memory_find(const struct chip *chip, struct allocation *found, const void *address);
/* The same without a chip, and it never fails. Ordinary memory has no owner. */
struct allocation memory_describe(const void *address);

enum outcome stream_new(const struct chip *chip, void **stream);
enum outcome stream_free(const struct chip *chip, void *handle);
/* NULL if there is no such stream. */
const struct chip *stream_chip(const struct chip *chip, void *handle);
enum outcome stream_copy(const struct chip *chip, void *handle, struct rectangle copy);
enum outcome stream_launch(const struct chip *chip, void *handle, void *function, struct grid grid,
                           void **arguments);
enum outcome stream_wait(const struct chip *chip, void *handle, void *event);
enum outcome stream_finish(const struct chip *chip, void *handle);

enum outcome event_new(const struct chip *chip, void **event);
enum outcome event_free(const struct chip *chip, void *handle);
enum outcome event_record(const struct chip *chip, void *handle, void *stream_handle);
/* Without `blocks`, unfinished work is NOT_READY, and is done by the next time. */
enum outcome event_finish(const struct chip *chip, void *handle, bool blocks);

enum outcome module_load(const struct chip *chip, void **module, const void *code);
enum outcome module_unload(const struct chip *chip, void *handle);
enum outcome module_function(const struct chip *chip, void **function, void *handle,
                             const char *name);

#endif
