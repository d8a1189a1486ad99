/* The devices of all platforms in one list, with GPUs first.
 *
 * Asking the ICD loader for platforms loads every driver, and a CPU's brings LLVM, threads and
 * hundreds of MiB of address space. So while CPUs are excluded, the plugin itself opens the drivers
 * that may have a GPU. Each of the others holds a place at the end of the list, unloaded. */
#ifndef GPUBLAS_OPENCL_DEVICE_LIST_H
#define GPUBLAS_OPENCL_DEVICE_LIST_H

#include "opencl/api.h"

enum { DEVICE_LIMIT = 64 };

/* Whether an unloaded driver holds this place. If so, describes it as a CPU that can do nothing. */
bool device_list_describe_unloaded(int index, struct gpublas_device_info *info);

/* For such a place, this loads all the drivers, and their devices take over those places. */
enum gpublas_status device_list_at(int index, cl_device_id *id);

#endif
