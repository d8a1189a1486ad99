/* Discovers a host's conventions by calls that are harmless whatever those are. */
#ifndef GPUBLAS_HOST_PROBE_H
#define GPUBLAS_HOST_PROBE_H

#include "host/library.h"

/* The first time, this calls the library. So it is only for one that is about to be called anyway:
 * its constructors have run, and the first call fixes the width of mkl_rt's integers for all. */
struct conventions host_conventions(struct host *host);

#endif
