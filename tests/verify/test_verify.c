/* The threshold of verification, on the results of plain chains of fused multiply-adds. */
#include "support/accuracy.h"
#include "support/matrix.h"
#include "support/unit.h"
#include "verify/verify.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static const enum gpublas_type real_types[] = {GPUBLAS_F32, GPUBLAS_F64};

/* The result is in c, which beta = 0 lets stand for the original too. */
struct product {
    struct gpublas_op gemm;
    enum gpublas_precision precision;
};

static struct gpublas_view matrix_of(enum gpublas_type type, int64_t rows, int64_t columns)
{
    return (struct gpublas_view){calloc(rows * columns, gpublas_type_bytes(type)),
                                 .rows = rows,
                                 .columns = columns,
                                 .row_stride = 1,
                                 .column_stride = rows,
                                 .type = type};
}

static struct gpublas_view lines_as_columns(enum gpublas_type type, const double *lines, int count,
                                            int64_t k)
{
    const struct gpublas_view matrix = matrix_of(type, k, count);
    for (int64_t at = 0; at < count * k; at++)
        element_set(type, matrix.buffer, at, lines[at]);
    return matrix;
}

static void round_to_tf32(double *values, int64_t count)
{
    for (int64_t at = 0; at < count; at++) {
        const double unit = ldexp(1, ilogb(fmax(fmin(fabs(values[at]), FLT_MAX), FLT_MIN)) - 10);
        values[at] = rint(values[at] / unit) * unit;
    }
}

static struct product chain_product(const struct input_kind *kind, enum gpublas_type type,
                                    enum gpublas_precision precision, int side, int64_t k)
{
    const bool is_double = type == GPUBLAS_F64;
    double *a = lines_of_kind(kind, is_double, 0, side, k),
           *b = lines_of_kind(kind, is_double, 1, side, k);
    const struct gpublas_op gemm = {.alpha = {1, 0},
                                    .a = view_transposed(lines_as_columns(type, a, side, k)),
                                    .b = lines_as_columns(type, b, side, k),
                                    .c = matrix_of(type, side, side),
                                    .batch = 1};
    if (precision == GPUBLAS_TF32) {
        round_to_tf32(a, side * k);
        round_to_tf32(b, side * k);
    }
    for (int j = 0; j < side; j++)
        for (int i = 0; i < side; i++)
            view_set(&gemm.c, i, j, chain_of(is_double, a + i * k, b + j * k, k));
    free(a);
    free(b);
    return (struct product){gemm, precision};
}

static void free_product(const struct product *product)
{
    free(product->gemm.a.buffer);
    free(product->gemm.b.buffer);
    free(product->gemm.c.buffer);
}

static enum finding verify(const struct product *product)
{
    const struct gpublas_view *c = &product->gemm.c;
    return verify_product(&product->gemm, c, (struct check){product->precision, c->columns, 2});
}

static void check_every_kind(enum gpublas_type type, enum gpublas_precision precision)
{
    static const struct {
        int side;
        int64_t k;
    } shapes[] = {{40, 2}, {40, 80}, {6, 8192}, {2, 1 << 18}};
    for (const struct input_kind *kind = input_kinds; kind < input_kinds + input_kind_count; kind++)
        for (int i = 0; i < COUNT_OF(shapes); i++) {
            const struct product product =
                chain_product(kind, type, precision, shapes[i].side, shapes[i].k);
            const enum finding finding = verify(&product);
            const bool is_finite = kind->verdicts[0] != GPUBLAS_FELL_BACK_NOT_FINITE;
            if (is_finite ? finding != FOUND_RIGHT : finding == FOUND_WRONG)
                fail_msg("finding %d for %s in %s at k = %ld", finding, kind->name,
                         gpublas_type_name(type), (long)shapes[i].k);
            free_product(&product);
        }
}

TEST(a_chain_raises_no_false_alarm)
{
    check_every_kind(GPUBLAS_F32, GPUBLAS_IEEE);
    check_every_kind(GPUBLAS_F64, GPUBLAS_IEEE);
}

TEST(tf32_passes_only_where_it_was_used)
{
    check_every_kind(GPUBLAS_F32, GPUBLAS_TF32);
    struct product product =
        chain_product(input_kind_named("uniform"), GPUBLAS_F32, GPUBLAS_TF32, 16, 256);
    product.precision = GPUBLAS_IEEE;
    assert_int_equal(verify(&product), FOUND_WRONG);
    free_product(&product);
}

static double half_of_the_range(struct spot at)
{
    return sqrt(at.is_double ? DBL_MAX : FLT_MAX) * (at.side && at.k >= at.depth / 2 ? -0.7 : 0.7);
}

TEST(overflow_on_the_way_to_a_finite_sum_is_not_reported)
{
    const struct input_kind kind = {.entry = half_of_the_range};
    for (int i = 0; i < COUNT_OF(real_types); i++) {
        const struct product product = chain_product(&kind, real_types[i], GPUBLAS_IEEE, 3, 8);
        assert_int_equal(verify(&product), FOUND_NOTHING);
        free_product(&product);
    }
}

TEST(zeros_are_caught_at_the_largest_k)
{
    const struct product product =
        chain_product(input_kind_named("uniform"), GPUBLAS_F32, GPUBLAS_IEEE, 4, 1 << 18);
    matrix_fill(&product.gemm.c, 0);
    assert_int_equal(verify(&product), FOUND_WRONG);
    free_product(&product);
}

static bool is_caught_everywhere(const struct product *product, double error)
{
    const struct gpublas_view *c = &product->gemm.c;
    bool is_caught = true;
    for (int64_t i = 0; i < c->rows && is_caught; i += c->rows / 8) {
        const int64_t j = c->columns - 1 - i;
        const wide right = view_get(c, i, j);
        view_set(c, i, j, right + (i % 2 ? error : -error));
        is_caught = verify(product) == FOUND_WRONG;
        view_set(c, i, j, right);
    }
    return is_caught;
}

/* In units of roundoff times an element's sum of absolute products, which is about k / 4. */
static double smallest_error_caught(const char *kind, enum gpublas_type type, int64_t k)
{
    const struct product product = chain_product(input_kind_named(kind), type, GPUBLAS_IEEE, 24, k);
    const double unit = (type == GPUBLAS_F32 ? FLT_EPSILON : DBL_EPSILON) / 2 * (double)k / 4;
    double units = 1;
    while (units < 1e6 && !is_caught_everywhere(&product, units * unit))
        units *= 1.1;
    print_message("%s %s, k = %ld: an error of %.2g is caught, which is %.0f units\n", kind,
                  gpublas_type_name(type), (long)k, units * unit, units);
    free_product(&product);
    return units;
}

TEST(the_smallest_error_caught_is_as_documented)
{
    for (int i = 0; i < COUNT_OF(real_types); i++)
        for (int64_t k = 128; k <= 8192; k *= 8) {
            assert_true(smallest_error_caught("uniform", real_types[i], k) < 12 * sqrt((double)k));
            assert_true(smallest_error_caught("positive", real_types[i], k) < 3 * (double)k);
        }
}

TEST(a_wrong_element_is_caught_in_any_strip)
{
    const struct product product =
        chain_product(input_kind_named("uniform"), GPUBLAS_F64, GPUBLAS_IEEE, 43, 128);
    const struct gpublas_view *c = &product.gemm.c;
    const struct check check = {GPUBLAS_IEEE, .strip_columns = 10, .threads = 2};
    assert_int_equal(verify_product(&product.gemm, c, check), FOUND_RIGHT);
    for (int64_t j = 0; j < c->columns; j++) {
        const int64_t i = 7 * j % c->rows;
        const wide right = view_get(c, i, j);
        view_set(c, i, j, right + 6e-13);
        assert_int_equal(verify_product(&product.gemm, c, check), FOUND_WRONG);
        view_set(c, i, j, right);
    }
    free_product(&product);
}

static void scale(const struct gpublas_view *matrix, int exponent)
{
    double *elements = matrix->buffer;
    for (int64_t at = 0; at < matrix->rows * matrix->columns; at++)
        elements[at] = ldexp(elements[at], exponent);
}

/* Powers of two change no rounding, so the same error shows at every scale. */
TEST(the_threshold_is_the_same_throughout_the_range)
{
    static const int exponents[][2] = {{0, 0},       {500, 500},  {-480, -480}, {1000, -950},
                                       {-950, 1000}, {1010, -20}, {-20, 1010},  {-950, 0}};
    for (int e = 0; e < COUNT_OF(exponents); e++) {
        const struct product product =
            chain_product(input_kind_named("uniform"), GPUBLAS_F64, GPUBLAS_IEEE, 24, 128);
        const int of_a = exponents[e][0], of_b = exponents[e][1];
        scale(&product.gemm.a, of_a);
        scale(&product.gemm.b, of_b);
        scale(&product.gemm.c, of_a + of_b);
        assert_int_equal(verify(&product), FOUND_RIGHT);
        assert_true(is_caught_everywhere(&product, ldexp(4.7e-13, of_a + of_b)));
        free_product(&product);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chain_raises_no_false_alarm),
        cmocka_unit_test(tf32_passes_only_where_it_was_used),
        cmocka_unit_test(overflow_on_the_way_to_a_finite_sum_is_not_reported),
        cmocka_unit_test(zeros_are_caught_at_the_largest_k),
        cmocka_unit_test(the_smallest_error_caught_is_as_documented),
        cmocka_unit_test(a_wrong_element_is_caught_in_any_strip),
        cmocka_unit_test(the_threshold_is_the_same_throughout_the_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
