/* The OpenCL drivers that are installed, found as the ICD loaders find them, but not loaded. */
#ifndef GPUBLAS_OPENCL_REGISTRY_H
#define GPUBLAS_OPENCL_REGISTRY_H

enum { DRIVER_LIMIT = 32 };

struct registry {
    char *libraries[DRIVER_LIMIT]; /* as dlopen takes them, each once; never freed */
    int count;
};

/* Takes in what either loader, Khronos's or ocl-icd, would. */
void registry_read(struct registry *registry);

#endif
