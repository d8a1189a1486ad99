/* Calls a function of a host library. */
#ifndef GPUBLAS_HOST_FORWARD_H
#define GPUBLAS_HOST_FORWARD_H

#include "host/frame.h"

/* A host may call its own routines, or another library's, through references that we have taken
 * over: the reference's cblas_dgemm calls dgemm_, and so does its dgetrf_. */
enum nesting {
    NESTING_NONE,
    NESTING_IN_DRIVER, /* such calls are routed, but they are not the program's */
    NESTING_IN_BLAS,   /* their route has been chosen already */
};

/* Of the calls that this thread is forwarding. */
enum nesting forward_nesting(void);

/* An error handler or a callback may have left the host by longjmp or an exception. A call whose
 * frame is higher up the stack shows that, and ends the nesting. */
void forward_note_call(const struct frame *frame);

/* Whether the route of a call that arrives now has been chosen. A driver's has if it is the one
 * being forwarded, as when LAPACKE calls it again by its _work name and by Fortran's. A
 * spectral driver's has inside any other, as syev's has in sygv. */
bool forward_has_routed(enum routine routine);

/* Whether a call that arrives now is a step of an eigensolver, an SVD or least squares. */
bool forward_is_in_spectral(void);

/* Runs `work` with every call that it makes left to the host. */
void forward_all_of(void (*work)(void *context), void *context);

/* Calls `entry` with a whole frame, and leaves the result in it. */
void forward_frame(function *entry, struct frame *frame, const struct routine_traits *routine);

/* The same for a routine of LAPACK with more arguments than a frame has. Returns its integer. */
enum { LONG_WORD_LIMIT = 30 };
int64_t forward_long(function *entry, const int64_t words[LONG_WORD_LIMIT], const double reals[3]);

/* Makes a column-major call, whose sizes fit the library's integers, with its conjugations. */
void forward_call(function *entry, struct calling calling, const struct call *call);

#endif
