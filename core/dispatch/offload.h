/* Gives each device of a route its work on a call, and gathers how they fared. */
#ifndef GPUBLAS_DISPATCH_OFFLOAD_H
#define GPUBLAS_DISPATCH_OFFLOAD_H

#include "dispatch/route.h"

/* The answer is right whatever the devices do. If the host had to step in, the route says so
 * afterwards. Returns false if a driver's call is left whole for the host to make. */
bool offload_run(const struct call *call, struct host *host, struct route *route);

#endif
