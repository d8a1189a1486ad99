/* A vendor's driver, opened at run time so that the plugin loads where there is none. The vendor's
 * own driver.h defines DRIVER_FUNCTIONS and CUresult, and then includes this. */
#ifndef GPUBLAS_CUDA_HIP_DRIVER_H
#define GPUBLAS_CUDA_HIP_DRIVER_H

#include "common/failure.h"

#include <stdbool.h>

#define NAME_OF(name) #name
#define EXPANDED_NAME(name) NAME_OF(name)

#define DRIVER_POINTER(name) __typeof__(name) *(name);
extern struct driver {
    DRIVER_FUNCTIONS(DRIVER_POINTER)
} driver;

/* Once the driver has started: a hash of all that makes a kernel's code, but for the chip. */
extern uint64_t driver_key;

/* Whether CUDA's driver has been told to take only PTX, and no machine code. */
bool driver_forces_ptx(void);

/* Calls driver_load the first time, and repeats its failure ever after. */
enum gpublas_status driver_start(void);

/* Fills in `driver`. If a function is missing, dlerror names it. */
bool driver_bind(void *library);

/* For a driver that has failed to start: gives back its address space, if the kernel has no `node`
 * for it to reach a GPU through. With one, it may have started threads, and must stay. */
void driver_unload_without(void *library, const char *node);

/* Each vendor defines these. */

/* Opens, binds and initialises the driver. A failure gives its remedy. */
enum gpublas_status driver_load(void);
enum gpublas_status driver_status(CUresult result, const char *function);

#endif
