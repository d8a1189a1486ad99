#include "device/emitter.h"

#include <math.h>
#include <string.h>

/* A subject of one primitive, as most small calls are, need not be emitted a second time. */
struct first_primitive {
    struct gpublas_op op;
    struct gpublas_offer offer;
    int64_t count;         /* of all of them */
    bool may_view_scratch; /* which has no buffer during a dry run */
};

static void note(struct dry_run *total, const struct gpublas_op *op,
                 const struct gpublas_offer *offer, int64_t scratch_bytes)
{
    struct dry_run one = {.seconds = offer->seconds,
                          .longest_seconds = offer->seconds,
                          .scratch_bytes = scratch_bytes,
                          .precision = op->precision,
                          .guarded_count = op->precision == GPUBLAS_EMULATED};
    memcpy(one.kernel, offer->kernel, sizeof one.kernel - 1);
    dry_run_add(total, &one);
}

size_t emitter_allowance(const struct emitter *emitter)
{
    return (size_t)larger(emitter->scratch_limit - (int64_t)emitter->scratch_used, 0);
}

/* What a plugin expects of an op, and the algorithms leave out. */
static void complete(struct emitter *emitter, struct gpublas_op *op)
{
    /* Scratch has no buffer in a dry run, and without one a plugin would put off its building. */
    if (!emitter->stream) {
        emitter->any_buffer = op->c.buffer ? op->c.buffer : emitter->any_buffer;
        op->c.buffer = emitter->any_buffer;
    }
    op->a.buffer = view_is_empty(&op->a) ? op->c.buffer : op->a.buffer;
    op->b.buffer = view_is_empty(&op->b) ? op->c.buffer : op->b.buffer;
    op->scratch_allowance = emitter_allowance(emitter);
    op->precision = emitter->may_flush ? GPUBLAS_FTZ : op->precision;
}

static bool find_offer(struct emitter *emitter, struct gpublas_op *op, struct gpublas_offer *offer)
{
    complete(emitter, op);
    if (op->primitive != GPUBLAS_GEMM)
        op->precision = precision_besides_gemm(op->precision);
    return device_offer(emitter->device, op, offer);
}

bool emitter_has_offer(struct emitter *emitter, struct gpublas_op op)
{
    return find_offer(emitter, &op, &(struct gpublas_offer){0});
}

enum gpublas_status emit_primitive(struct emitter *emitter, struct gpublas_op op)
{
    struct gpublas_offer offer;
    return find_offer(emitter, &op, &offer) ? emit_offered_primitive(emitter, op, &offer)
                                            : GPUBLAS_UNSUPPORTED;
}

enum gpublas_status emit_offered_primitive(struct emitter *emitter, struct gpublas_op op,
                                           const struct gpublas_offer *offer)
{
    const int64_t scratch_bytes = (int64_t)emitter->scratch_used + (int64_t)offer->scratch_bytes;
    emitter->scratch_reached = fmax(emitter->scratch_reached, (double)scratch_bytes);
    struct stream *stream = emitter->stream;
    if (stream)
        complete(emitter, &op);
    op.precision = device_precision(emitter->device, &op);
    if (!stream) {
        note(emitter->dry_run, &op, offer, scratch_bytes);
        if (emitter->first && emitter->first->count++ == 0)
            *emitter->first = (struct first_primitive){op, *offer, 1, emitter->scratch_used > 0};
        return GPUBLAS_OK;
    }
    op.kernel = offer->kernel;
    op.scratch = offer->scratch_bytes ? stream->scratch.buffer : NULL;
    op.scratch_offset = (size_t)emitter->scratch_used;
    op.verdict = op.precision == GPUBLAS_EMULATED ? stream_next_verdict(stream) : NULL;
    if (scratch_bytes > stream->scratch_bytes)
        return GPUBLAS_OUT_OF_MEMORY;
    return emitter->device->plugin->submit(emitter->is_aside ? stream->side_queue : stream->queue,
                                           &op);
}

enum gpublas_status emitter_dry_run(struct device *device, emit_function *emit_all,
                                    const void *subject, int64_t scratch_limit,
                                    struct dry_run *dry_run)
{
    *dry_run = (struct dry_run){.seconds = 0};
    return emit_all(&(struct emitter){device, .dry_run = dry_run, .scratch_limit = scratch_limit},
                    subject);
}

static enum gpublas_status emit_first(struct emitter *emitter, const void *subject)
{
    const struct first_primitive *first = subject;
    return emit_offered_primitive(emitter, first->op, &first->offer);
}

enum gpublas_status emitter_run(struct stream *stream, emit_function *emit_all, const void *subject,
                                struct dry_run *dry_run)
{
    int64_t limit = stream->scratch_limit;
    struct first_primitive first;
    for (;;) {
        first.count = 0;
        *dry_run = (struct dry_run){.seconds = 0};
        TRY(emit_all(
            &(struct emitter){stream->device, NULL, dry_run, &first, .scratch_limit = limit},
            subject));
        /* The side queue's scratch lies above whatever the main one took to buy speed. */
        if (dry_run->forks && dry_run->scratch_bytes > stream->scratch_limit && limit > 0) {
            limit /= 2;
            continue;
        }
        const enum gpublas_status status = stream_reserve(stream, dry_run->scratch_bytes);
        if (status == GPUBLAS_OK)
            break;
        if (status != GPUBLAS_OUT_OF_MEMORY || limit == 0)
            return status;
        limit = smaller(limit, dry_run->scratch_bytes) / 2;
    }
    if (first.count == 1 && !first.may_view_scratch && !dry_run->forks)
        return emitter_queue(stream, emit_first, &first, limit, dry_run);
    return emitter_queue(stream, emit_all, subject, limit, dry_run);
}

enum gpublas_status emitter_queue(struct stream *stream, emit_function *emit_all,
                                  const void *subject, int64_t scratch_limit,
                                  const struct dry_run *dry_run)
{
    TRY(stream_prepare(stream, dry_run));
    struct emitter emitter = {stream->device, stream, &(struct dry_run){.seconds = 0},
                              .scratch = stream->scratch.buffer, .scratch_limit = scratch_limit};
    const enum gpublas_status status = emit_all(&emitter, subject);
    return status == GPUBLAS_OK || emitter.has_given_up ? status : GPUBLAS_DEVICE_FAULT;
}

/* The subject is then no lone primitive. */
static void note_transfer(struct emitter *emitter, const struct gpublas_view *view)
{
    emitter->dry_run->transfers |= stream_needs_transfer_memory(view);
    if (emitter->first)
        emitter->first->count += 2;
}

enum gpublas_status emitter_fetch(struct emitter *emitter, struct gpublas_view view, void *to)
{
    const size_t bytes = view.rows * view.columns * gpublas_type_bytes(view.type);
    if (emitter->stream)
        return stream_fetch(emitter->stream, view, to);
    if (emitter->run_op) {
        memcpy(to, view_address(&view), bytes);
    } else {
        note_transfer(emitter, &view);
        memset(to, 0, bytes);
    }
    return GPUBLAS_OK;
}

enum gpublas_status emitter_store(struct emitter *emitter, const void *from,
                                  struct gpublas_view view)
{
    if (emitter->stream)
        return stream_store(emitter->stream, from, view);
    note_transfer(emitter, &view);
    return GPUBLAS_OK;
}

enum gpublas_status emitter_fork(struct emitter *emitter)
{
    emitter->dry_run->forks = true;
    emitter->scratch_reached = emitter->scratch_used;
    return emitter->stream ? stream_fork(emitter->stream) : GPUBLAS_OK;
}

void emitter_turn(struct emitter *emitter)
{
    emitter->is_aside = !emitter->is_aside;
    emitter->scratch_used = ceil(emitter->scratch_reached / BUFFER_ALIGNMENT) * BUFFER_ALIGNMENT;
}

enum gpublas_status emitter_join(struct emitter *emitter)
{
    emitter->is_aside = false;
    return emitter->stream ? stream_join(emitter->stream) : GPUBLAS_OK;
}

struct gpublas_view emitter_scratch_like(struct emitter *emitter, const struct gpublas_view *model)
{
    struct gpublas_view view =
        view_laid_out(model, model->rows, model->columns, 1, &emitter->scratch_used);
    view.buffer = emitter->scratch;
    view.structure = view.conjugate = 0;
    return view;
}

bool emitter_has_room_like(const struct emitter *emitter, const struct gpublas_view *model)
{
    struct emitter trial = {.scratch_used = emitter->scratch_used};
    emitter_scratch_like(&trial, model);
    return trial.scratch_used <= (double)emitter->scratch_limit;
}

enum gpublas_status emitter_pack(struct emitter *emitter, struct gpublas_view *operand)
{
    const struct gpublas_view original = *operand;
    *operand = emitter_scratch_like(emitter, &original);
    return emit_primitive(emitter, copying(original, *operand));
}
