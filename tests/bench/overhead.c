/* Times calls through gpublas under its default settings, and straight to the host BLAS, once a
 * device has started.
 * Usage: bench_overhead GPUBLAS HOST N..., where each N is a size of dgemm. */
#include "bench/problem.h"

#include <gpublas/cblas.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OURS, HOST, CONTENDERS };
enum { ROUNDS = 15, SMALL = 4 };

typedef const void *any;

/* Makes `count` calls through `function`, on the operands of a square dgemm. */
typedef void repeater(void *function, const struct problem *p, long count);

static const char *const names[CONTENDERS] = {"gpublas", "host"};
static const double one = 1, zero = 0;
static const int unit = 1;

static void repeat_daxpy(void *function, const struct problem *p, long count)
{
    while (count--)
        ((void (*)(any, any, any, any, any, any))function)(&p->is.n, &one, p->a.data, &unit,
                                                           p->c.data, &unit);
}

static void repeat_cblas_daxpy(void *function, const struct problem *p, long count)
{
    while (count--)
        ((__typeof__(cblas_daxpy) *)function)(p->is.n, 1, p->a.data, 1, p->c.data, 1);
}

static void repeat_cblas_ddot(void *function, const struct problem *p, long count)
{
    while (count--)
        *(double *)p->c.data =
            ((__typeof__(cblas_ddot) *)function)(p->is.n, p->a.data, 1, p->b.data, 1);
}

static void repeat_cblas_dgemv(void *function, const struct problem *p, long count)
{
    while (count--)
        ((__typeof__(cblas_dgemv) *)function)(CblasRowMajor, CblasNoTrans, p->is.n, p->is.n, 1,
                                              p->a.data, p->is.n, p->b.data, 1, 0, p->c.data, 1);
}

static void repeat_cblas_dgemm(void *function, const struct problem *p, long count)
{
    while (count--)
        ((__typeof__(cblas_dgemm) *)function)(CblasRowMajor, CblasNoTrans, CblasNoTrans, p->is.n,
                                              p->is.n, p->is.n, 1, p->b.data, p->is.n, p->a.data,
                                              p->is.n, 0, p->c.data, p->is.n);
}

static void repeat_dgemm(void *function, const struct problem *p, long count)
{
    const int *n = &p->is.n;
    while (count--)
        ((void (*)(any, any, any, any, any, any, any, any, any, any, any, any, any, size_t,
                   size_t))function)("N", "N", n, n, n, &one, p->a.data, n, p->b.data, n, &zero,
                                     p->c.data, n, 1, 1);
}

static double time_calls(repeater *repeat, void *function, const struct problem *p, long count)
{
    const double start = seconds_now();
    repeat(function, p, count);
    return (seconds_now() - start) / (double)count;
}

/* Products are checked against the operands, and all else against the host's own answer. */
static void check(repeater *repeat, void *const *functions, const struct problem *p,
                  const char *name)
{
    double answers[CONTENDERS][SMALL];
    for (int i = 0; i < CONTENDERS; i++) {
        memset(p->c.data, 0, operand_bytes(&p->c));
        repeat(functions[i], p, 1);
        memcpy(answers[i], p->c.data, sizeof answers[i]);
        if (strstr(name, "gemm") && !problem_solved(p, names[i]))
            exit(EXIT_FAILURE);
    }
    for (int i = 0; i < SMALL && !strstr(name, "gemm"); i++)
        if (answers[OURS][i] != answers[HOST][i])
            give_up("%s differs from the host's", name);
}

static struct problem square_product(int n)
{
    char name[32];
    snprintf(name, sizeof name, "dgemm:%d", n);
    return problem_new(name);
}

static void compete(void *const *libraries, const char *symbol, repeater *repeat, int n)
{
    struct problem product = square_product(n);
    void *functions[] = {must_find(libraries[OURS], symbol), must_find(libraries[HOST], symbol)};
    char name[64];
    snprintf(name, sizeof name, "%s %d", symbol, n);
    check(repeat, functions, &product, name);
    let_threads_settle();

    const long count =
        (long)ceil(1e-2 / time_calls(repeat, functions[HOST], &product, n > 256 ? 1 : 100));
    struct timings timings[CONTENDERS] = {0};
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < CONTENDERS; i++)
            timings[i].seconds[timings[i].count++] =
                time_calls(repeat, functions[i], &product, count);
    for (int i = 0; i < CONTENDERS; i++)
        print_median(name, names[i], timings[i], (struct work){0}, NULL);
    problem_free(&product);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        give_up("usage: bench_overhead GPUBLAS HOST N...");
    void *libraries[] = {must_open(argv[1]), must_open(argv[2])};

    /* The policy starts a device once it has lost some time. */
    struct problem large = square_product((int)strtol(argv[argc - 1], NULL, 10));
    for (const double start = seconds_now(); seconds_now() - start < 2;)
        repeat_dgemm(must_find(libraries[OURS], "dgemm_"), &large, 1);
    problem_free(&large);

    compete(libraries, "daxpy_", repeat_daxpy, SMALL);
    compete(libraries, "cblas_daxpy", repeat_cblas_daxpy, SMALL);
    compete(libraries, "cblas_ddot", repeat_cblas_ddot, SMALL);
    compete(libraries, "cblas_dgemv", repeat_cblas_dgemv, SMALL);
    compete(libraries, "cblas_dgemm", repeat_cblas_dgemm, SMALL);
    for (int i = 3; i < argc; i++)
        compete(libraries, "dgemm_", repeat_dgemm, (int)strtol(argv[i], NULL, 10));
    return EXIT_SUCCESS;
}
