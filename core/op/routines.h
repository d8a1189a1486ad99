/* The table of routines. A row is X(letter of its type, name, family, kind of result).
 *
 * A family is one operation in all types. At level 2, a Hermitian routine is in the family of its
 * real symmetric counterpart. */
#ifndef GPUBLAS_OP_ROUTINES_H
#define GPUBLAS_OP_ROUTINES_H

#include "base/common.h"
#include "op/drivers.h"

#include <gpublas/plugin.h>

/* clang-format off */
#define REAL_(X, stem, family)    X(s, s##stem, family, NOTHING) X(d, d##stem, family, NOTHING)
#define COMPLEX_(X, stem, family) X(c, c##stem, family, NOTHING) X(z, z##stem, family, NOTHING)
#define ALL_(X, stem, family)     REAL_(X, stem, family) COMPLEX_(X, stem, family)

#define VECTOR_SUBROUTINES(X) \
    ALL_(X, axpy, AXPY)   ALL_(X, scal, SCAL)   ALL_(X, copy, COPY)   ALL_(X, swap, SWAP) \
    ALL_(X, rotg, ROTG)   REAL_(X, rot, ROT)    REAL_(X, rotm, ROTM)  REAL_(X, rotmg, ROTMG) \
    X(c, csscal, RSCAL, NOTHING)  X(z, zdscal, RSCAL, NOTHING) \
    X(c, csrot, ROT, NOTHING)     X(z, zdrot, ROT, NOTHING)     ALL_(X, axpby, AXPBY)

#define REAL_FUNCTIONS(X) \
    X(s, sdot, DOT, FLOAT)    X(d, ddot, DOT, DOUBLE)    X(s, sdsdot, SDSDOT, FLOAT) X(s, dsdot, DOT, DOUBLE) \
    X(s, snrm2, NRM2, FLOAT)  X(d, dnrm2, NRM2, DOUBLE)  X(c, scnrm2, NRM2, FLOAT)   X(z, dznrm2, NRM2, DOUBLE) \
    X(s, sasum, ASUM, FLOAT)  X(d, dasum, ASUM, DOUBLE)  X(c, scasum, ASUM, FLOAT)   X(z, dzasum, ASUM, DOUBLE)

#define COMPLEX_FUNCTIONS(X) \
    X(c, cdotu, DOT, COMPLEX_FLOAT)  X(z, zdotu, DOT, COMPLEX_DOUBLE) \
    X(c, cdotc, DOTC, COMPLEX_FLOAT)  X(z, zdotc, DOTC, COMPLEX_DOUBLE)

#define INDEX_FUNCTIONS(X) \
    X(s, isamax, IAMAX, INDEX)  X(d, idamax, IAMAX, INDEX)  X(c, icamax, IAMAX, INDEX)  X(z, izamax, IAMAX, INDEX)

#define MATRIX_SUBROUTINES(X) \
    ALL_(X, gemv, GEMV)      ALL_(X, gbmv, GBMV) \
    REAL_(X, symv, SYMV)     REAL_(X, sbmv, SBMV)     REAL_(X, spmv, SPMV) \
    COMPLEX_(X, hemv, SYMV)  COMPLEX_(X, hbmv, SBMV)  COMPLEX_(X, hpmv, SPMV) \
    ALL_(X, trmv, TRMV)      ALL_(X, tbmv, TBMV)      ALL_(X, tpmv, TPMV) \
    ALL_(X, trsv, TRSV)      ALL_(X, tbsv, TBSV)      ALL_(X, tpsv, TPSV) \
    REAL_(X, ger, GER)       COMPLEX_(X, geru, GER)   COMPLEX_(X, gerc, GERC) \
    REAL_(X, syr, SYR)       REAL_(X, spr, SPR)       REAL_(X, syr2, SYR2)     REAL_(X, spr2, SPR2) \
    COMPLEX_(X, her, SYR)    COMPLEX_(X, hpr, SPR)    COMPLEX_(X, her2, SYR2)  COMPLEX_(X, hpr2, SPR2) \
    ALL_(X, gemm, GEMM)      ALL_(X, symm, SYMM)      COMPLEX_(X, hemm, HEMM) \
    ALL_(X, trmm, TRMM)      ALL_(X, trsm, TRSM) \
    ALL_(X, syrk, SYRK)      ALL_(X, syr2k, SYR2K)    COMPLEX_(X, herk, HERK)  COMPLEX_(X, her2k, HER2K) \
    ALL_(X, gemmtr, GEMMTR)  ALL_(X, gemmt, GEMMTR)   ALL_(X, gemm_batch_strided, GEMM_STRIDED) \
    ALL_(X, trsm_batch_strided, TRSM_STRIDED)

/* These have entries that follow no pattern. */
#define OMATCOPIES(X) ALL_(X, omatcopy, OMATCOPY)
#define GEMM_BATCHES(X) ALL_(X, gemm_batch, GEMM_BATCH)

#define ROUTINES(X) \
    VECTOR_SUBROUTINES(X) REAL_FUNCTIONS(X) COMPLEX_FUNCTIONS(X) INDEX_FUNCTIONS(X) MATRIX_SUBROUTINES(X) \
    OMATCOPIES(X) GEMM_BATCHES(X) DRIVER_ROUTINES(X) BATCH_ROUTINES(X)

#define VECTOR_SUBROUTINE_FAMILIES(X) \
    X(ROTG) X(ROTMG) X(AXPY) X(AXPBY) X(SCAL) X(RSCAL) X(COPY) X(SWAP) X(ROT) X(ROTM)
#define FUNCTION_FAMILIES(X) X(DOT) X(DOTC) X(SDSDOT) X(NRM2) X(ASUM) X(IAMAX)
/* Level 3 comes last. */
#define MATRIX_FAMILIES(X) \
    X(GEMV) X(GBMV) X(SYMV) X(SBMV) X(SPMV) X(TRMV) X(TBMV) X(TPMV) X(TRSV) X(TBSV) X(TPSV) \
    X(GER) X(GERC) X(SYR) X(SPR) X(SYR2) X(SPR2) X(OMATCOPY) \
    X(GEMM) X(GEMMTR) X(GEMM_STRIDED) X(GEMM_BATCH) X(SYMM) X(HEMM) X(TRMM) X(TRSM) X(TRSM_STRIDED) \
    X(SYRK) X(HERK) X(SYR2K) X(HER2K)
#define BLAS_FAMILIES(X) VECTOR_SUBROUTINE_FAMILIES(X) FUNCTION_FAMILIES(X) MATRIX_FAMILIES(X)
/* clang-format on */

#define ROUTINE_ENUMERATOR(t, name, family, yields) ROUTINE_##name,
enum routine { ROUTINES(ROUTINE_ENUMERATOR) ROUTINE_COUNT };

#define FAMILY_ENUMERATOR(family) FAMILY_##family,
#define FAMILIES(X) BLAS_FAMILIES(X) DRIVER_FAMILIES(X) BATCH_FAMILIES(X)
enum family { FAMILIES(FAMILY_ENUMERATOR) FAMILY_COUNT };

enum { FIRST_DRIVER_FAMILY = FAMILY_HER2K + 1 };

static inline bool is_driver(enum family family) { return (int)family >= FIRST_DRIVER_FAMILY; }

static inline bool is_driver_batch(enum family family) { return family >= FAMILY_GETRF_STRIDED; }

static inline bool is_spectral(enum family family)
{
    return family >= FAMILY_SYEV && !is_driver_batch(family);
}

static inline bool is_level_3(enum family family)
{
    return family >= FAMILY_GEMM && !is_driver(family);
}

/* Whether it does enough work on its data to repay sending that to a device. */
static inline bool may_gain(enum family family) { return is_level_3(family) || is_driver(family); }

/* Whether it has a square matrix on one side. */
static inline bool is_sided(enum family family)
{
    return family >= FAMILY_SYMM && family <= FAMILY_TRSM_STRIDED;
}

/* Whether that matrix is a triangle. */
static inline bool is_triangular(enum family family)
{
    return is_sided(family) && family >= FAMILY_TRMM;
}

static inline bool is_batch(enum family family)
{
    return family == FAMILY_GEMM_STRIDED || family == FAMILY_GEMM_BATCH ||
           family == FAMILY_TRSM_STRIDED || is_driver_batch(family);
}

static inline bool has_only_scalars(enum family family)
{
    return family == FAMILY_ROTG || family == FAMILY_ROTMG;
}

/* Whether a host may lack it. */
static inline bool is_extension(enum family family)
{
    return family == FAMILY_AXPBY || family == FAMILY_OMATCOPY || family == FAMILY_GEMMTR ||
           is_batch(family);
}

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

static inline bool is_complex_result(enum result_kind kind)
{
    return kind == RESULT_COMPLEX_FLOAT || kind == RESULT_COMPLEX_DOUBLE;
}

static inline enum gpublas_type type_of_result(enum result_kind kind)
{
    static const enum gpublas_type types[] = {[RESULT_FLOAT] = GPUBLAS_F32,
                                              [RESULT_DOUBLE] = GPUBLAS_F64,
                                              [RESULT_COMPLEX_FLOAT] = GPUBLAS_C32,
                                              [RESULT_COMPLEX_DOUBLE] = GPUBLAS_C64,
                                              [RESULT_INDEX] = GPUBLAS_I64};
    return types[kind];
}

extern const char *const routine_names[ROUTINE_COUNT];
extern const struct routine_traits routine_table[ROUTINE_COUNT];

/* The routine that a batch applies to each of its members; any other is its own. */
enum routine member_routine(enum routine routine);

/* Finds a routine by its plain name, in any case. Returns NULL if there is none. */
const struct routine_traits *routine_named(const char *name);

#endif
