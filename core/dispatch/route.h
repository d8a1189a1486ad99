/* Where a call is to run, and what is known of it. */
#ifndef GPUBLAS_DISPATCH_ROUTE_H
#define GPUBLAS_DISPATCH_ROUTE_H

#include "dispatch/shares.h"
#include "staging/staging.h"

struct route {
    bool offloads;
    bool host_stepped_in;  /* after the call was offloaded */
    bool needs_host_alone; /* so the calls inside the host's routine must stay there too */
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
    bool is_trial; /* of the route that is the slower by estimate */
    /* What the call would take if one more device had started; 0 if none is to be had or wanted. */
    double seconds_with_next_device;
    int open_devices; /* that come before that one */
};

#endif
