/* Makes each call under the rounding MODE, or under MXCSR_MODE, which fegetround does not see. */
#include "driver.h"

#include <fenv.h>

#ifdef MXCSR_MODE
#include <xmmintrin.h>
#elif !defined(MODE)
#define MODE FE_UPWARD
#endif

void make_call(const struct callee *callee, void **arguments, void *result)
{
#ifdef MXCSR_MODE
    _MM_SET_ROUNDING_MODE(MXCSR_MODE);
#else
    fesetround(MODE);
#endif
    callee->call(arguments, result);
    fesetround(FE_TONEAREST);
}
