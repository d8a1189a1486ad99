/* The batched solvers, through the native API and from host memory. Usage:
 * test_batches PLUGIN [PATTERN [TYPES]], where the types are letters of sdcz. */
#include "check/subject.h"
#include "lapack/batch_case.h"
#include "op/view.h"
#include "support/unit.h"

#include <complex.h>
#include <gpublas/cblas.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *types = "sdcz";

static enum gpublas_type type_of(char letter) { return strcspn("sdcz", (char[]){letter, 0}); }

static void run(struct batch_case c, bool is_native)
{
    c.context = is_native ? subject.context : NULL;
    c.queue = is_native ? subject.queue : NULL;
    const char *fault = batch_case_run(&c);
    struct trace_entry entry;
    const int lines = subject_read_trace(&entry);
    const bool has_work = c.n > 0 && c.count > 0;
    if (!fault && (lines != 1 || strcmp(entry.routine, batch_name_of(&c).text) != 0))
        fault = "the trace has not one line for it";
    if (!fault && strcmp(entry.route, has_work ? subject.plugin : "host") != 0)
        fault = entry.reason;
    if (fault)
        fail_msg("%s %s, %c%c%c%c, m %d, n %d, nrhs %d, %d members, gap %d: %s",
                 is_native ? "native" : "Fortran", batch_name_of(&c).text, c.side, c.uplo, c.trans,
                 c.diag, c.m, c.n, c.nrhs, c.count, c.gap, fault);
}

/* Every routine in every type. The options vary at random. */
static void run_all(int n, int nrhs, int count)
{
    static unsigned seed = 1;
    for (const char *letter = types; *letter; letter++)
        for (int i = 0; i < 2 * BATCH_ROUTINES; i++) {
            const int bits = rand_r(&seed);
            const int rows[] = {n, n, n + 3, (n + 1) / 2};
            run((struct batch_case){i / 2, type_of(*letter), "LR"[bits & 1], "LU"[bits >> 1 & 1],
                                    "NTC"[(bits >> 16) % 3], "NU"[bits >> 2 & 1], n, nrhs, count,
                                    rows[bits >> 3 & 3], .gap = bits >> 5 & 1,
                                    .shares_inputs = (bits >> 6 & 3) == 0,
                                    .info_to_host = bits >> 8 & 1},
                i % 2);
        }
}

TEST(small_orders_share_a_block)
{
    run_all(1, 2, 3);
    run_all(3, 1, 70);
    run_all(4, 5, 7);
    run_all(8, 3, 35);
    run_all(9, 1, 18);
    run_all(16, 17, 7);
    run_all(17, 2, 9);
    run_all(32, 4, 3);
}

TEST(small_orders_past_one_panel)
{
    run_all(33, 1, 7);
    run_all(45, 9, 3);
    run_all(70, 2, 3);
}

TEST(small_batches_of_one_and_of_nothing)
{
    run_all(5, 2, 1);
    run_all(5, 2, 0);
    run_all(0, 2, 3);
}

TEST(small_batches_with_many_right_sides) { run_all(5, 270, 3); }

TEST(small_trsm_with_an_alpha_of_zero)
{
    for (int i = 0; i < 4; i++)
        run((struct batch_case){TRSM, type_of(*types), "LR"[i / 2], 'L', 'N', 'N', 5, 3, 4,
                                .gap = 1, .alpha_is_zero = true},
            i % 2);
}

/* ---- test_singular holds the single routines to the reference's bits, and this a batch to theirs
 */

enum { TWINS = 10, TWIN_ELEMENTS = 40 * 40 * TWINS };

struct factors {
    double _Complex a[TWIN_ELEMENTS];
    int64_t integers[41 * TWINS]; /* the infos, and then the pivots */
};

/* `uplo` is 0 for LU. */
static void factor_on_device(enum gpublas_type type, char uplo, int64_t n, bool as_batch,
                             struct factors *f)
{
    struct gpublas_queue *queue = subject.queue;
    struct gpublas_array a, infos;
    assert_ok(gpublas_buffer_new(subject.context, type, TWIN_ELEMENTS, &a));
    assert_ok(gpublas_buffer_new(subject.context, GPUBLAS_I64, COUNT_OF(f->integers), &infos));
    assert_ok(gpublas_upload(queue, TWIN_ELEMENTS, f->a, a));
    assert_ok(gpublas_upload(queue, COUNT_OF(f->integers), f->integers, infos));
    for (int i = 0; i < (as_batch ? 1 : TWINS); i++) {
        const struct gpublas_array own = gpublas_at(a, i * n * n),
                                   pivots = gpublas_at(infos, TWINS + i * n);
        const struct gpublas_result info = gpublas_to_device(gpublas_at(infos, i));
        if (as_batch)
            assert_ok(uplo ? gpublas_potrf_batch_strided(queue, uplo, n, own, n, n * n, TWINS, info)
                           : gpublas_getrf_batch_strided(queue, n, n, own, n, n * n, pivots, n,
                                                         TWINS, info));
        else
            assert_ok(uplo ? gpublas_potrf(queue, uplo, n, own, n, info)
                           : gpublas_getrf(queue, n, n, own, n, pivots, info));
    }
    assert_ok(gpublas_download(queue, TWIN_ELEMENTS, a, f->a));
    assert_ok(gpublas_download(queue, COUNT_OF(f->integers), infos, f->integers));
    assert_ok(gpublas_queue_finish(queue));
    assert_ok(gpublas_buffer_free(a.buffer));
    assert_ok(gpublas_buffer_free(infos.buffer));
    struct trace_entry entry;
    subject_read_trace(&entry);
    assert_string_equal(entry.route, subject.plugin);
}

/* Small integers make ties, and pivots that cancel. The first member has a NaN. */
static void compare_with_single_calls(enum gpublas_type type, char uplo, int n)
{
    static struct factors batch, singles;
    unsigned seed = n;
    memset(&batch, 0, sizeof batch);
    for (int at = 0; at < n * n * TWINS; at++) {
        const int bits = rand_r(&seed),
                  diagonal = uplo && at % (n * n) % (n + 1) == 0 ? at / (n * n) * 2 : 0;
        element_write(type, batch.a, at,
                      at == 1 ? NAN : diagonal + bits % 3 - 1 + (bits >> 8 & 1) * I);
    }
    singles = batch;
    factor_on_device(type, uplo, n, true, &batch);
    factor_on_device(type, uplo, n, false, &singles);
    assert_memory_equal(batch.integers, singles.integers, sizeof batch.integers);
    for (int at = n * n; at < n * n * TWINS; at++)
        if (!uplo || batch.integers[at / (n * n)] == 0)
            assert_true(element_read(type, batch.a, at) == element_read(type, singles.a, at));
}

TEST(small_factors_are_those_of_single_calls)
{
    static const int orders[] = {3, 7, 13, 32, 40};
    for (const char *letter = types; *letter; letter++)
        for (int i = 0; i < 3 * COUNT_OF(orders) - 2; i++)
            compare_with_single_calls(type_of(*letter), "\0LU"[i % 3], orders[i / 3]);
}

static void assert_refused(enum gpublas_status status, const char *cause)
{
    assert_int_equal(status, GPUBLAS_BAD_ARGUMENT);
    if (!strstr(gpublas_last_error(), cause))
        fail_msg("\"%s\" does not say \"%s\"", gpublas_last_error(), cause);
}

TEST(small_mistakes_are_named)
{
    struct gpublas_queue *queue = subject.queue;
    struct gpublas_array a, p;
    assert_ok(gpublas_buffer_new(subject.context, GPUBLAS_F32, 12, &a));
    assert_ok(gpublas_buffer_new(subject.context, GPUBLAS_I64, 9, &p));
    const struct gpublas_result info = gpublas_to_device(gpublas_at(p, 6));
    assert_refused(gpublas_getrf_batch_strided(queue, 2, 2, a, 2, 3, p, 2, 3, info), "stride_a");
    assert_refused(gpublas_getrf_batch_strided(queue, 2, 2, a, 2, 4, p, 1, 3, info),
                   "stride_pivots");
    assert_refused(gpublas_potrs_batch_strided(queue, 'L', 2, 1, a, 2, 0, a, 2, 1, 3), "stride_b");
    assert_refused(gpublas_potrs_batch_strided(queue, 'L', 2, 1, a, 2, -1, a, 2, 2, 3), "stride_a");
    assert_refused(gpublas_trsm_batch_strided(queue, 'L', 'L', 'N', 'N', 2, 2, gpublas_real(1), a,
                                              2, 0, a, 2, 3, 2),
                   "stride_b");
    assert_refused(gpublas_potrf_batch_strided(queue, 'L', 2, a, 2, 4, -1, info), "batch");
    assert_refused(gpublas_potrf_batch_strided(queue, 'L', 2, a, 2, 5, 3, info), ": a ");
    assert_refused(gpublas_potrf_batch_strided(queue, 'L', 1, a, 1, 1, 4, info), ": info ");
    assert_refused(gpublas_getri_batch_strided(queue, 2, a, 2, 4, p, 4, 3, info), ": pivots ");
    assert_ok(gpublas_buffer_free(a.buffer));
    assert_ok(gpublas_buffer_free(p.buffer));
}

void dpotrf_batch_strided_(const char *uplo, const int *n, double *a, const int *lda,
                           const int *stride_a, const int *batch, int *info);

TEST(small_mistakes_reach_every_info)
{
    const int two = 2;
    int infos[] = {9, 9, 9};
    dpotrf_batch_strided_("L", &two, (double[8]){0}, &two, &two, &two, infos);
    assert_memory_equal(infos, ((int[]){-5, -5, 9}), sizeof infos);
}

TEST(small_trsm_by_rows)
{
    const double a[] = {2, NAN, 1, 4, 1, NAN, -1, 2};
    double b[] = {2, 4, 6, 9, 6, 3, -1, 1, 2, 3, 1, 2, 3};
    cblas_dtrsm_batch_strided(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, 2,
                              3, 2, a, 2, 4, b, 3, 7, 2);
    assert_memory_equal(b, ((double[]){2, 4, 6, 4, 2, 0, -1, 2, 4, 6, 2, 4, 6}), sizeof b);
    struct trace_entry entry;
    assert_int_equal(subject_read_trace(&entry), 1);
    assert_string_equal(entry.route, subject.plugin);
}

TEST(large_orders)
{
    run_all(130, 1, 3);
    run_all(262, 12, 2);
}

TEST(large_factors_go_by_blocks)
{
    for (int i = 0; i < 2; i++)
        run((struct batch_case){i ? POSV : GESV, GPUBLAS_F64, 'L', 'U', 'N', 'N', 530, 2, 2,
                                .m = 530},
            true);
}

TEST(large_batches_go_in_runs) { run_all(12, 2, 2500); }

int main(int argc, char **argv)
{
    if (argc < 2)
        return EXIT_FAILURE;
    if (argc > 2)
        cmocka_set_test_filter(argv[2]);
    types = argc > 3 ? argv[3] : types;
    subject_open(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_orders_share_a_block),
        cmocka_unit_test(small_orders_past_one_panel),
        cmocka_unit_test(small_batches_of_one_and_of_nothing),
        cmocka_unit_test(small_batches_with_many_right_sides),
        cmocka_unit_test(small_trsm_with_an_alpha_of_zero),
        cmocka_unit_test(small_factors_are_those_of_single_calls),
        cmocka_unit_test(small_mistakes_are_named),
        cmocka_unit_test(small_mistakes_reach_every_info),
        cmocka_unit_test(small_trsm_by_rows),
        cmocka_unit_test(large_orders),
        cmocka_unit_test(large_factors_go_by_blocks),
        cmocka_unit_test(large_batches_go_in_runs),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return failures > 0 || !subject_close();
}
