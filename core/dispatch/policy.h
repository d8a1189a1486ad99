/* Where a call runs, and why: pure functions of the call, the settings, costs and state. Each
 * returns the reason for staying on the host, or NULL to go on to the next question. */
#ifndef GPUBLAS_DISPATCH_POLICY_H
#define GPUBLAS_DISPATCH_POLICY_H

#include "base/settings.h"
#include "op/call.h"

#define REASON_NEVER "offload = never"
#define REASON_ONLY_SCALARS "this routine works on scalars"
#define REASON_LINK_TOO_SLOW "levels 1 and 2 run faster on the host than their data can leave it"
#define REASON_NO_WORK "nothing to compute"
#define REASON_SMALL "too small to gain from a device"
#define REASON_FORKED "the process was forked after a driver started"
#define REASON_EXITING "the process is exiting"
#define REASON_DIRECTED_ROUNDING "a device cannot follow the caller's rounding mode"
#define REASON_INSIDE_LOADER "a driver cannot load its code during dlopen or dlclose"
#define REASON_NOT_WORTH_STARTING "too little work so far to repay starting a device"
#define REASON_STARTING "the device is still starting"
#define REASON_NO_DEVICE "no usable device; see gpublas info"
#define REASON_UNSUPPORTED "the device declined the call"
#define REASON_HOST_FASTER "the host is faster by estimate"
#define REASON_BELOW_FIXED_RULE "too little work for a device, by reproducible mode's fixed rule"
#define REASON_TOO_TALL "too little of this solver's matrix fits the device's memory_limit"
#define REASON_TOO_LARGE "the problem does not fit the device's memory_limit"
#define REASON_HAS_NAN "LAPACKE checks for NaN, and an input has one"
#define REASON_NEEDS_SCALING "the data is so large or small that LAPACK would scale it"
#define REASON_NEEDS_ACCURACY "abstol asks for more than normwise accuracy"
#define REASON_GRADED "the matrix is so graded that a device would lose its small values"
#define REASON_RANK_IN_DOUBT "rounding on the device left the matrix's rank in doubt"
#define REASON_NOT_FINITE "an input has NaN or Inf"
#define REASON_NOT_DEFINITE "B is not positive definite"
#define REASON_NOT_ACCURATE "the device's result failed its own check"
#define REASON_OUT_OF_MEMORY "the device was out of memory"
#define REASON_DEVICE_FAILED "the device failed, and the host finished"
#define REASON_FOUND_WRONG "the device's result failed verification, and the host recomputed it"
#define REASON_UNVERIFIABLE "the device's result could not be verified, so the host recomputed it"
#define REASON_ONLY_TIMED "not offloaded: gpublas only times this routine"
#define REASON_RESIDENT "the data is there"
#define REASON_GPU_POINTER "an array is in the GPU's memory"
#define REASON_DECLINED "the device declined, so the host worked on a copy of the data"
#define REASON_ALWAYS "offload = always"
#define REASON_DEVICE_FASTER "faster by estimate"
#define REASON_TRIAL "the estimates are close, so this route is being timed"
#define REASON_FIXED_RULE "enough work for a device, by reproducible mode's fixed rule"

/* Loading a GPU driver, making a context and pinning the link's memory. */
#define DEVICE_START_SECONDS 0.3

struct circumstances {
    enum offload offload;
    bool has_work;
    bool forked, exiting;
};

/* Below this volume, a level-3 call is over before a device could answer. */
int64_t policy_small_volume(enum gpublas_type type);
bool policy_is_small(const struct call *call);

/* What can be decided without any estimate. */
const char *policy_screen(const struct call *call, const struct circumstances *circumstances);

/* Why a driver's `run` gave up, if that is what the status says. */
const char *policy_given_up(enum gpublas_status status);

/* The wall time that a device would save for each call, where so many threads make them. */
double policy_gain(double seconds_without, double seconds_with, int callers);

/* In seconds: what a further device would save this call, and would have saved the earlier ones. */
struct prospects {
    double at_stake, lost_by_routine, lost_by_all;
    double process_age;
    int calls_of_routine; /* among which its loss is shared */
    bool is_product;      /* of level 3, and not a driver */
};

/* Whether to start that device in the background. */
bool policy_start(const struct prospects *prospects);

/* Whether to wait for a start that has lasted so long. The longer one is overdue, the longer it is
 * expected to go on. */
const char *policy_wait(double seconds_so_far, double seconds_at_stake);

const char *policy_compare(double host_seconds, double device_seconds);

/* Whether a route that has lost by its model alone is near enough to be timed. */
bool policy_is_worth_trial(double loser_seconds, double winner_seconds);

/* Stands in for those above in reproducible mode, where no route may depend on a timing. */
const char *policy_fixed_rule(double flops, double bytes);

#endif
