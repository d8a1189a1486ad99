/* Untuned routing on machines unlike ours, simulated. No test here reads a clock. */
#include "dispatch/costs.h"
#include "dispatch/policy.h"
#include "lapack/calls.h"
#include "support/unit.h"

/* Rates are for f64, and each is what the machine really does, but for the plugin's claim. */
struct machine {
    int cores;
    double core_flops, device_flops, claimed_flops, link_bytes;
};

/* The time of such products under offload = auto, over that of the host alone. */
static double cost_of(struct machine machine, double n, int calls)
{
    static struct device device;
    device.serial++; /* so that it has learnt nothing */
    const struct workload work = {KIND_PRODUCT, GPUBLAS_F64, 2 * n * n * n, .bytes = 24 * n * n};
    const double on_host = work.flops / machine.core_flops / machine.cores;
    const double on_device =
        work.flops / machine.device_flops + work.bytes / machine.link_bytes / 2;
    double total = 0;
    for (int i = 0; i < calls; i++) {
        const struct estimate estimate =
            device_estimate(&device, &work, work.bytes, work.flops / machine.claimed_flops);
        if (policy_compare(host_seconds(machine.core_flops, machine.cores, &work),
                           estimate.seconds)) {
            estimate_pass_over(&estimate, on_host);
            total += on_host;
        } else {
            estimate_learn(&estimate, on_device);
            total += on_device;
        }
    }
    return total / (calls * on_host);
}

static void assert_never_slower(struct machine machine)
{
    for (int n = 128; n <= 32768; n *= 2)
        assert_true(cost_of(machine, n, 1) <= 1);
}

TEST(a_large_host_keeps_its_work_from_a_weak_gpu)
{
    assert_never_slower((struct machine){128, 30e9, 0.5e12, 1e12, 3e9});
}

/* 20 TFLOP/s in f32. */
#define SLOW_F64 (20e12 / 64)

TEST(slow_f64_is_used_only_beside_a_slower_host)
{
    assert_never_slower((struct machine){16, 40e9, SLOW_F64, SLOW_F64, 12e9});
    assert_never_slower((struct machine){8, 40e9, SLOW_F64, SLOW_F64, 12e9});
    assert_true(cost_of((struct machine){2, 40e9, SLOW_F64, SLOW_F64, 12e9}, 8192, 1) < 0.5);
}

/* OpenCL does not say how slow f64 is. */
TEST(a_plugin_that_flatters_its_f64_costs_only_the_first_calls)
{
    const struct machine machine = {12, 40e9, SLOW_F64, 4 * SLOW_F64, 12e9};
    assert_true(cost_of(machine, 16384, 1) > 1);
    for (int n = 512; n <= 16384; n *= 2)
        assert_true(cost_of(machine, n, 50) < 1.1);
}

/* On a device that computes in no time, beside a host of 1 TFLOP/s. */
static bool offloads(enum routine routine, int64_t order, int64_t budget)
{
    static struct device device = {.serial = DEVICE_LIMIT - 1};
    const struct call call = {routine_table[routine], .uplo = routine == ROUTINE_dpotrf ? 'L' : 0,
                              .m = order, .n = order, .lda = order};
    const struct problem problem = problem_of(&call);
    const struct workload work = workload_of_driver(&call, &problem);
    const double traffic = driver_traffic(&problem, &work, budget);
    return !policy_compare(work.flops / 1e12, device_estimate(&device, &work, traffic, 0).seconds);
}

TEST(a_solver_past_the_limit_pays_for_its_traffic)
{
    const enum routine routines[] = {ROUTINE_dgetrf, ROUTINE_dpotrf, ROUTINE_dgeqrf,
                                     ROUTINE_dgetri};
    const int64_t order = 200000, tenth = order * order * (int64_t)sizeof(double) / 10;
    for (int i = 0; i < COUNT_OF(routines); i++) {
        assert_true(offloads(routines[i], order, 20 * tenth));
        assert_false(offloads(routines[i], order, 4 * MIB));
    }
    assert_true(offloads(ROUTINE_dgetrf, order, tenth));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_host_keeps_its_work_from_a_weak_gpu),
        cmocka_unit_test(slow_f64_is_used_only_beside_a_slower_host),
        cmocka_unit_test(a_plugin_that_flatters_its_f64_costs_only_the_first_calls),
        cmocka_unit_test(a_solver_past_the_limit_pays_for_its_traffic),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
