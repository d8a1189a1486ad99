/* Row exchanges on the host, as laswp makes them. */
#ifndef GPUBLAS_CPU_LASWP_H
#define GPUBLAS_CPU_LASWP_H

#include "op/call.h"
#include "op/view.h"

/* By the call's pivots for `rows`. One that points outside the matrix exchanges nothing. */
void laswp(struct gpublas_view matrix, const struct call *call, struct span rows, enum order order);

#endif
