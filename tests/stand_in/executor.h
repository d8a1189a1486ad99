/* Finds the twin of a plugin's image, and runs its kernels. The caller sees that one runs at a
 * time.
 *
 * For tests of the plugin's defences, the environment can plant faults in the matrix instructions:
 *
 *   STAND_IN_WRONG_LANES_AFTER=N  two rows of their results trade places, after a module's first N
 *                                 launches
 *   STAND_IN_FLUSHES              those for halves flush subnormals on any chip, as on gfx90a */
#ifndef GPUBLAS_TESTS_STAND_IN_EXECUTOR_H
#define GPUBLAS_TESTS_STAND_IN_EXECUTOR_H

#include "stand_in/twin.h"

struct chip {
    char name[32];
    int wave_size;
    bool flushes_halves;
    /* The build's files of code that it can run. The * stands for an image's name. */
    char images[512];
};

struct program {
    const struct chip *chip;
    void *library;
    const struct twin *twin;
    long launches;
};

/* False unless `code` is the content of one of the chip's images that has a twin. */
bool program_load(struct program *program, const struct chip *chip, const void *code);

/* The blocks of a cooperative launch take turns, from one step to the next. */
void program_run(struct program *program, void *kernel, unsigned blocks, unsigned threads,
                 bool is_cooperative, void *const *arguments);

#endif
