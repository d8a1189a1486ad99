/* The arithmetic of the emulations' guard and residues, which is the same code on the device. */
#include "cuda/guard.h"
#include "cuda/moduli.h"
#include "support/accuracy.h"
#include "support/matrix.h"
#include "support/unit.h"

#include <stdlib.h>

enum { LINES = 3 };

static struct operand_traits dry_run(const double *lines, int count, int64_t depth,
                                     struct scaling scaling, double *units)
{
    struct operand_traits all = {0};
    for (int line = 0; line < count; line++) {
        struct line_sums halves[2] = {0};
        for (int64_t k = 0; k < depth; k++) {
            line_add(&halves[k % 2], lines[line * depth + k]);
            line_add_split(&halves[k % 2], (float)lines[line * depth + k]);
        }
        line_merge(&halves[0], &halves[1]);
        const struct operand_traits traits =
            line_traits(&halves[0], (double)depth, scaling, &units[line]);
        traits_merge(&all, &traits);
    }
    return all;
}

static double modular_dot(const double *a, double a_unit, const double *b, double b_unit,
                          int64_t depth, const struct moduli *moduli)
{
    double fraction[2] = {0, 0};
    for (const struct modulus *modulus = moduli->each; modulus < moduli->each + moduli->count;
         modulus++) {
        uint32_t sum = 0;
        for (int64_t k = 0; k < depth; k++) {
            sum +=
                residue(llrint(a[k] / a_unit), modulus) * residue(llrint(b[k] / b_unit), modulus);
            if ((k + 1) % MODULAR_RUN == 0)
                sum = reduce(sum, modulus);
        }
        add_share(fraction, reduce(sum, modulus), modulus);
    }
    return rebuild_integer(fraction, moduli) * a_unit * b_unit;
}

static void check_kind(const struct input_kind *kind, bool is_double, int64_t depth)
{
    const struct moduli moduli = moduli_for(depth);
    const struct scaling scaling = is_double ? modular_scaling(moduli.product[0]) : split_scaling();
    double *lines[2], units[2][LINES];
    struct operand_traits traits[2];
    for (int side = 0; side < 2; side++) {
        lines[side] = lines_of_kind(kind, is_double, side, LINES, depth);
        traits[side] = dry_run(lines[side], LINES, depth, scaling, units[side]);
    }
    const enum gpublas_verdict verdict =
        is_double ? judge_modular(&traits[0], &traits[1], (double)depth, moduli.product[0])
                  : judge_split(&traits[0], &traits[1], (double)depth);
    struct errors errors = {0, 0};
    if (is_double && verdict == GPUBLAS_AS_ASKED)
        measure_dot(&errors, true, lines[0], lines[1], depth,
                    modular_dot(lines[0], units[0][0], lines[1], units[1][0], depth, &moduli));
    free(lines[0]);
    free(lines[1]);
    if (verdict != kind->verdicts[is_double] || errors.result > 4)
        fail_msg("%s in f%d at k = %ld: verdict %d, error %g", kind->name, is_double ? 64 : 32,
                 depth, verdict, errors.result);
}

/* The middle depth is the longest with 16 moduli. */
TEST(each_kind_of_input_gets_its_verdict)
{
    static const int64_t depths[] = {LEAST_SPLIT_DEPTH, 1 << 15, 1 << 18};
    for (int i = 0; i < input_kind_count * 3 * 2; i++)
        check_kind(&input_kinds[i / 6], i % 2, depths[i / 2 % 3]);
}

TEST(the_worst_of_many_short_normal_lines_still_passes)
{
    enum { COUNT = 8192 };
    static double units[COUNT];
    double *lines = lines_of_kind(input_kind_named("normal"), false, 0, COUNT, LEAST_SPLIT_DEPTH);
    const struct operand_traits traits =
        dry_run(lines, COUNT, LEAST_SPLIT_DEPTH, split_scaling(), units);
    free(lines);
    assert_int_equal(judge_split(&traits, &traits, LEAST_SPLIT_DEPTH), GPUBLAS_AS_ASKED);
}

/* One line rises where the other falls. As straight lines, they meet the bound exactly. */
TEST(the_overlap_is_a_lower_bound_and_a_tight_one)
{
    enum { DEPTH = 1000 };
    for (int power = 1; power <= 4; power++) {
        double a[DEPTH], b[DEPTH], unit, magnitudes = 0, products = 0;
        for (int k = 0; k < DEPTH; k++)
            a[k] = b[DEPTH - 1 - k] = pow(k, power);
        for (int k = 0; k < DEPTH; k++) {
            magnitudes += a[k];
            products += a[k] * b[k];
        }
        const struct operand_traits traits = dry_run(a, 1, DEPTH, split_scaling(), &unit);
        const double bound = least_overlap(&traits, &traits) * magnitudes * magnitudes / DEPTH;
        assert_true(bound <= products && (power > 1 || bound > 0.9999 * products));
    }
}

/* Every entry is a tie that rounds down, so the errors are at their largest and all add up. */
TEST(the_modular_verdict_turns_where_the_worst_case_nears_the_promise)
{
    enum { DEPTH = 64 };
    double largest_passed = 0, largest_refused = 0;
    for (int sixteenths = 49 * 16; sixteenths < 52 * 16; sixteenths++) {
        const double integer = 2 * floor(exp2(sixteenths / 16.0) / 2),
                     product = 2.1 * DEPTH * integer * integer;
        double line[DEPTH], unit;
        for (int k = 0; k < DEPTH; k++)
            line[k] = integer + 0.5;
        const struct operand_traits traits =
            dry_run(line, 1, DEPTH, modular_scaling(product), &unit);
        assert_true(unit == 1 && rint(line[0]) == integer);
        const double error = (integer + 0.25) / (line[0] * line[0]) * 0x1p53;
        double *largest = judge_modular(&traits, &traits, DEPTH, product) == GPUBLAS_AS_ASKED
                              ? &largest_passed
                              : &largest_refused;
        *largest = fmax(*largest, error);
    }
    assert_true(largest_passed > 2.8 && largest_passed <= 3 && largest_refused > 4);
}

TEST(residues_are_exact_at_the_ends_of_their_ranges)
{
    const struct moduli moduli = moduli_for(GUARD_DEPTH_LIMIT);
    uint64_t state = 1;
    assert_true(MODULAR_RUN * UINT64_C(255) * 255 + 255 <= UINT32_MAX);
    for (int i = 0; i < 1000 * moduli.count; i++) {
        const struct modulus *modulus = &moduli.each[i % moduli.count];
        const int64_t value = modulus->value, near = i / moduli.count - 500;
        const int64_t integers[] = {near, (INT64_C(1) << 62) + near, near - (INT64_C(1) << 62),
                                    (int64_t)random_next(&state)};
        for (int j = 0; j < 4; j++) {
            assert_int_equal(residue(integers[j], modulus), (integers[j] % value + value) % value);
            assert_int_equal(reduce((uint32_t)integers[j], modulus), (uint32_t)integers[j] % value);
        }
    }
}

/* A line times itself, or its negative, gives the largest integer that its scaling allows. */
TEST(the_largest_sums_do_not_wrap_around)
{
    enum { DEPTH = 4096 };
    static double a[DEPTH], b[DEPTH];
    const struct moduli moduli = moduli_for(DEPTH);
    const struct scaling scaling = modular_scaling(moduli.product[0]);
    for (int step = -20; step <= 20; step++) {
        for (int k = 0; k < DEPTH; k++) {
            a[k] = scaling.norm / sqrt(DEPTH) * (1 + step * 0x1p-22);
            b[k] = step % 2 ? -a[k] : a[k];
        }
        double unit;
        struct errors errors = {0, 0};
        dry_run(a, 1, DEPTH, scaling, &unit);
        measure_dot(&errors, true, a, b, DEPTH, modular_dot(a, unit, b, unit, DEPTH, &moduli));
        assert_true(errors.result < 1.01);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_input_gets_its_verdict),
        cmocka_unit_test(the_worst_of_many_short_normal_lines_still_passes),
        cmocka_unit_test(the_overlap_is_a_lower_bound_and_a_tight_one),
        cmocka_unit_test(the_modular_verdict_turns_where_the_worst_case_nears_the_promise),
        cmocka_unit_test(residues_are_exact_at_the_ends_of_their_ranges),
        cmocka_unit_test(the_largest_sums_do_not_wrap_around),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
