/* Judges a device's result for a product, in O(mk + kn + mn).
 *
 * A random projection of a strip of columns finds its row that lies furthest from the truth, and
 * that row is then judged element by element. So chance may hide an error, but cannot invent one.
 */
#ifndef GPUBLAS_VERIFY_VERIFY_H
#define GPUBLAS_VERIFY_VERIFY_H

#include "op/operation.h"
#include "staging/session.h"

enum finding {
    FOUND_RIGHT,
    FOUND_WRONG,
    /* Inf, NaN or overflow hides the truth, or the host is out of memory. */
    FOUND_NOTHING
};

struct check {
    enum gpublas_precision used; /* the precision that gave the result */
    /* A wrong element must stand out among the roundings of so many. */
    int64_t strip_columns;
    int threads;
};

/* `gemm` is an operation on host memory whose c, if that is read, still holds the original values.
 * `result` has no structure: where c stores nothing, it is the product alone. The floating-point
 * environment must be the default. */
enum finding verify_product(const struct gpublas_op *gemm, const struct gpublas_view *result,
                            struct check check);

/* Runs a product under precision.verify. A wrong block retires the device. The host computes that
 * block, and the rest, as it does once *finding is anything but FOUND_RIGHT. The check uses up to
 * so many threads. */
void verified_run(struct session *session, enum finding *finding, const struct gpublas_op *gemm,
                  int threads);

#endif
