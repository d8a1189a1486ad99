/* Runs the threads of a block on one CPU thread, each on a stack of its own. Only one block may run
 * at a time. */
#ifndef GPUBLAS_TESTS_STAND_IN_FIBRES_H
#define GPUBLAS_TESTS_STAND_IN_FIBRES_H

#include <stdbool.h>

enum { THREAD_LIMIT = 1024, WAVE_LIMIT = 64 };

/* Of all the blocks that have begun and not ended. */
enum { RESIDENT_THREAD_LIMIT = 4096 };

struct block {
    int threads, wave_size;
    /* Each wave runs alone from barrier to barrier, so that a missing one shows. This says which
     * end of the block goes first. */
    bool runs_backward;
    void (*body)(void);
    int *running; /* gets the index of each thread as it resumes */
    int slot;     /* among the resident blocks */
};

/* Returns true once it has ended, or false at a grid_barrier, from which another call goes on. */
bool block_run(const struct block *block);

/* The rest are for the body. */

void block_barrier(void);
void grid_barrier(void);

/* Once all of the wave's lanes have come, `operation` is called once with what each has brought. */
typedef void wave_operation(void *const *lanes, int wave_size);
void wave_meet(wave_operation *operation, void *mine);

/* Ends the program, over something that would go wrong on a GPU. */
_Noreturn void kernel_fault(const char *cause);

#endif
