/* The CUDA plugin's kernels for narrow tensor cores, at the edges of their tiles and in every
 * layout. An argument names the tests to run. */
#include "check/elements.h"
#include "support/tensor_check.h"
#include "support/tensor_plans.h"
#include "support/unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct subject subjects[] = {
    {"wgmma_256x128x64", GPUBLAS_F16, GPUBLAS_F16, GPUBLAS_IEEE},
    {"wgmma_256x128x64", GPUBLAS_BF16, GPUBLAS_BF16, GPUBLAS_IEEE},
    {"wgmma_256x128x64", GPUBLAS_BF16, GPUBLAS_F32, GPUBLAS_IEEE},
    {"wgmma_256x128x32", GPUBLAS_F32, GPUBLAS_F32, GPUBLAS_TF32},
    {"wgmma_256x128x128", GPUBLAS_I8, GPUBLAS_I32, GPUBLAS_IEEE},
    {"wgmma_128x128x64", GPUBLAS_F16, GPUBLAS_F32, GPUBLAS_IEEE},
    {"wgmma_128x128x64", GPUBLAS_BF16, GPUBLAS_BF16, GPUBLAS_IEEE},
    {"wgmma_128x128x32", GPUBLAS_F32, GPUBLAS_F32, GPUBLAS_TF32},
    {"wgmma_128x128x128", GPUBLAS_I8, GPUBLAS_I32, GPUBLAS_IEEE},
    {"wgmma_224x128x64", GPUBLAS_F16, GPUBLAS_F32, GPUBLAS_IEEE},
    {"wgmma_224x128x64", GPUBLAS_BF16, GPUBLAS_BF16, GPUBLAS_IEEE},
    {"wgmma_224x128x32", GPUBLAS_F32, GPUBLAS_F32, GPUBLAS_TF32},
    {"wgmma_192x128x64", GPUBLAS_F16, GPUBLAS_F32, GPUBLAS_IEEE},
    {"wgmma_192x128x64", GPUBLAS_BF16, GPUBLAS_BF16, GPUBLAS_IEEE},
    {"wgmma_192x128x32", GPUBLAS_F32, GPUBLAS_F32, GPUBLAS_TF32},
    {"wgmma_160x128x64", GPUBLAS_F16, GPUBLAS_F32, GPUBLAS_IEEE},
    {"wgmma_160x128x64", GPUBLAS_BF16, GPUBLAS_BF16, GPUBLAS_IEEE},
    {"wgmma_160x128x32", GPUBLAS_F32, GPUBLAS_F32, GPUBLAS_TF32},
    {"wgmma_96x128x64", GPUBLAS_F16, GPUBLAS_F32, GPUBLAS_IEEE},
    {"wgmma_96x128x64", GPUBLAS_BF16, GPUBLAS_BF16, GPUBLAS_IEEE},
    {"wgmma_96x128x32", GPUBLAS_F32, GPUBLAS_F32, GPUBLAS_TF32},
    {"wgmma_64x128x64", GPUBLAS_F16, GPUBLAS_F32, GPUBLAS_IEEE},
    {"wgmma_64x128x64", GPUBLAS_BF16, GPUBLAS_BF16, GPUBLAS_IEEE},
    {"wgmma_64x128x32", GPUBLAS_F32, GPUBLAS_F32, GPUBLAS_TF32},
    {"mma_128x256x64", GPUBLAS_F16, GPUBLAS_F32, GPUBLAS_IEEE},
    {"mma_128x256x64", GPUBLAS_BF16, GPUBLAS_BF16, GPUBLAS_IEEE},
    {"mma_128x256x128", GPUBLAS_I8, GPUBLAS_I32, GPUBLAS_IEEE},
    {"mma_128x256x32", GPUBLAS_F16, GPUBLAS_F32, GPUBLAS_IEEE},
    {"mma_128x256x32", GPUBLAS_BF16, GPUBLAS_BF16, GPUBLAS_IEEE},
    {"mma_128x256x16", GPUBLAS_F32, GPUBLAS_F32, GPUBLAS_TF32},
    {"mma_128x256x64", GPUBLAS_I8, GPUBLAS_I32, GPUBLAS_IEEE},
    {"mma_64x128x64", GPUBLAS_F16, GPUBLAS_F32, GPUBLAS_IEEE},
    {"mma_64x128x64", GPUBLAS_BF16, GPUBLAS_BF16, GPUBLAS_IEEE},
    {"mma_64x128x32", GPUBLAS_F32, GPUBLAS_F32, GPUBLAS_TF32},
    {"mma_64x128x128", GPUBLAS_I8, GPUBLAS_I32, GPUBLAS_IEEE},
    {"mma_128x128x64", GPUBLAS_F16, GPUBLAS_F16, GPUBLAS_IEEE},
    {"mma_128x128x64", GPUBLAS_BF16, GPUBLAS_F32, GPUBLAS_IEEE},
    {"mma_128x128x32", GPUBLAS_F32, GPUBLAS_F32, GPUBLAS_TF32},
    {"mma_128x128x128", GPUBLAS_I8, GPUBLAS_I32, GPUBLAS_IEEE},
    {"split_256x128x32", GPUBLAS_F32, GPUBLAS_F32, GPUBLAS_EMULATED},
    {"split_256x128x32", GPUBLAS_C32, GPUBLAS_C32, GPUBLAS_EMULATED},
    {"modular_256x128x128", GPUBLAS_F64, GPUBLAS_F64, GPUBLAS_EMULATED},
    {"modular_256x128x128", GPUBLAS_C64, GPUBLAS_C64, GPUBLAS_EMULATED},
    {"split_128x128x32", GPUBLAS_F32, GPUBLAS_F32, GPUBLAS_EMULATED},
    {"split_128x128x32", GPUBLAS_C32, GPUBLAS_C32, GPUBLAS_EMULATED},
    {"modular_128x256x64", GPUBLAS_F64, GPUBLAS_F64, GPUBLAS_EMULATED},
    {"modular_128x256x64", GPUBLAS_C64, GPUBLAS_C64, GPUBLAS_EMULATED},
};

static bool uses_mma_sync(const struct subject *subject)
{
    return !strstr(subject->kernel, "wgmma_") && !strstr(subject->kernel, "_256x128");
}

static bool runs_here(const struct subject *subject)
{
    const long architecture = strtol(resident.device->info.architecture + strlen("sm_"), NULL, 10);
    const bool is_roomy =
        architecture == 80 || architecture == 87 || (architecture >= 90 && architecture < 120);
    if (strcmp(subject->kernel, subject->in == GPUBLAS_I8 ? "mma_128x256x128" : "mma_128x256x64") ==
        0)
        return is_roomy;
    return uses_mma_sync(subject) ? architecture >= 80 : architecture == 90;
}

/* The next one after `subject` that runs here, or the first if that is NULL. */
static const struct subject *next_subject(const struct subject *subject)
{
    for (subject = subject ? subject + 1 : subjects; subject < subjects + COUNT_OF(subjects);
         subject++)
        if (runs_here(subject))
            return subject;
    return NULL;
}

static bool emulates(const struct subject *subject)
{
    return subject->precision == GPUBLAS_EMULATED;
}

/* A whole number of stages for every kernel, and enough for it to be offered. */
static int64_t depth_for(const struct subject *subject) { return emulates(subject) ? 1024 : 128; }

TEST(tile_edges_in_every_layout)
{
    for (const struct subject *subject = NULL; (subject = next_subject(subject));) {
        const int64_t k = depth_for(subject);
        for (int transposes = 0; transposes < 4; transposes++) {
            check(subject, 256, 256, k, transposes);
            check(subject, 257, 129, k + 1, transposes | (transposes % 2 ? READS_C : 0));
            check(subject, 255, 257, 2 * k - 1,
                  transposes | MISALIGNED | (transposes / 2 ? READS_C : 0));
        }
        check(subject, 1, 1, emulates(subject) ? k : 1, 0);
        check(subject, 130, 300, k, C_BY_ROWS | A_BY_ROWS);
    }
}

/* With odd and even numbers of tiles along a side. */
TEST(triangles)
{
    for (const struct subject *subject = NULL; (subject = next_subject(subject));) {
        const int64_t k = depth_for(subject);
        check(subject, 600, 600, k, LOWER | B_BY_ROWS);
        check(subject, 500, 500, k, UPPER | A_BY_ROWS);
        check(subject, 385, 385, k, LOWER | READS_C | MISALIGNED);
        check(subject, 513, 513, k, UPPER | READS_C | C_BY_ROWS);
        check(subject, 1, 1, k, UPPER | READS_C);
    }
}

/* More tiles than a GPU has multiprocessors, and more steps of k than a kernel has stages. */
TEST(many_tiles)
{
    for (const struct subject *subject = NULL; (subject = next_subject(subject));)
        check(subject, 2310, 1600, emulates(subject) ? 1024 : 900, 0);
}

/* The height of a wgmma kernel's tiles, or 0. */
static int64_t wgmma_rows(const struct subject *subject)
{
    const bool is_wgmma = subject->kernel && strncmp(subject->kernel, "wgmma_", 6) == 0;
    return is_wgmma ? strtol(subject->kernel + 6, NULL, 10) : 0;
}

static bool realigns(const struct subject *subject)
{
    return wgmma_rows(subject) > 0 && wgmma_rows(subject) <= 128;
}

static int checksums_for(const struct subject *subject)
{
    return subject->out == GPUBLAS_F32 ? CHECKSUMS : 0;
}

/* C ends just before, at and just after the end of a tile, and evenly within its last 32 rows. */
TEST(edges_of_every_height)
{
    for (const struct subject *subject = NULL; (subject = next_subject(subject));) {
        const int64_t height = wgmma_rows(subject), past[] = {-8, -1, 0, 1, 8};
        for (int i = 0; height && i < COUNT_OF(past); i++)
            check(subject, 2 * height + past[i], 133, 130, i % 4 | checksums_for(subject));
    }
}

/* Each k ends a line differently: in its first chunk, around the end of a stage, and just short of
 * and just past where whole chunks may be copied. */
TEST(misaligned_operands_are_read_in_place)
{
    for (const struct subject *subject = NULL; (subject = next_subject(subject));) {
        const int64_t stage = 128 / (int64_t)gpublas_type_bytes(subject->in);
        const int64_t depths[] = {1, stage - 1, stage, stage + 1, 2 * stage + 15, 9 * stage + 16};
        for (int layout = 0; realigns(subject) && layout < 4; layout++) {
            if (subject->in == GPUBLAS_I8 && layout != A_BY_ROWS)
                continue;
            const int options = layout | MISALIGNED | IN_PLACE;
            for (int i = 0; i < COUNT_OF(depths); i++)
                check(subject, 161 + i, 127 + i, depths[i], options | checksums_for(subject));
            check(subject, 3, 1, 5 * stage, options | READS_C);
            check(subject, 150, 150, 100, options | BATCHED | READS_C | LOWER);
        }
    }
}

/* ---- Plans */

static const struct subject any_kernel[] = {
    {NULL, GPUBLAS_F16, GPUBLAS_F32, GPUBLAS_IEEE},
    {NULL, GPUBLAS_BF16, GPUBLAS_BF16, GPUBLAS_IEEE},
    {NULL, GPUBLAS_F32, GPUBLAS_F32, GPUBLAS_TF32},
};

/* What the subject's plans must show between them. */
static int traits_of(const struct subject *subject)
{
    const int clusters = 15 * SHARES_IN_TWOS | SHARES_A_BATCH | SHARES_A_TRIANGLE | SHARES_IN_BOTH;
    const int realigning = REALIGNS_A | REALIGNS_B | REALIGNS_MANY_TILES | REALIGNS_SHARES;
    if (!subject->kernel)
        return REPACKS | WRITES_ROWS | clusters | realigning | PEELS_ROWS | PEELS_COLUMNS |
               PEELS_FOR_ANOTHER_KERNEL;
    if (!wgmma_rows(subject))
        return REPACKS | SHARES_IN_SCRATCH;
    return REPACKS | WRITES_ROWS | (wgmma_rows(subject) <= 192 ? clusters : SHARES_IN_SCRATCH) |
           (realigns(subject) ? realigning : 0);
}

static int64_t random_extent(uint64_t *seed, double octaves)
{
    return (int64_t)(40 * exp2(octaves * fabs(random_signed(seed))));
}

/* Plans random products, which grow as it goes. If it `runs`, checks each that shows
 * something new. */
static void explore_plans(const struct subject *subject, bool runs)
{
    enum { TRIES = 4000 };
    static const int layouts = A_BY_ROWS | B_BY_ROWS | C_BY_ROWS | MISALIGNED | READS_C;
    static const int kinds[] = {0, 0, 0, 0, 0, BATCHED, LOWER, UPPER};
    uint64_t seed = 7;
    int seen = 0;
    for (int i = 0; i < TRIES; i++) {
        int options = (int)random_between(&seed, 0, layouts) | kinds[i % COUNT_OF(kinds)];
        const double octaves = 4 + 2.5 * i / TRIES;
        const int64_t m = random_extent(&seed, octaves), k = random_extent(&seed, 8.5);
        const int64_t n = options & (LOWER | UPPER) ? m : random_extent(&seed, octaves);
        struct gpublas_op gemm = gemm_for(subject, m, n, k, options);
        const struct plan_summary ample = plan_on_h100(&gemm);
        gemm.scratch_allowance = 0;
        const struct plan_summary frugal = plan_on_h100(&gemm);
        if (ample.fault || frugal.fault)
            fail_msg("%s at %ld x %ld x %ld, options %#x: the plan is bad, as %s", name_of(subject),
                     m, n, k, options, ample.fault ? ample.fault : frugal.fault);

        if (!(options & (BATCHED | LOWER | UPPER | READS_C)))
            options |= checksums_for(subject);
        const bool is_frugal = !(frugal.traits & REPACKS) && frugal.traits & ~seen;
        const int traits = is_frugal ? frugal.traits : ample.traits;
        if (runs && traits & ~seen)
            check(subject, m, n, k, options | (is_frugal ? IN_PLACE : 0));
        seen |= traits;
    }
    if (traits_of(subject) & ~seen)
        fail_msg("no plan for %s %s has the traits %#x", gpublas_type_name(subject->in),
                 name_of(subject), traits_of(subject) & ~seen);
}

/* Needs no device. */
TEST(plans_are_sound)
{
    for (int i = 0; i < COUNT_OF(any_kernel); i++)
        explore_plans(&any_kernel[i], false);
    for (int i = 0; i < COUNT_OF(subjects); i++)
        if (subjects[i].precision != GPUBLAS_EMULATED)
            explore_plans(&subjects[i], false);

    /* With room to spare, this kernel would repack A rather than write C by rows. */
    static const struct subject tall = {"wgmma_256x128x32", GPUBLAS_F32, GPUBLAS_F32, GPUBLAS_TF32};
    const struct gpublas_op frugal = gemm_for(&tall, 5024, 12136, 232, IN_PLACE);
    assert_false(plan_on_h100(&frugal).traits & REPACKS);
}

TEST(every_kind_of_plan)
{
    for (int i = 0; i < COUNT_OF(any_kernel) && runs_here(&subjects[0]); i++)
        explore_plans(&any_kernel[i], true);
}

TEST(every_kind_of_plan_of_each_kernel)
{
    for (const struct subject *subject = NULL; (subject = next_subject(subject));)
        if (!emulates(subject))
            explore_plans(subject, true);
}

/* ---- Other products */

TEST(batches_long_sums_and_empty_ones)
{
    for (const struct subject *subject = NULL; (subject = next_subject(subject));) {
        if (emulates(subject))
            continue;
        check(subject, 264, 130, 200, BATCHED);
        check(subject, 70, 300, 130, BATCHED | SHARED_B | MISALIGNED | READS_C);
        check(subject, 300, 300, 70, BATCHED | SHARED_B | LOWER | B_BY_ROWS);
        check(subject, 131, 40, 9001, READS_C);
        check(subject, 140, 140, 5000, UPPER | MISALIGNED);
        check(subject, 300, 70, 0, READS_C);
        check(subject, 300, 70, 64, ZERO_ALPHA);
        check(subject, 0, 70, 64, 0);
    }
}

static bool is_wgmma_in_tf32(const struct subject *subject)
{
    return subject->precision == GPUBLAS_TF32 && wgmma_rows(subject) > 0;
}

/* These layouts have one operand across k. In the first two it changes sides, and C is written by
 * rows. */
static const int crossing_layouts[] = {0, A_BY_ROWS | B_BY_ROWS | C_BY_ROWS, A_BY_ROWS | B_BY_ROWS,
                                       C_BY_ROWS};

TEST(tf32_reads_one_operand_across_k)
{
    for (const struct subject *subject = NULL; (subject = next_subject(subject));)
        for (int i = 0; is_wgmma_in_tf32(subject) && i < COUNT_OF(crossing_layouts); i++) {
            const int layout = crossing_layouts[i], in_place = layout | IN_PLACE;
            check(subject, 256, 256, 32, in_place | CHECKSUMS);
            check(subject, 289, 263, 129, in_place | CHECKSUMS);
            check(subject, 164, 36, 7, in_place | CHECKSUMS);
            check(subject, 600, 600, 200, in_place | LOWER);
            check(subject, 515, 515, 200, in_place | UPPER);
            check(subject, 290, 301, 900, in_place | BATCHED | READS_C);
            check(subject, 301, 301, 900, in_place | BATCHED | SHARED_B | READS_C | LOWER);
            check(subject, 131, 70, 4001, layout | READS_C);
            check(subject, 140, 140, 4001, layout | UPPER);
        }
}

/* A stage that is refilled while it is still being read shows only now and then, on a busy chip. */
TEST(tf32_across_k_under_load)
{
    for (const struct subject *subject = NULL; (subject = next_subject(subject));)
        if (is_wgmma_in_tf32(subject) && wgmma_rows(subject) % 128 == 0) {
            check(subject, 4096, 3072, 1024, IN_PLACE | CHECKSUMS);
            check(subject, 3072, 4096, 1024, B_BY_ROWS | CHECKSUMS);
        }
}

/* The same goes for one that is multiplied before the threads that realign it are done. */
TEST(realigning_under_load)
{
    for (const struct subject *subject = NULL; (subject = next_subject(subject));)
        if (realigns(subject) && checksums_for(subject))
            check(subject, 3001, 2047, 515, MISALIGNED | IN_PLACE | CHECKSUMS);
}

/* An mma.sync kernel reads aligned operands in place, and 16-bit ones across k too. Each k ends
 * differently within a chunk, a stage and the ring. */
TEST(mma_reads_aligned_operands_in_place)
{
    for (const struct subject *subject = NULL; (subject = next_subject(subject));) {
        if (!uses_mma_sync(subject) || emulates(subject))
            continue;
        const int64_t bytes = (int64_t)gpublas_type_bytes(subject->in), stage = 128 / bytes;
        const int64_t depths[] = {1, stage / 2, stage - 1, stage + 1, 3 * stage, 9 * stage + 5};
        for (int layout = 0; layout < 4; layout++)
            for (int i = 0; i < COUNT_OF(depths) && (bytes == 2 || layout == A_BY_ROWS); i++)
                check(subject, 136 + 8 * i, 296 - 8 * i, depths[i],
                      layout | IN_PLACE | checksums_for(subject));
        if (checksums_for(subject))
            check(subject, 2048, 2304, 520,
                  (bytes == 2 ? B_BY_ROWS : A_BY_ROWS) | IN_PLACE | CHECKSUMS);
    }
}

TEST(further_moduli_and_short_sums)
{
    for (const struct subject *subject = NULL; (subject = next_subject(subject));) {
        if (!gpublas_type_is_double(subject->in) || !resident_has_weak_f64(&resident))
            continue;
        check(subject, 1300, 900, 512, SPARSE | READS_C);
        check(subject, 385, 385, 200, SPARSE | LOWER | READS_C | MISALIGNED | B_BY_ROWS);
        check(subject, 257, 300, 33, SPARSE | A_BY_ROWS);
        check(subject, 130, 7, 1, 0);
    }
}

/* With the kernel for aligned operands, and the one for any. */
TEST(a_fallback_applies_beta_once)
{
    for (const struct subject *subject = NULL; (subject = next_subject(subject));) {
        if (!emulates(subject))
            continue;
        check(subject, 300, 300, 1024, FALLS_BACK | READS_C | LOWER);
        check(subject, 257, 130, 1024, FALLS_BACK | READS_C | MISALIGNED);
    }
}

TEST(a_precision_is_offered_only_by_its_own_kernels)
{
    static const struct subject refused[] = {
        {"wgmma_256x128x32", GPUBLAS_F32, GPUBLAS_F32, GPUBLAS_PRECISION_DEFAULT},
        {"mma_128x128x32", GPUBLAS_F32, GPUBLAS_F32, GPUBLAS_EMULATED},
        {"split_256x128x32", GPUBLAS_F32, GPUBLAS_F32, GPUBLAS_REPRODUCIBLE},
        {"modular_256x128x128", GPUBLAS_F64, GPUBLAS_F64, GPUBLAS_IEEE},
        {"portable_64x64x8", GPUBLAS_F32, GPUBLAS_F32, GPUBLAS_EMULATED},
        {"dmma_128x128x64", GPUBLAS_F32, GPUBLAS_F32, GPUBLAS_TF32},
        {"wgmma_128x128x64", GPUBLAS_F16, GPUBLAS_F16, GPUBLAS_REPRODUCIBLE},
        {NULL, GPUBLAS_F64, GPUBLAS_F64, GPUBLAS_TF32},
        {NULL, GPUBLAS_I8, GPUBLAS_F32, GPUBLAS_IEEE},
    };
    for (int i = 0; i < COUNT_OF(refused); i++) {
        const struct gpublas_view in = {.rows = 2048,
                                        .columns = 2048,
                                        .row_stride = 1,
                                        .column_stride = 2048,
                                        .type = refused[i].in};
        struct gpublas_op gemm = {.size = sizeof gemm,
                                  .kernel = refused[i].kernel,
                                  .alpha = {1, 0},
                                  .a = in,
                                  .b = in,
                                  .c = in,
                                  .batch = 1,
                                  .precision = refused[i].precision};
        gemm.c.type = refused[i].out;
        struct gpublas_offer offer = {.size = sizeof offer};
        assert_int_equal(resident.device->plugin->supports(resident.device->handle, &gemm, &offer),
                         GPUBLAS_UNSUPPORTED);
    }
}

int main(int argc, char **argv)
{
    const char *filter = argc > 1 ? argv[1] : "*";
    const bool needs_device = strcmp(filter, "plans_are_sound") != 0;
    setenv("GPUBLAS_PLUGINS_PRIORITY", "cuda", true);
    if (needs_device && !resident_open(&resident)) {
        printf("the cuda plugin has no device here\n");
        return EXIT_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tile_edges_in_every_layout),
        cmocka_unit_test(triangles),
        cmocka_unit_test(many_tiles),
        cmocka_unit_test(edges_of_every_height),
        cmocka_unit_test(misaligned_operands_are_read_in_place),
        cmocka_unit_test(plans_are_sound),
        cmocka_unit_test(every_kind_of_plan),
        cmocka_unit_test(every_kind_of_plan_of_each_kernel),
        cmocka_unit_test(batches_long_sums_and_empty_ones),
        cmocka_unit_test(tf32_reads_one_operand_across_k),
        cmocka_unit_test(tf32_across_k_under_load),
        cmocka_unit_test(realigning_under_load),
        cmocka_unit_test(mma_reads_aligned_operands_in_place),
        cmocka_unit_test(further_moduli_and_short_sums),
        cmocka_unit_test(a_fallback_applies_beta_once),
        cmocka_unit_test(a_precision_is_offered_only_by_its_own_kernels),
    };
    cmocka_set_test_filter(filter);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    if (needs_device)
        resident_close(&resident);
    return failures;
}
