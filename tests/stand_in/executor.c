#include "stand_in/executor.h"

#include "stand_in/fibres.h"
#include "stand_in/matrix_model.h"

#include <dlfcn.h>
#include <fenv.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool file_holds(const char *path, const unsigned char *code)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    int byte;
    while ((byte = getc_unlocked(file)) == *code)
        code++;
    fclose(file);
    return byte == EOF;
}

/* A portable kernel has one twin for all chips. */
static void *open_twin(const struct chip *chip, const char *image)
{
    char own[PATH_MAX], common[PATH_MAX];
    const char *name = image + strcspn(chip->images, "*");
    const int length = (int)strcspn(name, ".");
    snprintf(own, sizeof own, TWIN_DIRECTORY "/%s_%.*s.so", chip->name, length, name);
    snprintf(common, sizeof common, TWIN_DIRECTORY "/%.*s.so", length, name);
    void *library = dlopen(own, RTLD_NOW | RTLD_LOCAL);
    return library ? library : dlopen(common, RTLD_NOW | RTLD_LOCAL);
}

bool program_load(struct program *program, const struct chip *chip, const void *code)
{
    glob_t images;
    *program = (struct program){.chip = chip};
    if (glob(chip->images, 0, NULL, &images) != 0)
        return false;
    for (size_t i = 0; i < images.gl_pathc && !program->library; i++)
        if (file_holds(images.gl_pathv[i], code))
            program->library = open_twin(chip, images.gl_pathv[i]);
    globfree(&images);
    return program->library && (program->twin = dlsym(program->library, "twin"));
}

static struct {
    const struct twin *twin;
    void *kernel;
    void *const *arguments;
    struct matrix_quirks quirks;
} launch;

static void multiply(void *const *lanes, int wave_size)
{
    matrix_model_run((struct matrix_operands *const *)lanes, wave_size, launch.quirks);
}

static void matrix_instruction(struct matrix_operands *mine) { wave_meet(multiply, mine); }

static void count_votes(void *const *lanes, int wave_size)
{
    unsigned long votes = 0;
    for (int lane = 0; lane < wave_size; lane++)
        votes |= *(unsigned long *)lanes[lane] << lane;
    for (int lane = 0; lane < wave_size; lane++)
        *(unsigned long *)lanes[lane] = votes;
}

static unsigned long ballot(bool mine)
{
    unsigned long votes = mine;
    wave_meet(count_votes, &votes);
    return votes;
}

static struct hardware hardware = {
    .barrier = block_barrier, .matrix_instruction = matrix_instruction, .ballot = ballot};

static void run_thread(void) { launch.twin->call(&hardware, launch.kernel, launch.arguments); }

static bool is_broken(void *kernel)
{
    const char *name = getenv("STAND_IN_BROKEN");
    Dl_info twin;
    return name && dladdr(kernel, &twin) && strstr(twin.dli_fname, name);
}

static void run_together(struct block block, int blocks)
{
    char *shared = launch.twin->shared_start;
    const size_t bytes = launch.twin->shared_end - shared;
    char *kept = calloc(blocks * bytes + 1, 1);
    if (!kept)
        kernel_fault("no memory for the blocks' shared memory");
    for (int ended = 0; ended < blocks;) {
        for (int turn = 0; turn < blocks; turn++) {
            hardware.block = block.slot = block.runs_backward ? blocks - 1 - turn : turn;
            if (bytes > 0)
                memcpy(shared, kept + block.slot * bytes, bytes);
            ended += block_run(&block);
            if (bytes > 0)
                memcpy(kept + block.slot * bytes, shared, bytes);
        }
        if (ended > 0 && ended < blocks)
            kernel_fault("only some blocks reach the grid's barrier");
    }
    free(kept);
}

void program_run(struct program *program, void *kernel, unsigned blocks, unsigned threads,
                 bool is_cooperative, void *const *arguments)
{
    const char *sound_launches = getenv("STAND_IN_WRONG_LANES_AFTER");
    launch.twin = program->twin;
    launch.kernel = kernel;
    launch.arguments = arguments;
    launch.quirks = (struct matrix_quirks){
        .flushes_halves = program->chip->flushes_halves || getenv("STAND_IN_FLUSHES"),
        .swaps_rows = sound_launches && program->launches >= strtol(sound_launches, NULL, 10)};

    /* A GPU promises no order, and knows nothing of the caller's floating-point modes. */
    const bool backward = program->launches++ % 2;
    const struct block block = {(int)threads, program->chip->wave_size, backward, run_thread,
                                .running = &hardware.thread};
    blocks -= is_broken(kernel);
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    hardware.step_barrier = is_cooperative ? grid_barrier : block_barrier;
    if (is_cooperative)
        run_together(block, (int)blocks);
    else
        for (unsigned i = 0; i < blocks; i++) {
            hardware.block = (int)(backward ? blocks - 1 - i : i);
            block_run(&block);
        }
    fesetenv(&callers);
}
