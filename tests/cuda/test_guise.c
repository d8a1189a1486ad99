/* Which kernels a Hopper GPU runs when it stands for another chip, under TEST_CUDA_GUISE or
 * CUDA_FORCE_PTX_JIT. Usage: test_guise ARCHITECTURE */
#include "common/trial.h"
#include "support/resident.h"
#include "support/unit.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct resident resident;
static const char *architecture;

static void assert_matches(const char *text, const char *pattern)
{
    if (fnmatch(pattern, text, 0) != 0)
        fail_msg("%s is not %s", text, pattern);
}

/* With no buffers. Its sums are long enough to emulate. */
static struct gpublas_op large_gemm(enum gpublas_type type, enum gpublas_precision precision)
{
    const struct gpublas_view square = {
        .rows = 4096, .columns = 4096, .row_stride = 1, .column_stride = 4096, .type = type};
    struct gpublas_op gemm = {sizeof gemm, .alpha = {1, 0}, .a = square,           .b = square,
                              .c = square, .batch = 1,      .precision = precision};
    gemm.c.type = type == GPUBLAS_I8 ? GPUBLAS_I32 : type;
    return gemm;
}

/* The kernel that the core gets for a large product matches the pattern, and computes rightly. */
static void check_choice(enum gpublas_type type, enum gpublas_precision precision,
                         const char *pattern)
{
    const struct gpublas_op large = large_gemm(type, precision);
    struct gpublas_offer chosen, offer;
    assert_true(device_offer(resident.device, &large, &chosen));
    assert_matches(chosen.kernel, pattern);

    struct trial trial = trial_for(chosen.kernel, type, precision, 0);
    char *host = malloc(trial.bytes);
    void *buffer = resident_alloc(&resident, trial.bytes);
    trial.op.a.buffer = trial.op.b.buffer = trial.op.c.buffer = buffer;
    assert_true(device_offer(resident.device, &trial.op, &offer));
    assert_string_equal(offer.kernel, chosen.kernel);
    trial_fill(&trial, host);
    resident_copy(&resident, GPUBLAS_UPLOAD, host, buffer, trial.bytes);
    resident_run_offered(&resident, trial.op, &offer);
    resident_copy(&resident, GPUBLAS_DOWNLOAD, host, buffer, trial.bytes);
    assert_true(trial_is_right(&trial, host));
    resident_free(&resident, buffer);
    free(host);
}

/* Tuning and self-checks are kept under the name. */
TEST(it_has_the_chips_architecture_and_a_name_of_its_own)
{
    char name[32];
    snprintf(name, sizeof name, "* as %s", architecture);
    assert_string_equal(resident.device->info.architecture, architecture);
    assert_matches(resident.device->info.name, name);
}

TEST(only_sm_80_takes_the_four_types_to_the_tensor_cores)
{
    const bool is_quick = strcmp(architecture, "sm_80") == 0;
    assert_int_equal(!!(resident.device->info.capabilities & GPUBLAS_CAN_F64_MATRIX), is_quick);
    for (enum gpublas_type type = GPUBLAS_F32; type <= GPUBLAS_C64; type++)
        check_choice(type, GPUBLAS_IEEE, is_quick ? "dmma_*x*x*_*x*" : "portable_*");
}

TEST(narrow_types_and_emulations_get_mma_sync)
{
    check_choice(GPUBLAS_F16, GPUBLAS_IEEE, "mma_*");
    check_choice(GPUBLAS_BF16, GPUBLAS_IEEE, "mma_*");
    check_choice(GPUBLAS_I8, GPUBLAS_IEEE, "mma_*");
    check_choice(GPUBLAS_F32, GPUBLAS_TF32, "mma_*");
    check_choice(GPUBLAS_F32, GPUBLAS_EMULATED, "split_128x128x32");
    check_choice(GPUBLAS_F64, GPUBLAS_EMULATED, "modular_128x256x64");
}

static enum gpublas_status support_for(const char *kernel, enum gpublas_type type,
                                       enum gpublas_precision precision)
{
    struct gpublas_op gemm = large_gemm(type, precision);
    struct gpublas_offer offer = {.size = sizeof offer};
    gemm.kernel = kernel;
    return resident.device->plugin->supports(resident.device->handle, &gemm, &offer);
}

TEST(hoppers_own_kernels_are_refused)
{
    assert_int_equal(support_for("dmma_128x128x32", GPUBLAS_F64, GPUBLAS_IEEE),
                     GPUBLAS_UNSUPPORTED);
    assert_int_equal(support_for("wgmma_256x128x64", GPUBLAS_F16, GPUBLAS_IEEE),
                     GPUBLAS_UNSUPPORTED);
    assert_int_equal(support_for("split_256x128x32", GPUBLAS_F32, GPUBLAS_EMULATED),
                     GPUBLAS_UNSUPPORTED);
    assert_int_equal(support_for("modular_256x128x128", GPUBLAS_F64, GPUBLAS_EMULATED),
                     GPUBLAS_UNSUPPORTED);
}

/* Under CUDA_FORCE_PTX_JIT, any other GPU stays what it is. */
static bool is_hopper(const struct gpublas_device_info *info)
{
    return getenv("TEST_CUDA_GUISE") || strstr(info->name, " as ") ||
           strcmp(info->architecture, "sm_90") == 0;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return EXIT_FAILURE;
    architecture = argv[1];
    setenv("GPUBLAS_PLUGINS_PRIORITY", "cuda", true);
    if (!resident_open(&resident) || !is_hopper(&resident.device->info)) {
        puts("there is no Hopper GPU here");
        return EXIT_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_has_the_chips_architecture_and_a_name_of_its_own),
        cmocka_unit_test(only_sm_80_takes_the_four_types_to_the_tensor_cores),
        cmocka_unit_test(narrow_types_and_emulations_get_mma_sync),
        cmocka_unit_test(hoppers_own_kernels_are_refused),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    resident_close(&resident);
    return failures;
}
