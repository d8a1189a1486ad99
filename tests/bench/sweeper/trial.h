/* One case of the sweep, and its operands.
 *
 * A case is ROUTINE:SIZES[@BATCH][:FLAGS], such as dtrsm:4096x48:LLNN. Sizes and flags come in the
 * order of the routine's row in routines.h. The last size given stands for the rest, and flags that
 * are left out are L for a side or a triangle, and otherwise N. */
#ifndef GPUBLAS_BENCH_SWEEPER_TRIAL_H
#define GPUBLAS_BENCH_SWEEPER_TRIAL_H

#include "bench/rig.h"
#include "bench/sweeper/routines.h"

/* All but the first are small random numbers with one strong, real element in each column. Such a
 * matrix is well conditioned and leaves no doubt of its pivots, so right results agree. */
enum contents {
    RANDOM,          /* uniform in [-1, 1) */
    STRONG_DIAGONAL, /* either triangle stands for a positive definite matrix */
    STRONG_BAND,
    STRONG_PACKED,
    STRONG_SCATTERED, /* so that nearly every step of LU exchanges rows */
};

/* The trial's `batch` of column-major matrices, with no gaps. It has no rows if it is not used. */
struct array {
    enum gpublas_type type;
    int rows, columns;
    enum contents contents;
    bool is_written;
    char uplo; /* if only that triangle of the result counts */

    struct placed now;
    struct placed start, ours;  /* if it is written: what it held at first, and gpublas's result */
    struct gpublas_array *list; /* of its members, if the routine takes that */
};

enum { ARRAY_COUNT = 6 };

struct trial {
    char name[80]; /* with a blank for the first colon */
    enum routine_id routine;
    enum gpublas_type type;
    enum gpublas_precision precision;
    char side, uplo, trans_a, trans_b, diag;
    int m, n, k, batch;
    int depth; /* the most terms in an element of the result */
    struct gpublas_queue *queue;
    union {
        struct {
            /* b is also tau. info is never read, since a failure shows in the result. */
            struct array a, b, c, pivots, narrow_pivots, info;
        };
        struct array arrays[ARRAY_COUNT];
    };
};

#define EACH_ARRAY(trial, array)                                                                   \
    for (__typeof__(&(trial)->a) array = (trial)->arrays; array < (trial)->arrays + ARRAY_COUNT;   \
         array++)                                                                                  \
        if (array->rows > 0)

static inline int64_t member_size(const struct array *array)
{
    return (int64_t)array->rows * array->columns;
}

static inline int64_t array_size(const struct trial *trial, const struct array *array)
{
    return member_size(array) * trial->batch;
}

/* Its arrays have shapes, but no memory. Ends the program if the text names no case. */
struct trial trial_named(const char *text);

#endif
