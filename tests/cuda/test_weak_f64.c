/* On a GPU that is slow at f64, emulation takes the solvers' updates, and data with many zeros.
 * test_solvers checks the factors. */
#include "check/subject.h"
#include "support/matrix.h"
#include "support/unit.h"

#include <stdlib.h>
#include <string.h>

enum { ORDER = 3000, ELEMENTS = ORDER * ORDER };

static uint64_t state = 1;

static struct gpublas_array new_array(enum gpublas_type type, int64_t count)
{
    struct gpublas_array array;
    assert_ok(gpublas_buffer_new(subject.context, type, count, &array));
    return array;
}

static struct gpublas_array uploaded(const struct gpublas_view *matrix)
{
    const struct gpublas_array array = new_array(matrix->type, ELEMENTS);
    assert_ok(gpublas_upload(subject.queue, ELEMENTS, matrix->buffer, array));
    return array;
}

static struct gpublas_view random_square(enum gpublas_type type)
{
    return matrix_new(type, 'N', ORDER, ORDER, 0, 0, &state);
}

/* A solver's smallest products may stay in ieee, but none for its data. */
static void expect_emulation(void)
{
    struct trace_entry entry;
    assert_ok(gpublas_queue_finish(subject.queue));
    assert_int_equal(subject_read_trace(&entry), 1);
    if (strcmp(entry.precision, "emulated") != 0 || strstr(entry.fallback, "guard"))
        fail_msg("%s ran in %s: %s", entry.routine, entry.precision, entry.fallback);
}

TEST(factorizations_are_emulated)
{
    const struct gpublas_array pivots = new_array(GPUBLAS_I64, ORDER),
                               tau = new_array(GPUBLAS_F64, ORDER);
    for (int routine = 0; routine < 3; routine++) {
        const struct gpublas_view matrix = random_square(GPUBLAS_F64);
        for (int i = 0; routine == 2 && i < ORDER; i++)
            view_set(&matrix, i, i, ORDER);
        const struct gpublas_array a = uploaded(&matrix);
        int64_t info = 0;
        if (routine == 0)
            assert_ok(gpublas_getrf(subject.queue, ORDER, ORDER, a, ORDER, pivots,
                                    gpublas_to_host(GPUBLAS_I64, &info)));
        else if (routine == 1)
            assert_ok(gpublas_geqrf(subject.queue, ORDER, ORDER, a, ORDER, tau));
        else
            assert_ok(gpublas_potrf(subject.queue, 'L', ORDER, a, ORDER,
                                    gpublas_to_host(GPUBLAS_I64, &info)));
        expect_emulation();
        assert_int_equal(info, 0);
        assert_ok(gpublas_buffer_free(a.buffer));
        matrix_free(&matrix);
    }
    assert_ok(gpublas_buffer_free(pivots.buffer));
    assert_ok(gpublas_buffer_free(tau.buffer));
}

TEST(a_product_of_triangles_is_emulated)
{
    for (enum gpublas_type type = GPUBLAS_F64; type <= GPUBLAS_C64; type += 2) {
        const struct gpublas_op gemm = {.alpha = {1, 0},
                                        .a = random_square(type),
                                        .b = random_square(type),
                                        .c = random_square(type)};
        for (int j = 0; j < ORDER; j++)
            for (int i = 0; i < j; i++) {
                view_set(&gemm.a, i, j, 0);
                view_set(&gemm.b, j, i, 0);
            }
        const struct gpublas_view *views[] = {&gemm.a, &gemm.b, &gemm.c};
        const struct gpublas_array arrays[] = {uploaded(&gemm.a), uploaded(&gemm.b),
                                               uploaded(&gemm.c)};
        void *result = malloc(view_bytes(&gemm.c));
        assert_ok(gpublas_gemm(subject.queue, 'N', 'N', ORDER, ORDER, ORDER, gemm.alpha, arrays[0],
                               ORDER, arrays[1], ORDER, gemm.beta, arrays[2], ORDER));
        assert_ok(gpublas_download(subject.queue, ELEMENTS, arrays[2], result));
        expect_emulation();
        assert_int_equal(count_wrong(&gemm, result), 0);
        free(result);
        for (int i = 0; i < 3; i++) {
            assert_ok(gpublas_buffer_free(arrays[i].buffer));
            matrix_free(views[i]);
        }
    }
}

int main(void)
{
    setenv("GPUBLAS_PRECISION_F64", "emulated", true);
    subject_open("cuda");
    const struct CMUnitTest tests[] = {cmocka_unit_test(factorizations_are_emulated),
                                       cmocka_unit_test(a_product_of_triangles_is_emulated)};
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return subject_close() ? failures : EXIT_FAILURE;
}
