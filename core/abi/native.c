/* The native API of <gpublas/gpublas.h>. */
#include "base/common.h"

#include <gpublas/gpublas.h>

EXPORT const char *gpublas_version(void) { return GPUBLAS_VERSION; }
