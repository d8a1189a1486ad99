/* What becomes of a call through a binding. */
#ifndef GPUBLAS_ABI_ENTRY_H
#define GPUBLAS_ABI_ENTRY_H

#include "binding/binding.h"

/* Reads, routes and runs any call. One that breaks the reference's rules goes to the binding's
 * target, which may accept it, or else is reported. */
binding_handler enter;

#endif
