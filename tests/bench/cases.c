#include "bench/cases.h"

#include "bench/bench.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OF(type) .input = GPUBLAS_##type, .output = GPUBLAS_##type
/* clang-format off */
#define IN_ALL_TYPES(stem, ...) \
    {"s" stem, __VA_ARGS__, OF(F32)}, {"d" stem, __VA_ARGS__, OF(F64)}, \
    {"c" stem, __VA_ARGS__, OF(C32)}, {"z" stem, __VA_ARGS__, OF(C64)}
/* clang-format on */

static const struct routine routines[] = {
    {"sgemm", GEMM, OF(F32), .precision = GPUBLAS_IEEE},
    {"dgemm", GEMM, OF(F64), .precision = GPUBLAS_IEEE},
    {"cgemm", GEMM, OF(C32), .precision = GPUBLAS_IEEE},
    {"zgemm", GEMM, OF(C64), .precision = GPUBLAS_IEEE},
    {"sgemm_emulated", GEMM, OF(F32), .precision = GPUBLAS_EMULATED},
    {"dgemm_emulated", GEMM, OF(F64), .precision = GPUBLAS_EMULATED},
    {"cgemm_emulated", GEMM, OF(C32), .precision = GPUBLAS_EMULATED},
    {"zgemm_emulated", GEMM, OF(C64), .precision = GPUBLAS_EMULATED},
    {"sgemm_reproducible", GEMM, OF(F32), .precision = GPUBLAS_REPRODUCIBLE},
    {"dgemm_reproducible", GEMM, OF(F64), .precision = GPUBLAS_REPRODUCIBLE},
    /* Tensor cores may truncate their inputs, which doubles the roundoff. */
    {"sgemm_tf32", GEMM, OF(F32), .precision = GPUBLAS_TF32, .rounding = 0x1p-10},
    {"hgemm", GEMM, OF(F16), .rounding = 0x1p-11},
    {"bgemm", GEMM, OF(BF16), .rounding = 0x1p-8},
    {"igemm", GEMM, .input = GPUBLAS_I8, .output = GPUBLAS_I32, .transposes_a = true},
    {"dgemm_batch", GEMM_BATCH, OF(F64)},
    {"dsyrk", SYRK, OF(F64)},
    {"dsymm", SYMM, OF(F64)},
    {"dtrmm", TRMM, OF(F64)},
    {"dtrsm", TRSM, OF(F64)},
    {"saxpy", AXPY, OF(F32)},
    {"daxpy", AXPY, OF(F64)},
    {"sdot", DOT, OF(F32)},
    {"ddot", DOT, OF(F64)},
    {"snrm2", NRM2, OF(F32)},
    {"dnrm2", NRM2, OF(F64)},
    {"sgemv_n", GEMV, OF(F32)},
    {"dgemv_n", GEMV, OF(F64)},
    {"sgemv_t", GEMV, OF(F32), .transposes_a = true},
    {"dgemv_t", GEMV, OF(F64), .transposes_a = true},
    {"sger", GER, OF(F32)},
    {"dger", GER, OF(F64)},
    IN_ALL_TYPES("getrf", GETRF),
    IN_ALL_TYPES("gesv", GESV),
    IN_ALL_TYPES("potrf", POTRF),
    IN_ALL_TYPES("potrf_u", POTRF, .upper = true),
    IN_ALL_TYPES("geqrf", GEQRF),
    IN_ALL_TYPES("trtrs", TRTRS),
    IN_ALL_TYPES("trtri", TRTRI),
    {"sgels", GELS, OF(F32)},
    {"dgels", GELS, OF(F64)},
    {"sgecon", GECON, OF(F32)},
    {"dgecon", GECON, OF(F64)},
    {"ssyevd", SYEVD, OF(F32)},
    {"dsyevd", SYEVD, OF(F64)},
    {"cheevd", SYEVD, OF(C32)},
    {"zheevd", SYEVD, OF(C64)},
    {"dsyevd_values", SYEVD, OF(F64), .omits_vectors = true},
    {"sgesdd", GESDD, OF(F32)},
    {"dgesdd", GESDD, OF(F64)},
    {"dgesdd_values", GESDD, OF(F64), .omits_vectors = true},
};

static _Noreturn void refuse(const char *text)
{
    fputs("The routines are:", stderr);
    for (int i = 0; i < COUNT_OF(routines); i++)
        fprintf(stderr, " %s", routines[i].name);
    give_up("\n\"%s\" is no case. Cases look like dgemm:8192, hgemm:512x256x64:NT, daxpy:128M "
            "or dgemm_batch:32@10000.",
            text);
}

/* Takes the mark and a size from *rest, or gives `otherwise` if no such mark is next. Gives 0 for a
 * size that is not a positive int. */
static int take_size(const char **rest, char mark, int otherwise)
{
    if (**rest != mark)
        return otherwise;
    char *end;
    const long number = strtol(*rest + 1, &end, 10);
    const long unit = *end == 'M' ? 1 << 20 : 1;
    *rest = unit > 1 ? end + 1 : end;
    return number > 0 && number <= INT_MAX / unit ? (int)(number * unit) : 0;
}

struct bench_case parse_case(const char *text)
{
    struct bench_case found = {0};
    const int length = (int)strcspn(text, ":");
    for (int i = 0; i < COUNT_OF(routines); i++)
        if (strncmp(routines[i].name, text, length) == 0 && !routines[i].name[length])
            found.routine = &routines[i];
    if (!found.routine)
        refuse(text);

    const char *rest = text + length;
    found.m = take_size(&rest, ':', 0);
    found.n = take_size(&rest, 'x', found.routine->family == GESV ? 1 : found.m);
    found.k = take_size(&rest, 'x', found.n);
    found.batch = found.routine->family == GEMM_BATCH ? take_size(&rest, '@', 0) : 1;
    found.transposes_a = found.routine->transposes_a;
    if (found.routine->family == GEMM && *rest == ':' && strspn(rest + 1, "NT") == 2) {
        found.transposes_a = rest[1] == 'T';
        found.transposes_b = rest[2] == 'T';
        rest += 3;
    }
    if (*rest || !found.m || !found.n || !found.k || !found.batch)
        refuse(text);
    snprintf(found.name, sizeof found.name, "%s %s", found.routine->name, text + length + 1);
    return found;
}
