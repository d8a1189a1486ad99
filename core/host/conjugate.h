/* Carries out the conjugations that a row-major call asks for, around the host's routine. */
#ifndef GPUBLAS_HOST_CONJUGATE_H
#define GPUBLAS_HOST_CONJUGATE_H

#include "host/frame.h"

void forward_conjugated(function *entry, struct calling calling, const struct call *call);

#endif
