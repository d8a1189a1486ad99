/* What a trial of an eigensolver, an SVD or least squares by the SVD is made from. */
#ifndef GPUBLAS_CHECK_SPECTRAL_CASE_H
#define GPUBLAS_CHECK_SPECTRAL_CASE_H

#include <gpublas/types.h>
#include <stdbool.h>

enum matrix_kind {
    RANDOM_MATRIX,
    ZERO_MATRIX,
    DIAGONAL_MATRIX,
    IDENTITY_PLUS_ONES,
    SPARSE_RANK_ONE,   /* g g^H, where most of g is zero */
    SECOND_DIFFERENCE, /* tridiag(-1, 2, -1) */
    GLUED_WILKINSON,   /* of order 21, by 1e-10 */
    GRADED_ELEMENTS,   /* rows and columns that each shrink from 1 to a roundoff */
    /* Dense, with these eigenvalues, or their magnitudes as singular values. */
    CLUSTERED_VALUES, /* three clusters, whose members are a few roundoffs apart */
    GRADED_VALUES,    /* from 1 to a roundoff */
    REPEATED_VALUES,  /* 1 and -1 */
    HALF_RANK,
    MATRIX_KIND_COUNT
};

enum flaw { NO_FLAW, NAN_IN_A, INFINITY_IN_A, INDEFINITE_B };

/* The arguments have LAPACK's names, and those that the driver lacks are ignored. */
struct spectral_case {
    const struct spectral_driver *driver;
    enum gpublas_type type;
    int32_t m, n, nrhs, itype;
    int32_t il, iu; /* for range 'V', the interval holds these values and their near neighbours */
    char jobz, jobu, jobvt, range, uplo;
    double rcond;

    enum matrix_kind kind;
    int exponent;   /* A, and any right-hand sides, are scaled by this power of 2 */
    enum flaw flaw; /* in the middle of the diagonal */
    int64_t gap;    /* between columns; an odd one asks for the least workspace too */
    uint64_t seed;
};

#endif
