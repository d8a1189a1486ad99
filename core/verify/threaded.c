#include "verify/threaded.h"

#include "base/caller_state.h"
#include "base/pool.h"
#include "verify/compensated.h"

#include <stdlib.h>

/* A strip of rows is one thread's work at a time. Tall ones read whole pages, but their sums must
 * stay in the cache. */
enum { MOST_STRIP_SUMS = 2048, ELEMENTS_PER_THREAD = 1 << 16 };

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

/* Each projection is cut into the same strips of rows. */
struct strips {
    const struct projection *projections;
    struct scaled_weights *weights[PROJECTION_LIMIT];
    int64_t rows, per_projection;
};

static void project_strip(void *context, int64_t index)
{
    const struct strips *strips = context;
    const int64_t which = index / strips->per_projection;
    const struct projection *projection = &strips->projections[which];
    const struct scaled_weights *weights = strips->weights[which];
    const struct span rows = span_from(index % strips->per_projection * strips->rows, strips->rows,
                                       projection->matrix.rows);
    if (!weights || !project_compensated(projection, weights, rows))
        project_in_long_double(projection, rows);
}

void project(const struct projection *projections, int count, int threads)
{
    const int64_t rows = projections->matrix.rows,
                  elements = count * rows * projections->matrix.columns;
    if (elements == 0)
        return;
    threads = (int)smaller(threads, divide_up(elements, ELEMENTS_PER_THREAD));
    /* Two for each thread, so that one that is held up leaves its second to the others. */
    const int64_t even_share = divide_up(rows, divide_up(threads > 1 ? 2 * threads : 1, count)),
                  height = round_up(
                      smaller(even_share, divide_up(MOST_STRIP_SUMS, projections->count)), LANES);
    struct strips strips = {projections, .rows = height, .per_projection = divide_up(rows, height)};
    for (int i = 0; i < count && rows >= LANES; i++)
        strips.weights[i] = weights_scaled(&projections[i]);
    for_each_in_pool(count * strips.per_projection, threads, project_strip, &strips);
    for (int i = 0; i < count; i++)
        free(strips.weights[i]);
}
