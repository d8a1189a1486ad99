/* How long a level-3 call or a driver takes on the host or on a device: a model, which starts
 * from what `gpublas tune` measured, if anything, and is corrected by this
 * process's own timings of similar calls. */
#ifndef GPUBLAS_DISPATCH_COSTS_H
#define GPUBLAS_DISPATCH_COSTS_H

#include "device/device.h"
#include "dispatch/hosts.h"
#include "lapack/driver.h"
#include "op/operation.h"

/* What the models know of a call. */
struct workload {
    int kind; /* calls of different kinds are never similar */
    enum gpublas_type type;
    double flops;
    double bytes; /* that must cross the link */
    /* A driver's steps that no device can speed up. Its transfers do not overlap with its work. */
    double serial_seconds;
    double serial_host_bytes;  /* that the host reads on one thread */
    double extra_device_flops; /* that our algorithm has, beyond the usual count */
    int other_devices;         /* that share the call, and so the CPUs that copy */
};

struct workload workload_of_operation(const struct gpublas_op *op);
struct workload workload_of_driver(const struct call *call, const struct problem *problem);

/* The bytes that cross the link if a driver has this much of a device's memory. Where it goes by
 * halves, the CPU's work and the waits between them count as the bytes that would take as long. */
double driver_traffic(const struct problem *problem, const struct workload *work, int64_t budget);

struct estimate {
    double seconds;
    double modelled;         /* before correction, and without any margin */
    struct history *history; /* of similar calls by the same route */
    struct route_history *route;
};

/* A host BLAS has its measured file as a device of this plugin would. */
#define HOST_AS_PLUGIN "host"

/* Names it after its file. Returns false if `host` is NULL. */
bool host_as_device(const struct host *host, struct gpublas_device_info *info);

/* That the library will use now. Here and below, a NULL host is our own. */
int host_threads(struct host *host);

/* Runs the call that many times. */
double host_best_seconds(struct host *host, const struct call *call, int tries);

/* The model itself, given one core's rate in the workload's type. */
double host_seconds(double core_flops, int threads, const struct workload *work);

/* The model flatters the host, so that a device wins only where it surely does. */
struct estimate host_estimate(struct host *host, const struct workload *work);

/* `traffic` is the bytes that will really cross, and `compute_seconds` the device's
 * own estimate. */
struct estimate device_estimate(const struct device *device, const struct workload *work,
                                double traffic, double compute_seconds);

/* For a device that has not been started, and so is unknown. */
double typical_device_seconds(const struct workload *work);

/* For a device that takes no time to compute. Asking a real one costs microseconds. */
double least_device_seconds(const struct workload *work);

void estimate_learn(const struct estimate *estimate, double measured_seconds);

/* The call went the other way, and took `seconds`. In time this forgets the timings, so that a
 * route that lost by bad luck gets another try. */
void estimate_pass_over(const struct estimate *estimate, double seconds);

#endif
