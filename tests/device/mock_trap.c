/* The mock reads its variables at every operation. */
#include "device/trap.h"

#include <stdlib.h>

void trap_set(void)
{
    setenv("MOCK_FAIL_HOW", "2", true);
    setenv("MOCK_FAIL_AT", "1e15", true);
}

bool trap_spring(void) { return setenv("MOCK_FAIL_AT", "1", true) == 0; }
