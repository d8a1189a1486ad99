/* The arithmetic of the emulations' guard and residues, which is the same code on the device. */
#include "base/common.h"
#include "cuda/widening.h"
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
            line_add_smallness(&halves[k % 2], lines[line * depth + k]);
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
    const struct moduli moduli = moduli_for(depth, 0);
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
    const struct moduli moduli = moduli_for(GUARD_DEPTH_LIMIT, MODULI_LIMIT);
    uint64_t state = 1;
    assert_true(MODULAR_RUN * UINT64_C(255) * 255 + 255 <= UINT32_MAX);
    for (int i = 0; i < 1000 * moduli.most; i++) {
        const struct modulus *modulus = &moduli.each[i % moduli.most];
        const int64_t value = modulus->value, near = i / moduli.most - 500;
        const int64_t integers[] = {near, (INT64_C(1) << 62) + near, near - (INT64_C(1) << 62),
                                    (int64_t)random_next(&state)};
        for (int j = 0; j < 4; j++) {
            assert_int_equal(residue(integers[j], modulus), (integers[j] % value + value) % value);
            assert_int_equal(reduce((uint32_t)integers[j], modulus), (uint32_t)integers[j] % value);
            const int shift = (int)random_between(&state, 0, SHIFT_LIMIT);
            const __int128 whole = integers[j] * ((__int128)1 << shift) + integers[3 - j];
            assert_int_equal(wide_residue(integers[j], shift, integers[3 - j], modulus),
                             (whole % value + value) % value);
        }
    }
}

/* A line times itself, or its negative, gives the largest integer that its scaling allows. */
TEST(the_largest_sums_do_not_wrap_around)
{
    enum { DEPTH = 4096 };
    static double a[DEPTH], b[DEPTH];
    const struct moduli moduli = moduli_for(DEPTH, 0);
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

/* ---- Widening */

struct widened {
    enum gpublas_verdict verdict;
    int count;
    struct errors errors;
};

static double widened_dot(const double *const lines[2], const double units[2], int64_t depth,
                          const struct moduli *moduli, const struct widening *widening)
{
    uint32_t sums[MODULI_LIMIT] = {0};
    for (int64_t k = 0; k < depth; k++) {
        int64_t highs[2], lows[2];
        for (int side = 0; side < 2; side++) {
            highs[side] = llrint(lines[side][k] / units[side]);
            lows[side] = low_part(lines[side][k] / units[side], widening->shifts[side]);
        }
        for (int i = 0; i < widening->count; i++) {
            const struct modulus *by = &moduli->each[i];
            sums[i] = reduce(sums[i] + wide_residue(highs[0], widening->shifts[0], lows[0], by) *
                                           wide_residue(highs[1], widening->shifts[1], lows[1], by),
                             by);
        }
    }
    uint64_t fraction[SHARE_WORDS] = {0};
    for (int i = 0; i < widening->count; i++)
        add_wide_share(fraction, sums[i], widening->shares[i]);
    return rebuild_widened(fraction, widening) * units[0] * units[1];
}

/* Judges `count` lines of each operand, and multiplies the first `outputs` pairs of them. */
static struct widened widen(const double *a, const double *b, int count, int outputs, int64_t depth,
                            int most)
{
    const struct moduli moduli = moduli_for(depth, most);
    const struct scaling scaling = modular_scaling(moduli.product[0]);
    double units[2][count];
    const struct operand_traits a_traits = dry_run(a, count, depth, scaling, units[0]),
                                b_traits = dry_run(b, count, depth, scaling, units[1]);
    struct widening widening = {0};
    struct widened result = {
        .verdict = judge_widening(&a_traits, &b_traits, (double)depth, &moduli, &widening)};
    result.count = widening.count;
    for (int i = 0; i < widening.count; i++)
        find_share(&moduli, i, &widening);
    for (int i = 0; result.verdict == GPUBLAS_AS_ASKED && i < outputs; i++) {
        const double *const lines[] = {a + i * depth, b + i * depth};
        measure_dot(
            &result.errors, true, lines[0], lines[1], depth,
            widened_dot(lines, (double[]){units[0][i], units[1][i]}, depth, &moduli, &widening));
    }
    return result;
}

/* Data that passes with the usual moduli must not pay for more. */
TEST(widening_takes_zeros_triangles_and_heavy_tails)
{
    static const struct {
        int lines, outputs;
        int64_t depth;
    } sizes[] = {{40, 40, 256}, {40, 8, 1024}, {9, 2, 5000}, {3, 1, 1 << 16}};
    for (const struct input_kind *kind = input_kinds; kind < input_kinds + input_kind_count; kind++)
        for (int i = 0; i < COUNT_OF(sizes); i++) {
            const int64_t depth = sizes[i].depth;
            double *a = lines_of_kind(kind, true, 0, sizes[i].lines, depth),
                   *b = lines_of_kind(kind, true, 1, sizes[i].lines, depth);
            const struct widened most = widen(a, b, sizes[i].lines, sizes[i].outputs, depth,
                                              MODULI_LIMIT),
                                 fixed = widen(a, b, sizes[i].lines, 0, depth, 0);
            free(a);
            free(b);
            if (most.verdict != kind->verdicts[2] || fixed.verdict != kind->verdicts[1] ||
                most.errors.result > 4 ||
                (fixed.verdict == GPUBLAS_AS_ASKED && most.count != moduli_count(depth)))
                fail_msg("%s at k = %ld: verdict %d with %d moduli, or else %d; error %g",
                         kind->name, depth, most.verdict, most.count, fixed.verdict,
                         most.errors.result);
        }
}

/* A sum as large as its scaling allows, one that cancels exactly, and one of only the smallest
 * entries, which takes ever more moduli. */
TEST(every_count_of_moduli_rebuilds_the_extremes)
{
    enum { DEPTH = 4, COUNT = 4 };
    uint64_t state = 1;
    uint32_t counts = 0;
    for (int gap = 0; gap < 64; gap++) {
        const double large = 1 - 0x1p-19, small = ldexp(1.5 + random_signed(&state) / 3, -gap);
        const double a[COUNT][DEPTH] = {{large}, {large}, {small, small, large}, {small, large}},
                     b[COUNT][DEPTH] = {
                         {large}, {-large}, {small, -small, 0, large}, {-small, 0, large}};
        const struct widened most = widen(*a, *b, COUNT, COUNT, DEPTH, MODULI_LIMIT);
        assert_true(most.errors.result < 1.01);
        assert_true(most.verdict == GPUBLAS_AS_ASKED ? gap < 56 : gap > 50);
        counts |= 1U << most.count;
    }
    assert_int_equal(counts >> 16, (1U << (MODULI_LIMIT - 15)) - 1);
}

/* No count could keep the bits of a subnormal entry, but here they do not matter. */
TEST(widening_also_tightens_the_usual_bound)
{
    enum { DEPTH = 1 << 15 };
    static double a[DEPTH], b[DEPTH];
    uint64_t state = 1;
    for (int k = 0; k < DEPTH; k++) {
        a[k] = random_signed(&state) * (k % 512 ? 0x1p-1050 : 1);
        b[k] = 1 + random_signed(&state) / 32;
    }
    const struct widened most = widen(a, b, 1, 1, DEPTH, MODULI_LIMIT);
    assert_int_equal(widen(a, b, 1, 0, DEPTH, 0).verdict, GPUBLAS_FELL_BACK_SPREAD);
    assert_true(most.verdict == GPUBLAS_AS_ASKED && most.count == 17 && most.errors.result <= 4);
}

/* ---- Splitting, on the tensor cores of Ampere and Ada */

/* As published measurements describe them, they add eight products at a time to a sum. They cut
 * each term off 24 bits below the largest exponent, and then truncate the total. */
static double add_eight_products(double sum, const double *a, const double *b)
{
    int largest = sum == 0 ? -99 : ilogb(sum);
    for (int k = 0; k < 8; k++)
        if (a[k] * b[k] != 0 && ilogb(a[k]) + ilogb(b[k]) > largest)
            largest = ilogb(a[k]) + ilogb(b[k]);
    double total = trunc(ldexp(sum, 24 - largest));
    for (int k = 0; k < 8; k++)
        total += trunc(ldexp(a[k] * b[k], 24 - largest));
    const int excess = total == 0 ? 0 : ilogb(total) - 23;
    return ldexp(trunc(ldexp(total, -excess)), excess + largest - 24);
}

static double round_to_f16(double x)
{
    const int last = x == 0 || ilogb(x) < -14 ? -24 : ilogb(x) - 10;
    return ldexp(rint(ldexp(x, -last)), last);
}

/* In the order of gemm_split_mma.cu. */
static double split_dot(const double *a, double a_unit, const double *b, double b_unit,
                        int64_t depth)
{
    enum { STAGE = 32, ROUNDED = 0, REST = 1 };
    static const int order[3][2] = {{ROUNDED, REST}, {REST, ROUNDED}, {ROUNDED, ROUNDED}};
    float sum = 0;
    for (int64_t start = 0; start < depth; start += STAGE) {
        double parts[2][2][STAGE], latest = 0;
        for (int i = 0; i < 2 * STAGE; i++) {
            const int side = i / STAGE, k = i % STAGE;
            const double x = side ? b[start + k] / b_unit : a[start + k] / a_unit;
            parts[side][ROUNDED][k] = round_to_f16(x);
            parts[side][REST][k] = round_to_f16(x - round_to_f16(x));
        }
        for (int i = 0; i < 3; i++)
            for (int k = 0; k < STAGE; k += 8)
                latest = add_eight_products(latest, &parts[0][order[i][0]][k],
                                            &parts[1][order[i][1]][k]);
        sum += (float)latest;
    }
    return sum * a_unit * b_unit;
}

/* They keep fewer bits than Hopper's, and the shortest sums leave the least room for that. */
TEST(a_model_of_amperes_tensor_cores_keeps_the_promise)
{
    enum { COUNT = 16, OUTPUTS = COUNT * COUNT, DEPTH = LEAST_SPLIT_DEPTH };
    for (const struct input_kind *kind = input_kinds; kind < input_kinds + input_kind_count;
         kind++) {
        double *a = lines_of_kind(kind, false, 0, COUNT, DEPTH),
               *b = lines_of_kind(kind, false, 1, COUNT, DEPTH), units[2][COUNT];
        dry_run(a, COUNT, DEPTH, split_scaling(), units[0]);
        dry_run(b, COUNT, DEPTH, split_scaling(), units[1]);
        struct errors errors = {0, 0};
        for (int64_t i = 0; kind->verdicts[0] == GPUBLAS_AS_ASKED && i < OUTPUTS; i++) {
            const double *row = a + i / COUNT * DEPTH, *column = b + i % COUNT * DEPTH;
            measure_dot(&errors, false, row, column, DEPTH,
                        split_dot(row, units[0][i / COUNT], column, units[1][i % COUNT], DEPTH));
        }
        free(a);
        free(b);
        if (!keeps_promise(errors))
            fail_msg("%s: error %g against a chain's %g", kind->name, errors.result, errors.chain);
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
        cmocka_unit_test(widening_takes_zeros_triangles_and_heavy_tails),
        cmocka_unit_test(every_count_of_moduli_rebuilds_the_extremes),
        cmocka_unit_test(widening_also_tightens_the_usual_bound),
        cmocka_unit_test(a_model_of_amperes_tensor_cores_keeps_the_promise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
