/* One BLAS or LAPACK call as data, whichever entry it came through. */
#ifndef GPUBLAS_OP_CALL_H
#define GPUBLAS_OP_CALL_H

#include "op/routines.h"

union result {
    float as_FLOAT;
    double as_DOUBLE;
    float _Complex as_COMPLEX_FLOAT;
    double _Complex as_COMPLEX_DOUBLE;
    int64_t as_INDEX; /* from 1; or a driver's info */
};

/* Row-major complex calls can need conjugates that column-major BLAS has no flag for. */
enum conjugation {
    CONJUGATE_ALPHA = 1 << 0,
    CONJUGATE_BETA = 1 << 1,
    CONJUGATE_X = 1 << 2,
    CONJUGATE_Y = 1 << 3,
    /* Conjugated before the call, and again after it. */
    CONJUGATE_OUTPUT_X = 1 << 4,
    CONJUGATE_OUTPUT_Y = 1 << 5,
};

/* For a driver that works out of place. Its inputs are read from these arrays, which lie as a and b
 * do and may be those. A NULL b is the identity, and the call's own a is NULL if the factors are
 * not wanted. The host's LAPACK cannot take such a call, and after a failure its outputs mean
 * nothing. */
struct sources {
    void *a, *b;
};

/* Fields that a routine lacks are zero, unless they share a place with one that it has: calls lie
 * on the program's stack, where room is short. Flags are BLAS's capital letters. In one group of a
 * gemm_batch, a, b and c are lists of pointers. A driver has nrhs in k, and its result
 * starts as zero. */
struct call {
    struct routine_traits routine;
    char side, uplo, trans_a, trans_b, diag, norm, range, jobvt;
    bool row_major; /* as the caller gave it; see to_column_major */
    bool bad_layout;
    bool takes_conjugate_flag; /* validation accepts OpenBLAS's R: conjugate, without transposing */
    bool wide_pivots;          /* they and its other integers have 64 bits, not 32 */
    bool lacks_workspace;      /* so lwork means nothing */
    bool refuses_nan;          /* as LAPACKE does */
    bool keeps_a;              /* where LAPACK would destroy it */
    uint8_t conjugations;
    union {
        char jobz, jobu;
    };
    int64_t m, n, k;
    void *a, *b;
    int64_t lda, ldb;
    int64_t batch, stride_a, stride_b, stride_c;
    void *pivots, *tau, *rcond, *work;
    void *infos; /* of a batch of drivers, as wide as its pivots */
    int64_t lwork;
    union result *result;
    const struct sources *sources; /* NULL unless it works out of place */
    /* clang-format off */
    union { int64_t group_count, stride_pivots; };
    union { int64_t kl, il; };
    union { int64_t ku, iu; };
    union { int64_t ldc, ldz, ldu; };
    union { int64_t ldt, ldvt; };
    union { int64_t incx, lrwork; };
    union { int64_t incy, liwork; };
    union { int64_t nb, itype; };
    union { const void *alpha, *vl; };
    union { const void *beta, *vu; };
    union { const void *anorm, *abstol, *cutoff; }; /* the last is least squares' rcond */
    union { void *c, *z, *u; };
    union { void *t, *vt; };
    union { void *x, *w, *s; };
    union { void *y, *rwork; };
    union { void *extra_work, *iwork; };
    union { void *count, *found, *rank; }; /* one integer; LAPACK's name for `found` is m */
    union { void *isuppz, *ifail, *superb; };
    /* clang-format on */
};

/* In an array of the caller's integers, which have 64 bits or 32. */
ALWAYS_INLINE int64_t integer_at(const void *list, int64_t index, bool is_wide)
{
    return is_wide ? ((const int64_t *)list)[index] : ((const int32_t *)list)[index];
}

static inline void integer_set(void *list, int64_t index, bool is_wide, int64_t value)
{
    if (is_wide)
        ((int64_t *)list)[index] = value;
    else
        ((int32_t *)list)[index] = (int32_t)value;
}

/* The row, from 1, that changed places with row i, from 0. */
static inline int64_t pivot_at(const struct call *call, int64_t i)
{
    return integer_at(call->pivots, i, call->wide_pivots);
}

static inline void pivot_set(const struct call *call, int64_t i, int64_t value)
{
    integer_set(call->pivots, i, call->wide_pivots, value);
}

static inline void info_set(const struct call *call, int64_t member, int64_t value)
{
    integer_set(call->infos, member, call->wide_pivots, value);
}

/* One member of a strided batch, as a call of its own with the same `result`. */
struct call call_of_member(const struct call *batch, int64_t member);

/* Whether the call only asks for the best length of each workspace, in its first element. */
ALWAYS_INLINE bool is_workspace_query(const struct call *call)
{
    return call->lwork == -1 ||
           (is_spectral(call->routine.family) && (call->lrwork == -1 || call->liwork == -1));
}

/* LAPACK's 1-norm is also the norm O. */
ALWAYS_INLINE char flag_of(char letter)
{
    return (char)(letter == '1' ? 'O' : letter & ~('a' - 'A'));
}

/* Gives one group of a gemm_batch, whose matrices start at `first_member` in the lists. */
typedef struct call call_reader(const void *context, int64_t group, int64_t first_member);

/* For sizes that are not negative; INT64_MAX if that is less. */
ALWAYS_INLINE int64_t capped_product(int64_t a, int64_t b)
{
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

ALWAYS_INLINE int64_t line_share(int64_t increment)
{
    return (uint64_t)increment < 8 ? increment : 8;
}

/* m * n * k of the products that enclose a level-3 call, the order of a driver's multiply-adds,
 * or the elements that a copy brings into the cache, with 8 to a line. In integers, so
 * that it raises no floating-point flag. */
ALWAYS_INLINE int64_t call_enclosing_volume(const struct call *call)
{
    const enum family family = call->routine.family;
    if (family == FAMILY_COPY)
        return capped_product(call->n, line_share(call->incx) + line_share(call->incy));
    if (is_driver(family))
        return capped_product(capped_product(larger(call->m, call->n), call->n),
                              capped_product(larger(call->n, call->k), call->k ? 2 : 1));
    const bool has_side = is_sided(family);
    const bool has_m = family == FAMILY_GEMM || is_batch(family) || has_side;
    const int64_t k = !has_side ? call->k : call->side == 'L' ? call->m : call->n;
    const int64_t volume = capped_product(capped_product(has_m ? call->m : call->n, call->n), k);
    return is_batch(family) ? capped_product(volume, call->batch) : volume;
}

/* Whether each of the call's integers is from -limit - 1 to limit. */
bool call_is_within(const struct call *call, int64_t limit);

/* Turns a valid row-major BLAS call into its column-major twin. `row_major` stays set, for the
 * trace. */
void to_column_major(struct call *call);

/* Whether the twin's m is the caller's n. */
bool has_exchanged_sizes(const struct call *call);

/* Of a BLAS call, to leading order. */
double blas_multiply_adds(const struct call *call);

struct gpublas_scalar scalar_read(enum gpublas_type type, const void *from);
void scalar_write(enum gpublas_type type, struct gpublas_scalar scalar, void *to);

/* The type of one part. */
static inline enum gpublas_type real_type_of(enum gpublas_type type)
{
    return gpublas_type_is_double(type) ? GPUBLAS_F64 : GPUBLAS_F32;
}

/* One of a driver's real arguments; 0 if it is NULL. */
static inline double call_real(const struct call *call, const void *argument)
{
    return argument ? scalar_read(real_type_of(call->routine.type), argument).real : 0;
}

/* Its anorm, or the abstol or cutoff in that place. LAPACK reads none of them in a workspace query,
 * where NumPy passes a wild pointer. */
static inline double call_anorm(const struct call *call)
{
    return is_workspace_query(call) ? 0 : call_real(call, call->anorm);
}

/* ---- The argument lists as data, for code that treats all routines alike */

/* Flags come first. */
enum parameter_kind {
    PARAMETER_SIDE,
    PARAMETER_UPLO,
    PARAMETER_TRANS,
    PARAMETER_DIAG,
    PARAMETER_NORM,
    PARAMETER_JOB, /* or a range */
    PARAMETER_INTEGER,
    PARAMETER_INDEX, /* an integer that is read only if the range is I */
    PARAMETER_LWORK,
    PARAMETER_LRWORK,
    PARAMETER_SCALAR,
    PARAMETER_REAL,
    PARAMETER_ARRAY, /* of BLAS */
    /* A driver's arrays, by their roles. */
    PARAMETER_INPUT,
    PARAMETER_OUTPUT,
    PARAMETER_UPDATED,
    PARAMETER_RESULT, /* a small output that is no operand */
    PARAMETER_COUNT,  /* the same, of one integer */
    PARAMETER_SUPERB,
    PARAMETER_WORK,
    PARAMETER_RWORK,
};

struct parameter {
    const char *name; /* of its field in struct call; NULL ends a list */
    enum parameter_kind kind;
    size_t offset;
};

const struct parameter *parameters_of(enum family family);

/* Whether Fortran's routine of this type has it. */
static inline bool parameter_is_passed(const struct parameter *parameter, enum gpublas_type type)
{
    return parameter->kind == PARAMETER_RWORK || parameter->kind == PARAMETER_LRWORK
               ? gpublas_type_is_complex(type)
               : parameter->kind != PARAMETER_SUPERB;
}

/* Its place, from 1, among the arguments of Fortran's routine. */
int parameter_position(const struct routine_traits *routine, const struct parameter *parameter);

/* NULL if the family has none of that name. */
const struct parameter *parameter_named(enum family family, const char *name);

#define PARAMETER_FIELD(type, call, parameter) (*(type *)((char *)(call) + (parameter)->offset))

/* What a driver yields. With anything but YIELDS_INFO, the info of a valid call is 0. */
enum yield { YIELDS_NOTHING, YIELDS_INFO, YIELDS_RCOND };

enum yield yield_of(enum family family);

#endif
