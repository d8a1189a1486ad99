/* The terms on which a binding takes a call. */
#ifndef GPUBLAS_ABI_ADMISSION_H
#define GPUBLAS_ABI_ADMISSION_H

#include "binding/binding.h"

/* How the binding's callers pass their arguments. It may probe their library. */
struct conventions conventions_of_callers(const struct binding *binding);

/* Below this volume, the settings leave a call to the host's own routine. */
int64_t unrouted_volume(const struct routine_traits *routine);

/* Whether the settings and its size let this valid call go to the host unseen. */
bool passes_unseen(const struct binding *binding, const struct call *call);

/* Whether the host takes the call as it is, if the binding has a target; otherwise whether the call
 * has a meaning, once its empty matrices are forgiven. */
bool accept_call(const struct binding *binding, struct call *call);

#endif
