/* A program's handler for the errors of Fortran routines. With LONGJMP it leaves as R's does. */
#include "driver.h"

#include <stdio.h>

void xerbla_(const char *name, const int *position, size_t length)
{
    /* Libraries written in C pass the length as an int, and some count the terminator. */
    printf(" xerbla '%.*s' %d", (int)length, name, *position);
#ifdef LONGJMP
    abandon_call();
#endif
}
