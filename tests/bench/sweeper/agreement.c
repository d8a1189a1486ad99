#include "bench/sweeper/agreement.h"

#include "op/view.h"

#include <stdio.h>

/* In elements: what is downloaded at once, and one thread's share of it at a time. */
enum { CHUNK = 1 << 22, PIECE = 1 << 15 };

/* Of the elements' parts. A difference that is not finite is infinite. */
struct extremes {
    double difference, size;
};

ALWAYS_INLINE double real_at(enum gpublas_type type, const void *reals, int64_t at)
{
    if (type == GPUBLAS_BF16) {
        const uint32_t bits = (uint32_t)((const uint16_t *)reals)[at] << 16;
        float value;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    return type == GPUBLAS_I64            ? (double)((const int64_t *)reals)[at]
           : type == GPUBLAS_I32          ? (double)((const int32_t *)reals)[at]
           : gpublas_type_is_double(type) ? ((const double *)reals)[at]
                                          : ((const float *)reals)[at];
}

/* Some of both results, from the element `first` on. */
struct chunk {
    const struct array *ours, *theirs;
    void *our_data, *their_data;
    int64_t first;
    double floor; /* if not 0, a difference counts relative to its element's size plus this */
};

ALWAYS_INLINE void compare_as(enum gpublas_type our_type, enum gpublas_type their_type,
                              const struct chunk *chunk, struct span elements,
                              struct extremes *found)
{
    const int64_t parts = gpublas_type_is_complex(chunk->ours->type) ? 2 : 1,
                  start = (elements.start - chunk->first) * parts;
    const double floor = chunk->floor;
    double difference = found->difference, size = found->size, all = 0;
#pragma omp simd reduction(max : difference, size) reduction(+ : all)
    for (int64_t at = start; at < start + elements.length * parts; at++) {
        const double theirs = real_at(their_type, chunk->their_data, at),
                     gap = fabs(real_at(our_type, chunk->our_data, at) - theirs);
        const double counted = floor > 0 ? gap / (fabs(theirs) + floor) : gap;
        difference = counted > difference ? counted : difference;
        size = fabs(theirs) > size ? fabs(theirs) : size;
        all += gap;
    }
    *found = (struct extremes){isfinite(all) ? difference : INFINITY, size};
}

static void compare_run(const struct chunk *chunk, struct span elements, struct extremes *found)
{
    const enum gpublas_type type = chunk->ours->type;
    if (gpublas_type_is_double(type))
        compare_as(GPUBLAS_F64, GPUBLAS_F64, chunk, elements, found);
    else if (!type_is_narrow(type))
        compare_as(GPUBLAS_F32, GPUBLAS_F32, chunk, elements, found);
    else
        compare_as(type, chunk->theirs->type, chunk, elements, found);
}

/* cuSOLVER may use the other triangle as workspace. */
static struct extremes compare_piece(const struct chunk *chunk, struct span piece)
{
    const int64_t rows = chunk->ours->rows;
    struct extremes found = {0, 0};
    if (!chunk->ours->uplo) {
        compare_run(chunk, piece, &found);
        return found;
    }
    for (int64_t top = piece.start / rows * rows; top < span_end(piece); top += rows) {
        const int64_t diagonal = top + top / rows % rows;
        const struct span stored = chunk->ours->uplo == 'L' ? span_between(diagonal, top + rows)
                                                            : span_between(top, diagonal + 1);
        compare_run(chunk, span_overlap(stored, piece), &found);
    }
    return found;
}

/* A solver's errors in the small elements of a strong matrix are small too, and the strong ones'
 * must not hide them. */
static double floor_of(const struct trial *t, const struct array *array)
{
    const bool is_graded = is_solver(t->routine) && array->contents != RANDOM;
    return is_graded ? 3 / sqrt((double)larger(array->rows, array->columns)) : 0;
}

static struct extremes compare(const struct trial *t, const struct array *ours,
                               const struct array *theirs)
{
    static void *our_data, *their_data;
    if (!our_data) {
        our_data = peers_allocate_pinned(CHUNK * gpublas_type_bytes(GPUBLAS_C64));
        their_data = peers_allocate_pinned(CHUNK * gpublas_type_bytes(GPUBLAS_C64));
    }
    double difference = 0, size = 0;
    for (int64_t first = 0; first < array_size(t, ours); first += CHUNK) {
        const int64_t count = smaller(CHUNK, array_size(t, ours) - first);
        const struct chunk chunk = {ours, theirs, our_data, their_data, first, floor_of(t, ours)};
        must(gpublas_download(t->queue, count, gpublas_at(ours->ours.array, first), our_data));
        must(gpublas_download(t->queue, count, gpublas_at(theirs->now.array, first), their_data));
        must(gpublas_queue_finish(t->queue));
#pragma omp parallel for reduction(max : difference, size) if (count > 4L * PIECE)
        for (int64_t at = first; at < first + count; at += PIECE) {
            const struct extremes found =
                compare_piece(&chunk, span_from(at, PIECE, first + count));
            difference = fmax(difference, found.difference);
            size = fmax(size, found.size);
        }
    }
    return (struct extremes){difference, size};
}

/* Rounding errors add as a random walk, whose steps are at most a roundoff of the largest element.
 * A solver makes a few such sums in a row. One longer than LONGEST_CHAIN is made in parallel parts,
 * and is no worse. */
static double tolerance(const struct trial *t, const struct array *array, double size)
{
    enum { LONGEST_CHAIN = 1 << 16 };
    if (array->type == GPUBLAS_I64)
        return 0;
    /* A lone sum may happen to be far smaller than its terms. */
    if (t->routine == ROUTINE_dot || t->routine == ROUTINE_dotc)
        size = fmax(size, sqrt(t->depth));
    const double roundoff = gpublas_type_is_double(t->type) ? 0x1p-53 : 0x1p-24,
                 walk = roundoff * sqrt((double)smaller(t->depth, LONGEST_CHAIN) + 4),
                 narrowing = t->type == GPUBLAS_BF16        ? 0x1p-8
                             : t->precision == GPUBLAS_TF32 ? 0x1p-10
                                                            : 0;
    return size * ((is_solver(t->routine) ? 12 : 6) * walk + 4 * narrowing);
}

bool agrees_with_ours(const struct trial *t, const struct rival *peer)
{
    static const char *const names[ARRAY_COUNT] = {"a", "b", "c", "the pivots"};
    bool agrees = true;
    EACH_ARRAY (t, array) {
        if (!array->is_written || array == &t->narrow_pivots)
            continue;
        const bool is_narrow = array == &t->pivots && peer->has_narrow_pivots;
        const struct extremes found = compare(t, array, is_narrow ? &t->narrow_pivots : array);
        const double limit = tolerance(t, array, floor_of(t, array) > 0 ? 1 : found.size);
        /* Results that are all zero would show nothing. */
        if (found.difference <= limit && isfinite(found.size) && found.size > 0)
            continue;
        fprintf(stderr,
                "gpublas and %s disagree in %s: by %.2g in %s, whose largest is %.2g, where %.2g "
                "is allowed\n",
                peer->name, t->name, found.difference, names[array - t->arrays], found.size, limit);
        agrees = false;
    }
    return agrees;
}
