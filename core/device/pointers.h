/* Whether a program's pointer is to a GPU's memory. This asks only a GPU driver that the program
 * has loaded for itself, and never initialises one. It needs no plugin. */
#ifndef GPUBLAS_DEVICE_POINTERS_H
#define GPUBLAS_DEVICE_POINTERS_H

#include "base/common.h"

#include <stdatomic.h>

/* Until this is set, every pointer is to host memory. */
extern __attribute__((visibility("hidden"))) atomic_bool program_has_gpu_driver;

/* Says that a library is being loaded or linked, by its path or soname, which may be NULL.
 * Returns whether it is a GPU driver that is new to us. */
bool pointers_note_library(const char *name);

/* Says where the program's static data lies. */
void pointers_note_program(uintptr_t start, uintptr_t end);

struct location {
    const char *plugin; /* NULL for host memory, pinned or not */
    int ordinal;
    void *context;   /* NULL if the memory belongs to no one context */
    bool is_managed; /* so the CPU can use it too */
};

/* Whether any of these words is a pointer to a GPU's memory. Bit i of `mask` chooses words[i],
 * and at most ARRAY_LIMIT are set. */
enum { ARRAY_LIMIT = 8 };
bool any_is_on_gpu(const int64_t *words, uint32_t mask);

struct location location_of(const void *pointer);

/* Waits for the work in this thread's default stream, of the driver that has that memory. */
void finish_default_stream(struct location location);

#endif
