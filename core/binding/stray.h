/* Calls that reach one of our exported routines although we watch the loader. They come through a
 * reference that could not be rebound in time: its object has no _init, or its function was loaded
 * after it. */
#ifndef GPUBLAS_BINDING_STRAY_H
#define GPUBLAS_BINDING_STRAY_H

#include "binding/binding.h"

binding_handler stray_call;

#endif
