/* gemm_batch, whose arguments are lists with an item for each group of products. */
#ifndef GPUBLAS_ABI_GROUPS_H
#define GPUBLAS_ABI_GROUPS_H

#include "abi/arguments.h"
#include "binding/binding.h"

/* As a binding's handler, given a reader that has read nothing. If any group is bad, we run none.
 */
function *enter_groups(const struct binding *binding, struct reader *reader);

#endif
