/* The kernels that stand in for a general one: trsv, short_trmv, symv and batch_gemm. The
 * conformance tests have their values; these have the choice of them, the rounding of
 * substitution's quotients, and a syr2k that is larger than theirs. Usage: test_special_kernels
 * PLUGIN */
#include "blas/ops.h"
#include "blas/sequence.h"
#include "support/matrix.h"
#include "support/resident.h"
#include "support/unit.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

static struct resident resident;
static uint64_t state = 1;

/* ---- The choice */

static struct gpublas_view without_data(int64_t rows, int64_t columns)
{
    return (struct gpublas_view){.rows = rows,
                                 .columns = columns,
                                 .row_stride = 1,
                                 .column_stride = rows,
                                 .batch_stride = rows * columns,
                                 .type = GPUBLAS_F64};
}

static const char *kernel_for(struct gpublas_op op, int64_t scratch_limit)
{
    static struct dry_run dry_run;
    assert_int_equal(emitter_dry_run(resident.device, emit_operation, &op, scratch_limit, &dry_run),
                     GPUBLAS_OK);
    return dry_run.kernel;
}

TEST(one_column_is_solved_by_trsv)
{
    EACH (int, n, 5, 3000, GPUBLAS_TRSV_ORDER) {
        const struct gpublas_view a = triangle_of(without_data(*n, *n), UPPER, 0);
        assert_string_equal(kernel_for(solving(a, without_data(*n, 1)), 0), "trsv");
    }
}

TEST(a_triangle_of_few_elements_multiplies_one_column_in_place)
{
    struct gpublas_op op =
        multiplying(1, triangle_of(without_data(500, 500), LOWER, 0), without_data(500, 1));
    assert_string_equal(kernel_for(op, MIB), "mv");
    op.a.below = 20;
    assert_string_equal(kernel_for(op, 0), "short_trmv");
}

TEST(symv_takes_one_pass_if_its_rows_are_short_or_it_has_room)
{
    struct gpublas_op op =
        product_of(1, triangle_of(without_data(3000, 3000), LOWER, GPUBLAS_MIRRORED),
                   without_data(3000, 1), 0, without_data(3000, 1));
    op.primitive = GPUBLAS_MV;
    assert_string_equal(kernel_for(op, 2 * MIB), "symv");
    assert_string_equal(kernel_for(op, MIB), "mv");
    op.a.below = 2998;
    assert_string_equal(kernel_for(op, 2 * MIB), "mv");
    op.a.below = 60;
    assert_string_equal(kernel_for(op, 0), "symv");
}

static const char *kernel_for_batch(int64_t m, int64_t n, int64_t k, int64_t batch)
{
    struct gpublas_op op =
        product_of(1, without_data(m, k), without_data(k, n), 0, without_data(m, n));
    op.batch = batch;
    return kernel_for(op, 0);
}

TEST(only_a_batch_of_tiny_products_goes_without_tiles)
{
    const int64_t tiny = GPUBLAS_TINY_ORDER;
    assert_string_equal(kernel_for_batch(tiny, tiny, tiny, 1000), "batch_gemm");
    assert_string_not_equal(kernel_for_batch(tiny, tiny, tiny, 1), "batch_gemm");
    assert_string_not_equal(kernel_for_batch(4, 4, tiny + 1, 1000), "batch_gemm");
}

/* ---- syr2k */

static void check_thin_syr2k(enum gpublas_type type, char trans, bool is_hermitian, enum half half)
{
    enum { N = 1031, K = 3 };
    const struct gpublas_view p = matrix_new(type, trans, N, K, 1, 0, &state),
                              q = matrix_new(type, trans, N, K, 2, 1, &state),
                              c = matrix_new(type, 'N', N, N, 1, 0, &state),
                              left = matrix_new(type, 'N', N, 2L * K, 0, 0, &state),
                              right = matrix_new(type, 'N', N, 2L * K, 0, 0, &state);
    for (int j = 0; j < 2 * K; j++)
        for (int i = 0; i < N; i++) {
            view_set(&left, i, j, view_get(j < K ? &p : &q, i, j % K));
            view_set(&right, i, j, view_get(j < K ? &q : &p, i, j % K));
        }
    struct gpublas_op op =
        product_of(0.75, p, view_conjugated_if(is_hermitian, view_transposed(q)), -2,
                   triangle_of(c, half, is_hermitian ? GPUBLAS_REAL_DIAGONAL : 0));
    op.variant = GPUBLAS_PLUS_MIRROR;
    void *result = malloc(view_bytes(&c));
    assert_true(resident_run_operation(&resident, op, result) >=
                3L * N * K * (int64_t)gpublas_type_bytes(type));
    op.a = left;
    op.b = view_conjugated_if(is_hermitian, view_transposed(right));
    assert_int_equal(count_wrong(&op, result), 0);
    free(result);
    EACH (struct gpublas_view, matrix, p, q, c, left, right)
        matrix_free(matrix);
}

TEST(a_thin_syr2k_is_one_product_of_copies)
{
    check_thin_syr2k(GPUBLAS_F64, 'N', false, LOWER);
    check_thin_syr2k(GPUBLAS_F64, 'T', false, UPPER);
    check_thin_syr2k(GPUBLAS_C32, 'T', false, LOWER);
    check_thin_syr2k(GPUBLAS_C32, 'N', true, UPPER);
    check_thin_syr2k(GPUBLAS_C32, 'C', true, LOWER);
}

static const struct gpublas_plugin *whole_plugin;

static enum gpublas_status supports_only_gemm(struct gpublas_plugin_device *device,
                                              const struct gpublas_op *op,
                                              struct gpublas_offer *offer)
{
    return op->primitive == GPUBLAS_GEMM ? whole_plugin->supports(device, op, offer)
                                         : GPUBLAS_UNSUPPORTED;
}

TEST(it_is_two_for_a_plugin_that_cannot_copy)
{
    struct gpublas_op op = product_of(1, without_data(2000, 4), without_data(4, 2000), 0,
                                      triangle_of(without_data(2000, 2000), LOWER, 0));
    op.variant = GPUBLAS_PLUS_MIRROR;
    whole_plugin = resident.device->plugin;
    struct gpublas_plugin lacking = *whole_plugin;
    lacking.supports = supports_only_gemm;
    resident.device->plugin = &lacking;
    struct dry_run dry_run;
    const enum gpublas_status status =
        emitter_dry_run(resident.device, emit_operation, &op, 64 * MIB, &dry_run);
    resident.device->plugin = whole_plugin;
    assert_int_equal(status, GPUBLAS_OK);
}

/* ---- Quotients */

enum { ORDER = GPUBLAS_TRI_ORDER };

/* Divides each row of `c` by that of the column `by`, as a solve with a band of one diagonal. */
static void divide(struct gpublas_view c, struct gpublas_view by)
{
    struct gpublas_view a = by;
    a.columns = a.rows;
    a.column_stride = 0;
    a.structure = GPUBLAS_BANDED;
    struct gpublas_op op = solving(a, c);
    op.a.buffer = resident_upload(&resident, &by);
    op.b.buffer = op.c.buffer = resident_upload(&resident, &c);
    struct gpublas_offer offer;
    assert_true(device_offer(resident.device, &op, &offer));
    resident_run_offered(&resident, op, &offer);
    resident_copy(&resident, GPUBLAS_DOWNLOAD, c.buffer, op.c.buffer, view_bytes(&c));
    resident_free(&resident, op.a.buffer);
    resident_free(&resident, op.c.buffer);
}

/* In the type's own arithmetic. One column goes to trsv, and two to tri. */
static void check_quotients_of(enum gpublas_type type, int order, const double *tops,
                               const double *bottoms)
{
    for (int columns = 1; columns <= 2; columns++) {
        const struct gpublas_view c = matrix_new(type, 'N', order, columns, 0, 0, &state),
                                  by = matrix_new(type, 'N', order, 1, 0, 0, &state);
        for (int i = 0; i < order; i++) {
            view_set(&c, i, columns - 1, tops[i]);
            view_set(&by, i, 0, bottoms[i]);
        }
        divide(c, by);
        for (int i = 0; i < order; i++) {
            const double actual = (double)creall(view_get(&c, i, columns - 1)),
                         expected = gpublas_type_is_double(type)
                                        ? tops[i] / bottoms[i]
                                        : (float)tops[i] / (float)bottoms[i];
            if (actual != expected && !(isnan(actual) && isnan(expected)))
                fail_msg("%a / %a is %a, and should be %a", tops[i], bottoms[i], actual, expected);
        }
        matrix_free(&c);
        matrix_free(&by);
    }
}

/* As a band, and then each alone, since a whole triangle has code of its own. */
static void check_quotients(enum gpublas_type type, const double *tops, const double *bottoms)
{
    check_quotients_of(type, ORDER, tops, bottoms);
    for (int i = 0; i < ORDER; i++)
        check_quotients_of(type, 1, tops + i, bottoms + i);
}

TEST(quotients_round_as_a_division_does)
{
    double tops[ORDER], bottoms[ORDER];
    EACH (enum gpublas_type, type, GPUBLAS_F32, GPUBLAS_F64, GPUBLAS_C64)
        for (int turn = 0; turn < 8; turn++) {
            for (int i = 0; i < ORDER; i++) {
                bottoms[i] = turn == 0 ? i + 1 : random_signed(&state);
                tops[i] = turn == 0 ? 3 * bottoms[i] : random_signed(&state);
            }
            check_quotients(*type, tops, bottoms);
        }
}

TEST(quotients_of_the_least_and_greatest_numbers)
{
    double tops[ORDER], bottoms[ORDER];
    EACH (enum gpublas_type, type, GPUBLAS_F32, GPUBLAS_F64, GPUBLAS_C64) {
        const bool is_double = gpublas_type_is_double(*type);
        const double least = is_double ? DBL_TRUE_MIN : FLT_TRUE_MIN,
                     most = is_double ? 0x1p1023 : 0x1p127;
        const double corners[] = {0,     least,      -6 * least, 3 * least, 1.5,
                                  -most, 1.5 * most, INFINITY,   NAN};
        for (int i = 0; i < ORDER; i++) {
            tops[i] = corners[i % COUNT_OF(corners)];
            bottoms[i] = corners[i / COUNT_OF(corners) % COUNT_OF(corners)];
        }
        check_quotients(*type, tops, bottoms);
    }
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return EXIT_FAILURE;
    setenv("GPUBLAS_PLUGINS_PRIORITY", argv[1], true);
    if (!resident_open(&resident))
        return EXIT_SKIPPED;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_column_is_solved_by_trsv),
        cmocka_unit_test(a_triangle_of_few_elements_multiplies_one_column_in_place),
        cmocka_unit_test(symv_takes_one_pass_if_its_rows_are_short_or_it_has_room),
        cmocka_unit_test(only_a_batch_of_tiny_products_goes_without_tiles),
        cmocka_unit_test(a_thin_syr2k_is_one_product_of_copies),
        cmocka_unit_test(it_is_two_for_a_plugin_that_cannot_copy),
        cmocka_unit_test(quotients_round_as_a_division_does),
        cmocka_unit_test(quotients_of_the_least_and_greatest_numbers),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    resident_close(&resident);
    return failures;
}
