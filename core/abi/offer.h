/* For a caller that has its own loop over a stack of matrices, as NumPy does. It offers the whole
 * as one call, and its loop runs if that stays on the host. Only for code of the same build. */
#ifndef GPUBLAS_ABI_OFFER_H
#define GPUBLAS_ABI_OFFER_H

#include "op/call.h"
#include "staging/plan.h"

struct host;

/* A function and its four arguments. */
struct own_loop {
    void (*function)(void);
    const void *arguments[4];
};

/* The BLAS, or for a driver the LAPACK, that the code at this address calls. NULL if that is not a
 * standard one. */
EXPORT struct host *gpublas_private_host_of(const void *code, enum routine routine);

/* Whether an offer would be looked at: from a bound on its volume, or from the call's sizes. Each
 * member of a batch of drivers counts for at least MEMBER_CALL_VOLUME. */
EXPORT bool gpublas_private_wants(enum routine routine, int64_t volume);
EXPORT bool gpublas_private_is_wanted(const struct call *call);

/* A batch that works out of place may have no larger members. */
#define OFFER_MEMBER_LIMIT_BYTES PLAN_MEMBER_LIMIT_BYTES

/* Routes and records the call, which may have `sources`, and be a row-major batch. If a driver is
 * to be offloaded, `prepare` first fills its arrays. Returns true if those have the results, and
 * false if the loop has run instead, as it does for a call that is not valid. An A that LAPACK
 * would destroy stays as it is. */
EXPORT bool gpublas_private_offer(struct call *call, struct host *host, const struct own_loop *loop,
                                  void (*prepare)(void *context), void *context);

/* Runs the loop with all its calls on the host, and unrecorded. Under `reproducible` a loop of
 * products has them routed as usual, since the host's own routines cannot make their bits. */
EXPORT void gpublas_private_run_on_host(const struct own_loop *loop, bool is_of_products);

#endif
