/* Routines of our own, in place of a host's that give wrong numbers for ordinary input. */
#ifndef GPUBLAS_HOST_FAULTS_H
#define GPUBLAS_HOST_FAULTS_H

#include "host/library.h"

/* The host itself, which has 32-bit integers, unless a trial shows a routine to be wrong. Then it
 * is a copy that has our routine, and is never freed. */
struct host *host_without_faults(struct host *host);

#endif
