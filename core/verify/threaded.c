#include "verify/threaded.h"

#include "base/caller_state.h"
#include "base/pool.h"
#include "verify/compensated.h"

#include <stdlib.h>

/* A strip of rows is one thread's work at a time. */
enum { MOST_STRIP_ROWS = 512, ELEMENTS_PER_THREAD = 1 << 16 };

struct loop {
    struct job job;
    int64_t count;
    void (*run)(void *context, int64_t index);
    void *context;
    _Atomic int64_t *taken;
};

/* Any thread of the program that waits for the pool may come here. */
static void take_turns(const struct job *job, int part)
{
    const struct loop *loop = (const struct loop *)job;
    struct caller_state helper;
    (void)part;
    caller_state_set_aside(&helper);
    for (int64_t index; (index = (*loop->taken)++) < loop->count;)
        loop->run(loop->context, index);
    caller_state_restore(&helper);
}

void for_each_in_pool(int64_t count, int threads, void (*run)(void *, int64_t), void *context)
{
    _Atomic int64_t taken = 0;
    struct loop loop = {
        {take_turns, .parts = (int)smaller(count, threads)}, count, run, context, &taken};
    if (loop.job.parts <= 1) {
        take_turns(&loop.job, 0);
        return;
    }
    pool_post(&loop.job, POOL_COPYING);
    pool_finish(&loop.job, POOL_COPYING);
}

struct strips {
    struct projection projection;
    struct scaled_weights *weights;
    int64_t rows;
};

static void project_strip(void *context, int64_t index)
{
    const struct strips *strips = context;
    const struct projection *projection = &strips->projection;
    const struct span rows = span_from(index * strips->rows, strips->rows, projection->matrix.rows);
    if (!strips->weights || !project_compensated(projection, strips->weights, rows))
        project_in_long_double(projection, rows);
}

void project(struct projection projection, int threads)
{
    const int64_t rows = projection.matrix.rows, elements = rows * projection.matrix.columns;
    if (elements == 0)
        return;
    threads = (int)smaller(threads, divide_up(elements, ELEMENTS_PER_THREAD));
    /* Two for each thread, so that one that is held up leaves its second to the others. */
    const int64_t even_share = round_up(divide_up(rows, threads > 1 ? 2 * threads : 1), LANES);
    struct strips strips = {projection, rows >= LANES ? weights_scaled(&projection) : NULL,
                            smaller(even_share, MOST_STRIP_ROWS)};
    for_each_in_pool(divide_up(rows, strips.rows), threads, project_strip, &strips);
    free(strips.weights);
}
