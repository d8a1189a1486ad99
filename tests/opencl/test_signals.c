/* The OpenCL plugin's undoing of a driver's signal handlers. */
#include "opencl/signals.h"
#include "support/unit.h"

#include <dlfcn.h>

static void own_handler(int number) { (void)number; }

TEST(only_a_librarys_handlers_are_undone)
{
    struct signal_state state;
    signal(SIGHUP, own_handler);
    signals_save(&state);
    signal(SIGHUP, (sighandler_t)dlsym(RTLD_NEXT, "_exit"));
    signal(SIGUSR1, own_handler);
    signal(SIGUSR2, SIG_IGN);
    signals_restore(&state);
    assert_true(signal(SIGHUP, SIG_DFL) == own_handler);
    assert_true(signal(SIGUSR1, SIG_DFL) == own_handler);
    assert_true(signal(SIGUSR2, SIG_DFL) == SIG_IGN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_a_librarys_handlers_are_undone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
