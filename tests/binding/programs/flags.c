/* Prints the floating-point flags that each call raises, and those that it clears. */
#include "driver.h"

#include <fenv.h>
#include <stdio.h>

void make_call(const struct callee *callee, void **arguments, void *result)
{
    feclearexcept(FE_ALL_EXCEPT);
    callee->call(arguments, result);
    const int raised = fetestexcept(FE_ALL_EXCEPT);
    feraiseexcept(FE_ALL_EXCEPT);
    callee->call(arguments, result);
    printf(" raised %d, cleared %d", raised, FE_ALL_EXCEPT & ~fetestexcept(FE_ALL_EXCEPT));
}
