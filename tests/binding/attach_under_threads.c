/* Opens gpublas, and attaches and detaches it while other threads make calls, load a module and
 * attach too. Its own sgemm has order 2 while attached, and 3 otherwise. It then forks a child,
 * whose attached calls have order 1, and exits under those threads.
 *
 * Usage: attach_under_threads GPUBLAS MODULE ROUNDS */
#include "programs/product.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CALLERS = 3, ORDER = 8 };

void sgemm_(const char *trans_a, const char *trans_b, const int *m, const int *n, const int *k,
            const float *alpha, const float *a, const int *lda, const float *b, const int *ldb,
            const float *beta, float *c, const int *ldc);

static int (*attach)(void);
static void (*detach)(void);
static atomic_long calls;
static atomic_bool stops_loading;

static void require(bool condition, const char *what)
{
    if (condition)
        return;
    fprintf(stderr, "failed: %s\n", what);
    _exit(EXIT_FAILURE);
}

static void *keep_calling(void *unused)
{
    const int n = ORDER, one = 1;
    double a[ORDER * ORDER], c[ORDER * ORDER];
    for (;; calls++) {
        const double value = (double)(calls % 100);
        for (int i = 0; i < n * n; i++)
            a[i] = value;
        dgemm_("N", "N", &n, &n, &n, &(double){1}, a, &n, a, &n, &(double){0}, c, &n);
        require(c[n * n - 1] == n * value * value, "dgemm");
        require(ddot_(&n, a, &one, a, &one) == c[0], "ddot");
        usleep(50);
    }
    return unused;
}

static void *keep_loading(void *path)
{
    while (!stops_loading) {
        void *module = dlopen(path, RTLD_NOW);
        require(module && dlclose(module) == 0, "loading");
        usleep(200);
    }
    return NULL;
}

static void *attach_once(void *unused)
{
    require(attach() == 0, "attaching on another thread");
    return unused;
}

static void multiply(int n)
{
    float a[9] = {3}, c[9];
    sgemm_("N", "N", &n, &n, &n, &(float){1}, a, &n, a, &n, &(float){0}, c, &n);
    require(c[0] == 9, "sgemm");
}

static void await_calls(void)
{
    for (const long enough = calls + CALLERS; calls < enough;)
        usleep(50);
}

static void attach_and_detach(void)
{
    require(attach() == 0, "attaching");
    multiply(2);
    await_calls();
    detach();
    multiply(3);
    await_calls();
}

static pthread_t start(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    require(pthread_create(&thread, NULL, run, argument) == 0, "starting a thread");
    return thread;
}

static void run_child(void)
{
    const pid_t child = fork();
    if (child == 0) {
        multiply(1);
        detach();
        multiply(3);
        require(attach() == 0, "attaching in a child");
        multiply(1);
        _exit(EXIT_SUCCESS);
    }
    int status;
    require(child > 0 && waitpid(child, &status, 0) == child && status == 0, "the child");
}

int main(int count, char **words)
{
    require(count == 4, "the arguments");
    for (int i = 0; i < CALLERS; i++)
        pthread_detach(start(keep_calling, NULL));
    const pthread_t loader = start(keep_loading, words[2]);
    await_calls();
    void *gpublas = dlopen(words[1], RTLD_NOW);
    require(gpublas, "opening gpublas");
    attach = (int (*)(void))dlsym(gpublas, "gpublas_attach");
    detach = (void (*)(void))dlsym(gpublas, "gpublas_detach");
    multiply(3);

    const pthread_t rival = start(attach_once, NULL);
    require(attach() == 0, "the first attach");
    pthread_join(rival, NULL);
    for (long round = strtol(words[3], NULL, 10); round > 0; round--)
        attach_and_detach();
    /* glibc's own locks would stay held in a child. */
    stops_loading = true;
    pthread_join(loader, NULL);
    require(attach() == 0 && dlclose(gpublas) == 0, "the last attach");
    run_child();
    return EXIT_SUCCESS;
}
