/* One device's work on a call: in parts if it does not fit, and with the host computing whatever
 * the device leaves undone. */
#ifndef GPUBLAS_DISPATCH_PROGRESS_H
#define GPUBLAS_DISPATCH_PROGRESS_H

#include "dispatch/route.h"
#include "verify/verify.h"

struct progress {
    const struct call *call;
    struct host_runner on_host;
    const struct route *route;
    struct device *device;
    struct crew *crew; /* NULL unless other devices share the call */
    /* After the first failure of either kind, the host does the rest. */
    enum gpublas_status status;
    enum finding finding;
    bool is_drafting; /* a failed draft is thrown away, so the host need not finish it */
    struct dry_run dry_run;
    double seconds;
};

static inline bool progress_is_good(const struct progress *progress)
{
    return progress->status == GPUBLAS_OK && progress->finding == FOUND_RIGHT;
}

/* Carries out a part of the call. Its outputs are then final, unless a draft has failed. */
void progress_run(struct progress *progress, const struct gpublas_op *op);

/* The same, without the device. */
void progress_run_on_host(const struct progress *progress, const struct gpublas_op *part);

#endif
