/* The table of BLAS routines. A row is X(letter of its type, name, family, kind of result).
 *
 * Routines share a family when they have the same arguments and shapes: trsm with trmm, and at
 * level 2 each Hermitian routine with its real symmetric counterpart. */
#ifndef GPUBLAS_OP_ROUTINES_H
#define GPUBLAS_OP_ROUTINES_H

#include "base/common.h"

#include <gpublas/plugin.h>

/* clang-format off */
#define REAL_(X, stem, family)    X(s, s##stem, family, NOTHING) X(d, d##stem, family, NOTHING)
#define COMPLEX_(X, stem, family) X(c, c##stem, family, NOTHING) X(z, z##stem, family, NOTHING)
#define ALL_(X, stem, family)     REAL_(X, stem, family) COMPLEX_(X, stem, family)

#define VECTOR_SUBROUTINES(X) \
    ALL_(X, axpy, AXPY)   ALL_(X, scal, SCAL)   ALL_(X, copy, COPY)   ALL_(X, swap, COPY) \
    ALL_(X, rotg, ROTG)   REAL_(X, rot, ROT)    REAL_(X, rotm, ROTM)  REAL_(X, rotmg, ROTMG) \
    X(c, csscal, RSCAL, NOTHING)  X(z, zdscal, RSCAL, NOTHING) \
    X(c, csrot, ROT, NOTHING)     X(z, zdrot, ROT, NOTHING)

#define REAL_FUNCTIONS(X) \
    X(s, sdot, DOT, FLOAT)    X(d, ddot, DOT, DOUBLE)    X(s, sdsdot, SDSDOT, FLOAT) X(s, dsdot, DOT, DOUBLE) \
    X(s, snrm2, NORM, FLOAT)  X(d, dnrm2, NORM, DOUBLE)  X(c, scnrm2, NORM, FLOAT)   X(z, dznrm2, NORM, DOUBLE) \
    X(s, sasum, NORM, FLOAT)  X(d, dasum, NORM, DOUBLE)  X(c, scasum, NORM, FLOAT)   X(z, dzasum, NORM, DOUBLE)

#define COMPLEX_FUNCTIONS(X) \
    X(c, cdotu, DOT, COMPLEX_FLOAT)  X(z, zdotu, DOT, COMPLEX_DOUBLE) \
    X(c, cdotc, DOT, COMPLEX_FLOAT)  X(z, zdotc, DOT, COMPLEX_DOUBLE)

#define INDEX_FUNCTIONS(X) \
    X(s, isamax, NORM, INDEX)  X(d, idamax, NORM, INDEX)  X(c, icamax, NORM, INDEX)  X(z, izamax, NORM, INDEX)

#define MATRIX_SUBROUTINES(X) \
    ALL_(X, gemv, GEMV)      ALL_(X, gbmv, GBMV) \
    REAL_(X, symv, SYMV)     REAL_(X, sbmv, SBMV)     REAL_(X, spmv, SPMV) \
    COMPLEX_(X, hemv, SYMV)  COMPLEX_(X, hbmv, SBMV)  COMPLEX_(X, hpmv, SPMV) \
    ALL_(X, trmv, TRMV)      ALL_(X, tbmv, TBMV)      ALL_(X, tpmv, TPMV) \
    ALL_(X, trsv, TRMV)      ALL_(X, tbsv, TBMV)      ALL_(X, tpsv, TPMV) \
    REAL_(X, ger, GER)       COMPLEX_(X, geru, GER)   COMPLEX_(X, gerc, GERC) \
    REAL_(X, syr, SYR)       REAL_(X, spr, SPR)       REAL_(X, syr2, SYR2)     REAL_(X, spr2, SPR2) \
    COMPLEX_(X, her, SYR)    COMPLEX_(X, hpr, SPR)    COMPLEX_(X, her2, SYR2)  COMPLEX_(X, hpr2, SPR2) \
    ALL_(X, gemm, GEMM)      ALL_(X, symm, SYMM)      COMPLEX_(X, hemm, SYMM) \
    ALL_(X, trmm, TRMM)      ALL_(X, trsm, TRMM) \
    ALL_(X, syrk, SYRK)      ALL_(X, syr2k, SYR2K)    COMPLEX_(X, herk, HERK)  COMPLEX_(X, her2k, HER2K)

#define ROUTINES(X) \
    VECTOR_SUBROUTINES(X) REAL_FUNCTIONS(X) COMPLEX_FUNCTIONS(X) INDEX_FUNCTIONS(X) MATRIX_SUBROUTINES(X)

#define VECTOR_SUBROUTINE_FAMILIES(X) X(AXPY) X(SCAL) X(RSCAL) X(COPY) X(ROT) X(ROTM) X(ROTG) X(ROTMG)
#define FUNCTION_FAMILIES(X) X(DOT) X(SDSDOT) X(NORM)
#define MATRIX_FAMILIES(X) \
    X(GEMV) X(GBMV) X(SYMV) X(SBMV) X(SPMV) X(TRMV) X(TBMV) X(TPMV) \
    X(GER) X(GERC) X(SYR) X(SPR) X(SYR2) X(SPR2) \
    X(GEMM) X(SYMM) X(TRMM) X(SYRK) X(HERK) X(SYR2K) X(HER2K)
#define FAMILIES(X) VECTOR_SUBROUTINE_FAMILIES(X) FUNCTION_FAMILIES(X) MATRIX_FAMILIES(X)
/* clang-format on */

#define ROUTINE_ENUMERATOR(t, name, family, yields) ROUTINE_##name,
enum routine { ROUTINES(ROUTINE_ENUMERATOR) ROUTINE_COUNT };

#define FAMILY_ENUMERATOR(family) FAMILY_##family,
enum family { FAMILIES(FAMILY_ENUMERATOR) };

enum result_kind {
    RESULT_NOTHING,
    RESULT_FLOAT,
    RESULT_DOUBLE,
    RESULT_COMPLEX_FLOAT,
    RESULT_COMPLEX_DOUBLE,
    RESULT_INDEX,
};

#define TYPE_s GPUBLAS_F32
#define TYPE_d GPUBLAS_F64
#define TYPE_c GPUBLAS_C32
#define TYPE_z GPUBLAS_C64

struct routine_traits {
    enum routine id;
    enum family family;
    enum gpublas_type type;
    enum result_kind result;
};

#define ROUTINE_TRAITS(t, name, family, yields)                                                    \
    {                                                                                              \
        ROUTINE_##name, FAMILY_##family, TYPE_##t, RESULT_##yields                                 \
    }

/* A routine's entry points: ddot_, cblas_ddot, ddotsub_ and scipy_cblas_ddot64_. */
enum spelling { SPELLING_FORTRAN, SPELLING_CBLAS, SPELLING_SUB, SPELLING_WHEEL, SPELLING_COUNT };

struct symbol {
    char text[32];
};

struct symbol routine_symbol(enum routine routine, enum spelling spelling);

static inline bool is_complex_result(enum result_kind kind)
{
    return kind == RESULT_COMPLEX_FLOAT || kind == RESULT_COMPLEX_DOUBLE;
}

extern const char *const routine_names[ROUTINE_COUNT];
extern const struct routine_traits routine_table[ROUTINE_COUNT];

/* Finds a routine by its plain name, in any case. Returns NULL if there is none. */
const struct routine_traits *routine_named(const char *name);

#endif
