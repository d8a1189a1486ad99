#include "op/call.h"

#include "op/view.h"

#include <complex.h>
#include <string.h>

double blas_multiply_adds(const struct call *call)
{
    const double m = (double)call->m, n = (double)larger(call->n, 0), k = (double)call->k;
    const enum family family = call->routine.family;
    switch (family) {
    case FAMILY_COPY:
    case FAMILY_SWAP:
    case FAMILY_ROTG:
    case FAMILY_ROTMG:
        return 0;
    case FAMILY_SCAL:
    case FAMILY_RSCAL:
        return n / 2;
    case FAMILY_ROT:
    case FAMILY_ROTM:
        return 3 * n;
    case FAMILY_GEMV:
    case FAMILY_GER:
    case FAMILY_GERC:
        return m * n;
    case FAMILY_GBMV:
        return n * (double)smaller(call->m, call->kl + call->ku + 1);
    case FAMILY_SBMV:
        return n * (2 * k + 1);
    case FAMILY_TBMV:
    case FAMILY_TBSV:
        return n * (k + 1);
    case FAMILY_SYMV:
    case FAMILY_SPMV:
    case FAMILY_SYR2:
    case FAMILY_SPR2:
        return n * n;
    case FAMILY_OMATCOPY:
        return m * n / 2;
    case FAMILY_TRMM:
    case FAMILY_TRSM:
    case FAMILY_TRSM_STRIDED:
    case FAMILY_SYRK:
    case FAMILY_HERK:
    case FAMILY_GEMMTR:
        return (double)call_enclosing_volume(call) / 2;
    default: /* one pass over a vector, over a triangle, or through a whole product */
        return family < FAMILY_GEMV  ? n
               : !is_level_3(family) ? n * n / 2
                                     : (double)call_enclosing_volume(call);
    }
}

bool call_is_within(const struct call *call, int64_t limit)
{
    const int64_t integers[] = {
        call->m,        call->n,        call->k,    call->kl,   call->ku,           call->lda,
        call->ldb,      call->ldc,      call->incx, call->incy, call->batch,        call->stride_a,
        call->stride_b, call->stride_c, call->nb,   call->ldt,  call->stride_pivots};
    for (int i = 0; i < COUNT_OF(integers); i++)
        if (integers[i] > limit || integers[i] < -limit - 1)
            return false;
    return true;
}

static void *advanced(void *array, int64_t count, size_t element_bytes)
{
    return array ? (char *)array + count * (int64_t)element_bytes : NULL;
}

struct call call_of_member(const struct call *batch, int64_t member)
{
    const size_t element = gpublas_type_bytes(batch->routine.type);
    struct call call = *batch;
    call.routine = routine_table[member_routine(batch->routine.id)];
    call.a = advanced(batch->a, member * batch->stride_a, element);
    call.b = advanced(batch->b, member * batch->stride_b, element);
    call.c = advanced(batch->c, member * batch->stride_c, element);
    call.pivots =
        advanced(batch->pivots, member * batch->stride_pivots, batch->wide_pivots ? 8 : 4);
    call.batch = call.stride_a = call.stride_b = call.stride_c = call.stride_pivots = 0;
    return call;
}

struct gpublas_scalar scalar_read(enum gpublas_type type, const void *from)
{
    const double _Complex value = element_read(type, from, 0);
    return (struct gpublas_scalar){creal(value), cimag(value)};
}

void scalar_write(enum gpublas_type type, struct gpublas_scalar scalar, void *to)
{
    element_write(type, to, 0, __builtin_complex(scalar.real, scalar.imaginary));
}

/* ---- Parameters */

#define PARAMETER(kind, field) {#field, PARAMETER_##kind, offsetof(struct call, field)},
#define LIST_FOR(family, ...) [FAMILY_##family] = (const struct parameter[]){__VA_ARGS__{0}},
#define BLAS_LIST(family) LIST_FOR(family, SIGNATURE_##family(PARAMETER))
#define DRIVER_LIST(name, family, yields, ...) LIST_FOR(family, __VA_ARGS__)

static const struct parameter *const lists[] = {BLAS_FAMILIES(BLAS_LIST)
                                                    DRIVERS_AND_BATCHES(DRIVER_LIST, PARAMETER)};

const struct parameter *parameters_of(enum family family) { return lists[family]; }

int parameter_position(const struct routine_traits *routine, const struct parameter *parameter)
{
    int position = 1;
    for (const struct parameter *each = lists[routine->family]; each < parameter; each++)
        position += parameter_is_passed(each, routine->type);
    return position;
}

const struct parameter *parameter_named(enum family family, const char *name)
{
    const struct parameter *parameter = lists[family];
    while (parameter->name && strcmp(parameter->name, name) != 0)
        parameter++;
    return parameter->name ? parameter : NULL;
}

#define YIELD(name, family, yields, ...) [FAMILY_##family] = YIELDS_##yields,

enum yield yield_of(enum family family)
{
    static const enum yield yields[] = {DRIVERS_AND_BATCHES(YIELD, NO_ARGUMENT)};
    return yields[family];
}
