/* A task's arrays, where the host's libraries can reach them. Those that are on a device, or of a
 * type that BLAS lacks, go through a copy. */
#ifndef GPUBLAS_NATIVE_HOST_ARRAY_H
#define GPUBLAS_NATIVE_HOST_ARRAY_H

#include "native/request.h"

struct host_array {
    const struct gpublas_view *view;
    const struct gpublas_array *array;
    int64_t extent;
    char *stored; /* the array's elements, or a copy of them */
    bool is_copy, is_output;
    void *widened; /* the same again, in f32 for halves and in f64 for i8 and i32 */
};

/* `view` is a task's, and is not empty. */
struct host_array host_array_of(const struct gpublas_view *view, int64_t batch, bool is_output);
enum gpublas_status host_array_fetch(struct gpublas_queue *queue, struct host_array *operand);
void host_arrays_free(const struct host_array *operands, int count);

/* A task's call, on its fetched operands. Its other arrays become NULL. */
struct call call_on_host_arrays(struct call call, const struct host_array *operands, int count);

/* These two only queue their copies. Just the view's own elements go back, since other queues may
 * be at work between them. `op` gives the batch, and the scalars of an i8 product. */
enum gpublas_status host_array_give_back(struct gpublas_queue *queue,
                                         const struct host_array *operand,
                                         const struct gpublas_op *op);
enum gpublas_status result_deliver(struct gpublas_queue *queue, const struct gpublas_result *result,
                                   union result *value);

#endif
