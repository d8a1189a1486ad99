/* The way of every call that is not passed straight to its host. */
#ifndef GPUBLAS_DISPATCH_DISPATCH_H
#define GPUBLAS_DISPATCH_DISPATCH_H

#include "host/library.h"

/* Where a call goes if it stays on the CPU. */
struct destination {
    struct host *host; /* NULL for our own */
    /* The function that the caller would have reached, and its arguments. If `entry` is NULL, the
     * call is put together anew for whatever the host has. */
    function *entry;
    struct frame *frame;
    bool is_ours; /* the caller asked for gpublas, so it need not see a host's quirks */
    /* Unless NULL, this fills a driver's arrays once it is to be offloaded. The entry is then the
     * caller's own loop over the members, which has its own arrays, and reports a bad pivot
     * by raising FE_INVALID. */
    void (*prepare)(void *context);
    void *context;
};

/* Routes, runs and records a valid call, column-major unless it is a driver's. Returns whether it
 * went to the destination's entry, whose result is then in the frame and not in the call. */
bool dispatch(const struct call *call, const struct destination *destination);

/* The same for the valid groups of a gemm_batch. Each has its own route, and the record is of the
 * first whose device failed, or else of the first that a device takes. */
void dispatch_groups(call_reader *read, const void *context, int64_t count,
                     const struct destination *destination);

/* As long_copy. A large matrix's transposition also starts the device. */
bool dispatch_long_copy(const struct call *call, struct host *host);

/* Runs such a call on the host, whatever the settings say, and records nothing. */
void dispatch_to_host(const struct call *call, struct host *host);

#endif
