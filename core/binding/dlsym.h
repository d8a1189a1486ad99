/* What dlsym finds for our names. It depends on who calls it, so the gate jumps to the real one
 * wherever it can. */
#ifndef GPUBLAS_BINDING_DLSYM_H
#define GPUBLAS_BINDING_DLSYM_H

#include "binding/binding.h"

#include <dlfcn.h>

static inline bool is_pseudo_handle(const void *handle)
{
    return handle == RTLD_DEFAULT || handle == RTLD_NEXT;
}

/* For a binding whose target is the real dlsym. */
binding_handler dlsym_answer;

#endif
