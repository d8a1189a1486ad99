/* The CUDA plugin's plans know exactly the tensor cores' kernels that its build embeds. */
#include "base/common.h"
#include "cuda/dmma_ampere_plan.h"
#include "cuda/tensor_plan.h"
#include "support/h100.h"
#include "support/unit.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

static const char *const families[] = {"dmma_", "wgmma_", "mma_", "split_", "modular_"};
enum { FAMILY_COUNT = sizeof families / sizeof *families };

/* Unlike Hopper's, they name their threads. */
static bool is_ampere_dmma(const char *kernel) { return fnmatch("dmma_*_*", kernel, 0) == 0; }

static bool is_embedded(const char *arithmetic, const char *kernel)
{
    for (const struct image *image = images; image < images + image_count; image++)
        if (strcmp(image->arithmetic, arithmetic) == 0 && strcmp(image->kernel, kernel) == 0)
            return true;
    return false;
}

/* Of the image that a plan would launch, or NULL if there is no plan. */
static const char *planned_arithmetic(const char *kernel, enum gpublas_type type,
                                      enum gpublas_precision precision)
{
    const struct gpublas_view square = {
        .rows = 2048, .columns = 2048, .row_stride = 1, .column_stride = 2048, .type = type};
    struct gpublas_op gemm = {sizeof gemm, .kernel = kernel,      .alpha = {1, 0},
                              .a = square, .b = square,           .c = square,
                              .batch = 1,  .precision = precision};
    gemm.c.type = type == GPUBLAS_I8 ? GPUBLAS_I32 : type;
    struct dmma_plan dmma;
    struct tensor_plan tensor;
    if (dmma_serves(&gemm))
        return dmma_plan_for(&h100, &gemm, &dmma) == GPUBLAS_OK ? gpublas_type_name(type) : NULL;
    return tensor_plan_for(&h100, &gemm, &tensor) == GPUBLAS_OK ? tensor.kernel->arithmetic : NULL;
}

/* Returns how many images of that name are planned for, all of which must be embedded. */
static int check_name(const char *kernel)
{
    int planned = 0;
    for (enum gpublas_type type = GPUBLAS_F32; gpublas_type_is_known(type); type++)
        for (enum gpublas_precision precision = GPUBLAS_IEEE; precision <= GPUBLAS_TF32;
             precision++) {
            const char *arithmetic = planned_arithmetic(kernel, type, precision);
            if (arithmetic && !is_embedded(arithmetic, kernel))
                fail_msg("the %s kernel %s is not embedded", arithmetic, kernel);
            planned += arithmetic != NULL;
        }
    return planned;
}

TEST(plans_and_images_match)
{
    for (const char *const *family = families; family < families + FAMILY_COUNT; family++) {
        int planned = 0, embedded = 0;
        for (int m = 8; m <= 512; m += 8)
            for (int n = 8; n <= 512; n *= 2)
                for (int k = 4; k <= 256; k *= 2) {
                    char kernel[64];
                    snprintf(kernel, sizeof kernel, "%s%dx%dx%d", *family, m, n, k);
                    planned += check_name(kernel);
                }
        for (int i = 0; i < image_count; i++)
            embedded += strncmp(images[i].kernel, *family, strlen(*family)) == 0 &&
                        !is_ampere_dmma(images[i].kernel);
        assert_true(embedded > 0);
        assert_int_equal(planned, embedded);
    }
}

static void check_ampere_dmma(const struct image *table)
{
    int embedded = 0, matched = 0;
    for (const struct image *image = table; image->kernel; image++) {
        embedded += is_ampere_dmma(image->kernel);
        for (int i = 0; i < ampere_kernel_count; i++)
            matched += strcmp(image->kernel, ampere_kernels[i].name) == 0 &&
                       strcmp(image->arithmetic, gpublas_type_name(ampere_kernels[i].type)) == 0;
    }
    assert_int_equal(embedded, ampere_kernel_count);
    assert_int_equal(matched, ampere_kernel_count);
}

TEST(the_a100_and_the_b200_have_their_dmma_tiles)
{
    check_ampere_dmma(images);
    if (blackwell_image_count > 0)
        check_ampere_dmma(blackwell_images);
}

TEST(blackwell_has_every_kernel_that_is_not_hoppers_own)
{
    if (blackwell_image_count == 0)
        skip(); /* before CUDA 12.8 */
    static const char *const hoppers[] = {"dmma_", "wgmma_", "split_256x", "modular_256x"};
    int shared = 0;
    for (const struct image *image = images; image < images + image_count; image++) {
        bool is_hoppers = false;
        for (int i = 0; i < COUNT_OF(hoppers); i++)
            is_hoppers |= strncmp(image->kernel, hoppers[i], strlen(hoppers[i])) == 0;
        if (is_hoppers)
            continue;
        while (shared < blackwell_image_count && is_ampere_dmma(blackwell_images[shared].kernel))
            shared++;
        assert_in_range(shared, 0, blackwell_image_count - 1);
        assert_string_equal(blackwell_images[shared].kernel, image->kernel);
        assert_string_equal(blackwell_images[shared++].arithmetic, image->arithmetic);
    }
    assert_int_equal(shared, blackwell_image_count);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plans_and_images_match),
        cmocka_unit_test(the_a100_and_the_b200_have_their_dmma_tiles),
        cmocka_unit_test(blackwell_has_every_kernel_that_is_not_hoppers_own)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
