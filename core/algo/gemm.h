/* BLAS's gemm in terms of the gemm primitive. */
#ifndef GPUBLAS_ALGO_GEMM_H
#define GPUBLAS_ALGO_GEMM_H

#include "exec/view.h"
#include "op/call.h"

/* Whether the column-major call changes any element. */
bool gemm_has_work(const struct call *call);

/* The call as a primitive on host memory. Where A and B take no part, it has k = 0 and alpha = 0.
 */
struct gpublas_op gemm_primitive(const struct call *call);

/* The call that computes one window of this one's output. */
struct call gemm_call_for(const struct call *call, struct window window);

#endif
