/* Which precision a call gets, and what the trace says of it. Usage: test_precision PLUGIN NAME,
 * where NAME is the precision that the settings should give a large sgemm. The plugin must be able
 * to emulate. */
#include "check/subject.h"
#include "support/matrix.h"
#include "support/unit.h"

#include <gpublas/cblas.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *of_settings;
static uint64_t state = 1;

/* Large enough for emulation to gain. */
static int64_t large(void) { return subject_is("mock") ? 96 : 4096; }

static struct gpublas_op random_product(enum gpublas_type type, int64_t m, int64_t n, int64_t k)
{
    struct gpublas_op gemm = {.alpha = {1.5, 0}, .beta = {-0.5, 0}};
    gemm.a = matrix_new(type, 'N', m, k, 0, 0, &state);
    gemm.b = matrix_new(type, 'N', k, n, 0, 0, &state);
    gemm.c = matrix_new(type, 'N', m, n, 0, 0, &state);
    return gemm;
}

static void free_product(const struct gpublas_op *gemm)
{
    matrix_free(&gemm->a);
    matrix_free(&gemm->b);
    matrix_free(&gemm->c);
}

static struct trace_entry last_call(void)
{
    struct trace_entry entry;
    assert_int_equal(subject_read_trace(&entry), 1);
    return entry;
}

/* Returns the number of wrong outputs. */
static int64_t multiply(struct gpublas_context *context, struct gpublas_queue *queue,
                        const struct gpublas_op *gemm)
{
    const struct gpublas_view *views[] = {&gemm->a, &gemm->b, &gemm->c};
    const int64_t m = gemm->c.rows, n = gemm->c.columns, k = gemm->a.columns;
    struct gpublas_array arrays[3];
    for (int i = 0; i < 3; i++) {
        assert_ok(gpublas_buffer_new(context, gemm->c.type, views[i]->rows * views[i]->columns,
                                     &arrays[i]));
        assert_ok(
            gpublas_upload(queue, views[i]->rows * views[i]->columns, views[i]->buffer, arrays[i]));
    }
    void *result = malloc(view_bytes(&gemm->c));
    assert_ok(gpublas_gemm(queue, 'N', 'N', m, n, k, gemm->alpha, arrays[0], m, arrays[1], k,
                           gemm->beta, arrays[2], m));
    assert_ok(gpublas_download(queue, m * n, arrays[2], result));
    assert_ok(gpublas_queue_finish(queue));
    const int64_t wrong = count_wrong(gemm, result);
    free(result);
    for (int i = 0; i < 3; i++)
        assert_ok(gpublas_buffer_free(arrays[i].buffer));
    return wrong;
}

static void expect(const char *stated, const char *fallback)
{
    const struct trace_entry entry = last_call();
    const bool is_overruled = strcmp(of_settings, "reproducible") == 0;
    assert_string_equal(entry.route, subject.plugin);
    assert_string_equal(entry.precision, is_overruled ? of_settings : stated);
    if (fallback && !is_overruled)
        assert_non_null(strstr(entry.fallback, fallback));
    else
        assert_string_equal(entry.fallback, "");
}

TEST(a_context_and_then_a_call_overrule_the_settings_only_where_they_state_a_value)
{
    const struct gpublas_op gemm = random_product(GPUBLAS_F32, large(), large(), large());
    for (enum gpublas_precision f32 = GPUBLAS_PRECISION_DEFAULT; f32 <= GPUBLAS_EMULATED; f32++) {
        const char *of_context = !f32 ? of_settings : f32 == GPUBLAS_IEEE ? "ieee" : "emulated";
        const struct gpublas_context_options options = {sizeof options, subject.plugin, .f32 = f32,
                                                        .f64 = GPUBLAS_REPRODUCIBLE};
        struct gpublas_context *context;
        struct gpublas_queue *queue;
        assert_ok(gpublas_context_new(&options, &context));
        assert_ok(gpublas_queue_new(context, &queue));
        assert_ok(gpublas_set_next_precision(queue, GPUBLAS_TF32));
        multiply(context, queue, &gemm);
        expect("tf32", NULL);
        assert_int_equal(multiply(context, queue, &gemm), 0);
        expect(of_context, NULL);
        assert_ok(gpublas_queue_free(queue));
        assert_ok(gpublas_context_free(context));
    }
    free_product(&gemm);
}

static int64_t emulate(const struct gpublas_op *gemm)
{
    assert_ok(gpublas_set_next_precision(subject.queue, GPUBLAS_EMULATED));
    const int64_t wrong = multiply(subject.context, subject.queue, gemm);
    free_product(gemm);
    return wrong;
}

TEST(a_fallback_is_traced_with_its_cause)
{
    const int64_t n = large();
    struct gpublas_op gemm = random_product(GPUBLAS_F32, n, n, 8);
    assert_int_equal(emulate(&gemm), 0);
    expect("ieee", "no kernel");

    gemm = random_product(GPUBLAS_F64, n, 8, n);
    assert_int_equal(emulate(&gemm), 0);
    expect("ieee", "as fast");

    gemm = random_product(GPUBLAS_F32, n, n, n);
    view_set(&gemm.a, 0, 0, NAN);
    assert_in_range(emulate(&gemm), 1, n);
    expect("ieee", "Inf or NaN");
}

/* Under the test's memory limit, its workspace fits only in parts. */
TEST(a_large_workspace_is_cut_to_the_limit)
{
    const struct gpublas_op gemm = subject_is("mock")
                                       ? random_product(GPUBLAS_F64, 256, 250, 4096)
                                       : random_product(GPUBLAS_F64, 12288, 8192, 8192);
    assert_int_equal(emulate(&gemm), 0);
    expect("emulated", NULL);
}

TEST(calls_on_host_memory_follow_the_settings)
{
    const int n = (int)large() * (subject_is("mock") ? 1 : 2);
    struct gpublas_op gemm = random_product(GPUBLAS_F32, n, n, n);
    float *c = memcpy(malloc(view_bytes(&gemm.c)), gemm.c.buffer, view_bytes(&gemm.c));
    cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1.5F, gemm.a.buffer, n,
                gemm.b.buffer, n, -0.5F, c, n);
    assert_string_equal(last_call().precision, of_settings);
    assert_int_equal(count_wrong(&gemm, c), 0);

    /* Two triangles make the square, once each has its own copy of the diagonal. */
    memcpy(c, gemm.c.buffer, view_bytes(&gemm.c));
    for (CBLAS_UPLO uplo = CblasUpper; uplo <= CblasLower; uplo++) {
        for (size_t at = 0; at < (size_t)n * n; at += n + 1)
            c[at] = ((const float *)gemm.c.buffer)[at];
        cblas_sgemmtr(CblasColMajor, uplo, CblasNoTrans, CblasNoTrans, n, n, 1.5F, gemm.a.buffer, n,
                      gemm.b.buffer, n, -0.5F, c, n);
        assert_string_equal(last_call().precision, of_settings);
    }
    assert_int_equal(count_wrong(&gemm, c), 0);
    free(c);
    free_product(&gemm);
}

TEST(values_that_are_no_precision_are_refused)
{
    struct gpublas_context *context;
    const struct gpublas_context_options options = {sizeof options, .f64 = GPUBLAS_TF32};
    assert_int_equal(gpublas_context_new(&options, &context), GPUBLAS_BAD_ARGUMENT);
    const struct gpublas_context_options flushing = {sizeof flushing, .f64 = GPUBLAS_FTZ};
    assert_int_equal(gpublas_context_new(&flushing, &context), GPUBLAS_BAD_ARGUMENT);
    assert_int_equal(gpublas_set_next_precision(subject.queue, GPUBLAS_FTZ + 1),
                     GPUBLAS_BAD_ARGUMENT);
}

/* Turing has no kernels for it. */
static bool can_emulate(void)
{
    const struct gpublas_op gemm = random_product(GPUBLAS_F32, large(), large(), large());
    emulate(&gemm);
    return !strstr(last_call().fallback, "no kernel");
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;
    of_settings = argv[2];
    setenv("MOCK_NARROW", "1", true);
    /* The largest test's operands, and scratch up to the limit but no more. */
    setenv("MOCK_MEMORY", "22e6", true);
    setenv("GPUBLAS_DISPATCH_MEMORY_LIMIT", strcmp(argv[1], "mock") == 0 ? "4M" : "3G", true);
    subject_open(argv[1]);
    if (!subject_is("mock") && !can_emulate())
        return EXIT_SKIPPED;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_context_and_then_a_call_overrule_the_settings_only_where_they_state_a_value),
        cmocka_unit_test(a_fallback_is_traced_with_its_cause),
        cmocka_unit_test(a_large_workspace_is_cut_to_the_limit),
        cmocka_unit_test(calls_on_host_memory_follow_the_settings),
        cmocka_unit_test(values_that_are_no_precision_are_refused),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return subject_close() ? failures : EXIT_FAILURE;
}
