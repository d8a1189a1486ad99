/* Properties of plans, on seeded random problems up to the largest that BLAS can express. */
#include "blas/describe.h"
#include "staging/plan.h"
#include "support/matrix.h"
#include "support/unit.h"

#include <math.h>

static struct gpublas_op random_gemm(uint64_t *state)
{
    static const double one[2] = {1, 0};
    static const float narrow_one[2] = {1, 0};
    struct call call = {.routine = routine_table[ROUTINE_sgemm + random_between(state, 0, 3)]};
    int64_t *sizes[] = {&call.m, &call.n, &call.k};
    for (int i = 0; i < COUNT_OF(sizes); i++)
        *sizes[i] = random_between(state, 1, (INT64_C(1) << random_between(state, 1, 31)) - 1);
    call.trans_a = "NT"[random_between(state, 0, 1)];
    call.trans_b = "NT"[random_between(state, 0, 1)];
    call.alpha = call.beta =
        gpublas_type_is_double(call.routine.type) ? (const void *)one : narrow_one;
    call.lda = call.ldb = call.ldc = INT32_MAX;
    struct gpublas_op op;
    assert_true(describe(&call, &op));
    return op;
}

static int64_t random_budget(uint64_t *state)
{
    return (int64_t)MIB << random_between(state, 2, 17);
}

static int64_t first_byte(const struct gpublas_view *view)
{
    return view->offset * (int64_t)gpublas_type_bytes(view->type);
}

TEST(blocks_keep_to_the_budget_and_cover_the_product)
{
    uint64_t state = 1;
    for (int i = 0; i < 5000; i++) {
        const struct gpublas_op gemm = random_gemm(&state);
        const int64_t budget = random_budget(&state);
        const struct plan plan = plan_blocks(&gemm, budget);
        const struct gpublas_op *block = &plan.block;
        assert_true(plan.bytes <= budget);
        assert_true((int64_t)view_bytes(&block->a) <= first_byte(&block->b));
        const int64_t second = plan.second_place * (int64_t)gpublas_type_bytes(block->a.type);
        assert_true(plan.blocks_k == 1 || (int64_t)view_bytes(&block->b) <= second);
        assert_true((int64_t)view_bytes(&block->b) + second <= first_byte(&block->c));
        assert_true((int64_t)view_bytes(&block->c) <= plan.bytes);
        assert_int_equal(plan.blocks_m, divide_up(gemm.c.rows, block->c.rows));
        assert_int_equal(plan.blocks_n, divide_up(gemm.c.columns, block->c.columns));
        assert_int_equal(plan.blocks_k, divide_up(gemm.a.columns, block->a.columns));
        assert_true(plan_traffic(&plan, &gemm) > 0);
    }
}

static bool overlap(struct span a, struct span b)
{
    return a.start < span_end(b) && b.start < span_end(a);
}

TEST(steps_upload_each_operand_once_and_compute_each_output_once)
{
    uint64_t state = 2;
    for (int i = 0; i < 5000; i++) {
        const struct gpublas_op gemm = random_gemm(&state);
        const struct gpublas_op block = plan_blocks(&gemm, random_budget(&state)).block;
        struct step steps[PLAN_STEP_LIMIT];
        const int count =
            plan_steps(&block, &(struct pass){.brings_a = true, .brings_b = true}, steps);
        assert_in_range(count, 1, PLAN_STEP_LIMIT);

        int64_t rows = 0, columns = 0, outputs = 0;
        for (const struct step *step = steps; step < steps + count; step++) {
            assert_int_equal(step->a_rows.start, rows);
            assert_int_equal(step->b_columns.start, columns);
            rows += step->a_rows.length;
            columns += step->b_columns.length;
            assert_true(span_end(step->output.window.rows) <= rows &&
                        span_end(step->output.window.columns) <= columns);
            assert_true(step->output.window.rows.length > 0 &&
                        step->output.window.columns.length > 0);
            outputs += step->output.window.rows.length * step->output.window.columns.length;
            for (const struct step *earlier = steps; earlier < step; earlier++)
                assert_false(overlap(earlier->output.window.rows, step->output.window.rows) &&
                             overlap(earlier->output.window.columns, step->output.window.columns));
        }
        assert_int_equal(rows, block.c.rows);
        assert_int_equal(columns, block.c.columns);
        assert_int_equal(outputs, rows * columns);
    }
}

static int64_t area_of(struct window window) { return window.rows.length * window.columns.length; }

static bool spans_equal(struct span a, struct span b)
{
    return a.start == b.start && a.length == b.length;
}

/* Returns the elements of A and B that the pass uploads. */
static int64_t check_steps(const struct gpublas_op *gemm, const struct pass *pass)
{
    struct gpublas_op block = operation_window(gemm, pass->window.rows, pass->window.columns);
    block = operation_depth(&block, pass->depth);
    struct step steps[PLAN_STEP_LIMIT];
    const int count = plan_steps(&block, pass, steps);
    assert_in_range(count, 1, PLAN_STEP_LIMIT);
    int64_t rows = pass->brings_a ? 0 : block.c.rows,
            columns = pass->brings_b ? 0 : block.c.columns, lines = 0, outputs = 0;
    for (const struct step *step = steps; step < steps + count; step++) {
        rows += step->a_rows.length;
        columns += step->b_columns.length;
        lines += step->a_rows.length + step->b_columns.length;
        assert_true(span_end(step->output.window.rows) <= rows &&
                    span_end(step->output.window.columns) <= columns);
        outputs += area_of(step->output.window);
    }
    assert_int_equal(outputs, area_of(pass->window));
    return lines * pass->depth.length;
}

/* Returns the bytes that the passes move. */
static double check_passes(const struct gpublas_op *gemm, const struct plan *plan)
{
    int64_t outputs_left = gemm->c.rows * gemm->c.columns;
    double elements = 2 * (double)outputs_left;
    struct pass before = {.is_last = true};
    for (int64_t serial = 0; serial <= plan_pass_count(plan); serial++) {
        struct window left[2];
        plan_outputs_from(plan, gemm, serial, left);
        assert_int_equal(area_of(left[0]) + area_of(left[1]), outputs_left);
        if (serial == plan_pass_count(plan))
            break;
        const struct pass pass = plan_pass(plan, gemm, serial);
        assert_int_equal(
            area_of((struct window){span_overlap(left[0].rows, pass.window.rows),
                                    span_overlap(left[0].columns, pass.window.columns)}),
            area_of(pass.window));
        assert_int_equal(pass.is_first, before.is_last);
        assert_int_equal(pass.depth.start, pass.is_first ? 0 : span_end(before.depth));
        assert_int_equal(pass.is_last, span_end(pass.depth) == gemm->a.columns);
        assert_true(pass.brings_a || spans_equal(pass.window.rows, before.window.rows));
        assert_true(pass.brings_b || spans_equal(pass.window.columns, before.window.columns));
        elements += (double)check_steps(gemm, &pass);
        outputs_left -= pass.is_last ? area_of(pass.window) : 0;
        before = pass;
    }
    assert_int_equal(outputs_left, 0);
    return elements * (double)gpublas_type_bytes(gemm->c.type);
}

TEST(passes_cover_the_product_and_move_the_bytes_that_were_planned)
{
    uint64_t state = 3;
    int seen[3] = {0};
    for (int i = 0; i < 5000; i++) {
        const struct gpublas_op gemm = random_gemm(&state);
        const struct plan plan = plan_blocks(&gemm, random_budget(&state));
        if ((double)plan.blocks_m * (double)plan.blocks_n * (double)plan.blocks_k > 300)
            continue;
        const double ratio = check_passes(&gemm, &plan) / plan_traffic(&plan, &gemm);
        assert_true(ratio > 1 - 1e-12 && ratio < 1 + 1e-12);
        seen[plan.blocks_k > 1 ? 2 : plan.keeps_b] += plan.blocks_m > 1 && plan.blocks_n > 1;
    }
    assert_true(seen[0] > 0 && seen[1] > 0 && seen[2] > 0);
}

TEST(a_reproducible_product_keeps_its_k_whole)
{
    uint64_t state = 4;
    for (int i = 0; i < 1000; i++) {
        struct gpublas_op gemm = random_gemm(&state);
        gemm.precision = GPUBLAS_REPRODUCIBLE;
        assert_int_equal(plan_blocks(&gemm, random_budget(&state)).blocks_k, 1);
    }
}

/* No order of the multiplications uploads much less than 2 n^3 / sqrt(memory) elements. */
TEST(traffic_is_within_twice_the_least_possible)
{
    const double one = 1, zero = 0, budget = 0x1p32;
    for (int64_t n = 16384; n <= 1 << 20; n += n / 8) {
        const struct call call = {routine_table[ROUTINE_dgemm],
                                  .trans_a = 'N',
                                  .trans_b = 'N',
                                  .m = n,
                                  .n = n,
                                  .k = n,
                                  .alpha = &one,
                                  .beta = &zero,
                                  .lda = n,
                                  .ldb = n,
                                  .ldc = n};
        struct gpublas_op gemm;
        assert_true(describe(&call, &gemm));
        const struct plan plan = plan_blocks(&gemm, (int64_t)budget);
        const double uploaded = plan_traffic(&plan, &gemm) / sizeof(double) - pow((double)n, 2);
        assert_true(uploaded < 2 * 2 * pow((double)n, 3) / sqrt(budget / sizeof(double)));
    }
}

TEST(a_large_input_that_a_batch_shares_is_uploaded_once)
{
    const double one = 1;
    const struct call call = {routine_table[ROUTINE_dgemm_batch_strided],
                              .trans_a = 'N',
                              .trans_b = 'N',
                              .m = 1000,
                              .n = 4,
                              .k = 1000,
                              .alpha = &one,
                              .beta = &one,
                              .lda = 1000,
                              .ldb = 1000,
                              .ldc = 1000,
                              .batch = 500,
                              .stride_b = 4000,
                              .stride_c = 4000};
    struct gpublas_op op;
    assert_true(describe(&call, &op));
    assert_true(plan_blocks(&op, 64 * MIB).bytes <= (int64_t)(64 * MIB));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_keep_to_the_budget_and_cover_the_product),
        cmocka_unit_test(steps_upload_each_operand_once_and_compute_each_output_once),
        cmocka_unit_test(passes_cover_the_product_and_move_the_bytes_that_were_planned),
        cmocka_unit_test(a_reproducible_product_keeps_its_k_whole),
        cmocka_unit_test(traffic_is_within_twice_the_least_possible),
        cmocka_unit_test(a_large_input_that_a_batch_shares_is_uploaded_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
