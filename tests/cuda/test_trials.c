/* Every embedded gemm can run its trials on Hopper, and a trial tells a right product from one with
 * a single wrong element. */
#include "check/elements.h"
#include "common/trial.h"
#include "cuda/dmma_plan.h"
#include "cuda/moduli.h"
#include "cuda/tensor_plan.h"
#include "support/h100.h"
#include "support/unit.h"

#include <complex.h>
#include <stdlib.h>

static bool is_planned(struct gpublas_op op)
{
    op.a.buffer = op.b.buffer = op.c.buffer = (void *)4096;
    /* Only the dmma kernels of other chips name their threads. */
    const bool is_hoppers = strchr(op.kernel, '_') == strrchr(op.kernel, '_');
    const struct gpublas_plugin_device device = h100_as(is_hoppers ? HOPPER : AMPERE);
    struct dmma_plan dmma;
    struct tensor_plan tensor;
    return dmma_serves(&op) ? dmma_plan_for(&device, &op, &dmma) == GPUBLAS_OK &&
                                  strcmp(dmma.name, op.kernel) == 0
                            : tensor_plan_for(&h100, &op, &tensor) == GPUBLAS_OK &&
                                  strcmp(tensor.kernel->name, op.kernel) == 0;
}

TEST(each_tensor_core_kernel_takes_its_trials)
{
    int tried = 0;
    for (const struct image *image = images; image < images + image_count; image++) {
        const bool is_tf32 = strcmp(image->arithmetic, "tf32") == 0,
                   is_plain = strstr(image->kernel, "mma_");
        if (!is_plain && !strstr(image->kernel, "split_") && !strstr(image->kernel, "modular_"))
            continue;
        enum gpublas_type type = GPUBLAS_F32;
        while (!is_tf32 && strcmp(gpublas_type_name(type), image->arithmetic) != 0)
            type++;
        const enum gpublas_precision precision = is_tf32    ? GPUBLAS_TF32
                                                 : is_plain ? GPUBLAS_IEEE
                                                            : GPUBLAS_EMULATED;
        for (int i = 0; i < TRIAL_COUNT; i++, tried++)
            if (!is_planned(trial_for(image->kernel, type, precision, i).op))
                fail_msg("%s %s declines trial %d", image->arithmetic, image->kernel, i);
    }
    assert_true(tried > 0);
}

/* Filled in, with its views pointing at the host's copy. */
static struct trial trial_on_host(const char *kernel, enum gpublas_type type,
                                  enum gpublas_precision precision, int index)
{
    struct trial trial = trial_for(kernel, type, precision, index);
    trial.op.a.buffer = trial.op.b.buffer = trial.op.c.buffer = malloc(trial.bytes);
    trial_fill(&trial, trial.op.c.buffer);
    return trial;
}

static void check_judgement(enum gpublas_type type, enum gpublas_precision precision, int index)
{
    const struct trial trial = trial_on_host("any_8x8x8", type, precision, index);
    const struct gpublas_view *a = &trial.op.a, *b = &trial.op.b, *c = &trial.op.c;
    assert_false(trial_is_right(&trial, c->buffer));
    /* An emulation may be out by a few units of f32's roundoff. */
    const long double error = precision == GPUBLAS_EMULATED ? 0x1p-21 : 0;
    for (int64_t j = 0; j < c->columns; j++)
        for (int64_t i = 0; i < c->rows; i++) {
            wide sum = 0;
            for (int64_t k = 0; k < a->columns; k++)
                sum += view_get(a, i, k) * view_get(b, k, j);
            view_set(c, i, j, sum * (1 + error));
        }
    if (!trial_is_right(&trial, c->buffer))
        fail_msg("trial %d rejects a right %s product at precision %d", index,
                 gpublas_type_name(type), precision);

    const wide right = view_get(c, 9, 7);
    const wide wrongs[] = {0, -right, view_get(c, 10, 7), 0x1p12 * right,
                           right + (error ? right : ldexpl(1, trial.exponent + 8))};
    for (size_t i = 0; i < sizeof wrongs / sizeof *wrongs; i++) {
        view_set(c, 9, 7, wrongs[i]);
        assert_false(trial_is_right(&trial, c->buffer));
    }
    free(c->buffer);
}

static void check_integer_judgement(int index)
{
    const struct trial trial = trial_on_host("any_8x8x8", GPUBLAS_I8, GPUBLAS_IEEE, index);
    const struct gpublas_view *a = &trial.op.a, *b = &trial.op.b, *c = &trial.op.c;
    const int8_t *inputs = a->buffer;
    int32_t *outputs = c->buffer;
    for (int64_t j = 0; j < c->columns; j++)
        for (int64_t i = 0; i < c->rows; i++) {
            int32_t sum = 0;
            for (int64_t k = 0; k < a->columns; k++)
                sum += inputs[element_index(a, i, k)] * inputs[element_index(b, k, j)];
            outputs[element_index(c, i, j)] = sum;
        }
    assert_true(trial_is_right(&trial, c->buffer));
    outputs[element_index(c, 9, 7)]++;
    assert_false(trial_is_right(&trial, c->buffer));
    free(c->buffer);
}

TEST(one_wrong_element_fails_a_trial)
{
    for (int i = 0; i < TRIAL_COUNT; i++) {
        for (enum gpublas_type type = GPUBLAS_F32; type <= GPUBLAS_BF16; type++)
            check_judgement(type, gpublas_type_is_half(type) ? GPUBLAS_IEEE : GPUBLAS_EMULATED, i);
        for (enum gpublas_type type = GPUBLAS_F32; type <= GPUBLAS_C64; type++)
            check_judgement(type, GPUBLAS_IEEE, i);
        check_judgement(GPUBLAS_F32, GPUBLAS_TF32, i);
        check_integer_judgement(i);
    }
}

static struct operand_traits traits_of(const struct gpublas_view *view, bool by_rows, double depth,
                                       struct scaling scaling)
{
    struct operand_traits all = {0};
    for (int64_t line = 0; line < (by_rows ? view->rows : view->columns); line++) {
        struct line_sums sums = {0};
        for (int64_t k = 0; k < (by_rows ? view->columns : view->rows); k++) {
            const wide x = by_rows ? view_get(view, line, k) : view_get(view, k, line);
            for (int part = 0; part <= gpublas_type_is_complex(view->type); part++) {
                line_add(&sums, (double)(part ? cimagl(x) : creall(x)));
                line_add_split(&sums, (float)(part ? cimagl(x) : creall(x)));
            }
        }
        const struct operand_traits traits = line_traits(&sums, depth, scaling, &(double){0});
        traits_merge(&all, &traits);
    }
    return all;
}

/* Otherwise only its fallback would be tried. */
TEST(the_guard_lets_an_emulation_compute_its_trial)
{
    for (enum gpublas_type type = GPUBLAS_F32; type <= GPUBLAS_C64; type++) {
        const struct trial trial = trial_on_host("any_256x128x32", type, GPUBLAS_EMULATED, 0);
        const int64_t reals = trial.op.a.columns << gpublas_type_is_complex(type);
        const double depth = (double)reals, product = moduli_for(reals, 0).product[0];
        const bool is_double = gpublas_type_is_double(type);
        const struct scaling scaling = is_double ? modular_scaling(product) : split_scaling();
        const struct operand_traits a = traits_of(&trial.op.a, true, depth, scaling),
                                    b = traits_of(&trial.op.b, false, depth, scaling);
        assert_int_equal(is_double ? judge_modular(&a, &b, depth, product)
                                   : judge_split(&a, &b, depth),
                         GPUBLAS_AS_ASKED);
        free(trial.op.c.buffer);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_tensor_core_kernel_takes_its_trials),
        cmocka_unit_test(one_wrong_element_fails_a_trial),
        cmocka_unit_test(the_guard_lets_an_emulation_compute_its_trial)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
