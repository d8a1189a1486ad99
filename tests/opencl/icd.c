/* A driver with one GPU, which can be listed but not used. It says on standard error when it is
 * loaded, and goes by the name of its file. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

static const char *name = "";
static const struct _cl_icd_dispatch dispatch;
static const struct _cl_icd_dispatch *platform = &dispatch, *gpu = &dispatch;

__attribute__((constructor)) static void announce(void)
{
    Dl_info self;
    if (dladdr(&dispatch, &self))
        name = basename(self.dli_fname);
    fprintf(stderr, "loaded %s\n", name);
}

static cl_int answer(const void *answer, size_t size, void *value, size_t *size_ret)
{
    if (value)
        memcpy(value, answer, size);
    if (size_ret)
        *size_ret = size;
    return CL_SUCCESS;
}

static cl_int list_one(void *object, void *list, cl_uint *count)
{
    if (count)
        *count = 1;
    return answer(&object, sizeof object, list, NULL);
}

static cl_int list_platforms(cl_uint room, cl_platform_id *list, cl_uint *count)
{
    (void)room;
    return list_one(&platform, list, count);
}

static cl_int describe_platform(cl_platform_id id, cl_platform_info query, size_t room, void *value,
                                size_t *size_ret)
{
    (void)id, (void)query, (void)room;
    return answer("cl_khr_icd", sizeof "cl_khr_icd", value, size_ret);
}

static cl_int list_devices(cl_platform_id id, cl_device_type type, cl_uint room, cl_device_id *list,
                           cl_uint *count)
{
    (void)id, (void)room;
    return type & CL_DEVICE_TYPE_GPU ? list_one(&gpu, list, count) : CL_DEVICE_NOT_FOUND;
}

static cl_int describe_device(cl_device_id id, cl_device_info query, size_t room, void *value,
                              size_t *size_ret)
{
    (void)id;
    if (query == CL_DEVICE_NAME)
        return answer(name, strlen(name) + 1, value, size_ret);
    memset(value, 0, room);
    return CL_SUCCESS;
}

static cl_context refuse_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *),
                                 void *user_data, cl_int *error)
{
    (void)properties, (void)count, (void)devices, (void)notify, (void)user_data;
    *error = CL_DEVICE_NOT_AVAILABLE;
    return NULL;
}

static const struct _cl_icd_dispatch dispatch = {.clGetPlatformInfo = describe_platform,
                                                 .clGetDeviceIDs = list_devices,
                                                 .clGetDeviceInfo = describe_device,
                                                 .clCreateContext = refuse_context};

EXPORT void *clGetExtensionFunctionAddress(const char *func_name)
{
    return strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0 ? (void *)list_platforms
           : strcmp(func_name, "clGetPlatformInfo") == 0    ? (void *)describe_platform
                                                            : NULL;
}
