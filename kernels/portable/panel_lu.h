/* What panel_lu.cl and its planner agree on. */
#ifndef GPUBLAS_KERNELS_PANEL_LU_H
#define GPUBLAS_KERNELS_PANEL_LU_H

#include "shape.h"

/* That a block sends in a step: its candidate's rank, id and row. */
#define LU_MESSAGES(is_complex) (2 + (LU_PANEL_WIDTH << (is_complex)))

#endif
