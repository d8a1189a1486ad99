/* An ordinary BLAS program. Each argument is an action; the exit status says whether all were
 * right.
 *
 *   MxNxK       a dgemm on small whole numbers, checked exactly; beta is 1, or B in MxNxK*B
 *   small       calls of every level and kind of result
 *   many=COUNT  products of varying shape
 *   bad         two calls with illegal arguments
 *   at-exit     a product from an exit handler
 *   until-alarm small calls, until a signal handler calls exit
 *   thread-exit call exit from another thread
 *   locale      take up the environment's locale
 *   sleep=MS    wait so many milliseconds
 *   await=FILE  wait until it exists
 *   touch=FILE  create it
 *   settle      wait until the process has no other thread
 *   fork=ACTION do that in a child, and wait for it
 *   state       print the numbers of threads and of plugins in the process */
#include "exact_product.h"

#include <complex.h>
#include <fcntl.h>
#include <gpublas/cblas.h>
#include <locale.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void dgemv_(const char *, const int *, const int *, const double *, const double *, const int *,
            const double *, const int *, const double *, double *, const int *);
float sdot_(const int *, const float *, const int *, const float *, const int *);

static const double one = 1;

#ifdef WITH_OWN_XERBLA
void xerbla_(const char *name, const int *position, size_t length)
{
    printf("xerbla '%.*s' %d\n", (int)length, name, *position);
}
#endif

static bool small_calls_are_right(void)
{
    const double x[] = {1, -5, 3}, matrix[] = {1, 2, 3, 4};
    const float floats[] = {1, 2};
    const double _Complex z[] = {1 + 2 * I, 3 - I};
    double y[] = {1, 1, 1}, product[2];
    double _Complex dot;
    cblas_daxpy(3, 2, x, 1, y, 1);
    cblas_zdotc_sub(1, z, 1, z + 1, 1, &dot);
    cblas_dgemv(CblasRowMajor, CblasNoTrans, 2, 2, 1, matrix, 2, x, 1, 0, product, 1);
    return y[1] == -9 && dot == 1 - 7 * I && product[1] == -17 && cblas_idamax(3, x, 1) == 1 &&
           sdot_(&(int){2}, floats, &(int){1}, floats, &(int){1}) == 5 &&
           product_is_right(20, 30, 40);
}

static bool many_products_are_right(long count)
{
    bool right = true;
    for (int i = 0; i < count; i++)
        right &= product_is_right(1 + i * 7 % 23, 1 + i * 5 % 19, 1 + i % 11);
    return right;
}

static bool bad_calls_change_nothing(void)
{
    double c[] = {5, 5, 5, 5};
    dgemv_("N", &(int){-1}, &(int){1}, &one, c, &(int){1}, c, &(int){1}, &one, c, &(int){1});
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, 2, 2, 2, 1, c, 1, c, 2, 0, c, 2);
    return c[0] == 5 && c[3] == 5;
}

static void multiply_at_exit(void)
{
    if (!product_is_right(9, 8, 7))
        _Exit(EXIT_FAILURE);
}

static long count_threads(void)
{
    char line[4096];
    long threads = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status))
        if (strstr(line, "Threads:"))
            threads = strtol(strchr(line, ':') + 1, NULL, 10);
    return fclose(status) == 0 ? threads : 0;
}

/* For the file, or if that is NULL for the other threads' end. It gives up after a minute, which a
 * slow clock does not count. */
static bool wait_for(const char *file)
{
    for (int i = 0; i < 60000; i++, poll(NULL, 0, 1))
        if (file ? access(file, F_OK) == 0 : count_threads() == 1)
            return true;
    return false;
}

static bool print_state(void)
{
    char line[4096];
    int plugin_mappings = 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps))
        plugin_mappings += strstr(line, "/plugins/") != NULL;
    printf("threads %ld plugins %d\n", count_threads(), plugin_mappings > 0);
    return fclose(maps) == 0;
}

/* Only on the calling thread: an exit on one of OpenBLAS's would unload it under the call. */
static void leave(int number)
{
    /* NOLINTBEGIN(bugprone-signal-handler): exit is not safe here, but many programs call it */
    if (gettid() == getpid())
        exit(EXIT_SUCCESS);
    tgkill(getpid(), getpid(), number);
    /* NOLINTEND(bugprone-signal-handler) */
}

static bool call_until_alarm(void)
{
    const bool right = small_calls_are_right();
    signal(SIGALRM, leave);
    ualarm(2000, 0);
    while (right && cblas_ddot(1, &one, 1, &one, 1) == 1) {
    }
    return false;
}

static void *exit_now(void *unused)
{
    (void)unused;
    exit(EXIT_SUCCESS);
}

/* Returns only if it fails. */
static bool exit_from_thread(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, exit_now, NULL) == 0)
        pthread_join(thread, NULL);
    return false;
}

static bool act(char *action);

static bool act_in_child(char *action)
{
    int status;
    const pid_t child = fork();
    if (child == 0)
        exit(act(action) ? EXIT_SUCCESS : EXIT_FAILURE);
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static bool act(char *action)
{
    if (strncmp(action, "sleep=", strlen("sleep=")) == 0)
        return usleep(1000 * (useconds_t)strtol(action + strlen("sleep="), NULL, 10)) == 0;
    if (strncmp(action, "await=", strlen("await=")) == 0)
        return wait_for(action + strlen("await="));
    if (strncmp(action, "touch=", strlen("touch=")) == 0)
        return close(creat(action + strlen("touch="), 0600)) == 0;
    if (strcmp(action, "settle") == 0)
        return wait_for(NULL);
    if (strncmp(action, "fork=", strlen("fork=")) == 0)
        return act_in_child(action + strlen("fork="));
    if (strcmp(action, "small") == 0)
        return small_calls_are_right();
    if (strncmp(action, "many=", strlen("many=")) == 0)
        return many_products_are_right(strtol(action + strlen("many="), NULL, 10));
    if (strcmp(action, "bad") == 0)
        return bad_calls_change_nothing();
    if (strcmp(action, "at-exit") == 0)
        return atexit(multiply_at_exit) == 0;
    if (strcmp(action, "until-alarm") == 0)
        return call_until_alarm();
    if (strcmp(action, "thread-exit") == 0)
        return exit_from_thread();
    if (strcmp(action, "locale") == 0)
        return setlocale(LC_ALL, "") && *localeconv()->decimal_point == ',';
    if (strcmp(action, "state") == 0)
        return print_state();
    const long m = strtol(action, &action, 10), n = strtol(action + 1, &action, 10),
               k = strtol(action + 1, &action, 10);
    return update_is_right(dgemm_, (int)m, (int)n, (int)k, *action ? strtod(action + 1, NULL) : 1);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (!act(argv[i])) {
            fprintf(stderr, "wrong: %s\n", argv[i]);
            return EXIT_FAILURE;
        }
    return EXIT_SUCCESS;
}
