/* A program's handler for CBLAS's errors. */
#include "driver.h"

#include <stdio.h>
#include <string.h>

void cblas_xerbla(int position, const char *name, const char *format, ...)
{
    (void)format;
    printf(" cblas_xerbla '%s' %d", name, position);
    /* Netlib's gemv would go on, with a flag that it never set. */
    if (strstr(name, "gemv"))
        abandon_call();
}
