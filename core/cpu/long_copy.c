#include "cpu/long_copy.h"

#include "base/caller_state.h"
#include "base/pages.h"
#include "cpu/thread_limit.h"
#include "host/forward.h"

#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64, LEAST_PART_VOLUME = LONG_COPY_VOLUME / POOL_THREADS };

/* Data of this size is in no core's own cache, and outlasts the waking of threads. */
#define LARGE_BYTES ((int64_t)(4 * MIB))
#define LEG_BYTES ((int64_t)MIB)
#define MOST_BYTES_AHEAD ((int64_t)(64 * MIB))

/* In nanoseconds. All time here is in integers, which raise no floating-point flag. */
enum {
    LONGEST_GAP = 30000, /* between calls that threads should wait for */
    HUGE_FAULT = 20000,  /* the least that clearing a huge page takes */
    PARALLEL_REST = 100000000,
    /* What threads may lose before they rest: at first, after a rest, and out of their gains. */
    FIRST_CREDIT = 4000000,
    LATER_CREDIT = 1000000,
    MOST_CREDIT = 20000000,
    /* Of one call, since a caller that lost its CPU seems to have gained much. */
    MOST_GAIN = 200000,
    SHORTEST_REST = 2000000,
    LONGEST_REST = 1000000000,
};

/* ---- Copying */

struct copy {
    struct job job;
    int64_t n, bytes; /* of an element */
    /* The first elements, and the bytes to the next. */
    const char *x;
    char *y;
    int64_t x_step, y_step;
    int64_t column; /* of its sweep */
};

/* In a transposition, each cache line of the strided side serves a few calls. These take turns to
 * prefetch the lines that come next. */
ALWAYS_INLINE void copy_elements(const struct copy *copy, int64_t start, int64_t end, int bytes)
{
    const int64_t x_step = copy->x_step, y_step = copy->y_step, per_line = CACHE_LINE / bytes;
    const char *x = copy->x + start * x_step;
    char *y = copy->y + start * y_step;
    if (x_step == bytes && y_step == bytes) {
        memcpy(y, x, (end - start) * bytes);
        return;
    }
    const int64_t step = y_step == bytes ? x_step : y_step;
    const char *ahead = (y_step == bytes ? x : y) + copy->column % per_line * step + CACHE_LINE;
    for (; start + per_line <= end; start += per_line, ahead += per_line * step) {
        __builtin_prefetch(ahead, 0, 2);
#pragma GCC unroll 16
        for (int i = 0; i < per_line; i++, x += x_step, y += y_step)
            memcpy(y, x, bytes);
    }
    for (; start < end; start++, x += x_step, y += y_step)
        memcpy(y, x, bytes);
}

static void copy_span(const struct copy *copy, int64_t start, int64_t end)
{
    if (copy->bytes == 4)
        copy_elements(copy, start, end, 4);
    else if (copy->bytes == 8)
        copy_elements(copy, start, end, 8);
    else
        copy_elements(copy, start, end, 16);
}

static void copy_part(const struct job *job, int part)
{
    const struct copy *copy = (const struct copy *)job;
    copy_span(copy, copy->n * part / job->parts, copy->n * (part + 1) / job->parts);
}

static int64_t extent(const struct call *call, int64_t increment, int64_t bytes)
{
    return ((call->n - 1) * llabs(increment) + 1) * bytes;
}

/* A negative increment starts from the far end. */
static struct copy copy_of(const struct call *call, int64_t bytes, int64_t column)
{
    return (struct copy){.job.run = copy_part,
                         .n = call->n,
                         .bytes = bytes,
                         (char *)call->x - (call->n - 1) * smaller(call->incx, 0) * bytes,
                         (char *)call->y - (call->n - 1) * smaller(call->incy, 0) * bytes,
                         call->incx * bytes,
                         call->incy * bytes,
                         .column = column};
}

/* Otherwise the result depends on the host's order. */
static bool is_independent(const struct call *call, int64_t bytes)
{
    const int64_t distance = (int64_t)call->y - (int64_t)call->x;
    return call->incx != 0 && call->incy != 0 &&
           (distance >= extent(call, call->incx, bytes) ||
            -distance >= extent(call, call->incy, bytes));
}

/* ---- Sweeps: a thread's calls of one length, whose destinations advance evenly */

static _Thread_local struct sweep {
    int64_t n, y, advance; /* the last call's, and how far its y lay from the one before */
    int64_t bytes;         /* so far */
    int64_t faulted;       /* the end of the destination that has been faulted in */
    int64_t ended;         /* when we last copied */
} sweep;

/* What all threads share. */
static const struct sweep *_Atomic latest_sweep;
static _Atomic int64_t rests_until;
static atomic_flag is_sharing;

/* Returns false for the same call again, such as a host's CBLAS makes to its Fortran. */
static bool follow(struct sweep *own, const struct call *call, int64_t bytes)
{
    const int64_t y = (int64_t)call->y, advance = y - own->y;
    if (call->n == own->n && advance == 0)
        return false;
    if (call->n != own->n || advance != own->advance)
        own->bytes = own->faulted = 0;
    own->n = call->n;
    own->y = y;
    own->advance = advance;
    own->bytes += bytes;
    return true;
}

/* A sweep that finds another's mark, where it left its own a leg ago, is in a parallel program. */
static void mark_leg(const struct sweep *own, bool is_first)
{
    if (latest_sweep != own && atomic_exchange(&latest_sweep, own) && !is_first)
        rests_until = larger(rests_until, nanoseconds_now() + PARALLEL_REST);
}

/* One call can touch every page of a matrix. Copies an element, to see whether those are fresh. */
static bool is_faulting(const struct copy *copy)
{
    if (llabs(copy->y_step) < 4096 || copy->n * llabs(copy->y_step) < MOST_BYTES_AHEAD)
        return false;
    const int64_t start = nanoseconds_now();
    copy_span(copy, copy->n / 2, copy->n / 2 + 1);
    return nanoseconds_now() - start > HUGE_FAULT;
}

/* As the kernel reads ahead: no more than has been written so far. */
static void fault_in_ahead(void *argument)
{
    const struct copy *copy = argument;
    const int64_t ahead = smaller(sweep.bytes, MOST_BYTES_AHEAD);
    struct pages pages;
    pages_begin(&pages, copy->y, ahead, larger(sweep.bytes, copy->n * llabs(copy->x_step)));
    pages_finish(&pages);
    sweep.faulted = (int64_t)copy->y + ahead;
}

/* ---- Sharing */

/* On busy CPUs, threads hold the caller up. Then they rest, each time for longer. */
static void share(const struct copy *copy)
{
    /* Not on the stack, which a signal's handler may leave. */
    static struct copy shared;
    static int64_t credit = FIRST_CREDIT, rest = SHORTEST_REST;
    shared = *copy;
    credit = smaller(credit + smaller(pool_share(&shared.job), MOST_GAIN), MOST_CREDIT);
    if (credit == MOST_CREDIT)
        rest = SHORTEST_REST;
    if (credit < 0) {
        rests_until = nanoseconds_now() + rest;
        rest = smaller(4 * rest, LONGEST_REST);
        credit = LATER_CREDIT;
    }
}

bool long_copy(const struct call *call, const struct host *host)
{
    const int64_t volume = call->routine.family == FAMILY_COPY ? call_enclosing_volume(call) : 0;
    if (volume < LONG_COPY_VOLUME || call->n < 0 || forward_nesting() != NESTING_NONE)
        return false;
    struct sweep *own = &sweep;
    const int64_t element = (int64_t)gpublas_type_bytes(call->routine.type),
                  bytes = call->n * element;
    const bool is_new = follow(own, call, bytes),
               is_large = bytes >= LARGE_BYTES && (call->incx != 1 || call->incy != 1);
    if (is_large || (is_new && own->bytes / LEG_BYTES != (own->bytes - bytes) / LEG_BYTES))
        mark_leg(own, own->bytes - bytes < LEG_BYTES);
    const bool is_swept = is_new && own->bytes >= LARGE_BYTES + bytes;
    if (!(is_large || is_swept || (is_new && call->incy != 1)) || !is_independent(call, element))
        return false;

    struct copy copy = copy_of(call, element, own->bytes / bytes);
    if (!is_large && !is_swept && !is_faulting(&copy))
        return false;
    const int64_t now = nanoseconds_now();
    const int threads = now < rests_until ? 1 : threads_allowed(host);
    if (threads == 1)
        return false;
    if (atomic_flag_test_and_set(&is_sharing)) {
        rests_until = now + PARALLEL_REST;
        return false;
    }
    /* Between calls that are far apart, threads would sleep or spin. */
    const bool is_alone = is_swept && !is_large && now - own->ended > LONGEST_GAP;
    copy.job.parts = is_alone ? 1 : (int)smaller(threads, volume / LEAST_PART_VOLUME);
    if (is_swept && !is_alone && call->incy == 1 && own->advance > 0 && own->advance < 2 * bytes &&
        own->y + bytes > own->faulted)
        stack_aside(fault_in_ahead, &copy);
    share(&copy);
    atomic_flag_clear(&is_sharing);
    own->ended = nanoseconds_now();
    return true;
}
