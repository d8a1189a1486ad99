#include "bench/fortran.h"

#include "check/elements.h"

#include <stdio.h>
#include <stdlib.h>

/* Fortran passes everything by address, and then the length of each flag. */
typedef const void *any;
typedef void gemm_function(any, any, any, any, any, any, any, any, any, any, any, any, any, size_t,
                           size_t);
typedef void syrk_function(any, any, any, any, any, any, any, any, any, any, size_t, size_t);
typedef void trsm_function(any, any, any, any, any, any, any, any, any, any, any, size_t, size_t,
                           size_t, size_t);
typedef void getrf_function(any, any, any, any, any, int *);
typedef void gesv_function(any, any, any, any, any, any, any, int *);
typedef void potrf_function(any, any, any, any, int *, size_t);
typedef void geqrf_function(any, any, any, any, any, any, any, int *);
typedef void trtrs_function(any, any, any, any, any, any, any, any, any, int *, size_t, size_t,
                            size_t);
typedef void trtri_function(any, any, any, any, any, int *, size_t, size_t);
typedef void gels_function(any, any, any, any, any, any, any, any, any, any, int *, size_t);
typedef void gecon_function(any, any, any, any, any, any, any, any, int *, size_t);
typedef void syevd_function(any, any, any, any, any, any, any, any, any, any, int *, size_t,
                            size_t);
typedef void gesdd_function(any, any, any, any, any, any, any, any, any, any, any, any, any, int *,
                            size_t);

struct problem fortran_problem(const char *text)
{
    struct problem problem = problem_new(text);
    problem_narrow_pivots(&problem);
    return problem;
}

/* The length of iwork, which lies after work. */
static int integers_for(const struct problem *problem)
{
    return is_spectral(problem->is.routine->family) ? 8 * problem->is.m : 0;
}

static void *iwork_of(const struct entry *entry, const struct problem *problem)
{
    return (char *)entry->workspace +
           abs(entry->workspace_length) * gpublas_type_bytes(problem->c.type);
}

struct entry fortran_entry(void *library, const struct problem *problem)
{
    const char *name = problem->is.routine->name;
    char symbol[32];
    snprintf(symbol, sizeof symbol, "%.*s_", (int)strcspn(name, "_"), name);
    struct entry entry = {.function = must_find(library, symbol)};
    const enum family family = problem->is.routine->family;
    if (family == GECON)
        entry.workspace = must_allocate(5 * sizeof(double) * problem->is.m);
    if (is_spectral(family) && gpublas_type_is_complex(problem->c.type))
        give_up("%s is not timed on malloc memory", name);
    if (family == GEQRF || family == GELS || is_spectral(family)) {
        const size_t integer_bytes = integers_for(problem) * sizeof(int);
        const struct operand answer = {
            problem->c.type, .data = must_allocate(integer_bytes + sizeof(double _Complex))};
        fortran_call(&(struct entry){entry.function, answer.data, -1}, problem, problem->c.data);
        entry.workspace_length = (int)(creall(element_get(answer.type, answer.data, 0)) *
                                       (1 + 4 * problem_roundoff(problem)));
        entry.workspace =
            must_allocate(integer_bytes + entry.workspace_length * gpublas_type_bytes(answer.type));
        free(answer.data);
    }
    return entry;
}

void fortran_call(const struct entry *entry, const struct problem *problem, void *c)
{
    static const double zero[2] = {0}, wide_one[2] = {1};
    static const float narrow_one[2] = {1};
    const struct bench_case *is = &problem->is;
    any one = gpublas_type_is_double(problem->c.type) ? (any)wide_one : narrow_one;
    any m = &is->m, n = &is->n, k = &is->k, a = problem->a.data, b = problem->b.data;
    void *function = entry->function, *aside = problem->aside.data;
    int info = 0;
    switch (is->routine->family) {
    case GEMM:
        ((gemm_function *)function)(is->transposes_a ? "T" : "N", is->transposes_b ? "T" : "N", m,
                                    n, k, one, a, is->transposes_a ? k : m, b,
                                    is->transposes_b ? n : k, zero, c, m, 1, 1);
        break;
    case SYRK:
        ((syrk_function *)function)("L", "N", m, k, one, a, m, zero, c, m, 1, 1);
        break;
    case TRSM:
        ((trsm_function *)function)("L", "L", "N", "N", m, n, one, a, m, c, m, 1, 1, 1, 1);
        break;
    case GETRF:
        ((getrf_function *)function)(m, n, c, m, aside, &info);
        break;
    case GESV:
        b = (char *)c + gpublas_type_bytes(problem->c.type) * is->m * is->m;
        ((gesv_function *)function)(m, n, c, m, aside, b, m, &info);
        break;
    case POTRF:
        ((potrf_function *)function)(is->routine->upper ? "U" : "L", m, c, m, &info, 1);
        break;
    case GEQRF:
        ((geqrf_function *)function)(m, n, c, m, aside, entry->workspace, &entry->workspace_length,
                                     &info);
        break;
    case TRTRS:
        ((trtrs_function *)function)("L", "N", "N", m, n, a, m, c, m, &info, 1, 1, 1);
        break;
    case TRTRI:
        ((trtri_function *)function)("L", "N", m, c, m, &info, 1, 1);
        break;
    case GELS:
        b = (char *)c + gpublas_type_bytes(problem->c.type) * is->m * is->n;
        ((gels_function *)function)("N", m, n, &(int){1}, c, m, b, m, entry->workspace,
                                    &entry->workspace_length, &info, 1);
        break;
    case GECON:
        ((gecon_function *)function)("1", m, a, m, one, c, entry->workspace,
                                     (double *)entry->workspace + 4 * (size_t)is->m, &info, 1);
        break;
    case SYEVD:
        ((syevd_function *)function)(is->routine->omits_vectors ? "N" : "V", "L", m, c, m, aside,
                                     entry->workspace, &entry->workspace_length,
                                     iwork_of(entry, problem), &(int){integers_for(problem)}, &info,
                                     1, 1);
        break;
    case GESDD:
        ((gesdd_function *)function)(is->routine->omits_vectors ? "N" : "S", m, n, c, m, aside,
                                     problem->u.data, m, problem->vt.data, n, entry->workspace,
                                     &entry->workspace_length, iwork_of(entry, problem), &info, 1);
        break;
    default:
        give_up("%s is not timed on malloc memory", is->routine->name);
    }
    if (info != 0)
        give_up("%s gives info = %d", is->name, info);
}
