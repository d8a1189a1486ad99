/* What becomes of a call through a binding. */
#ifndef GPUBLAS_ABI_ENTRY_H
#define GPUBLAS_ABI_ENTRY_H

#include "binding/binding.h"

/* Reads, routes and runs any call. One that breaks the reference's rules goes to the binding's
 * target, which may accept it, or else is reported. */
binding_handler enter;

/* How the binding's callers pass their arguments. It may probe their library. */
struct conventions conventions_of_callers(const struct binding *binding);

/* Whether the settings and its size let this valid call go to the host unseen. */
bool passes_unseen(const struct binding *binding, const struct call *call);

/* Whether the host takes the call as it is, if the binding has a target; otherwise whether the call
 * has a meaning, once its empty matrices are forgiven. */
bool accept_call(const struct binding *binding, struct call *call);

#endif
