/* The program's calls of dlopen and dlsym go through the gate too. Both depend on who calls them,
 * so the gate jumps to the real one wherever it can. */
#ifndef GPUBLAS_BINDING_LOADER_CALLS_H
#define GPUBLAS_BINDING_LOADER_CALLS_H

#include "binding/binding.h"

/* NULL for any other name. */
binding_handler *loader_call_handler(const char *name);

#endif
