/* Finds standard error in a program that may have closed, reused or captured descriptor 2. */
#ifndef GPUBLAS_BASE_STANDARD_ERROR_H
#define GPUBLAS_BASE_STANDARD_ERROR_H

/* The descriptor of what was standard error when gpublas was loaded: 2, or the copy that a program
 * keeps while it captures 2, as Jupyter's kernel does. -1 if there is neither. gpublas keeps no
 * copy itself, which would hold a daemon's pipe open. */
int standard_error_original(void);

/* 2 if that is the original or its capture. Otherwise it may be the program's data, so -1. */
int standard_error_current(void);

#endif
