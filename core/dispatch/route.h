/* Gathers what the policy needs to know about a call, starting a device if it says so. */
#ifndef GPUBLAS_DISPATCH_ROUTE_H
#define GPUBLAS_DISPATCH_ROUTE_H

#include "dispatch/shares.h"
#include "staging/staging.h"

struct route {
    bool offloads;
    bool host_stepped_in; /* after the call was offloaded */
    const char *reason;
    bool has_work;
    enum gpublas_precision precision;
    enum staging_method method;
    bool is_driver;
    union {
        struct gpublas_op op;
        struct problem problem;
    };
    struct workload work; /* if the call has work, and is of level 3 or a driver's */
    /* The devices that would serve the call, if the choice got that far; else none. */
    struct shares shares;
    struct dry_run dry_run; /* of them all */
    /* It, and a share's estimate, has no history if the choice was made without it. */
    struct estimate on_host;
    /* Set while no device has started, to count the time that this loses. */
    double typical_device_seconds;
};

/* `call` is valid, and column-major unless it is a driver's. Its arrays are read only for LAPACKE's
 * check. */
void route_choose(const struct call *call, struct host *host, struct route *route);

/* Tell the policy that the call has begun, and how long it took: 0 if that says nothing. Each share
 * has a time of its own. */
void route_begin(const struct route *route);
void route_end(const struct route *route, const struct call *call, double seconds);

#endif
