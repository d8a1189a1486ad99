/* Row exchanges on the host. */
#ifndef GPUBLAS_CPU_LASWP_H
#define GPUBLAS_CPU_LASWP_H

#include "op/view.h"

/* Carries out a GPUBLAS_PERMUTE on host memory. */
void laswp(const struct gpublas_op *permute);

#endif
