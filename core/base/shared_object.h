/* Loads a library that the user named or installed. */
#ifndef GPUBLAS_BASE_SHARED_OBJECT_H
#define GPUBLAS_BASE_SHARED_OBJECT_H

/* dlopen, except that a file that was cut short is refused rather than raising SIGBUS. On failure
 * returns NULL, with the cause in *problem until the thread's next call to the loader. */
void *shared_object_open(const char *path, int flags, const char **problem);

#endif
