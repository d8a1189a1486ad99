/* Runs calls on the CPU, and keeps the hosts that gpublas finds for calls that have none. */
#ifndef GPUBLAS_DISPATCH_HOSTS_H
#define GPUBLAS_DISPATCH_HOSTS_H

#include "cpu/on_host.h"
#include "host/search.h"

/* The host that host.blas or host.lapack names for the routine; NULL if none is named, or fit. */
struct host *hosts_named(enum routine routine);

/* That one, or else one that is found on first use. It may have the plain names in place of those
 * asked for, or lack an extension. NULL if there is none. */
struct host *hosts_own(enum naming naming, enum routine routine);

/* Logs, once, that the host serves the routine. NULL is ignored. */
void hosts_announce(struct host *host, enum routine routine);

/* Loads what hosts_own will probably choose, so that it need not wait for the loader's lock. This
 * calls no routine, and fixes no setting. */
void hosts_load_own(enum naming naming, enum routine routine);

/* The host that runs the products of this one, which may be only a LAPACK, or NULL for our own.
 * NULL if there is none. */
struct host *hosts_blas_of(struct host *host);

/* Runs a valid call, column-major unless it is a driver's, on the host, or on our own if that is
 * NULL or lacks the routine. Ends the program if no library can. */
void hosts_run(struct host *host, const struct call *call);

static inline struct host_runner hosts_runner(struct host *host)
{
    return (struct host_runner){hosts_run, host};
}

#endif
