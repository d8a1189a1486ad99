/* A gemm whose output, and then whose input, is ORDER x ORDER, which may be past 2^31 elements.
 * Usage: test_huge PLUGIN ORDER. */
#include "check/subject.h"
#include "support/exact.h"
#include "support/unit.h"

#include <gpublas/cblas.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static struct exact_product product;

/* c times this is c's last columns, which lie furthest from its start. */
static float *selector, *selection;

static void assert_last_columns_selected(void)
{
    const size_t count = (size_t)product.m * EXACT_K;
    const float *last = product.c + (size_t)product.m * product.n - count;
    for (size_t at = 0; at < count; at++)
        assert_true(selection[at] == last[at]);
}

TEST(on_host_memory)
{
    const int n = product.n;
    exact_multiply(&product, 0);
    assert_route(subject.plugin);
    assert_int_equal(exact_count_wrong(&product, 1), 0);

    cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, EXACT_K, n, 1, product.c, n, selector,
                n, 0, selection, n);
    assert_route(subject.plugin);
    assert_last_columns_selected();
}

static struct gpublas_array resident(int64_t count, const float *contents)
{
    struct gpublas_array array;
    assert_ok(gpublas_buffer_new(subject.context, GPUBLAS_F32, count, &array));
    if (contents)
        assert_ok(gpublas_upload(subject.queue, count, contents, array));
    return array;
}

/* With another alpha, so that what the last test left in host memory is wrong. */
TEST(on_the_device)
{
    const int64_t n = product.n, thin = n * EXACT_K;
    const struct gpublas_scalar zero = {0, 0}, one = {1, 0}, two = {2, 0};
    const struct gpublas_array a = resident(thin, product.a), b = resident(thin, product.b),
                               c = resident(n * n, NULL), s = resident(thin, selector);
    assert_ok(
        gpublas_gemm(subject.queue, 'N', 'N', n, n, EXACT_K, two, a, n, b, EXACT_K, zero, c, n));
    assert_route(subject.plugin);
    assert_ok(gpublas_gemm(subject.queue, 'N', 'N', n, EXACT_K, n, one, c, n, s, n, zero, a, n));
    assert_route(subject.plugin);
    assert_ok(gpublas_download(subject.queue, n * n, c, product.c));
    assert_ok(gpublas_download(subject.queue, thin, a, selection));
    assert_ok(gpublas_queue_finish(subject.queue));
    assert_int_equal(exact_count_wrong(&product, 2), 0);
    assert_last_columns_selected();
    assert_false(gpublas_buffer_free(a.buffer) || gpublas_buffer_free(b.buffer) ||
                 gpublas_buffer_free(c.buffer) || gpublas_buffer_free(s.buffer));
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;
    subject_open(argv[1]);
    const int n = (int)strtol(argv[2], NULL, 10);
    const double bytes = (double)n * n * sizeof(float);
    if ((double)subject.device.memory_bytes < 2.5 * bytes ||
        (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) < 2 * bytes) {
        puts("there is too little memory, on the device or on the host");
        return EXIT_SKIPPED;
    }
    product = exact_new(n, n);
    selector = calloc((size_t)2 * n * EXACT_K, sizeof *selector);
    if (!selector)
        return EXIT_FAILURE;
    selection = selector + (size_t)n * EXACT_K;
    for (int j = 0; j < EXACT_K; j++)
        selector[n - EXACT_K + j + j * n] = 1;

    const struct CMUnitTest tests[] = {cmocka_unit_test(on_host_memory),
                                       cmocka_unit_test(on_the_device)};
    return cmocka_run_group_tests(tests, NULL, NULL) || !subject_close();
}
