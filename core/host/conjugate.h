/* Carries out the conjugations that a row-major call asks for, around the host's routine. */
#ifndef GPUBLAS_HOST_CONJUGATE_H
#define GPUBLAS_HOST_CONJUGATE_H

#include "host/library.h"
#include "op/call.h"

void forward_conjugated(function *routine, const struct conventions *conventions,
                        const struct call *call);

#endif
