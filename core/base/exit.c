#include "base/exit.h"

#include "base/common.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static atomic_bool process_exiting;
static atomic_int postponements;
static void (*_Atomic first_function)(void);
static _Thread_local bool thread_watched, thread_exiting;

/* glibc runs these before a thread's other destructors, and so before any atexit handler. */
extern int __cxa_thread_atexit_impl(void (*)(void *), void *, void *);
extern void *__dso_handle;

/* The wait has an end, since this thread may hold the loader's lock that the others need. */
void exit_notice(void)
{
    if (atomic_exchange(&process_exiting, true))
        return;
    if (first_function)
        first_function();
    const double deadline = seconds_now() + 1;
    while (postponements > 0 && seconds_now() < deadline)
        sleep_for(1e-3);
}

/* Only exit runs the main thread's. */
static void mark_thread_exiting(void *unused)
{
    (void)unused;
    thread_exiting = true;
    if (gettid() == getpid())
        exit_notice();
}

void exit_watch_thread(void)
{
    if (!thread_watched)
        __cxa_thread_atexit_impl(mark_thread_exiting, NULL, &__dso_handle);
    thread_watched = true;
}

static void reset_in_child(void) { postponements = 0; }

/* This catches a program whose first call comes from an exit handler or a destructor. */
__attribute__((constructor)) static void watch_process(void)
{
    exit_watch_thread();
    atexit(exit_notice);
    pthread_atfork(NULL, NULL, reset_in_child);
}

bool exit_has_begun(void) { return process_exiting; }

bool exit_of_thread_has_begun(void) { return thread_exiting; }

/* A handler that a library registers as the program starts runs only among the destructors. */
void exit_watch_program(void) { atexit(exit_notice); }

void exit_call_first(void (*function)(void)) { first_function = function; }

bool exit_postpone(void)
{
    postponements++;
    if (!process_exiting)
        return true;
    exit_resume();
    return false;
}

void exit_resume(void) { postponements--; }
