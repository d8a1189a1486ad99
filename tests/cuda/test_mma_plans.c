/* What the CUDA plugin would plan on chips that have mma.sync and no wgmma. It needs no device. */
#include "cuda/moduli.h"
#include "cuda/tensor_plan.h"
#include "support/unit.h"

#define CHIP(sm, count, megahertz, gigabytes, f64_ratio)                                           \
    .architecture = sm, .multiprocessors = count, .clock_kilohertz = megahertz * 1000,             \
    .bytes_per_second = gigabytes * 1e9, .f32_to_f64_speed = f64_ratio,                            \
    .shared_bytes_per_block = (sm == 80 ? 163 : 99) << 10

static const struct gpublas_plugin_device a100 = {CHIP(80, 108, 1410, 2039, 2)},
                                          l40s = {CHIP(89, 142, 2520, 864, 64)},
                                          rtx_3060 = {CHIP(86, 28, 1777, 360, 64),
                                                      .is_geforce = true},
                                          rtx_4090 = {CHIP(89, 128, 2520, 1008, 64),
                                                      .is_geforce = true};

static struct tensor_plan plan_on(const struct gpublas_plugin_device *chip, enum gpublas_type type,
                                  int64_t m, int64_t n, int64_t k)
{
    const struct gpublas_op gemm = {
        sizeof gemm,
        .alpha = {1, 0},
        .a = {.rows = m, .columns = k, .row_stride = 1, .column_stride = m, .type = type},
        .b = {.rows = k, .columns = n, .row_stride = 1, .column_stride = k, .type = type},
        .c = {.rows = m, .columns = n, .row_stride = 1, .column_stride = m, .type = type},
        .batch = 1,
        .precision = gpublas_type_is_half(type) ? GPUBLAS_IEEE : GPUBLAS_EMULATED,
        .scratch_allowance = 1 << 30};
    struct tensor_plan plan;
    assert_int_equal(tensor_plan_for(chip, &gemm, &plan), GPUBLAS_OK);
    return plan;
}

/* Over the peak of an IEEE unit with so many multiply-adds a cycle, at m = n = 8192. */
static double gain(const struct gpublas_plugin_device *chip, enum gpublas_type type, int64_t k,
                   double lanes)
{
    return 8192.0 * 8192 * (double)k / (lanes * chip->multiprocessors * hertz_of(chip)) /
           plan_on(chip, type, 8192, 8192, k).seconds;
}

TEST(only_a_weak_f64_card_emulates_the_solvers_updates)
{
    for (int64_t k = 256; k <= 512; k *= 2) {
        assert_true(gain(&l40s, GPUBLAS_F64, k, 2) > 2);
        assert_true(gain(&rtx_3060, GPUBLAS_F64, k, 2) > 2);
        assert_true(gain(&a100, GPUBLAS_F64, k, 64) < 1);
    }
    assert_true(gain(&a100, GPUBLAS_F64, 8192, 64) > 1.15);
}

TEST(only_a_weak_f64_card_has_room_for_further_moduli)
{
    assert_int_equal(plan_on(&l40s, GPUBLAS_C64, 512, 512, 512).most_moduli, MODULI_LIMIT);
    assert_int_equal(plan_on(&a100, GPUBLAS_C64, 512, 512, 512).most_moduli, 16);
}

TEST(a_geforce_cannot_beat_its_f32_units_by_splitting)
{
    assert_true(gain(&rtx_4090, GPUBLAS_F32, 8192, 128) < 0.7);
    assert_true(gain(&l40s, GPUBLAS_F32, 8192, 128) > 0.9);
    assert_true(gain(&a100, GPUBLAS_F32, 8192, 64) > 3);
}

TEST(tiles_follow_the_shape)
{
    assert_string_equal(plan_on(&a100, GPUBLAS_F16, 8192, 8192, 8192).kernel->name,
                        "mma_128x256x64");
    assert_string_equal(plan_on(&l40s, GPUBLAS_F16, 16384, 16384, 8192).kernel->name,
                        "mma_128x256x32");
    assert_string_equal(plan_on(&a100, GPUBLAS_F16, 1280, 1280, 1280).kernel->name,
                        "mma_128x128x64");
    assert_string_equal(plan_on(&a100, GPUBLAS_F16, 768, 768, 768).kernel->name, "mma_64x128x64");
    assert_true(plan_on(&a100, GPUBLAS_F16, 128, 128, 1 << 18).products[0].schedule.scratch_shares >
                50);
    assert_int_equal(plan_on(&a100, GPUBLAS_F16, 8192, 8192, 8192).scratch_bytes, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_weak_f64_card_emulates_the_solvers_updates),
        cmocka_unit_test(only_a_weak_f64_card_has_room_for_further_moduli),
        cmocka_unit_test(a_geforce_cannot_beat_its_f32_units_by_splitting),
        cmocka_unit_test(tiles_follow_the_shape)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
