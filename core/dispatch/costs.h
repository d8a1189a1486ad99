/* How long a level-3 call or a driver takes on the host or on a device: a model, which starts
 * from what `gpublas tune` measured, if anything, and is corrected by this
 * process's own timings of similar calls. */
#ifndef GPUBLAS_DISPATCH_COSTS_H
#define GPUBLAS_DISPATCH_COSTS_H

#include "device/device.h"
#include "dispatch/history.h"
#include "dispatch/hosts.h"

/* A host BLAS has its measured file as a device of this plugin would. */
#define HOST_AS_PLUGIN "host"

/* Names it after its file. Returns false if `host` is NULL. */
bool host_as_device(const struct host *host, struct gpublas_device_info *info);

/* That the library will use now. Here and below, a NULL host is our own. */
int host_threads(struct host *host);

/* Whether its threads leave no CPU free. */
bool host_has_every_cpu(struct host *host, const struct workload *work);

/* Runs the call that many times. */
double host_best_seconds(struct host *host, const struct call *call, int tries);

/* The model itself, given one core's rate in the workload's type. `cores` may be a fraction. */
double host_seconds(double core_flops, double cores, const struct workload *work);

struct estimate host_estimate(struct host *host, const struct workload *work);

/* `traffic` is the bytes that will really cross, and `compute_seconds` the device's
 * own estimate. */
struct estimate device_estimate(const struct device *device, const struct workload *work,
                                double traffic, double compute_seconds);

/* For a device that has not been started, and so is unknown. */
double typical_device_seconds(const struct workload *work);

/* What no device is expected to beat. Asking a real one costs microseconds. */
double least_device_seconds(const struct workload *work);

#endif
