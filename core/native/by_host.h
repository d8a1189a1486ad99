/* Runs a native call through the host BLAS or LAPACK: in a context of the host, or for a device
 * that has declined it. */
#ifndef GPUBLAS_NATIVE_BY_HOST_H
#define GPUBLAS_NATIVE_BY_HOST_H

#include "native/request.h"

/* Returns when the work is done. */
enum gpublas_status run_by_host(struct gpublas_queue *queue, const struct request *request,
                                const struct task *task);

#endif
