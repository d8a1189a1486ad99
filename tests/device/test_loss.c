/* The device is lost. Calls on host memory are right, with one warning, and the native API reports
 * the loss. Usage: test_loss PLUGIN TEST, since the loss lasts as long as the process. */
#include "check/subject.h"
#include "device/trap.h"
#include "support/exact.h"
#include "support/unit.h"

#include <gpublas/cblas.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* ---- Warnings */

static FILE *messages;
static int own_standard_error;

static void catch_messages(void)
{
    messages = tmpfile();
    assert_non_null(messages);
    own_standard_error = dup(STDERR_FILENO);
    assert_true(own_standard_error >= 0 && dup2(fileno(messages), STDERR_FILENO) >= 0);
}

static int count_warnings(void)
{
    assert_true(dup2(own_standard_error, STDERR_FILENO) >= 0);
    assert_int_equal(fseek(messages, 0, SEEK_SET), 0);
    int count = 0;
    for (char line[1024]; fgets(line, sizeof line, messages); print_message("%s", line))
        count += strstr(line, "warning") != NULL;
    return count;
}

/* Makes two more calls. */
static void assert_survived_with_one_warning(void)
{
    struct trace_entry entry;
    struct exact_product product = exact_new(300, 200);
    exact_multiply(&product, 0);
    exact_multiply(&product, 1);
    assert_int_equal(count_warnings(), 1);
    subject_read_trace(&entry);
    assert_string_equal(entry.route, "host");
    assert_int_equal(exact_count_wrong(&product, 2), 0);
    exact_free(&product);
    assert_int_equal(gpublas_queue_finish(subject.queue), GPUBLAS_DEVICE_FAULT);
}

TEST(between_calls)
{
    struct exact_product product = exact_new(700, 600);
    exact_multiply(&product, 0);
    assert_route(subject.plugin);
    assert_int_equal(exact_count_wrong(&product, 1), 0);
    exact_free(&product);
    assert_true(trap_spring());
    catch_messages();
    assert_survived_with_one_warning();
}

/* ---- During a call */

/* A thread that springs the trap once the call has begun to overwrite its output. */
struct saboteur {
    pthread_t thread;
    const volatile float *watched;
    float original;
    atomic_bool is_too_late;
    bool has_struck;
};

static void *sabotage(void *argument)
{
    struct saboteur *saboteur = argument;
    while (*saboteur->watched == saboteur->original && !saboteur->is_too_late)
        sched_yield();
    saboteur->has_struck = trap_spring();
    return NULL;
}

static void start_sabotage(struct saboteur *saboteur, const float *watched)
{
    *saboteur = (struct saboteur){.watched = watched, .original = *watched};
    assert_int_equal(pthread_create(&saboteur->thread, NULL, sabotage, saboteur), 0);
    catch_messages();
}

static void assert_call_was_interrupted(struct saboteur *saboteur)
{
    saboteur->is_too_late = true;
    const int joined = pthread_join(saboteur->thread, NULL);
    struct trace_entry entry;
    subject_read_trace(&entry);
    assert_survived_with_one_warning();
    assert_true(joined == 0 && saboteur->has_struck);
    assert_string_equal(entry.route, "host");
    assert_non_null(strstr(entry.reason, "the device failed"));
}

/* These outputs have 4 GiB, which keep a link busy far longer than a fault takes to land. */

TEST(during_gemm)
{
    struct exact_product product = exact_new(32768, 32768);
    exact_multiply(&product, 0);
    assert_route(subject.plugin);
    struct saboteur saboteur;
    start_sabotage(&saboteur, product.c);
    exact_multiply(&product, 2);
    assert_call_was_interrupted(&saboteur);
    assert_int_equal(exact_count_wrong(&product, 3), 0);
    exact_free(&product);
}

/* With alpha = 2 and the identity, a column that was solved twice, or not at all, shows. */
TEST(during_trsm)
{
    enum { ORDER = 256 };
    static const float below_unit_diagonal[ORDER * ORDER];
    struct exact_product product = exact_new(ORDER, 1 << 22);
    exact_multiply(&product, 0);
    assert_route(subject.plugin);
    struct saboteur saboteur;
    start_sabotage(&saboteur, product.c);
    cblas_strsm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasUnit, ORDER, product.n, 2,
                below_unit_diagonal, ORDER, product.c, ORDER);
    assert_call_was_interrupted(&saboteur);
    assert_int_equal(exact_count_wrong(&product, 2), 0);
    exact_free(&product);
}

static int set_trap(__attribute__((unused)) void **unused)
{
    trap_set();
    return 0;
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(between_calls),
                                       cmocka_unit_test(during_gemm),
                                       cmocka_unit_test(during_trsm)};
    for (size_t i = 0; argc == 3 && i < sizeof tests / sizeof *tests; i++)
        if (strcmp(argv[2], tests[i].name) == 0) {
            subject_open(argv[1]);
            const struct CMUnitTest chosen[] = {tests[i]};
            return cmocka_run_group_tests(chosen, set_trap, NULL);
        }
    return EXIT_FAILURE;
}
