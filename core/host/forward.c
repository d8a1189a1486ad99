#include "host/forward.h"

#include "base/log.h"
#include "op/signatures.h"

#include <stdlib.h>
#include <string.h>

/* ---- Frames */

static _Thread_local enum nesting current_nesting;

enum nesting forward_nesting(void) { return current_nesting; }

/* A function ignores whatever follows its own parameters, and a caller any register that does not
 * hold the result. */
#define FIVE(each, i) each(i), each(i + 1), each(i + 2), each(i + 3), each(i + 4)
#define EACH_WORD(each) FIVE(each, 0), FIVE(each, 5), FIVE(each, 10), FIVE(each, 15)
#define WORD_TYPE(i) int64_t
#define WORD(i) frame->words[i]
#define INVOKE(type)                                                                               \
    ((type(*)(EACH_WORD(WORD_TYPE), double, double))entry)(EACH_WORD(WORD), frame->reals[0],       \
                                                           frame->reals[1])

void forward_frame(function *entry, struct frame *frame, enum result_kind result,
                   enum nesting nesting)
{
    const enum nesting outer = current_nesting;
    current_nesting = nesting > outer ? nesting : outer;
    if (result == RESULT_INDEX) {
        frame->result = INVOKE(int64_t);
    } else {
        const double _Complex value = INVOKE(double _Complex);
        memcpy(frame->reals, &value, sizeof value);
    }
    current_nesting = outer;
}

/* ---- Calls */

struct writer {
    struct frame frame;
    bool is_fortran;
    enum gpublas_type type;
    int words, reals, flags;
};

static void write_word(struct writer *writer, int64_t word)
{
    writer->frame.words[writer->words++] = word;
}

static void write_address(struct writer *writer, const void *address)
{
    write_word(writer, (intptr_t)address);
}

static void write_flag(struct writer *writer, const char *flag, int first, const char *letters)
{
    writer->flags += writer->is_fortran;
    write_word(writer,
               writer->is_fortran ? (intptr_t)flag : first + (strchr(letters, *flag) - letters));
}

/* A library with 32-bit integers reads the low half. */
static void write_integer(struct writer *writer, const int64_t *integer)
{
    write_word(writer, writer->is_fortran ? (intptr_t)integer : *integer);
}

static void write_scalar(struct writer *writer, const void *scalar, enum gpublas_type type)
{
    if (writer->is_fortran || gpublas_type_is_complex(type))
        write_address(writer, scalar);
    else
        memcpy(&writer->frame.reals[writer->reals++], scalar, gpublas_type_bytes(type));
}

#define WRITE_SIDE(field) write_flag(writer, &call->field, CBLAS_SIDE)
#define WRITE_UPLO(field) write_flag(writer, &call->field, CBLAS_UPLO)
#define WRITE_TRANS(field) write_flag(writer, &call->field, CBLAS_TRANS)
#define WRITE_DIAG(field) write_flag(writer, &call->field, CBLAS_DIAG)
#define WRITE_INTEGER(field) write_integer(writer, &call->field)
#define WRITE_SCALAR(field) write_scalar(writer, call->field, writer->type)
#define WRITE_REAL(field) write_scalar(writer, call->field, real_type_of(writer->type))
#define WRITE_ARRAY(field) write_address(writer, call->field)
#define WRITE(t, kind, field) WRITE_##kind(field);
#define WRITE_ALL(family)                                                                          \
    case FAMILY_##family:                                                                          \
        SIGNATURE_##family(WRITE, _) break;

static void write_signature(struct writer *writer, const struct call *call)
{
    switch (call->routine.family) {
        FAMILIES(WRITE_ALL)
    }
}

/* A solver's pivots are as wide as the library's integers. */
static void write_and_forward(function *entry, struct calling calling, const struct call *call)
{
    const enum result_kind kind = call->routine.result;
    struct writer writer = {.is_fortran = calling.interface == INTERFACE_FORTRAN,
                            .type = call->routine.type};
    union result result = {.as_COMPLEX_DOUBLE = 0};
    if (calling.returns == RETURNS_BY_FIRST_ARGUMENT)
        write_address(&writer, &result);
    if (takes_layout(call->routine.family, calling.interface))
        write_flag(&writer, "C", CBLAS_LAYOUT);
    write_signature(&writer, call);
    if (calling.returns == RETURNS_BY_LAST_ARGUMENT)
        write_address(&writer, &result);
    for (int i = 0; i < writer.flags; i++)
        write_word(&writer, 1);

    forward_frame(entry, &writer.frame, kind, nesting_of(call->routine.family));

    if (kind == RESULT_NOTHING)
        return;
    if (calling.returns == RETURNS_VALUE || calling.returns == RETURNS_FLOAT_AS_DOUBLE)
        result = frame_result(&writer.frame, kind, calling);
    else if (kind == RESULT_INDEX && !calling.wide_integers)
        result.as_INDEX = (int32_t)result.as_INDEX;
    memcpy(call->result, &result, gpublas_type_bytes(type_of_result(kind)));
}

static void copy_pivots(const struct call *from, const struct call *to, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        pivot_set(to, i, pivot_at(from, i));
}

/* Pivots of the other width go through a copy, since other threads may be reading them. */
static void forward_solver(function *entry, struct calling calling, const struct call *call)
{
    const enum family family = call->routine.family;
    struct call twin = *call;
    twin.wide_pivots = calling.wide_integers;
    twin.lwork = calling.wide_integers ? call->lwork : smaller(call->lwork, INT32_MAX);
    if (!call->pivots || call->wide_pivots == twin.wide_pivots || is_workspace_query(call)) {
        write_and_forward(entry, calling, &twin);
        return;
    }
    const int64_t count = family == FAMILY_GETRF ? smaller(call->m, call->n) : call->n;
    int64_t few[128];
    twin.pivots = count <= COUNT_OF(few) ? few : calloc(count, sizeof *few);
    if (!twin.pivots)
        log_fatal("out of memory while converting pivots for the host LAPACK");
    /* Also where they are an output: some hosts' gesv writes none if it has no right-hand side. */
    copy_pivots(call, &twin, count);
    write_and_forward(entry, calling, &twin);
    if (family == FAMILY_GETRF || family == FAMILY_GESV)
        copy_pivots(&twin, call, count);
    if (twin.pivots != few)
        free(twin.pivots);
}

void forward_call(function *entry, struct calling calling, const struct call *call)
{
    (is_solver(call->routine.family) ? forward_solver : write_and_forward)(entry, calling, call);
}
