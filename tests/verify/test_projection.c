/* The vectorised projection gives what the plain one in long double does. */
#include "check/random.h"
#include "check/views.h"
#include "support/unit.h"
#include "verify/compensated.h"
#include "verify/threaded.h"

#include <stdlib.h>

enum { MOST_VECTORS = 3 };

/* How far the elements and the weights are from 1, and from each other, in powers of two. */
struct range {
    int elements, weights, spread;
};

static long double random_within(uint64_t *state, int exponent, int spread)
{
    const long double fraction = random_signed(state) + random_signed(state) * 0x1p-30L;
    return ldexpl(fraction, exponent + (int)random_between(state, -spread, spread));
}

static long double _Complex random_of_type(uint64_t *state, enum gpublas_type type, int exponent,
                                           int spread)
{
    const long double real = random_within(state, exponent, spread);
    return gpublas_type_is_complex(type) ? real + random_within(state, exponent, spread) * I : real;
}

/* General, triangular, symmetric or Hermitian, in either layout, and from anywhere in its matrix.
 */
static struct gpublas_view random_part(uint64_t *state, struct gpublas_view whole)
{
    static const unsigned structures[] = {0, GPUBLAS_MIRRORED,
                                          GPUBLAS_MIRRORED | GPUBLAS_REAL_DIAGONAL};
    const int64_t order = whole.rows, form = random_between(state, -2, 2);
    if (form >= 0)
        whole = triangle(whole, "LU"[random_between(state, 0, 1)], structures[form]);
    whole = transposed(whole, "NTC"[random_between(state, 0, 2)]);
    return view_part(whole, span_between(random_between(state, 0, order / 3), order),
                     span_between(random_between(state, 0, order / 3), order));
}

static void assert_same(const struct sum *found, const struct sum *plain, enum gpublas_type type)
{
    /* A sixteenth of a rounding in f64, and far less in f32. */
    const long double slack =
        (gpublas_type_is_double(type) ? 0x1p-57L : 0x1p-44L) * plain->magnitude;
    assert_true(size_of(found->value - plain->value) <= slack);
    assert_true(fabsl(found->magnitude - plain->magnitude) <= 0x1p-40L * plain->magnitude);
    assert_true(fabsl(found->peak - plain->peak) <= 0x1p-40L * plain->magnitude);
}

static void compare(uint64_t *state, enum gpublas_type type, int64_t order, struct range range)
{
    const struct gpublas_view whole = {calloc(order * order, gpublas_type_bytes(type)),
                                       .rows = order,
                                       .columns = order,
                                       .row_stride = 1,
                                       .column_stride = order,
                                       .type = type};
    for (int64_t at = 0; at < order * order; at++)
        if (at % order % 11 != 0)
            element_write(
                type, whole.buffer, at,
                (double _Complex)random_of_type(state, type, range.elements, range.spread));
    const int64_t room = MOST_VECTORS * order;
    struct sum *weights = calloc(3 * room, sizeof *weights), *found = weights + room,
               *plain = found + room;
    for (int64_t j = 0; j < room; j++) {
        weights[j].value = random_of_type(state, type, range.weights, range.spread);
        weights[j].magnitude = 2 * size_of(weights[j].value);
    }
    struct projection projection = {random_part(state, whole), weights, found,
                                    random_between(state, 1, MOST_VECTORS)};
    /* The second time, the sums do not start from zero. */
    for (int pass = 0; pass < 2; pass++) {
        projection.sums = found;
        project(projection, 3);
        projection.sums = plain;
        project_in_long_double(&projection, span_of(projection.matrix.rows));
    }
    for (int64_t i = 0; i < room; i++)
        assert_same(&found[i], &plain[i], type);
    free(weights);
    free(whole.buffer);
}

TEST(every_type_structure_and_layout)
{
    uint64_t state = 1;
    for (enum gpublas_type type = GPUBLAS_F32; type <= GPUBLAS_C64; type++)
        for (int trial = 0; trial < 60; trial++)
            compare(&state, type, trial ? random_between(&state, 1, 70) : 450,
                    (struct range){0, 0, 2});
}

TEST(the_ends_of_the_range)
{
    static const struct range of_f32[] = {{120, 130, 5}, {-140, -140, 5}, {0, 0, 120}},
                              of_f64[] = {{1015, 1030, 5},  {-1060, -1060, 5}, {750, -1000, 20},
                                          {-1020, 1000, 5}, {0, 0, 590},       {0, 0, 1000}};
    uint64_t state = 2;
    for (int trial = 0; trial < 8; trial++) {
        for (int i = 0; i < COUNT_OF(of_f32); i++)
            compare(&state, trial % 2 ? GPUBLAS_F32 : GPUBLAS_C32, 40, of_f32[i]);
        for (int i = 0; i < COUNT_OF(of_f64); i++)
            compare(&state, trial % 2 ? GPUBLAS_F64 : GPUBLAS_C64, 40, of_f64[i]);
    }
}

/* x86's long double would lose the 1. */
TEST(ordinary_numbers_take_the_compensated_sum)
{
#ifdef __x86_64__
    if (!__builtin_cpu_supports("fma"))
        skip();
#endif
    double elements[3 * LANES] = {0x1p80, [LANES] = 1, [2 * LANES] = -0x1p80};
    const struct sum one = {1, .magnitude = 1}, weights[] = {one, one, one};
    struct sum sums[LANES] = {0};
    const struct gpublas_view matrix = {
        elements,        .rows = LANES,          .columns = 3,
        .row_stride = 1, .column_stride = LANES, .type = GPUBLAS_F64};
    project((struct projection){matrix, weights, sums, 1}, 1);
    assert_true(sums[0].value == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_structure_and_layout),
        cmocka_unit_test(the_ends_of_the_range),
        cmocka_unit_test(ordinary_numbers_take_the_compensated_sum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
