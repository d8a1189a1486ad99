/* What becomes of a call through a binding. */
#ifndef GPUBLAS_ABI_ENTRY_H
#define GPUBLAS_ABI_ENTRY_H

#include "binding/binding.h"

/* How the binding's callers pass their arguments. It may probe their library. */
struct conventions conventions_of_callers(const struct binding *binding);

/* Below this volume, the settings leave a call to the host's own routine. */
int64_t unrouted_volume(const struct routine_traits *routine);

/* Reads, routes and runs any call. One that breaks the reference's rules goes to the binding's
 * target, which may accept it, or else is reported. */
binding_handler enter;

/* In screen.c. The handler for a binding that has a target, and lets small calls pass. */
binding_handler *screen_for(struct symbol symbol);

#endif
