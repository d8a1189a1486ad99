/* The policy's decisions, and how estimates learn. No test here reads a clock. */
#include "blas/describe.h"
#include "dispatch/costs.h"
#include "dispatch/policy.h"
#include "dispatch/router.h"
#include "lapack/calls.h"
#include "support/unit.h"

static struct call dgemm(int64_t size)
{
    static const double one = 1;
    return (struct call){routine_table[ROUTINE_dgemm],
                         .trans_a = 'N',
                         .trans_b = 'N',
                         .m = size,
                         .n = size,
                         .k = size,
                         .alpha = &one,
                         .beta = &one,
                         .lda = size,
                         .ldb = size,
                         .ldc = size};
}

static const char *screen(struct call call, struct circumstances circumstances)
{
    struct gpublas_op op;
    circumstances.has_work = describe(&call, &op);
    return policy_screen(&call, &circumstances);
}

TEST(only_large_products_pass_the_screen)
{
    const struct circumstances automatic = {.offload = OFFLOAD_AUTO};
    assert_string_equal(screen(dgemm(0), automatic), REASON_NO_WORK);
    assert_string_equal(screen(dgemm(127), automatic), REASON_SMALL);
    assert_null(screen(dgemm(2048), automatic));
    assert_null(screen(dgemm(INT32_MAX), automatic));
    assert_string_equal(
        screen((struct call){routine_table[ROUTINE_dswap], .n = 1 << 30}, automatic),
        REASON_LINK_TOO_SLOW);
}

TEST(settings_and_state_overrule_size)
{
    assert_null(screen(dgemm(1), (struct circumstances){.offload = OFFLOAD_ALWAYS}));
    assert_string_equal(screen(dgemm(9999), (struct circumstances){.offload = OFFLOAD_NEVER}),
                        REASON_NEVER);
    assert_string_equal(screen(dgemm(9999), (struct circumstances){OFFLOAD_ALWAYS, .forked = true}),
                        REASON_FORKED);
    assert_string_equal(
        screen(dgemm(9999), (struct circumstances){OFFLOAD_ALWAYS, .exiting = true}),
        REASON_EXITING);
}

#define STARTS(...) policy_start(&(struct prospects){__VA_ARGS__})

TEST(a_device_starts_if_the_process_can_lose_little_by_that)
{
    assert_true(STARTS(.at_stake = 0.5));
    assert_false(STARTS(.at_stake = 0.3, .process_age = 2));
    assert_true(STARTS(.at_stake = 0.3, .process_age = 3));
    assert_false(STARTS(.at_stake = 0.01, .process_age = 1000));
    assert_true(STARTS(.at_stake = 0.01, .lost_by_all = 0.1, .process_age = 1000));
    assert_false(STARTS(.at_stake = -0.001, 100, 100, 1000));
}

TEST(a_device_starts_for_a_loop_but_not_for_the_steps_of_one_solution)
{
    assert_true(STARTS(.at_stake = 0.08, 0.15, 0.15, .is_product = true));
    assert_false(STARTS(.at_stake = 0.001, 0.3, 0.3, .is_product = true));
    assert_true(STARTS(.at_stake = 0.001, 0.5, 0.5, .calls_of_routine = 500));
    /* A regression's three large SVDs, and then a small one. */
    assert_false(STARTS(.at_stake = 0.02, 0.8, 0.8, .calls_of_routine = 3));
    assert_false(STARTS(.at_stake = 0.15, 0.3, 0.3));
    assert_false(STARTS(.at_stake = 0.15, 0.45, 0.45));
    assert_false(STARTS(.at_stake = 0.2, .lost_by_all = 0.7));
    assert_true(STARTS(.at_stake = 0.2, .lost_by_all = 0.9));
}

TEST(many_threads_gain_only_what_one_device_can_serve)
{
    assert_float_equal(policy_gain(2, 1, 1), 1, 1e-9);
    assert_float_equal(policy_gain(101, 1, 16), 100.0 / 16, 1e-9);
    assert_true(policy_gain(2, 1, 16) < 0.01);
}

TEST(a_call_waits_for_a_start_only_if_that_is_quicker)
{
    assert_string_equal(policy_wait(0, 0.2), REASON_STARTING);
    assert_null(policy_wait(0, 0.5));
    assert_null(policy_wait(0.2, 0.2));
    assert_string_equal(policy_wait(3, 0.5), REASON_STARTING);
    assert_null(policy_wait(3, 10));
}

TEST(a_tie_stays_on_the_host)
{
    assert_non_null(policy_compare(1, 0.95));
    assert_null(policy_compare(1, 0.5));
}

static const char *fixed_rule(struct call call)
{
    struct gpublas_op gemm;
    describe(&call, &gemm);
    return policy_fixed_rule(operation_flops(&gemm), operation_bytes(&gemm));
}

TEST(the_fixed_rule_wants_much_work_for_each_byte)
{
    assert_string_equal(fixed_rule(dgemm(793)), REASON_BELOW_FIXED_RULE);
    assert_null(fixed_rule(dgemm(794)));
    struct call shallow = dgemm(100000);
    shallow.k = 128;
    assert_string_equal(fixed_rule(shallow), REASON_BELOW_FIXED_RULE);
    shallow.k = 129;
    assert_null(fixed_rule(shallow));
}

static struct estimate estimate_for(int64_t size)
{
    static const struct device device = {.serial = 0};
    const struct call call = dgemm(size);
    struct gpublas_op gemm;
    describe(&call, &gemm);

    const struct workload work = workload_of_operation(&gemm);
    return device_estimate(&device, &work, work.bytes, 1e-4);
}

static double ratio_after(int64_t size, double measured_ratio)
{
    const struct estimate estimate = estimate_for(size);
    estimate_learn(&estimate, measured_ratio * estimate.modelled);
    return estimate_for(size).seconds / estimate.modelled;
}

TEST(estimates_follow_timings_but_not_slow_first_calls)
{
    assert_float_equal(ratio_after(1000, 50), 1, 1e-6);
    assert_float_equal(ratio_after(1000, 3), 1, 1e-6);
    assert_float_equal(ratio_after(1000, 4), 3, 1e-6);
    assert_true(ratio_after(1000, 100) < 4);
    for (int i = 0; i < 30; i++)
        ratio_after(1000, 2);
    assert_float_equal(ratio_after(1000, 2), 2, 0.05);
    assert_true(estimate_for(300).seconds == estimate_for(300).modelled);
}

TEST(a_route_that_is_often_slow_is_judged_by_its_mean)
{
    for (int i = 0; i < 40; i++)
        ratio_after(1500, i % 4 == 0 ? 1 : 4);
    assert_true(ratio_after(1500, 1) > 2.5);
}

TEST(a_route_that_was_never_timed_comes_up_for_trial)
{
    const struct estimate untried = estimate_for(450);
    estimate_pass_over(&untried, 10 * untried.seconds);
    assert_false(estimate_for(450).is_due_for_trial);
    estimate_pass_over(&untried, 10 * untried.seconds);
    /* Its first call finds the threads asleep, so the trial goes on. */
    EACH (double, ratio, 1.5, 0.5, 0.6) {
        assert_true(estimate_for(450).is_due_for_trial);
        ratio_after(450, *ratio);
    }
    assert_false(estimate_for(450).is_due_for_trial);
    assert_float_equal(estimate_for(450).seconds / untried.modelled, 0.5, 1e-6);
}

TEST(a_route_that_lost_by_bad_luck_is_tried_again)
{
    for (int i = 0; i < 3; i++)
        ratio_after(600, 20);
    const struct estimate unlucky = estimate_for(600);
    estimate_pass_over(&unlucky, 50 * unlucky.seconds);
    assert_true(estimate_for(600).seconds == unlucky.seconds);
    estimate_pass_over(&unlucky, 51 * unlucky.seconds);
    assert_true(estimate_for(600).seconds == unlucky.modelled);
}

TEST(a_long_call_is_believed_at_once_and_informs_other_sizes)
{
    assert_float_equal(ratio_after(8000, 40), 40, 1e-4);
    assert_float_equal(estimate_for(16000).seconds / estimate_for(16000).modelled, 20, 1e-4);
}

TEST(a_solver_that_stopped_early_teaches_nothing)
{
    static const struct device device = {.serial = 1};
    union result info = {.as_INDEX = 1};
    const struct call potrf = {routine_table[ROUTINE_dpotrf], .uplo = 'L', .n = 2500, .lda = 2500,
                               .result = &info};
    struct route route = {.is_driver = true};
    route.problem = problem_of(&potrf);
    route.work = workload_of_driver(&potrf, &route.problem);
    route.on_host = device_estimate(&device, &route.work, 0, 1);
    for (info.as_INDEX = 1; info.as_INDEX >= 0; info.as_INDEX--) {
        for (int call = 0; call < 3; call++)
            route_end(&route, &potrf, 1e-5);
        const double seconds = device_estimate(&device, &route.work, 0, 1).seconds;
        assert_true(info.as_INDEX ? seconds == route.on_host.seconds : seconds < 1e-4);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_large_products_pass_the_screen),
        cmocka_unit_test(settings_and_state_overrule_size),
        cmocka_unit_test(a_device_starts_if_the_process_can_lose_little_by_that),
        cmocka_unit_test(a_device_starts_for_a_loop_but_not_for_the_steps_of_one_solution),
        cmocka_unit_test(many_threads_gain_only_what_one_device_can_serve),
        cmocka_unit_test(a_call_waits_for_a_start_only_if_that_is_quicker),
        cmocka_unit_test(a_tie_stays_on_the_host),
        cmocka_unit_test(the_fixed_rule_wants_much_work_for_each_byte),
        cmocka_unit_test(a_solver_that_stopped_early_teaches_nothing),
        cmocka_unit_test(estimates_follow_timings_but_not_slow_first_calls),
        cmocka_unit_test(a_route_that_is_often_slow_is_judged_by_its_mean),
        cmocka_unit_test(a_route_that_was_never_timed_comes_up_for_trial),
        cmocka_unit_test(a_route_that_lost_by_bad_luck_is_tried_again),
        cmocka_unit_test(a_long_call_is_believed_at_once_and_informs_other_sizes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
