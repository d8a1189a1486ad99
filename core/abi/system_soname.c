/* In libblas.so.3 alone. Tells the core that the program asked for the system's BLAS by name. */
#include "base/common.h"

EXPORT void gpublas_stands_in_for_libblas(void) {}
