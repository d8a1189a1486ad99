/* What the code that runs drivers relies on. */
#include "lapack/calls.h"
#include "support/unit.h"

#define ADDRESS(name, ...) &name##_driver,

/* Once a has been committed, the host cannot make the call again for the sake of b. */
TEST(a_driver_with_two_results_can_resume)
{
    const struct driver *const drivers[] = {DRIVERS(ADDRESS, NO_ARGUMENT)};
    for (int i = 0; i < COUNT_OF(drivers); i++)
        if (!drivers[i]->commits_whole && driver_writes(drivers[i], OPERAND_A) &&
            driver_writes(drivers[i], OPERAND_B))
            assert_non_null(drivers[i]->resume);
}

static enum gpublas_status give_up(struct emitter *emitter, const void *status)
{
    return emitter_give_up(emitter, *(const enum gpublas_status *)status);
}

static enum gpublas_status break_off(struct emitter *emitter, const void *status)
{
    (void)emitter;
    return *(const enum gpublas_status *)status;
}

static enum gpublas_status outcome_of(emit_function *run, enum gpublas_status status)
{
    return emitter_queue(&(struct stream){0}, run, &status, 0, &(struct dry_run){.seconds = 0});
}

/* A plugin may refuse a primitive with the same status, after others have changed the operands. */
TEST(only_giving_up_is_no_fault)
{
    const enum gpublas_status reasons[] = {NEEDS_SCALING, GPUBLAS_OUT_OF_MEMORY};
    for (int i = 0; i < COUNT_OF(reasons); i++) {
        assert_int_equal(outcome_of(give_up, reasons[i]), reasons[i]);
        assert_int_equal(outcome_of(break_off, reasons[i]), GPUBLAS_DEVICE_FAULT);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_driver_with_two_results_can_resume),
        cmocka_unit_test(only_giving_up_is_no_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
