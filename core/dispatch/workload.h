/* What the cost models know of a level-3 call or a driver. */
#ifndef GPUBLAS_DISPATCH_WORKLOAD_H
#define GPUBLAS_DISPATCH_WORKLOAD_H

#include "lapack/driver.h"
#include "op/operation.h"

enum { WORKLOAD_KINDS = KIND_COUNT + FAMILY_COUNT - FIRST_DRIVER_FAMILY };

/* The part of a call that neither more cores nor a larger device speed up. */
struct serial_work {
    double step_seconds; /* waits between one step and the next */
    double bytes;        /* that one core goes over */
};

struct workload {
    int kind; /* calls of different kinds are never similar */
    enum gpublas_type type;
    double flops;
    double bytes; /* of its operands, once for reading and once for writing */
    struct serial_work on_host, on_device;
    double streamed_bytes; /* that all of a host's threads read from memory, beside their flops */
    bool overlaps;         /* its transfers with the device's work */
    double most_cores;     /* that a host can keep busy; 0 for any number */
    double extra_device_flops; /* that our algorithm has, beyond the usual count */
    int other_callers;         /* threads that are making calls too, and so share the CPUs */
    int other_devices;         /* that share the call, and so the CPUs that copy */
};

struct workload workload_of_operation(const struct gpublas_op *op);
struct workload workload_of_driver(const struct call *call, const struct problem *problem);

static inline bool workload_is_driver(const struct workload *work)
{
    return work->kind >= KIND_COUNT;
}

/* The bytes that cross the link if a driver has this much of a device's memory. Where it goes by
 * halves, the CPU's work and the waits between them count as the bytes that would take as long. */
double driver_traffic(const struct problem *problem, const struct workload *work, int64_t budget);

#endif
