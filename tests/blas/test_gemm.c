/* gemm as a program sees it, with every call forced onto one plugin. Each check asserts the route.
 * Usage: test_gemm PLUGIN, with the settings in variables. */
#include "support/matrix.h"
#include "support/unit.h"

#include <complex.h>
#include <fenv.h>
#include <float.h>
#include <gpublas/cblas.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define EACH_TYPE(type) for (enum gpublas_type type = GPUBLAS_F32; (type) <= GPUBLAS_C64; (type)++)

static const char *plugin;
static FILE *trace;

/* How many of the calls since the last look took this route. */
static int calls_routed_to(const char *route)
{
    char line[1024], wanted[64];
    snprintf(wanted, sizeof wanted, "\"route\":\"%s\"", route);
    int count = 0;
    for (clearerr(trace); fgets(line, sizeof line, trace);)
        count += strstr(line, wanted) != NULL;
    return count;
}

struct problem {
    enum gpublas_type type;
    char trans_a, trans_b;
    int64_t m, n, k, gap;
    struct gpublas_scalar alpha, beta;
};

static struct gpublas_op operands_for(const struct problem *p, uint64_t *state)
{
    struct gpublas_op gemm = {.alpha = p->alpha, .beta = p->beta};
    if (!gpublas_type_is_complex(p->type))
        gemm.alpha.imaginary = gemm.beta.imaginary = 0;
    gemm.a = matrix_new(p->type, p->trans_a, p->m, p->k, p->gap, 0, state);
    gemm.b = matrix_new(p->type, p->trans_b, p->k, p->n, p->gap, 0, state);
    gemm.c = matrix_new(p->type, 'N', p->m, p->n, p->gap, 0, state);
    /* What BLAS must not read is NaN. */
    if (gpublas_scalar_is_zero(gemm.beta))
        matrix_fill(&gemm.c, NAN);
    if (gpublas_scalar_is_zero(gemm.alpha)) {
        matrix_fill(&gemm.a, NAN);
        matrix_fill(&gemm.b, NAN);
    }
    return gemm;
}

static void free_operands(const struct gpublas_op *gemm)
{
    matrix_free(&gemm->a);
    matrix_free(&gemm->b);
    matrix_free(&gemm->c);
}

static CBLAS_TRANSPOSE code_of(char trans)
{
    return trans == 'N' ? CblasNoTrans : trans == 'T' ? CblasTrans : CblasConjTrans;
}

static int leading(const struct gpublas_view *view)
{
    return (int)(view->row_stride * view->column_stride);
}

#define CALL(gemm_function, alpha, beta)                                                           \
    gemm_function(CblasColMajor, code_of(p->trans_a), code_of(p->trans_b), (int)p->m, (int)p->n,   \
                  (int)p->k, alpha, gemm->a.buffer, leading(&gemm->a), gemm->b.buffer,             \
                  leading(&gemm->b), beta, gemm->c.buffer, leading(&gemm->c))

static void call_gemm(const struct problem *p, const struct gpublas_op *gemm)
{
    const float narrow[] = {(float)p->alpha.real, (float)p->alpha.imaginary, (float)p->beta.real,
                            (float)p->beta.imaginary};
    if (p->type == GPUBLAS_F32)
        CALL(cblas_sgemm, narrow[0], narrow[2]);
    else if (p->type == GPUBLAS_F64)
        CALL(cblas_dgemm, p->alpha.real, p->beta.real);
    else if (p->type == GPUBLAS_C32)
        CALL(cblas_cgemm, &narrow[0], &narrow[2]);
    else
        CALL(cblas_zgemm, &p->alpha, &p->beta);
}

static int64_t wrong_elements(const struct problem *p)
{
    uint64_t state = p->m * 31 + p->n;
    const struct gpublas_op gemm = operands_for(p, &state);
    struct gpublas_op before = gemm;
    before.c.buffer = memcpy(malloc(view_bytes(&gemm.c) + 1), gemm.c.buffer, view_bytes(&gemm.c));
    call_gemm(p, &gemm);
    const int64_t wrong = count_wrong(&before, gemm.c.buffer);
    free(before.c.buffer);
    free_operands(&gemm);
    return wrong;
}

static void check(struct problem p)
{
    if (wrong_elements(&p))
        fail_msg("%s %c%c %ld x %ld x %ld is wrong", gpublas_type_name(p.type), p.trans_a,
                 p.trans_b, p.m, p.n, p.k);
    assert_int_equal(calls_routed_to(plugin), 1);
}

/* The only element of alpha * a * b + beta * c. */
static wide one_by_one(enum gpublas_type type, wide a, wide b, double beta, wide c)
{
    uint64_t state = 1;
    const struct problem p = {type, 'N', 'N', 1, 1, 1, 0, {1, 0}, {beta, 0}};
    const struct gpublas_op gemm = operands_for(&p, &state);
    matrix_fill(&gemm.a, a);
    matrix_fill(&gemm.b, b);
    matrix_fill(&gemm.c, c);
    call_gemm(&p, &gemm);
    const wide result = view_get(&gemm.c, 0, 0);
    free_operands(&gemm);
    assert_int_equal(calls_routed_to(plugin), 1);
    return result;
}

static const struct problem plain = {GPUBLAS_F64, 'N', 'T', 70, 50, 30, 1, {1, 0}, {1, 0}};

static void *count_wrong_in_thread(void *problem)
{
    return wrong_elements(problem) ? problem : NULL;
}

static void note_handlers(void (*handlers[32])(int))
{
    for (int signal = 1; signal < 32; signal++) {
        struct sigaction action;
        sigaction(signal, NULL, &action);
        handlers[signal] = action.sa_handler;
    }
}

/* Returns whether the plugin has a device. This is the first call, which starts the driver. */
static bool first_calls_race_and_leave_the_process_as_it_was(void)
{
    void (*before[32])(int) = {0}, (*after[32])(int) = {0};
    pthread_t threads[8];
    struct problem problems[8];
    note_handlers(before);
    for (int i = 0; i < 8; i++) {
        problems[i] = plain;
        problems[i].m += i;
        assert_int_equal(pthread_create(&threads[i], NULL, count_wrong_in_thread, &problems[i]), 0);
    }
    for (int i = 0; i < 8; i++) {
        void *failed;
        pthread_join(threads[i], &failed);
        assert_null(failed);
    }
    note_handlers(after);
    assert_memory_equal(before, after, sizeof before);
    const int offloaded = calls_routed_to(plugin);
    assert_true(offloaded == 0 || offloaded == 8);
    return offloaded;
}

TEST(every_type_and_transpose_on_random_shapes)
{
    static const struct gpublas_scalar scalars[] = {{0, 0}, {1, 0}, {-0.75, 0.5}, {1.5, -2}};
    uint64_t state = 1;
    EACH_TYPE (type)
        for (int i = 0; i < 36; i++) {
            struct problem p = {type, "NTC"[i % 3], "NTC"[i / 3 % 3],
                                .alpha = scalars[1 + i % 5 % 3], .beta = scalars[i / 9]};
            p.m = random_between(&state, 1, i % 2 ? 150 : 9);
            p.n = random_between(&state, 1, 150);
            p.k = random_between(&state, 1, 70);
            p.gap = random_between(&state, 0, 3);
            check(p);
        }
}

TEST(products_of_many_steps_and_chunks)
{
    check((struct problem){GPUBLAS_F64, 'N', 'N', 1411, 1290, 301, 3, {1, 0}, {0, 0}});
    check((struct problem){GPUBLAS_F64, 'T', 'T', 1100, 1333, 270, 0, {-1, 0}, {0.5, 0}});
    check((struct problem){GPUBLAS_F32, 'T', 'N', 2300, 1100, 3, 1, {2, 0}, {1, 0}});
    check((struct problem){GPUBLAS_C64, 'C', 'N', 700, 650, 9, 2, {0, 1}, {2, -1}});
    check((struct problem){GPUBLAS_C32, 'N', 'C', 1200, 600, 5, 0, {1, 1}, {0, 0}});
}

TEST(lines_longer_than_a_slot)
{
    check((struct problem){GPUBLAS_F64, 'T', 'N', 3, 2, 600001, 1, {1, 0}, {1, 0}});
    check((struct problem){GPUBLAS_F64, 'N', 'N', 600001, 2, 2, 1, {1, 0}, {2, 0}});
}

TEST(without_a_product_c_is_only_scaled)
{
    EACH_TYPE (type) {
        check((struct problem){type, 'N', 'N', 5, 4, 0, 1, {1, 0}, {2, 0}});
        check((struct problem){type, 'N', 'T', 65, 4, 3, 1, {0, 0}, {0.5, 0.25}});
        check((struct problem){type, 'T', 'N', 5, 4, 3, 0, {0, 0}, {0, 0}});
    }
    double c = 5;
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, 1, 1, 0, INFINITY, NULL, 1, NULL, 1, 2,
                &c, 1);
    assert_true(c == 10);
    assert_int_equal(calls_routed_to(plugin), 1);
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, 0, 3, 3, 1, NULL, 1, NULL, 3, 2, NULL,
                1);
    assert_int_equal(calls_routed_to("host"), 1);
}

TEST(wide_gaps_are_neither_read_nor_written)
{
    EACH_TYPE (type)
        check((struct problem){type, 'N', 'N', 3, 2, 2, 997, {1, 0}, {1, 0}});
}

TEST(special_values_are_kept)
{
    EACH_TYPE (type) {
        const long double tiny = gpublas_type_is_double(type) ? DBL_TRUE_MIN : FLT_TRUE_MIN;
        assert_true(one_by_one(type, 2, 3, 0, NAN) == 6);
        assert_true(one_by_one(type, 1, 1024.5, 0, 0) == 1024.5);
        assert_true(one_by_one(type, tiny, 3, 1, tiny) == 4 * tiny);
        assert_true(creall(one_by_one(type, 2, 3, 1, INFINITY)) == INFINITY);
        assert_true(isnan(creall(one_by_one(type, INFINITY, 0, 1, 5))));
    }
}

TEST(row_major_calls_offload_too)
{
    const double a[] = {1, 2, 3, 4, 5, 6}, b[] = {1, 0, -1}, expected[] = {-2, -2};
    double c[2];
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 2, 1, 3, 1, a, 3, b, 1, 0, c, 1);
    assert_memory_equal(c, expected, sizeof c);
    assert_int_equal(calls_routed_to(plugin), 1);
}

TEST(offsets_past_2_to_the_31_elements)
{
    const size_t ld = INT32_MAX, bytes = (2 * ld + 2) * sizeof(float);
    float *far = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_true(far != MAP_FAILED);
    for (size_t column = 0; column < 3; column++)
        far[column * ld] = (float)column + 1;
    cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, 1, 3, 1, 1, &(float){2}, 1, far, (int)ld,
                0, far + 1, (int)ld);
    assert_true(far[1] == 2 && far[ld + 1] == 4 && far[2 * ld + 1] == 6);
    assert_int_equal(calls_routed_to(plugin), 1);
    munmap(far, bytes);
}

TEST(the_floating_point_environment_is_left_alone)
{
    const double huge = DBL_MAX;
    double c = 0;
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_OVERFLOW | FE_INVALID | FE_DIVBYZERO);
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, 1, 1, 1, 1, &huge, 1, &huge, 1, 0, &c,
                1);
    const int traps = fegetexcept(), flags = fetestexcept(FE_ALL_EXCEPT);
    fesetenv(FE_DFL_ENV);
    assert_int_equal(traps, FE_OVERFLOW | FE_INVALID | FE_DIVBYZERO);
    assert_int_equal(flags, 0);
    assert_true(c == INFINITY);
    assert_int_equal(calls_routed_to(plugin), 1);
}

TEST(directed_rounding_stays_on_the_host)
{
    const double a = 1 + DBL_EPSILON;
    double c = 0;
    fesetround(FE_UPWARD);
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, 1, 1, 1, 1, &a, 1, &a, 1, 0, &c, 1);
    const int rounding = fegetround();
    fesetenv(FE_DFL_ENV);
    assert_int_equal(rounding, FE_UPWARD);
    assert_true(c == 1 + 3 * DBL_EPSILON);
    assert_int_equal(calls_routed_to("host"), 1);
}

TEST(a_forked_child_uses_the_host)
{
    const pid_t child = fork();
    if (child == 0)
        _exit(wrong_elements(&plain) != 0);
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_int_equal(calls_routed_to("host"), 1);
    check(plain);
}

int main(int argc, char **argv)
{
    char path[64];
    if (argc != 2 || !(trace = tmpfile()))
        return EXIT_FAILURE;
    plugin = argv[1];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(trace));
    setenv("GPUBLAS_LOG_TRACE", path, true);
    setenv("GPUBLAS_PLUGINS_PRIORITY", plugin, true);
    setenv("GPUBLAS_DISPATCH_OFFLOAD", "always", true);
    if (!first_calls_race_and_leave_the_process_as_it_was()) {
        printf("the %s plugin has no device here\n", plugin);
        return EXIT_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_and_transpose_on_random_shapes),
        cmocka_unit_test(products_of_many_steps_and_chunks),
        cmocka_unit_test(lines_longer_than_a_slot),
        cmocka_unit_test(without_a_product_c_is_only_scaled),
        cmocka_unit_test(wide_gaps_are_neither_read_nor_written),
        cmocka_unit_test(special_values_are_kept),
        cmocka_unit_test(row_major_calls_offload_too),
        cmocka_unit_test(offsets_past_2_to_the_31_elements),
        cmocka_unit_test(the_floating_point_environment_is_left_alone),
        cmocka_unit_test(directed_rounding_stays_on_the_host),
        cmocka_unit_test(a_forked_child_uses_the_host),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
