/* The native API working in a program's own OpenCL context, queue and buffer. */
#include "check/subject.h"
#include "support/unit.h"

#include <CL/cl.h>
#include <string.h>

enum { COUNT = 4, MOST = 16 };

/* The device that the plugin chose, by its name. */
static cl_device_id subject_device(void)
{
    cl_platform_id platforms[MOST];
    cl_uint platform_count = 0;
    clGetPlatformIDs(MOST, platforms, &platform_count);
    for (cl_uint i = 0; i < platform_count && i < MOST; i++) {
        cl_device_id devices[MOST];
        cl_uint count = 0;
        clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MOST, devices, &count);
        for (cl_uint j = 0; j < count && j < MOST; j++) {
            char name[512] = "";
            clGetDeviceInfo(devices[j], CL_DEVICE_NAME, sizeof name, name, NULL);
            if (strncmp(name, subject.device.name, sizeof subject.device.name - 1) == 0)
                return devices[j];
        }
    }
    fail_msg("no OpenCL device is named %s", subject.device.name);
    return NULL;
}

static struct {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_mem buffer;
} own;

static struct gpublas_context *context;

static int import_context(__attribute__((unused)) void **unused)
{
    own.device = subject_device();
    own.context = clCreateContext(NULL, 1, &own.device, NULL, NULL, NULL);
    own.queue = clCreateCommandQueue(own.context, own.device, 0, NULL);
    own.buffer = clCreateBuffer(own.context, CL_MEM_READ_WRITE, COUNT * sizeof(float), NULL, NULL);
    const struct gpublas_context_options options = {sizeof options, "opencl",
                                                    .native_context = own.context};
    assert_ok(gpublas_context_new(&options, &context));
    return 0;
}

/* The program's objects are still its own to release. */
static int release_context(__attribute__((unused)) void **unused)
{
    return gpublas_context_free(context) || clReleaseMemObject(own.buffer) ||
           clReleaseCommandQueue(own.queue) || clReleaseContext(own.context);
}

static void assert_own_buffer_holds(const float expected[COUNT])
{
    float values[COUNT];
    assert_int_equal(
        clEnqueueReadBuffer(own.queue, own.buffer, true, 0, sizeof values, values, 0, NULL, NULL),
        CL_SUCCESS);
    assert_memory_equal(values, expected, sizeof values);
}

TEST(calls_take_their_turn_in_the_programs_queue)
{
    static const float values[COUNT] = {1, 2, 3, 4}, expected[COUNT] = {1, 2, 13, 24};
    struct gpublas_queue *queue;
    struct gpublas_array array;
    assert_ok(gpublas_queue_import(context, own.queue, &queue));
    assert_ok(gpublas_buffer_import(context, own.buffer, GPUBLAS_F32, COUNT, &array));
    clEnqueueWriteBuffer(own.queue, own.buffer, false, 0, sizeof values, values, 0, NULL, NULL);
    assert_ok(gpublas_axpy(queue, 2, gpublas_real(10), array, 1, gpublas_at(array, 2), 1));
    assert_own_buffer_holds(expected);
    assert_ok(gpublas_queue_free(queue));
    assert_ok(gpublas_buffer_free(array.buffer));
    assert_own_buffer_holds(expected);
}

TEST(objects_that_do_not_fit_are_refused)
{
    struct gpublas_queue *queue;
    struct gpublas_array array;
    assert_int_equal(gpublas_buffer_import(context, own.buffer, GPUBLAS_F32, COUNT + 1, &array),
                     GPUBLAS_BAD_ARGUMENT);
    assert_int_equal(gpublas_buffer_import(subject.context, own.buffer, GPUBLAS_F32, COUNT, &array),
                     GPUBLAS_BAD_ARGUMENT);
    assert_int_equal(gpublas_queue_import(subject.context, own.queue, &queue),
                     GPUBLAS_BAD_ARGUMENT);
    cl_command_queue unordered =
        clCreateCommandQueue(own.context, own.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    if (unordered) {
        assert_int_equal(gpublas_queue_import(context, unordered, &queue), GPUBLAS_BAD_ARGUMENT);
        clReleaseCommandQueue(unordered);
    }
}

int main(void)
{
    subject_open("opencl");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(calls_take_their_turn_in_the_programs_queue, import_context,
                                        release_context),
        cmocka_unit_test_setup_teardown(objects_that_do_not_fit_are_refused, import_context,
                                        release_context),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) || !subject_close();
}
