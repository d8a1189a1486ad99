/* The gemm entries that pip's NumPy calls: CBLAS with 64-bit integers, under prefixed names. */
#include "abi/cblas_arguments.h"

#define READ_INTEGER(t, value) (value)

#define WHEEL_ENTRY(t, name, family, yields)                                                       \
    MATRIX_ENTRY(scipy_cblas_##name##64_, SPELLING_WHEEL, t, name, family, yields)

ALL_(WHEEL_ENTRY, gemm, GEMM)
