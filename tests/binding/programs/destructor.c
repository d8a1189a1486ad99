/* Works as it is unloaded, or at exit. */
#include "work.h"

__attribute__((destructor)) static void work_at_unloading(void) { work(); }
