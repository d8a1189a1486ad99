/* The state of gpublas in this process, each part of it made on first use. */
#ifndef GPUBLAS_DISPATCH_RUNTIME_H
#define GPUBLAS_DISPATCH_RUNTIME_H

#include "base/settings.h"
#include "host/system.h"
#include "op/call.h"

/* The library to which a call returns when it stays on the CPU. */
enum host_kind { HOST_SYSTEM, HOST_WHEEL, HOST_KIND_COUNT };

const struct settings *runtime_settings(void);

/* The value of dispatch.offload for this routine. */
enum offload runtime_offload(enum routine routine);

const struct system_blas *runtime_system_blas(void);

/* The host library's handle; NULL if there is none. */
void *runtime_host_library(enum host_kind host);

/* Runs a valid column-major call on the CPU. Ends the program if there is no library to run it. */
void runtime_run_on_host(enum host_kind host, const struct call *call);

/* A driver does not survive a fork, and may be gone once exit has begun. */
bool runtime_is_forked(void);
bool runtime_is_exiting(void);

#endif
