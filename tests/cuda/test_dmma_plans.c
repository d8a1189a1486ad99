/* The CUDA plugin's choices of a dmma tile and a split of k, with no device. */
#include "cuda/dmma_plan.h"
#include "cuda/tensor_plan.h"
#include "support/h100.h"
#include "support/matrix.h"
#include "support/unit.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

static uint64_t state = 1;

static struct gpublas_view dense(enum gpublas_type type, int64_t rows, int64_t columns)
{
    return (struct gpublas_view){
        .rows = rows, .columns = columns, .row_stride = 1, .column_stride = rows, .type = type};
}

static struct gpublas_op gemm_of(enum gpublas_type type, int64_t m, int64_t n, int64_t k)
{
    return (struct gpublas_op){sizeof(struct gpublas_op),
                               .kernel = "dmma",
                               .alpha = {1, 0},
                               .a = dense(type, m, k),
                               .b = dense(type, k, n),
                               .c = dense(type, m, n),
                               .batch = 1,
                               .scratch_allowance = 1 << 30};
}

static struct dmma_plan plan_on(const struct gpublas_plugin_device *device, struct gpublas_op gemm)
{
    struct dmma_plan plan;
    assert_int_equal(dmma_plan_for(device, &gemm, &plan), GPUBLAS_OK);
    assert_true(plan.scratch_bytes <= gemm.scratch_allowance);
    return plan;
}

/* What struct dmma_schedule promises the kernel. */
static void check_split(const struct dmma_plan *plan, int64_t k)
{
    const struct dmma_schedule *is = &plan->schedule;
    const int64_t stages = (int64_t)is->long_pieces * is->long_stages +
                           (int64_t)(is->pieces - is->long_pieces) * is->short_stages;
    assert_in_range(k, (stages - is->short_stages) * plan->kernel->tile.k + 1,
                    stages * plan->kernel->tile.k);
    assert_int_equal(is->whole_tiles % plan->blocks, 0);
    assert_in_range(is->long_pieces * is->split_tiles, 0, plan->blocks - 1);
    assert_in_range(is->long_pieces, 0, is->pieces - 1);
}

static int64_t up_to_bits(int bits) { return (int64_t)exp2(bits * fabs(random_signed(&state))); }

/* Every piece has some of k, and scratch for all of c. */
static void check_ampere_split(const struct dmma_plan *plan, const struct gpublas_op *gemm)
{
    const int64_t pieces = plan->schedule.pieces,
                  span = (int64_t)plan->schedule.short_stages * plan->kernel->tile.k;
    assert_in_range(gemm->a.columns, (pieces - 1) * span + 1, pieces * span);
    assert_int_equal(gemm->batch, 1);
    assert_int_equal(plan->scratch_bytes,
                     pieces * gemm->c.rows * gemm->c.columns * gpublas_type_bytes(gemm->c.type));
}

static void check_random_plans(int architecture)
{
    int splits = 0;
    for (int i = 0; i < 20000; i++) {
        struct gpublas_plugin_device device = h100_as(architecture);
        device.multiprocessors = i % 2 ? 132 : (int)random_between(&state, 1, 144);
        const enum gpublas_type type = random_between(&state, GPUBLAS_F32, GPUBLAS_C64);
        const int64_t m = up_to_bits(12), n = up_to_bits(12), k = up_to_bits(28);
        struct gpublas_op gemm = gemm_of(type, m, n, k);
        gemm.beta.real = i % 3;
        gemm.batch = i % 5 ? 1 : up_to_bits(6);
        gemm.spare = i % 7 ? 0 : fabs(random_signed(&state));
        gemm.scratch_allowance = up_to_bits(40) - 1;
        gemm.kernel = dmma_candidate(&device, &gemm,
                                     &(int){i % 11 ? 0 : i % (architecture == HOPPER ? 21 : 9)});

        const struct dmma_plan offered = plan_on(&device, gemm);
        gemm.kernel = offered.name;
        const struct dmma_plan launched = plan_on(&device, gemm);
        assert_ptr_equal(launched.kernel, offered.kernel);
        assert_int_equal(launched.scratch_bytes, offered.scratch_bytes);
        assert_in_range(launched.blocks, 1,
                        architecture == HOPPER ? device.multiprocessors : INT_MAX);
        if (launched.schedule.pieces && architecture == HOPPER)
            check_split(&launched, k);
        else if (launched.schedule.pieces)
            check_ampere_split(&launched, &gemm);
        splits += launched.schedule.pieces > 0;
    }
    assert_true(splits > 1000);
}

TEST(random_plans_are_sound_and_launch_as_offered)
{
    check_random_plans(HOPPER);
    check_random_plans(AMPERE);
}

TEST(a_deep_product_is_split_unless_it_must_be_reproducible)
{
    struct gpublas_op gemm = gemm_of(GPUBLAS_F64, 128, 128, 1 << 18);
    const struct gpublas_plugin_device ampere = h100_as(AMPERE);
    assert_true(plan_on(&h100, gemm).blocks > 120);
    assert_true(plan_on(&ampere, gemm).blocks > 120);
    gemm.precision = GPUBLAS_REPRODUCIBLE;
    assert_int_equal(plan_on(&ampere, gemm).schedule.pieces, 0);
    assert_int_equal(plan_on(&h100, gemm).schedule.pieces, 0);
    gemm.kernel = "dmma_128x128x32_split8";
    assert_int_equal(plan_on(&h100, gemm).schedule.pieces, 0);
}

TEST(a_name_fixes_the_split)
{
    struct gpublas_op gemm = gemm_of(GPUBLAS_F64, 128, 128, 1 << 18);
    gemm.kernel = "dmma_128x128x32_split8";
    assert_int_equal(plan_on(&h100, gemm).scratch_bytes, sizeof(double[8][128][128]));
    gemm.kernel = "dmma_128x128x32_split1";
    assert_int_equal(plan_on(&h100, gemm).scratch_bytes, 0);
}

TEST(f32_keeps_off_slow_f64_units)
{
    struct gpublas_plugin_device held_back = h100;
    held_back.f32_to_f64_speed = 64;
    const struct gpublas_op gemm = gemm_of(GPUBLAS_F32, 512, 512, 512);
    assert_int_equal(dmma_plan_for(&held_back, &gemm, &(struct dmma_plan){.blocks = 0}),
                     GPUBLAS_UNSUPPORTED);
}

static bool serves(int architecture, int f32_to_f64_speed, enum gpublas_type type)
{
    struct gpublas_plugin_device device = h100_as(architecture);
    device.f32_to_f64_speed = f32_to_f64_speed;
    const struct gpublas_op gemm = gemm_of(type, 512, 512, 512);
    return dmma_plan_for(&device, &gemm, &(struct dmma_plan){.blocks = 0}) == GPUBLAS_OK;
}

TEST(other_chips_get_it_only_if_their_f64_is_quick)
{
    for (enum gpublas_type type = GPUBLAS_F32; type <= GPUBLAS_C64; type++) {
        assert_true(serves(80, 2, type));
        assert_true(serves(100, 2, type));
        for (const int *chip = (const int[]){75, 80, 86, 89, 100, 103, 120, 0}; *chip; chip++)
            assert_false(serves(*chip, 64, type));
    }
}

/* The core lets emulation run only if it promises a gain of 15%. */
TEST(large_products_leave_emulation_its_gain)
{
    const struct gpublas_op gemms[] = {gemm_of(GPUBLAS_F32, 2048, 2048, 2048),
                                       gemm_of(GPUBLAS_F64, 8192, 8192, 8192),
                                       gemm_of(GPUBLAS_C64, 4096, 4096, 4096)};
    for (size_t i = 0; i < sizeof gemms / sizeof *gemms; i++) {
        struct gpublas_op emulated = gemms[i];
        struct tensor_plan plan;
        emulated.kernel = NULL;
        emulated.precision = GPUBLAS_EMULATED;
        assert_int_equal(tensor_plan_for(&h100, &emulated, &plan), GPUBLAS_OK);
        assert_true(plan.seconds * 1.15 < plan_on(&h100, gemms[i]).seconds);
    }
}

TEST(illegal_names_are_refused)
{
    static const char *const names[] = {"dmma_",
                                        "dmmax",
                                        "dmma_split2",
                                        "dmma_128x128x320",
                                        "dmma_128x128x64",
                                        "dmma_128x128x32_split",
                                        "dmma_128x128x32_split0",
                                        "dmma_128x128x32_split2x",
                                        "dmma_128x128x32_split99999"};
    struct gpublas_op gemm = gemm_of(GPUBLAS_F64, 512, 512, 512);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        gemm.kernel = names[i];
        assert_int_equal(dmma_plan_for(&h100, &gemm, &(struct dmma_plan){.blocks = 0}),
                         GPUBLAS_UNSUPPORTED);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_plans_are_sound_and_launch_as_offered),
        cmocka_unit_test(a_deep_product_is_split_unless_it_must_be_reproducible),
        cmocka_unit_test(a_name_fixes_the_split),
        cmocka_unit_test(f32_keeps_off_slow_f64_units),
        cmocka_unit_test(other_chips_get_it_only_if_their_f64_is_quick),
        cmocka_unit_test(large_products_leave_emulation_its_gain),
        cmocka_unit_test(illegal_names_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
