/* Completes a test's library, so that it counts as a BLAS and a LAPACK. Each routine that it does
 * not define itself ends the program. */
#include "affixes.h"
#include "op/routines.h"

#include <stdlib.h>

static void unexpected(void) { abort(); }

#define TEXT(symbol) #symbol
#define STUB(identifier, symbol)                                                                   \
    __attribute__((weak, alias("unexpected"))) void identifier(void) __asm__(TEXT(symbol));

#define FORTRAN_STUB(t, name, family, yields) STUB(fortran_##name, FORTRAN(name))
#define CBLAS_STUB(t, name, family, yields) STUB(c_##name, CBLAS(name))
#define CBLAS_SUBROUTINE_STUB(t, name, family, yields) STUB(c_##name, CBLAS(name##_sub))
#define MOST_OF_BLAS(X)                                                                            \
    VECTOR_SUBROUTINES(X) REAL_FUNCTIONS(X) INDEX_FUNCTIONS(X) MATRIX_SUBROUTINES(X)

MOST_OF_BLAS(CBLAS_STUB)
COMPLEX_FUNCTIONS(CBLAS_SUBROUTINE_STUB)
#ifndef AS_numpy1
MOST_OF_BLAS(FORTRAN_STUB)
COMPLEX_FUNCTIONS(FORTRAN_STUB)
#endif
DRIVER_ROUTINES(FORTRAN_STUB)
FORTRAN_STUB(d, dgeev, , )
