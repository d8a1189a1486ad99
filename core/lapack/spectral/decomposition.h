/* The course that the eigensolver and the SVD share: scale, reduce to a band, chase, divide and
 * conquer, transform the vectors back, and check. */
#ifndef GPUBLAS_LAPACK_SPECTRAL_DECOMPOSITION_H
#define GPUBLAS_LAPACK_SPECTRAL_DECOMPOSITION_H

#include "lapack/spectral/divide.h"
#include "lapack/spectral/outcome.h"
#include "lapack/spectral/probe.h"

/* How one side's vectors go back. */
struct reductions {
    struct gpublas_view chase;     /* its reflectors */
    struct gpublas_view band, tau; /* its reflectors, which act on the last rows */
};

struct decomposition {
    bool is_hermitian;
    /* Where the vectors go; or empty. Their columns may be cut short before `finish`. */
    struct gpublas_view vectors[SIDE_COUNT];

    /* ---- Set by find_values */
    struct gpublas_view values; /* all of them, times `scale` */
    double scale;
    struct reductions reductions[SIDE_COUNT];
    struct conquest conquest;
    struct probe probe;
    /* To give back. */
    double scratch_before, scratch_before_conquest;
};

/* `a` is a square, one of its triangles, or one that is mirrored. Unless the outcome is SOLVED,
 * that is the end. */
enum gpublas_status find_values(struct emitter *emitter, struct gpublas_view a,
                                struct decomposition *decomposition, enum outcome *outcome);

/* Gives as many values as `values` has room for, from the `first` on, and their vectors. */
enum gpublas_status finish_decomposition(struct emitter *emitter,
                                         const struct decomposition *decomposition, int64_t first,
                                         struct gpublas_view values, enum outcome *outcome);

/* A bound on their scratch, in elements, for so many vectors of each side. */
double decomposition_scratch(bool is_hermitian, int64_t order, int64_t vectors);

#endif
