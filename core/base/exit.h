/* Notices that the process is exiting, before libraries begin to shut down. */
#ifndef GPUBLAS_BASE_EXIT_H
#define GPUBLAS_BASE_EXIT_H

#include <stdbool.h>

/* An exit from the main thread is noticed before any handler runs, and so is one that is announced
 * by exit_notice. Any other is noticed before the libraries' destructors, if exit_watch_program has
 * been called. */
bool exit_has_begun(void);

/* For a thread that is about to call exit. */
void exit_notice(void);

/* Has an exit noticed before the handlers that have been registered so far. For when the program's
 * own initialisation begins, and after a GPU driver's. */
void exit_watch_program(void);

/* Has this one function called as soon as an exit is noticed. */
void exit_call_first(void (*function)(void));

/* Has this thread's end noticed before any handler runs. The first time, this takes the loader's
 * lock, so it is only for a thread that is about to use a GPU driver. */
void exit_watch_thread(void);

/* Whether this thread is watched, and is either in exit or merely ending. */
bool exit_of_thread_has_begun(void);

/* Returns false if exit has begun. Otherwise an exit waits for exit_resume, for up to a second. */
bool exit_postpone(void);
void exit_resume(void);

#endif
