/* Problems through the native API, on buffers that hold their operands' guards too. */
#include "check/api.h"

#include "check/subject.h"

#include <stdlib.h>

struct resident {
    struct gpublas_array whole, first;
    struct gpublas_array *list;
};

struct residents {
    struct resident a, b, c;
};

static bool offers(const struct problem *p)
{
    if (gpublas_type_is_half(p->type))
        return p->routine->traits & TAKES_HALVES && !p->row_major;
    const enum gpublas_type complex_type =
        gpublas_type_is_double(p->type) ? GPUBLAS_C64 : GPUBLAS_C32;
    return !p->row_major && (routine_is_in_blas_for(p->routine, p->type) ||
                             routine_is_in_blas_for(p->routine, complex_type));
}

static struct resident upload(const struct problem *p, const struct operand *operand)
{
    struct resident resident = {0};
    if (!operand->storage)
        return resident;
    assert_ok(gpublas_buffer_new(subject.context, operand->type, operand->length, &resident.whole));
    assert_ok(gpublas_upload(subject.queue, operand->length, operand->before, resident.whole));
    resident.first = gpublas_at(resident.whole, operand->spacing.offset);
    resident.list = calloc(p->batch + 1, sizeof *resident.list);
    for (int64_t i = 0; i < p->batch; i++)
        resident.list[i] =
            gpublas_at(resident.first, problem_listed_matrix(p, i) * operand->batch_stride);
    return resident;
}

static void release(struct resident resident, const struct operand *operand, bool download)
{
    if (operand->storage && download)
        assert_ok(gpublas_download(subject.queue, operand->length, resident.whole, operand->after));
    assert_ok(gpublas_queue_finish(subject.queue));
    assert_ok(gpublas_buffer_free(resident.whole.buffer));
    free(resident.list);
}

/* Real types must ignore the imaginary part. */
static struct gpublas_scalar scalar_for(const struct problem *p, wide value)
{
    return (struct gpublas_scalar){(double)creall(value),
                                   gpublas_type_is_complex(p->type) ? (double)cimagl(value) : 7};
}

static bool gives_result_to_host(const struct problem *p)
{
    return routine_reduces(p->routine) && !p->other_way;
}

#define SIDE p->side
#define UPLO p->uplo
#define TRANS_A p->trans_a
#define TRANS_B p->trans_b
#define DIAG p->diag
#define M p->m
#define N p->n
#define K p->k
#define KL p->kl
#define KU p->ku
#define BATCH p->batch
#define SHAPE p->a.rows, p->a.columns
#define ALPHA scalar_for(p, p->alpha)
#define BETA scalar_for(p, p->beta)
#define REAL_ALPHA (double)creall(p->alpha)
#define REAL_BETA (double)creall(p->beta)
#define COSINE_AND_SINE p->rotation[ROTM_H11], p->rotation[ROTM_H12]
#define PARAMETERS p->rotation
#define PACKED(x) on_device->x.first
#define MATRIX(x) PACKED(x), p->x.step
#define VECTOR MATRIX
#define BAND MATRIX
#define STRIDED(x) MATRIX(x), p->x.batch_stride
#define LISTED(x) on_device->x.list, p->x.step
#define RESULT                                                                                     \
    gives_result_to_host(p) ? gpublas_to_host(p->output_type, operand_pointer(&p->c, 0))           \
                            : gpublas_to_device(on_device->c.first)

#define CASE(name, letters, form, traits, ...)                                                     \
    case ROUTINE_##name:                                                                           \
        return gpublas_##name(subject.queue, __VA_ARGS__);

static enum gpublas_status submit(const struct problem *p, const struct residents *on_device)
{
    switch (p->routine->id) {
        ROUTINES(CASE)
    default:
        abort();
    }
}

static void call(const struct problem *p)
{
    const struct residents on_device = {upload(p, &p->a), upload(p, &p->b), upload(p, &p->c)};
    if (submit(p, &on_device) != GPUBLAS_OK)
        fail_test("%s", gpublas_last_error());
    release(on_device.a, &p->a, true);
    release(on_device.b, &p->b, true);
    release(on_device.c, &p->c, !gives_result_to_host(p));
}

const struct api native_api = {"native", offers, call};
