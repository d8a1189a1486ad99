/* Times calls through gpublas under its default settings, and straight to the host BLAS, once a
 * device has started. Also reports the memory that the driver has pinned by then.
 * Usage: bench_overhead GPUBLAS HOST N..., where each N is a size of dgemm. */
#include "bench/bench.h"

#include <dlfcn.h>
#include <gpublas/cblas.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OURS, HOST, CONTENDERS };
enum { ROUNDS = 15, SMALL = 4 };

typedef const void *any;

/* Makes `count` calls through `function`, on the product's matrices. */
typedef void repeater(void *function, const struct product *p, long count);

static const double one = 1, zero = 0;
static const int unit = 1;

static void repeat_daxpy(void *function, const struct product *p, long count)
{
    while (count--)
        ((void (*)(any, any, any, any, any, any))function)(&p->n, &one, p->a, &unit, p->c, &unit);
}

static void repeat_cblas_daxpy(void *function, const struct product *p, long count)
{
    while (count--)
        ((__typeof__(cblas_daxpy) *)function)(p->n, 1, p->a, 1, p->c, 1);
}

static void repeat_cblas_ddot(void *function, const struct product *p, long count)
{
    while (count--)
        *(double *)p->c = ((__typeof__(cblas_ddot) *)function)(p->n, p->a, 1, p->b, 1);
}

static void repeat_cblas_dgemv(void *function, const struct product *p, long count)
{
    while (count--)
        ((__typeof__(cblas_dgemv) *)function)(CblasRowMajor, CblasNoTrans, p->n, p->n, 1, p->a,
                                              p->n, p->b, 1, 0, p->c, 1);
}

static void repeat_cblas_dgemm(void *function, const struct product *p, long count)
{
    while (count--)
        ((__typeof__(cblas_dgemm) *)function)(CblasRowMajor, CblasNoTrans, CblasNoTrans, p->n, p->n,
                                              p->n, 1, p->b, p->n, p->a, p->n, 0, p->c, p->n);
}

static void repeat_dgemm(void *function, const struct product *p, long count)
{
    const int *n = &p->n;
    while (count--)
        ((void (*)(any, any, any, any, any, any, any, any, any, any, any, any, any, size_t,
                   size_t))function)("N", "N", n, n, n, &one, p->a, n, p->b, n, &zero, p->c, n, 1,
                                     1);
}

static double time_calls(repeater *repeat, void *function, const struct product *p, long count)
{
    const double start = seconds_now();
    repeat(function, p, count);
    return (seconds_now() - start) / (double)count;
}

/* Products are checked against the operands, and all else against the host's own answer. */
static void check(repeater *repeat, void *const *functions, struct product *p, const char *name)
{
    double answers[CONTENDERS][SMALL];
    for (int i = 0; i < CONTENDERS; i++) {
        memset(p->c, 0, p->bytes);
        repeat(functions[i], p, 1);
        memcpy(answers[i], p->c, sizeof answers[i]);
        if (strstr(name, "gemm"))
            product_check(p, name);
    }
    for (int i = 0; i < SMALL && !strstr(name, "gemm"); i++)
        if (answers[OURS][i] != answers[HOST][i]) {
            fprintf(stderr, "%s differs from the host's\n", name);
            exit(EXIT_FAILURE);
        }
}

static void compete(void *const *libraries, const char *symbol, repeater *repeat, int n)
{
    struct product product = product_new(GPUBLAS_F64, n);
    void *functions[] = {must_find(libraries[OURS], symbol), must_find(libraries[HOST], symbol)};
    char name[64];
    snprintf(name, sizeof name, "%s %d", symbol, n);
    check(repeat, functions, &product, name);
    /* The check's threads spin for a while. */
    usleep(60000);

    const long count =
        (long)ceil(1e-2 / time_calls(repeat, functions[HOST], &product, n > 256 ? 1 : 100));
    double seconds[CONTENDERS][ROUNDS];
    for (int round = 0; round < ROUNDS; round++)
        for (int i = 0; i < CONTENDERS; i++)
            seconds[i][round] = time_calls(repeat, functions[i], &product, count);
    print_time(name, "gpublas", median(seconds[OURS], ROUNDS), 0);
    print_time(name, "host", median(seconds[HOST], ROUNDS), 0);
    product_free(&product);
}

/* NVIDIA's driver maps pinned memory as shared, and locks none in any other way. */
static void print_pinned_bytes(void)
{
    char line[256];
    long kibibytes = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (strstr(line, "RssShmem:") || strstr(line, "VmLck:") || strstr(line, "VmPin:"))
            kibibytes += strtol(strchr(line, ':') + 1, NULL, 10);
    if (status)
        fclose(status);
    printf("{\"pinned_bytes\": %ld}\n", 1024 * kibibytes);
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return EXIT_FAILURE;
    void *libraries[] = {dlopen(argv[1], RTLD_NOW | RTLD_LOCAL),
                         dlopen(argv[2], RTLD_NOW | RTLD_LOCAL)};

    /* The policy starts a device once it has lost some time. */
    struct product large = product_new(GPUBLAS_F64, (int)strtol(argv[argc - 1], NULL, 10));
    for (const double start = seconds_now(); seconds_now() - start < 2;)
        repeat_dgemm(must_find(libraries[OURS], "dgemm_"), &large, 1);
    product_free(&large);

    compete(libraries, "daxpy_", repeat_daxpy, SMALL);
    compete(libraries, "cblas_daxpy", repeat_cblas_daxpy, SMALL);
    compete(libraries, "cblas_ddot", repeat_cblas_ddot, SMALL);
    compete(libraries, "cblas_dgemv", repeat_cblas_dgemv, SMALL);
    compete(libraries, "cblas_dgemm", repeat_cblas_dgemm, SMALL);
    for (int i = 3; i < argc; i++)
        compete(libraries, "dgemm_", repeat_dgemm, (int)strtol(argv[i], NULL, 10));
    print_pinned_bytes();
    return EXIT_SUCCESS;
}
