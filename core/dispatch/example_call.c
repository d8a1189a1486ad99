#include "dispatch/example_call.h"

struct call example_call(const struct routine_traits *routine, int64_t m, int64_t n, int64_t k)
{
    static const float narrow_one[2] = {1};
    static const double wide_one[2] = {1}, zero[2] = {0};
    /* The arrays are never touched, but must not be one and the same. */
    static char a, b;
    const enum family family = routine->family;
    const void *one = gpublas_type_is_double(routine->type) ? (const void *)wide_one : narrow_one;
    struct call call = {*routine,
                        .side = parameter_named(family, "side") ? 'L' : 0,
                        .uplo = parameter_named(family, "uplo") ? 'L' : 0,
                        .trans_a = 'N',
                        .trans_b = 'N',
                        .diag = 'N',
                        .norm = 'O',
                        .m = parameter_named(family, "m") ? m : 0,
                        .n = n,
                        .k = parameter_named(family, "k") ? k : 0,
                        .alpha = one,
                        .beta = zero,
                        .a = &a,
                        .b = &b,
                        .anorm = one,
                        .lacks_workspace = true};
    call.lda = call.ldb = call.ldc = larger(larger(call.m, n), larger(call.k, 1));
    if (parameter_named(family, "nb"))
        call.ldt = call.nb = larger(smaller(call.k ? call.k : smaller(m, n), 32), 1);
    if (is_spectral(family)) {
        call.jobvt = call.jobz = parameter_named(family, "m") ? 'S' : 'V';
        call.range = parameter_named(family, "range") ? 'A' : 0;
        call.itype = parameter_named(family, "itype") ? 1 : 0;
        call.ldvt = call.lda;
        call.abstol = zero;
    }
    return call;
}
