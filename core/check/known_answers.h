/* Problems with fixed values, most of them from faults that other libraries have had. */
#ifndef GPUBLAS_CHECK_KNOWN_ANSWERS_H
#define GPUBLAS_CHECK_KNOWN_ANSWERS_H

#include "check/api.h"

void check_small_known_answers(const struct api *api);
void check_sizes_past_grid_limits(const struct api *api);

#endif
