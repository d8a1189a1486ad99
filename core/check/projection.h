/* Row vectors that stand for matrices. Two matrices that differ anywhere almost surely give
 * different rows when a row of random signs multiplies them, and a product's row costs no more than
 * reading its factors. The benchmark builds this with OpenMP. */
#ifndef GPUBLAS_CHECK_PROJECTION_H
#define GPUBLAS_CHECK_PROJECTION_H

#include "check/elements.h"
#include "check/views.h"

#include <complex.h>

/* Loops over fewer elements than this stay on one thread. */
enum { WORTH_THREADS = 2048 };

struct component {
    wide value;
    long double squares; /* of its terms, by whose root rounding errors scale */
};

/* The caller frees `at`, unless it passes the row to a function that returns another. */
struct projection {
    struct component *at;
    int64_t length;
};

static inline long double abs_squared(wide z)
{
    return creall(z) * creall(z) + cimagl(z) * cimagl(z);
}

static inline void component_add(struct component *sum, wide term)
{
    sum->value += term;
    sum->squares += abs_squared(term);
}

/* The same ones each time. The first is 1, so that a matrix of one row stands for itself. */
struct projection signs(int64_t length);

/* The row of signs times the matrix. */
struct projection project(struct gpublas_view matrix);

struct projection times(struct projection row, struct gpublas_view matrix);
struct projection plus(struct projection left, struct projection right);

/* Cuts the row, or pads it with zeros. */
struct projection resized(struct projection row, int64_t length);

#endif
