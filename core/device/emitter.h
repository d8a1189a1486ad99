/* Takes the primitives of an operation, one by one, and asks a device about them or queues them. A
 * dry run emits the same ones as the real run, and so uses scratch in the same way. */
#ifndef GPUBLAS_DEVICE_EMITTER_H
#define GPUBLAS_DEVICE_EMITTER_H

#include "device/stream.h"
#include "op/operation.h"

struct emitter {
    struct device *device;
    struct stream *stream; /* NULL in a dry run */
    struct dry_run *dry_run;
    struct first_primitive *first; /* if not NULL, a dry run notes it here */
    void *scratch;                 /* a buffer; NULL in a dry run */
    int64_t scratch_limit;
    double scratch_used;    /* restoring this gives scratch back */
    double scratch_reached; /* by the primitives since the last fork */
    bool is_aside, has_given_up;
    bool may_flush;      /* GPUBLAS_FTZ holds for all that an operation is lowered to */
    bool sums_in_pieces; /* see blas/deep_product.c */
    double spare;        /* the least part of the device that products leave free */
    void *any_buffer;    /* that a dry run has met */
    enum gpublas_precision precision; /* of a driver's operations */
    int64_t members;                  /* if not 0, each of those is a batch of so many */
    /* Set on host memory, where there is no device or stream, and operations are not lowered. */
    void (*run_op)(struct emitter *emitter, const struct gpublas_op *op);
    struct session *session;
};

/* What an emit_function may return if it has changed none of its data, and has no work under way.
 * Any other failure of a real run is a fault. */
static inline enum gpublas_status emitter_give_up(struct emitter *emitter,
                                                  enum gpublas_status reason)
{
    emitter->has_given_up = true;
    return reason;
}

/* Emits the primitives of `subject`. */
typedef enum gpublas_status emit_function(struct emitter *emitter, const void *subject);

/* Asks the device about every primitive, and queues none. Buffers may be NULL, for an estimate. */
enum gpublas_status emitter_dry_run(struct device *device, emit_function *emit_all,
                                    const void *subject, int64_t scratch_limit,
                                    struct dry_run *dry_run);

/* Makes a dry run, finds its scratch memory, and queues it. Any failure but
 * GPUBLAS_DEVICE_FAULT comes before anything has changed. */
enum gpublas_status emitter_run(struct stream *stream, emit_function *emit_all, const void *subject,
                                struct dry_run *dry_run);

/* The last of those, for a subject that has had `dry_run` under this limit and has its scratch. */
enum gpublas_status emitter_queue(struct stream *stream, emit_function *emit_all,
                                  const void *subject, int64_t scratch_limit,
                                  const struct dry_run *dry_run);

/* As stream_fetch and stream_store. A dry run fetches zeros, and stores nothing. On host memory
 * only one element can be fetched. */
enum gpublas_status emitter_fetch(struct emitter *emitter, struct gpublas_view view, void *to);
enum gpublas_status emitter_store(struct emitter *emitter, const void *from,
                                  struct gpublas_view view);

/* Between a fork and a join, each turn goes over to the other of two queues, whose work runs at the
 * same time. Each turn's gets scratch of its own, which the caller gives back. */
enum gpublas_status emitter_fork(struct emitter *emitter);
void emitter_turn(struct emitter *emitter);
enum gpublas_status emitter_join(struct emitter *emitter);

/* The scratch that is left within the limit. */
size_t emitter_allowance(const struct emitter *emitter);

/* Whether the device would take this primitive here. */
bool emitter_has_offer(struct emitter *emitter, struct gpublas_op op);

/* Asks about one primitive, and queues it unless this is a dry run. */
enum gpublas_status emit_primitive(struct emitter *emitter, struct gpublas_op op);

/* The same, where the device has just made its offer. */
enum gpublas_status emit_offered_primitive(struct emitter *emitter, struct gpublas_op op,
                                           const struct gpublas_offer *offer);

/* Takes room in scratch for a plain matrix of this shape and orientation. */
struct gpublas_view emitter_scratch_like(struct emitter *emitter, const struct gpublas_view *model);

/* Whether that would keep to the limit. */
bool emitter_has_room_like(const struct emitter *emitter, const struct gpublas_view *model);

/* Replaces an operand by a plain copy in scratch. */
enum gpublas_status emitter_pack(struct emitter *emitter, struct gpublas_view *operand);

#endif
