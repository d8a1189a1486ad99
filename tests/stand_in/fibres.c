#include "stand_in/fibres.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

/* The odd part spreads the stacks' tops over the cache. */
enum { STACK_BYTES = 256 * 1024 + 320 };

enum state { UNBORN, FINISHED, AT_BARRIER, AT_GRID_BARRIER, AT_MEETING };

/* swapcontext would make a system call at each switch. */
typedef void *place[5];

static struct fibre {
    place paused_at;
    enum state state;
    wave_operation *operation;
    void *brought;
} fibres[RESIDENT_THREAD_LIMIT], *current;

static place scheduler;
static void (*body)(void);

void kernel_fault(const char *cause)
{
    fprintf(stderr, "stand-in: %s\n", cause);
    abort();
}

__attribute__((noinline)) static void jump(place to) { __builtin_longjmp(to, 1); }

__attribute__((noinline)) static void pause_as(enum state state)
{
    current->state = state;
    if (!__builtin_setjmp(current->paused_at))
        jump(scheduler);
}

static void serve(void)
{
    for (;;) {
        body();
        pause_as(FINISHED);
    }
}

static void start_fibre(void)
{
    static ucontext_t context;
    if (getcontext(&context) != 0)
        kernel_fault("getcontext failed");
    context.uc_stack.ss_size = STACK_BYTES;
    context.uc_stack.ss_sp = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (context.uc_stack.ss_sp == MAP_FAILED)
        kernel_fault("no memory for a thread's stack");
    makecontext(&context, serve, 0);
    setcontext(&context);
    kernel_fault("setcontext failed");
}

__attribute__((noinline)) static void resume(struct fibre *fibre)
{
    current = fibre;
    if (__builtin_setjmp(scheduler))
        return;
    if (current->state == UNBORN)
        start_fibre();
    jump(current->paused_at);
}

void block_barrier(void) { pause_as(AT_BARRIER); }

void grid_barrier(void) { pause_as(AT_GRID_BARRIER); }

void wave_meet(wave_operation *operation, void *mine)
{
    current->operation = operation;
    current->brought = mine;
    pause_as(AT_MEETING);
}

/* Gives the state in which the wave's lanes stop, which must be the same for all. */
static enum state run_wave(const struct block *block, int first)
{
    const int left = block->threads - first;
    const int lanes = left < block->wave_size ? left : block->wave_size;
    struct fibre *wave = &fibres[block->slot * block->threads + first];
    for (;;) {
        void *brought[WAVE_LIMIT];
        for (int turn = 0; turn < lanes; turn++) {
            const int lane = block->runs_backward ? lanes - 1 - turn : turn;
            *block->running = first + lane;
            resume(&wave[lane]);
            brought[lane] = wave[lane].brought;
        }
        for (int lane = 1; lane < lanes; lane++)
            if (wave[lane].state != wave->state ||
                (wave->state == AT_MEETING && wave[lane].operation != wave->operation))
                kernel_fault("only some of a wave's lanes reach a barrier or a joint instruction");
        if (wave->state != AT_MEETING)
            return wave->state;
        wave->operation(brought, lanes);
    }
}

bool block_run(const struct block *block)
{
    const int waves = (block->threads + block->wave_size - 1) / block->wave_size;
    body = block->body;
    enum state state = AT_BARRIER;
    while (state == AT_BARRIER)
        for (int turn = 0; turn < waves; turn++) {
            const int wave = block->runs_backward ? waves - 1 - turn : turn;
            const enum state reached = run_wave(block, wave * block->wave_size);
            if (turn > 0 && reached != state)
                kernel_fault("only some of a block's waves reach a barrier");
            state = reached;
        }
    return state == FINISHED;
}
