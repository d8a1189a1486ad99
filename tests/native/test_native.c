/* The native API's handles, copies and refusals, as gpublas.h promises them.
 * Usage: test_native PLUGIN. */
#include "check/subject.h"
#include "support/unit.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { COUNT = 64 };

static const struct gpublas_scalar one = {1, 0}, two = {2, 0};

/* Each test starts with these holding 0, 1, 2 and so on. */
static struct gpublas_array x, y, z;
static float ramp[COUNT];

static void assert_ramp_times(struct gpublas_queue *queue, struct gpublas_array array, float factor)
{
    float values[COUNT];
    assert_ok(gpublas_download(queue, COUNT, array, values));
    assert_ok(gpublas_queue_finish(queue));
    for (int i = 0; i < COUNT; i++)
        assert_true(values[i] == factor * ramp[i]);
}

static struct gpublas_array array_of(struct gpublas_context *context, enum gpublas_type type)
{
    struct gpublas_array array;
    assert_ok(gpublas_buffer_new(context, type, COUNT, &array));
    assert_true(array.buffer && array.offset == 0 && array.type == type);
    return array;
}

static struct gpublas_context *context_on(const char *device)
{
    struct gpublas_context *context;
    assert_ok(gpublas_context_new(
        &(struct gpublas_context_options){sizeof(struct gpublas_context_options), .device = device},
        &context));
    return context;
}

static int make_arrays(__attribute__((unused)) void **unused)
{
    for (int i = 0; i < COUNT; i++)
        ramp[i] = (float)i;
    struct gpublas_array *const arrays[] = {&x, &y, &z};
    for (int i = 0; i < 3; i++) {
        *arrays[i] = array_of(subject.context, GPUBLAS_F32);
        assert_ok(gpublas_upload(subject.queue, COUNT, ramp, *arrays[i]));
    }
    return gpublas_queue_finish(subject.queue);
}

static int free_arrays(__attribute__((unused)) void **unused)
{
    return gpublas_queue_finish(subject.queue) || gpublas_buffer_free(x.buffer) ||
           gpublas_buffer_free(y.buffer) || gpublas_buffer_free(z.buffer);
}

/* Leaves a known message behind, so that a refusal that sets none shows. */
static const char *stale_message(void)
{
    static char message[512];
    gpublas_device_at(1000, &(struct gpublas_device){.size = sizeof(struct gpublas_device)});
    snprintf(message, sizeof message, "%s", gpublas_last_error());
    return message;
}

static void check_refusal(const char *call, enum gpublas_status status, const char *stale)
{
    const char *message = gpublas_last_error();
    if (status == GPUBLAS_OK || status == GPUBLAS_PENDING || status == GPUBLAS_DEVICE_FAULT)
        fail_msg("%s gave status %d", call, status);
    if (!strchr(message, ' ') || strcmp(message, stale) == 0)
        fail_msg("%s left the message \"%s\"", call, message);
    print_message("%s\n    %s\n", call, message);
    assert_ramp_times(subject.queue, x, 1);
    assert_ramp_times(subject.queue, y, 1);
    assert_ramp_times(subject.queue, z, 1);
}

#define assert_refused(call)                                                                       \
    do {                                                                                           \
        const char *stale = stale_message();                                                       \
        check_refusal(#call, call, stale);                                                         \
    } while (0)

#define Q subject.queue

TEST(the_list_of_devices_ends_with_the_host)
{
    struct gpublas_device device = {.size = sizeof device}, last = {0};
    bool has_subject = false;
    int count = 0;
    for (; gpublas_device_at(count, &device) == GPUBLAS_OK; count++) {
        assert_true(device.id[0] && device.name[0] && device.memory_bytes > 0);
        has_subject |= strcmp(device.id, subject.device.id) == 0;
        last = device;
    }
    assert_true(has_subject && last.has_f64);
    assert_string_equal(last.id, "host");
    assert_int_equal(gpublas_device_at(count, &device), GPUBLAS_UNAVAILABLE);
    assert_refused(gpublas_device_at(-1, &device));
    assert_refused(gpublas_device_at(0, NULL));
    assert_refused(gpublas_device_at(0, &(struct gpublas_device){0}));
}

TEST(a_context_takes_the_best_device_or_the_one_named)
{
    struct gpublas_device best = {.size = sizeof best}, chosen = best;
    struct gpublas_context *context;
    assert_ok(gpublas_device_at(0, &best));
    assert_ok(gpublas_context_new(NULL, &context));
    assert_ok(gpublas_context_device(context, &chosen));
    assert_string_equal(chosen.id, best.id);
    assert_ok(gpublas_context_free(context));

    context = context_on(subject.device.id);
    assert_ok(gpublas_context_device(context, &chosen));
    assert_string_equal(chosen.id, subject.device.id);
    assert_ok(gpublas_context_free(context));

    const struct gpublas_context_options options = {sizeof options, .device = "abacus:3"};
    assert_int_equal(gpublas_context_new(&options, &context), GPUBLAS_UNAVAILABLE);
    assert_non_null(strstr(gpublas_last_error(), "abacus"));
    assert_refused(gpublas_context_new(NULL, NULL));
}

TEST(a_context_outlives_each_of_its_handles)
{
    struct gpublas_context *context = context_on(subject.plugin);
    const struct gpublas_array array = array_of(context, GPUBLAS_F32);
    assert_refused(gpublas_context_free(context));
    assert_ok(gpublas_buffer_free(array.buffer));

    void *pinned;
    assert_ok(gpublas_pinned_new(context, 100, &pinned));
    assert_refused(gpublas_context_free(context));
    assert_ok(gpublas_pinned_free(context, pinned));

    struct gpublas_queue *queue;
    struct gpublas_event *event;
    assert_ok(gpublas_queue_new(context, &queue));
    assert_refused(gpublas_context_free(context));
    assert_ok(gpublas_event_record(queue, &event));
    assert_ok(gpublas_event_sync(event, true));
    assert_ok(gpublas_queue_free(queue));
    assert_refused(gpublas_context_free(context));
    assert_ok(gpublas_event_free(event));
    assert_ok(gpublas_context_free(context));
}

TEST(freeing_null_does_nothing)
{
    assert_ok(gpublas_context_free(NULL));
    assert_ok(gpublas_queue_free(NULL));
    assert_ok(gpublas_event_free(NULL));
    assert_ok(gpublas_buffer_free(NULL));
    assert_ok(gpublas_pinned_free(subject.context, NULL));
}

/* The mock runs nothing until it must, so there a missing dependency always shows. */
TEST(an_event_orders_two_queues)
{
    struct gpublas_queue *second;
    struct gpublas_event *event;
    assert_ok(gpublas_queue_new(subject.context, &second));
    for (int i = 0; i < 50; i++)
        assert_ok(gpublas_axpy(Q, COUNT, one, x, 1, y, 1));
    assert_ok(gpublas_event_record(Q, &event));
    assert_ok(gpublas_queue_wait(second, event));
    assert_ok(gpublas_axpy(second, COUNT, two, y, 1, z, 1));
    assert_ramp_times(second, z, 103);
    assert_ok(gpublas_event_sync(event, true));
    assert_ok(gpublas_event_sync(event, false));
    assert_ok(gpublas_event_free(event));
    assert_ok(gpublas_queue_free(second));
}

TEST(polling_an_event_sees_a_pinned_copy_end)
{
    void *memory;
    struct gpublas_event *event;
    assert_ok(gpublas_pinned_new(subject.context, sizeof ramp, &memory));
    assert_refused(gpublas_pinned_free(subject.context, ramp));
    float *pinned = memset(memory, 0, sizeof ramp);
    pinned[1] = 100;
    assert_ok(gpublas_upload(Q, 2, pinned + 1, gpublas_at(x, 5)));
    assert_ok(gpublas_scal(Q, COUNT, two, x, 1));
    assert_ok(gpublas_download(Q, 4, gpublas_at(x, 4), pinned + 10));
    assert_ok(gpublas_event_record(Q, &event));
    enum gpublas_status status;
    while ((status = gpublas_event_sync(event, false)) == GPUBLAS_PENDING)
        sched_yield();
    assert_ok(status);
    assert_memory_equal(pinned + 9, ((float[]){0, 8, 200, 0, 14, 0}), 6 * sizeof *pinned);
    assert_ok(gpublas_event_free(event));
    assert_ok(gpublas_pinned_free(subject.context, memory));
}

TEST(freeing_a_queue_finishes_its_work)
{
    struct gpublas_queue *queue;
    float values[COUNT] = {0};
    assert_ok(gpublas_queue_new(subject.context, &queue));
    assert_ok(gpublas_download(queue, COUNT, x, values));
    assert_ok(gpublas_queue_free(queue));
    assert_memory_equal(values, ramp, sizeof ramp);
}

/* Several reductions are in the queue at once, and each needs working memory of its own. */
TEST(results_on_the_device_feed_later_calls)
{
    float sum = 0;
    for (int i = 0; i < COUNT; i++)
        assert_ok(gpublas_asum(Q, i + 1, x, 1, gpublas_to_device(gpublas_at(y, i))));
    assert_ok(gpublas_asum(Q, COUNT, y, 1, gpublas_to_host(GPUBLAS_F32, &sum)));
    assert_int_equal((int)sum, (COUNT - 1) * COUNT * (COUNT + 1) / 6);
}

static void *double_in_own_queue(void *array)
{
    struct gpublas_queue *queue;
    int failed = gpublas_queue_new(subject.context, &queue);
    for (int i = 0; i < 10 && !failed; i++)
        failed = gpublas_scal(queue, COUNT, two, *(struct gpublas_array *)array, 1);
    return failed || gpublas_queue_free(queue) ? array : NULL;
}

TEST(threads_share_a_context)
{
    struct gpublas_array arrays[] = {x, y, z};
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, double_in_own_queue, &arrays[i]), 0);
    for (int i = 0; i < 3; i++) {
        void *failed;
        pthread_join(threads[i], &failed);
        assert_null(failed);
    }
    for (int i = 0; i < 3; i++)
        assert_ramp_times(Q, arrays[i], 1024);
}

TEST(flags_ignore_case)
{
    assert_ok(gpublas_omatcopy(Q, 'n', 8, 8, two, x, 8, y, 8));
    assert_ok(gpublas_trmm(Q, 'l', 'u', 'c', 'u', 1, COUNT, two, x, 1, y, 1));
    assert_ramp_times(Q, y, 4);
}

/* On the host the memory is only reserved, and a device must have room to spare. */
TEST(offsets_pass_2_to_the_32_bytes_and_2_to_the_31_elements)
{
    const int64_t far = (INT64_C(1) << 31) + 8, count = far + COUNT;
    const size_t bytes = count * sizeof(float);
    struct gpublas_array big;
    void *reserved = NULL;
    if (subject_is("host")) {
        reserved = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        assert_ok(gpublas_buffer_import(subject.context, reserved, GPUBLAS_F32, count, &big));
    } else if (subject_is("mock") || subject.device.memory_bytes < 4 * bytes ||
               gpublas_buffer_new(subject.context, GPUBLAS_F32, count, &big) != GPUBLAS_OK) {
        skip();
        return;
    }
    float dot = 0;
    assert_ok(gpublas_upload(Q, COUNT, ramp, big));
    assert_ok(gpublas_copy(Q, COUNT, x, 1, gpublas_at(big, far), 1));
    assert_ok(gpublas_scal(Q, COUNT, two, gpublas_at(big, far), 1));
    assert_ramp_times(Q, gpublas_at(big, far), 2);
    /* The host BLAS has no integers for such a stride. */
    if (!reserved) {
        assert_ok(gpublas_gemv(Q, 'N', COUNT, 2, one, big, far, gpublas_at(x, 1), 1, one, y, 1));
        assert_ramp_times(Q, y, 6);
        assert_ok(gpublas_gemm(Q, 'N', 'N', COUNT, 1, 2, one, big, far, x, 2, one, z, COUNT));
        assert_ramp_times(Q, z, 3);
        assert_ok(
            gpublas_dot(Q, 2, gpublas_at(big, 3), far, x, -1, gpublas_to_host(GPUBLAS_F32, &dot)));
        assert_true(dot == 3);
    }
    assert_ok(gpublas_buffer_free(big.buffer));
    if (reserved)
        munmap(reserved, bytes);
}

TEST(the_host_imports_ordinary_pointers)
{
    struct gpublas_context *host = context_on("host");
    struct gpublas_queue *queue;
    struct gpublas_array array;
    double values[] = {1, 2, 3};
    assert_ok(gpublas_queue_new(host, &queue));
    assert_refused(gpublas_buffer_import(host, NULL, GPUBLAS_F64, 2, &array));
    assert_ok(gpublas_buffer_import(host, values, GPUBLAS_F64, 2, &array));
    assert_refused(gpublas_scal(queue, 3, two, array, 1));
    assert_ok(gpublas_scal(queue, 2, two, array, 1));
    assert_ok(gpublas_queue_free(queue));
    assert_ok(gpublas_buffer_free(array.buffer));
    assert_ok(gpublas_context_free(host));
    assert_memory_equal(values, ((double[]){2, 4, 3}), sizeof values);
}

TEST(bad_flags_and_sizes_are_refused)
{
    assert_refused(gpublas_gemm(Q, 'X', 'N', 2, 2, 2, one, x, 2, y, 2, two, z, 2));
    assert_refused(gpublas_gemm(Q, 'N', 'R', 2, 2, 2, one, x, 2, y, 2, two, z, 2));
    assert_refused(gpublas_gemm(Q, 'N', 'N', 2, 2, -1, one, x, 2, y, 2, two, z, 2));
    assert_refused(gpublas_gemm(Q, 'N', 'N', 3, 2, 2, one, x, 2, y, 2, two, z, 3));
    assert_refused(gpublas_gemmtr(Q, 'G', 'N', 'N', 2, 2, one, x, 2, y, 2, two, z, 2));
    assert_refused(gpublas_trsm(Q, 0, 'U', 'N', 'U', 2, 2, two, x, 2, z, 2));
    assert_refused(gpublas_trmv(Q, 'U', 'N', '?', 2, x, 2, z, 1));
    assert_refused(gpublas_gemv(Q, 'N', 2, 2, one, x, 2, y, 0, two, z, 1));
    assert_refused(gpublas_gbmv(Q, 'N', 4, 4, 1, 1, one, x, 2, y, 1, two, z, 1));
    assert_refused(gpublas_tbsv(Q, 'U', 'N', 'U', 4, -1, x, 2, z, 1));
    assert_refused(gpublas_omatcopy(Q, 'T', 2, 4, two, x, 2, z, 3));
    assert_refused(
        gpublas_gemm_batch_strided(Q, 'N', 'N', 2, 2, 2, one, x, 2, 4, y, 2, 4, two, z, 2, 3, 2));
    assert_refused(
        gpublas_gemm_batch_strided(Q, 'N', 'N', 2, 2, 2, one, x, 2, 4, y, 2, 4, two, z, 2, 4, -1));
    assert_refused(
        gpublas_gemm_batch(Q, 'X', 'N', 2, 2, 2, one, NULL, 2, NULL, 2, two, NULL, 2, 0));
    assert_refused(gpublas_upload(Q, -1, ramp, z));
}

TEST(null_arguments_are_refused)
{
    const struct gpublas_array none = {NULL, 0, GPUBLAS_F32};
    assert_refused(gpublas_scal(NULL, 4, two, z, 1));
    assert_refused(gpublas_axpy(Q, 4, two, none, 1, z, 1));
    assert_refused(gpublas_rotm(Q, 4, y, 1, z, 1, NULL));
    assert_refused(gpublas_nrm2(Q, 4, x, 1, gpublas_to_host(GPUBLAS_F32, NULL)));
    assert_refused(gpublas_gemm_batch(Q, 'N', 'N', 2, 2, 2, one, &x, 2, NULL, 2, two, &z, 2, 1));
    assert_refused(gpublas_upload(Q, 4, NULL, z));
    assert_refused(gpublas_download(Q, 4, z, NULL));
    assert_refused(gpublas_queue_new(subject.context, NULL));
    assert_refused(gpublas_queue_finish(NULL));
    assert_refused(gpublas_queue_wait(Q, NULL));
    assert_refused(gpublas_event_record(Q, NULL));
    assert_refused(gpublas_event_sync(NULL, true));
    assert_refused(gpublas_buffer_new(NULL, GPUBLAS_F32, 1, &(struct gpublas_array){0}));
    assert_refused(gpublas_pinned_new(subject.context, 1, NULL));
}

TEST(one_element_outside_a_buffer_is_refused)
{
    float untouched[COUNT] = {0};
    const struct gpublas_array before = gpublas_at(z, -1), second = gpublas_at(z, 1);
    assert_refused(gpublas_scal(Q, COUNT + 1, two, z, 1));
    assert_refused(gpublas_scal(Q, 1, two, before, 1));
    assert_refused(gpublas_axpy(Q, 22, one, x, 1, second, -3));
    assert_refused(gpublas_swap(Q, 33, x, 2, z, 1));
    assert_refused(gpublas_asum(Q, 4, x, 1, gpublas_to_device(gpublas_at(z, COUNT))));
    assert_refused(gpublas_gemv(Q, 'T', 8, 8, one, gpublas_at(x, 1), 8, y, 1, two, z, 1));
    assert_refused(gpublas_spr(Q, 'L', 10, 1, x, 1, gpublas_at(z, COUNT - 54)));
    assert_refused(gpublas_tbmv(Q, 'U', 'N', 'N', 32, 1, gpublas_at(x, 1), 2, z, 1));
    assert_refused(gpublas_syrk(Q, 'U', 'N', 8, 8, one, x, 8, two, second, 8));
    assert_refused(gpublas_gemm_batch_strided(Q, 'N', 'N', 2, 2, 2, one, x, 2, 0, y, 2, 0, two,
                                              second, 2, 4, 16));
    /* The first product is good, and must not run either. */
    const struct gpublas_array inputs[] = {x, y}, outputs[] = {z, gpublas_at(z, COUNT - 3)};
    assert_refused(
        gpublas_gemm_batch(Q, 'N', 'N', 2, 2, 2, one, inputs, 2, inputs, 2, two, outputs, 2, 2));
    assert_refused(gpublas_upload(Q, COUNT, untouched, second));
    assert_refused(gpublas_download(Q, COUNT, second, untouched));
    assert_memory_equal(untouched, (float[COUNT]){0}, sizeof untouched);
}

/* In 64-bit arithmetic, most of these would wrap round to a place inside the buffer. */
TEST(sizes_that_overflow_are_refused)
{
    const int64_t half = INT64_C(1) << 32, quarter = INT64_C(1) << 62;
    struct gpublas_array array;
    void *pinned;
    assert_refused(gpublas_scal(Q, 5, two, z, quarter));
    assert_refused(gpublas_scal(Q, half + 1, two, z, half));
    assert_refused(gpublas_scal(Q, 1, two, gpublas_at(z, quarter), 1));
    assert_refused(gpublas_scal(Q, 2, two, gpublas_at(z, INT64_MAX), 1));
    assert_refused(gpublas_axpy(Q, 3, two, x, INT64_MIN, z, 1));
    assert_refused(gpublas_ger(Q, 2, 5, two, x, 1, y, 1, z, quarter));
    assert_refused(
        gpublas_gemm(Q, 'N', 'N', half, half, half, one, x, half, y, half, two, z, half));
    assert_refused(gpublas_gbmv(Q, 'N', 2, 2, INT64_MAX, INT64_MAX, one, x, 4, y, 1, two, z, 1));
    assert_refused(gpublas_tpmv(Q, 'U', 'N', 'N', INT64_MAX, x, z, 1));
    assert_refused(gpublas_gemm_batch_strided(Q, 'N', 'N', 2, 2, 2, one, x, 2, 0, y, 2, 0, two, z,
                                              2, quarter, 5));
    assert_refused(gpublas_upload(Q, quarter + 1, ramp, z));
    assert_refused(gpublas_buffer_new(subject.context, GPUBLAS_F32, quarter + 1, &array));
    assert_refused(gpublas_buffer_new(subject.context, GPUBLAS_F32, -1, &array));
    assert_refused(gpublas_pinned_new(subject.context, SIZE_MAX, &pinned));
}

TEST(wrong_types_are_refused)
{
    const struct gpublas_array f64 = array_of(subject.context, GPUBLAS_F64);
    const struct gpublas_array c32 = array_of(subject.context, GPUBLAS_C32);
    const struct gpublas_array f16 = array_of(subject.context, GPUBLAS_F16);
    const struct gpublas_array bf16 = array_of(subject.context, GPUBLAS_BF16);
    const struct gpublas_array i64 = array_of(subject.context, GPUBLAS_I64);
    const struct gpublas_array no_type = {z.buffer, 0, (enum gpublas_type)99};
    assert_refused(gpublas_axpy(Q, 4, one, f64, 1, z, 1));
    assert_refused(gpublas_axpy(Q, 4, one, f16, 1, z, 1));
    assert_refused(gpublas_scal(Q, 4, two, i64, 1));
    assert_refused(gpublas_scal(Q, 4, two, no_type, 1));
    assert_refused(gpublas_gemm(Q, 'N', 'N', 2, 2, 2, one, f16, 2, bf16, 2, two, z, 2));
    assert_refused(gpublas_gemm(Q, 'N', 'N', 2, 2, 2, one, x, 2, y, 2, two, f16, 2));
    assert_refused(gpublas_trsv(Q, 'U', 'N', 'U', 2, f16, 2, gpublas_at(f16, 8), 1));
    assert_refused(gpublas_herk(Q, 'U', 'T', 2, 2, 1, c32, 2, 1, gpublas_at(c32, 8), 2));
    assert_refused(gpublas_nrm2(Q, 4, c32, 1, gpublas_to_device(gpublas_at(c32, 8))));
    assert_refused(gpublas_iamax(Q, 4, x, 1, gpublas_to_device(z)));
    assert_refused(gpublas_dot(Q, 4, f64, 1, f64, 1, gpublas_to_device(z)));
    assert_refused(gpublas_sdsdot(Q, 4, one, f64, 1, f64, 1, gpublas_to_device(f64)));
    assert_refused(
        gpublas_buffer_new(subject.context, no_type.type, 1, &(struct gpublas_array){0}));
    struct gpublas_buffer *const buffers[] = {f64.buffer, c32.buffer, f16.buffer, bf16.buffer,
                                              i64.buffer};
    for (int i = 0; i < 5; i++)
        assert_ok(gpublas_buffer_free(buffers[i]));
}

TEST(handles_of_another_context_are_refused)
{
    struct gpublas_context *other = context_on(subject.plugin);
    const struct gpublas_array foreign = array_of(other, GPUBLAS_F32);
    struct gpublas_queue *queue;
    struct gpublas_event *event;
    assert_ok(gpublas_queue_new(other, &queue));
    assert_ok(gpublas_event_record(queue, &event));
    assert_refused(gpublas_copy(Q, 4, foreign, 1, z, 1));
    assert_refused(gpublas_scal(queue, 4, two, z, 1));
    assert_refused(gpublas_asum(Q, 4, x, 1, gpublas_to_device(foreign)));
    assert_refused(gpublas_upload(queue, 4, ramp + 1, z));
    assert_refused(gpublas_queue_wait(Q, event));
    assert_ok(gpublas_event_free(event));
    assert_ok(gpublas_queue_free(queue));
    assert_ok(gpublas_buffer_free(foreign.buffer));
    assert_ok(gpublas_context_free(other));
}

#define WITH_ARRAYS(test) cmocka_unit_test_setup_teardown(test, make_arrays, free_arrays)

int main(int argc, char **argv)
{
    if (argc != 2)
        return EXIT_FAILURE;
    subject_open(argv[1]);
    const struct CMUnitTest tests[] = {
        WITH_ARRAYS(the_list_of_devices_ends_with_the_host),
        WITH_ARRAYS(a_context_takes_the_best_device_or_the_one_named),
        WITH_ARRAYS(a_context_outlives_each_of_its_handles),
        WITH_ARRAYS(freeing_null_does_nothing),
        WITH_ARRAYS(an_event_orders_two_queues),
        WITH_ARRAYS(polling_an_event_sees_a_pinned_copy_end),
        WITH_ARRAYS(freeing_a_queue_finishes_its_work),
        WITH_ARRAYS(results_on_the_device_feed_later_calls),
        WITH_ARRAYS(threads_share_a_context),
        WITH_ARRAYS(flags_ignore_case),
        WITH_ARRAYS(offsets_pass_2_to_the_32_bytes_and_2_to_the_31_elements),
        WITH_ARRAYS(the_host_imports_ordinary_pointers),
        WITH_ARRAYS(bad_flags_and_sizes_are_refused),
        WITH_ARRAYS(null_arguments_are_refused),
        WITH_ARRAYS(one_element_outside_a_buffer_is_refused),
        WITH_ARRAYS(sizes_that_overflow_are_refused),
        WITH_ARRAYS(wrong_types_are_refused),
        WITH_ARRAYS(handles_of_another_context_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) || !subject_close();
}
