/* Divide and conquer, for a real tridiagonal or upper bidiagonal matrix. It goes down to single
 * elements, and merges all blocks of a size as one batch. Its schedule does not depend on the data.
 */
#ifndef GPUBLAS_LAPACK_SPECTRAL_DIVIDE_H
#define GPUBLAS_LAPACK_SPECTRAL_DIVIDE_H

#include "lapack/driver.h"

/* Eigenvectors are right ones. */
enum vector_side { RIGHT_VECTORS, LEFT_VECTORS, SIDE_COUNT };

struct conquest {
    enum gpublas_variant merge;
    struct gpublas_view diagonals; /* as from `chase` */
    /* As a merge's c. A bidiagonal matrix gets one more row and column, of zeros. */
    struct gpublas_view values;
    bool wants[SIDE_COUNT];

    /* In scratch, where wanted: each block's vectors, in its rows and the first columns. The last
     * merge is not multiplied out, and is in `merged`. */
    struct gpublas_view halves[SIDE_COUNT], merged;
    int64_t split;
};

/* Takes scratch for the values, and leaves the diagonals to be filled in. */
struct conquest conquest_of(struct emitter *emitter, enum gpublas_variant merge,
                            enum gpublas_type type, int64_t order);

/* Finds all of the values. The caller gives back the scratch once it has expanded the vectors. */
enum gpublas_status divide_and_conquer(struct emitter *emitter, struct conquest *conquest);

/* Forms as many vectors as the real output has columns, from the `first` on. */
enum gpublas_status expand_vectors(struct emitter *emitter, const struct conquest *conquest,
                                   enum vector_side side, int64_t first,
                                   struct gpublas_view output);

#endif
