#include "process_state.h"

#include <fenv.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

static void handler(int number) { _Exit(128 + number); }

static void make_unusual(void)
{
    static char stack[1 << 16];
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR2);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    const int handled[] = {SIGINT, SIGFPE, SIGSEGV, SIGTERM, SIGUSR1};
    for (size_t i = 0; i < sizeof handled / sizeof *handled; i++)
        signal(handled[i], handler);
    signal(SIGPIPE, SIG_IGN);
    setlocale(LC_ALL, "");
    feenableexcept(FE_OVERFLOW | FE_INVALID | FE_DIVBYZERO);
}

/* The caller frees it. Timing a call is inexact, so that one flag is left out. */
static char *description(void)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    sigset_t blocked;
    stack_t stack;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    sigaltstack(NULL, &stack);
    for (int number = 1; number <= SIGSYS; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        fprintf(stream, "signal %d: %p, flags %x, blocked %d\n", number, (void *)action.sa_handler,
                action.sa_handler == SIG_DFL ? 0 : action.sa_flags, sigismember(&blocked, number));
    }
    fprintf(stream, "stack %p, locale %s, %p\n", stack.ss_sp, setlocale(LC_ALL, NULL),
            (void *)uselocale(NULL));
    fprintf(stream, "rounding %x, traps %x, flags %x\n", fegetround(), fegetexcept(),
            fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT));
#ifdef __SSE__
    fprintf(stream, "MXCSR %x\n", _mm_getcsr() & ~_MM_EXCEPT_INEXACT);
#endif
    fclose(stream);
    return text;
}

bool process_state_survives(bool calls(void))
{
    make_unusual();
    char *before = description();
    const bool right = calls();
    char *after = description();
    const bool same = strcmp(before, after) == 0;
    if (!same)
        fprintf(stderr, "before:\n%safter:\n%s", before, after);
    free(before);
    free(after);
    return right && same;
}
