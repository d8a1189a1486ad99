#include "host/forward.h"

#include "base/log.h"
#include "op/call.h"

#include <stdlib.h>
#include <string.h>

/* ---- Frames */

static _Thread_local struct forwarding {
    enum nesting nesting;
    enum routine routine;
    const void *frame; /* on the stack, above all the host's */
} current;

enum nesting forward_nesting(void) { return current.nesting; }

static bool is_spectral_routine(enum routine routine)
{
    return routine < ROUTINE_COUNT && is_spectral(routine_table[routine].family);
}

bool forward_has_routed(enum routine routine)
{
    if (current.nesting != NESTING_IN_DRIVER)
        return current.nesting == NESTING_IN_BLAS;
    return current.routine == routine ||
           (is_spectral_routine(current.routine) && is_spectral_routine(routine));
}

bool forward_is_in_spectral(void)
{
    return current.nesting == NESTING_IN_DRIVER && is_spectral_routine(current.routine);
}

void forward_note_call(const struct frame *frame)
{
    if ((const void *)frame > current.frame)
        current.nesting = NESTING_NONE;
}

/* Returns what to restore. */
ALWAYS_INLINE struct forwarding nest(enum nesting nesting, enum routine routine)
{
    const struct forwarding outer = current;
    current =
        (struct forwarding){larger(nesting, outer.nesting), routine, __builtin_frame_address(0)};
    return outer;
}

void forward_all_of(void (*work)(void *context), void *context)
{
    const struct forwarding outer = nest(NESTING_IN_BLAS, ROUTINE_COUNT);
    work(context);
    current = outer;
}

/* A function ignores whatever follows its own parameters, and a caller any register that does not
 * hold the result. */
#define FIVE(each, i) each(i), each(i + 1), each(i + 2), each(i + 3), each(i + 4)
#define TWENTY(each) FIVE(each, 0), FIVE(each, 5), FIVE(each, 10), FIVE(each, 15)
#define WHOLE_FRAME(each) TWENTY(each), FIVE(each, 20), each(25), each(26)
#define THIRTY(each) TWENTY(each), FIVE(each, 20), FIVE(each, 25)
#define WORD_TYPE(i) int64_t
#define WORD(i) words[i]
#define INVOKE(type, each_word)                                                                    \
    ((type(*)(each_word(WORD_TYPE), double, double, double))entry)(each_word(WORD), reals[0],      \
                                                                   reals[1], reals[2])

/* Out of line, to keep the further words off the stack of all other calls. */
__attribute__((noinline)) static int64_t invoke_whole(function *entry, const int64_t *words,
                                                      const double *reals)
{
    return INVOKE(int64_t, WHOLE_FRAME);
}

void forward_frame(function *entry, struct frame *frame, const struct routine_traits *routine)
{
    const struct forwarding outer =
        nest(is_driver(routine->family) ? NESTING_IN_DRIVER : NESTING_IN_BLAS, routine->id);
    const int64_t *words = frame->words;
    const double *reals = frame->reals;
    if (routine->result == RESULT_INDEX) {
        frame->result = is_spectral(routine->family) ? invoke_whole(entry, words, reals)
                                                     : INVOKE(int64_t, TWENTY);
    } else {
        const double _Complex value = INVOKE(double _Complex, TWENTY);
        memcpy(frame->reals, &value, sizeof value);
    }
    current = outer;
}

int64_t forward_long(function *entry, const int64_t words[LONG_WORD_LIMIT], const double reals[3])
{
    const struct forwarding outer = nest(NESTING_IN_DRIVER, ROUTINE_COUNT);
    const int64_t result = INVOKE(int64_t, THIRTY);
    current = outer;
    return result;
}

/* ---- Calls */

static int64_t enumerator(char flag, int first, const char *letters)
{
    return first + (strchr(letters, flag) - letters);
}

/* A library with 32-bit integers reads the low half. */
static int64_t word_for(const struct call *call, const struct parameter *parameter, bool is_fortran)
{
    const char *field = (const char *)call + parameter->offset;
    if (parameter->kind >= PARAMETER_SCALAR)
        return (intptr_t)PARAMETER_FIELD(void *const, call, parameter);
    if (is_fortran)
        return (intptr_t)field;
    switch (parameter->kind) {
    case PARAMETER_SIDE:
        return enumerator(*field, CBLAS_SIDE);
    case PARAMETER_UPLO:
        return enumerator(*field, CBLAS_UPLO);
    case PARAMETER_TRANS:
        return enumerator(*field, CBLAS_TRANS);
    case PARAMETER_DIAG:
        return enumerator(*field, CBLAS_DIAG);
    default:
        return PARAMETER_FIELD(const int64_t, call, parameter);
    }
}

/* A driver's pivots are as wide as the library's integers. */
static void write_and_forward(function *entry, struct calling calling, const struct call *call)
{
    const enum result_kind kind = call->routine.result;
    const bool is_fortran = calling.interface == INTERFACE_FORTRAN;
    const bool has_layout = takes_layout(call->routine.family, calling.interface);
    union result result = {.as_COMPLEX_DOUBLE = 0};
    struct frame frame = {0};
    int words = 0, reals = 0, flags = has_layout;
    if (calling.returns == RETURNS_BY_FIRST_ARGUMENT)
        frame.words[words++] = (intptr_t)&result;
    if (has_layout)
        frame.words[words++] = is_fortran ? (intptr_t) "C" : enumerator('C', CBLAS_LAYOUT);
    for (const struct parameter *each = parameters_of(call->routine.family); each->name; each++) {
        if (!parameter_is_passed(each, call->routine.type))
            continue;
        const bool is_real =
            each->kind == PARAMETER_REAL ||
            (each->kind == PARAMETER_SCALAR && !gpublas_type_is_complex(call->routine.type));
        if (is_real && !is_fortran)
            memcpy(&frame.reals[reals++], PARAMETER_FIELD(void *const, call, each),
                   gpublas_type_bytes(real_type_of(call->routine.type)));
        else
            frame.words[words++] = word_for(call, each, is_fortran);
        flags += each->kind < PARAMETER_INTEGER;
    }
    if (calling.returns == RETURNS_BY_LAST_ARGUMENT)
        frame.words[words++] = (intptr_t)&result;
    for (int i = 0; is_fortran && i < flags; i++)
        frame.words[words++] = 1;
    forward_frame(entry, &frame, &call->routine);
    if (kind == RESULT_NOTHING)
        return;
    if (calling.returns == RETURNS_VALUE || calling.returns == RETURNS_FLOAT_AS_DOUBLE)
        result = frame_result(&frame, kind, calling);
    else if (kind == RESULT_INDEX && !calling.wide_integers)
        result.as_INDEX = (int32_t)result.as_INDEX;
    memcpy(call->result, &result, gpublas_type_bytes(type_of_result(kind)));
}

static void copy_pivots(const struct call *from, const struct call *to, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        pivot_set(to, i, pivot_at(from, i));
}

/* Pivots of the other width go through a copy, since other threads may be reading them. Integer
 * workspace of the other width is replaced. A spectral driver's call has the right width. */
static void forward_driver(function *entry, struct calling calling, const struct call *call)
{
    const enum family family = call->routine.family;
    const struct parameter *pivots = parameter_named(family, "pivots");
    struct call twin = *call;
    twin.wide_pivots = calling.wide_integers;
    twin.lwork = calling.wide_integers ? call->lwork : smaller(call->lwork, INT32_MAX);
    if (!(pivots ? call->pivots : call->extra_work) || call->wide_pivots == twin.wide_pivots ||
        is_workspace_query(call)) {
        write_and_forward(entry, calling, &twin);
        return;
    }
    const int64_t count = parameter_named(family, "m") ? smaller(call->m, call->n) : call->n;
    int64_t *copy = calloc(2 * count + 1, sizeof *copy);
    if (!copy)
        log_fatal("out of memory while converting integers for the host LAPACK");
    *(pivots ? &twin.pivots : &twin.extra_work) = copy;
    /* Also where they are an output: some hosts' gesv writes none if it has no right-hand side. */
    copy_pivots(call, &twin, pivots ? count : 0);
    write_and_forward(entry, calling, &twin);
    if (pivots && pivots->kind == PARAMETER_OUTPUT)
        copy_pivots(&twin, call, count);
    free(copy);
}

/* ---- The conjugations that a row-major call asks for */

/* A vector operand, and the scratch space that may stand in for it. */
struct vector {
    void *in_place; /* its elements, if they are conjugated where they lie */
    int64_t length, step;
    void *heap;
    double stack[2 * 128];
};

/* Writes the conjugates of `length` elements, `from_step` apart, `to_step` apart. */
static void conjugate(enum gpublas_type type, int64_t length, const void *from, int64_t from_step,
                      void *to, int64_t to_step)
{
    for (int64_t i = 0; i < length; i++) {
        const int64_t in = 2 * i * from_step, out = 2 * i * to_step;
        if (type == GPUBLAS_C64) {
            ((double *)to)[out] = ((const double *)from)[in];
            ((double *)to)[out + 1] = -((const double *)from)[in + 1];
        } else {
            ((float *)to)[out] = ((const float *)from)[in];
            ((float *)to)[out + 1] = -((const float *)from)[in + 1];
        }
    }
}

/* An input is copied, since other threads may be reading it, unless memory has run out. */
static void begin(enum gpublas_type type, struct vector *vector, int64_t length, void **data,
                  int64_t *increment, bool as_input, bool as_output)
{
    const size_t bytes = length * gpublas_type_bytes(type);
    vector->length = length;
    vector->step = llabs(*increment);
    vector->heap = as_input && bytes > sizeof vector->stack ? malloc(bytes) : NULL;
    void *copy = as_input && bytes <= sizeof vector->stack ? vector->stack : vector->heap;
    vector->in_place = as_output || (as_input && !copy) ? *data : NULL;
    if (vector->in_place)
        conjugate(type, length, *data, vector->step, *data, vector->step);
    if (copy) {
        conjugate(type, length, *data, vector->step, copy, 1);
        *data = copy;
        *increment = *increment < 0 ? -1 : 1;
    }
}

static void end(enum gpublas_type type, struct vector *vector)
{
    if (vector->in_place)
        conjugate(type, vector->length, vector->in_place, vector->step, vector->in_place,
                  vector->step);
    free(vector->heap);
}

void forward_call(function *entry, struct calling calling, const struct call *call)
{
    const enum gpublas_type type = call->routine.type;
    const enum family family = call->routine.family;
    const unsigned wanted = call->conjugations;
    const bool has_m = family == FAMILY_GEMV || family == FAMILY_GBMV || family == FAMILY_GERC;
    const int64_t m = has_m ? call->m : call->n, rows = call->n ? m : 0, columns = m ? call->n : 0;
    struct call twin = *call;
    union result alpha, beta;
    if (wanted & CONJUGATE_ALPHA) {
        conjugate(type, 1, call->alpha, 1, &alpha, 1);
        twin.alpha = &alpha;
    }
    if (wanted & CONJUGATE_BETA) {
        conjugate(type, 1, call->beta, 1, &beta, 1);
        twin.beta = &beta;
    }
    struct vector x, y;
    begin(type, &x, family == FAMILY_GERC ? rows : columns, &twin.x, &twin.incx,
          wanted & CONJUGATE_X, wanted & CONJUGATE_OUTPUT_X);
    begin(type, &y, family == FAMILY_GERC ? columns : rows, &twin.y, &twin.incy,
          wanted & CONJUGATE_Y, wanted & CONJUGATE_OUTPUT_Y);
    (is_driver(family) ? forward_driver : write_and_forward)(entry, calling, &twin);
    end(type, &x);
    end(type, &y);
}
