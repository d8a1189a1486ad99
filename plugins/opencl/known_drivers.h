/* What is known of an OpenCL driver without loading it. */
#ifndef GPUBLAS_OPENCL_KNOWN_DRIVERS_H
#define GPUBLAS_OPENCL_KNOWN_DRIVERS_H

/* Why this library can offer no GPU here; NULL if it may, as any unknown one may. */
const char *why_no_gpu(const char *library);

#endif
