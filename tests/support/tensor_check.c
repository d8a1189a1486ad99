#include "support/tensor_check.h"

#include "support/matrix.h"
#include "support/narrow.h"
#include "support/unit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct resident resident;
static uint64_t state = 1;

static int64_t index_of(const struct gpublas_view *view, int64_t member, int64_t row,
                        int64_t column)
{
    return view->offset + member * view->batch_stride + row * view->row_stride +
           column * view->column_stride;
}

static double draw(const struct subject *subject)
{
    if (subject->precision == GPUBLAS_EMULATED)
        return random_signed(&state);
    if (subject->in == GPUBLAS_I8)
        return (double)random_between(&state, -128, 127);
    /* Rounding to tf32 undoes this nudge, and truncation does not. */
    const double nudge = subject->precision == GPUBLAS_TF32 ? 1 - 0x1p-14 : 1;
    return (double)random_between(&state, -32, 32) / 32 * nudge;
}

/* Its lines start on 16-byte boundaries unless it is misaligned, and then at every shift. */
static struct gpublas_view view_for(enum gpublas_type type, int64_t rows, int64_t columns,
                                    bool by_rows, bool misaligned)
{
    const int64_t leading = round_up(by_rows ? columns : rows, 16) + (misaligned ? 1 : 16);
    return (struct gpublas_view){.offset = misaligned ? 1 : 16,
                                 .rows = rows,
                                 .columns = columns,
                                 .row_stride = by_rows ? leading : 1,
                                 .column_stride = by_rows ? 1 : leading,
                                 .batch_stride = leading * (by_rows ? rows : columns),
                                 .type = type};
}

/* Gives a view memory that ends with its last element, and returns the bytes. All around its lines
 * is NaN. So are they, if it must not be read. */
static size_t fill(const struct subject *subject, struct gpublas_view *view, int64_t batch,
                   bool is_read)
{
    const bool by_rows = view->row_stride != 1;
    const int64_t leading = by_rows ? view->row_stride : view->column_stride;
    const int64_t length = by_rows ? view->columns : view->rows;
    const int64_t lines = batch * (by_rows ? view->rows : view->columns);
    const size_t element = gpublas_type_bytes(view->type);
    const size_t bytes = (view->offset + larger(lines - 1, 0) * leading + length) * element;
    view->buffer = memset(allocate(bytes), 0xff, bytes);

    /* Lines are pieced together from runs of a pool, since drawing every element would be slow. */
    enum { POOL = 2048, RUN = 29 };
    double pool[2 * POOL];
    for (int i = 0; i < POOL * parts_of(view->type); i++)
        real_put(view->type, pool, i, draw(subject));
    for (int64_t line = 0; is_read && line < lines; line++)
        for (int64_t i = 0; i < length; i += RUN)
            memcpy((char *)view->buffer + (view->offset + line * leading + i) * element,
                   (char *)pool + random_between(&state, 0, POOL - RUN) * element,
                   smaller(RUN, length - i) * element);
    return bytes;
}

static void value_of(const struct gpublas_view *view, int64_t index, long double value[2])
{
    const int parts = parts_of(view->type);
    value[0] = real_at(view->type, view->buffer, index * parts);
    value[1] = parts == 1
                   ? 0
                   : real_at(view->type, view->buffer, index * 2 + 1) * (view->conjugate ? -1 : 1);
}

/* sum += a * b, and the same for the sizes of the terms. */
static void add_product(long double sum[2], long double *size, const long double a[2],
                        const long double b[2])
{
    sum[0] += a[0] * b[0] - a[1] * b[1];
    sum[1] += a[0] * b[1] + a[1] * b[0];
    *size += (fabsl(a[0]) + fabsl(a[1])) * (fabsl(b[0]) + fabsl(b[1]));
}

/* Whether an element of `got` is right. gemm->c is as it was before. */
static bool is_right(const struct gpublas_op *gemm, const struct gpublas_view *got, int64_t member,
                     int64_t i, int64_t j)
{
    long double a[2], b[2], sum[2] = {0, 0}, expected[2] = {0, 0}, size = 0;
    for (int64_t k = 0; gemm->alpha.real != 0 && k < gemm->a.columns; k++) {
        value_of(&gemm->a, index_of(&gemm->a, member, i, k), a);
        value_of(&gemm->b, index_of(&gemm->b, member, k, j), b);
        if (gemm->precision == GPUBLAS_TF32) {
            a[0] = round_to_bits((double)a[0], 11);
            b[0] = round_to_bits((double)b[0], 11);
        }
        add_product(sum, &size, a, b);
    }
    add_product(expected, &size, (long double[]){gemm->alpha.real, gemm->alpha.imaginary}, sum);
    if (gemm->beta.real != 0) {
        value_of(&gemm->c, index_of(got, member, i, j), a);
        add_product(expected, &size, (long double[]){gemm->beta.real, gemm->beta.imaginary}, a);
    }
    if (gpublas_type_is_half(got->type))
        expected[0] = round_to_bits((double)expected[0], got->type == GPUBLAS_F16 ? 11 : 8);
    if (gemm->precision == GPUBLAS_TF32)
        expected[0] = (float)expected[0];

    value_of(got, index_of(got, member, i, j), a);
    if (i == j && got->structure & GPUBLAS_REAL_DIAGONAL) {
        if (a[1] != 0)
            return false;
        expected[1] = 0;
    }
    /* Four units of roundoff, times an alpha of 2. */
    const long double bound =
        gemm->precision != GPUBLAS_EMULATED
            ? 0
            : 8 * size * (gpublas_type_is_double(got->type) ? 0x1p-53 : 0x1p-24);
    return fabsl(a[0] - expected[0]) <= bound && fabsl(a[1] - expected[1]) <= bound;
}

/* Checks the last row and column and a sample of the rest, and that each output was written and
 * nothing else. Puts the old values back as it goes. */
static int64_t count_errors(const struct gpublas_op *gemm, const struct gpublas_view *got,
                            size_t bytes)
{
    const int64_t period = (gemm->batch * got->rows * got->columns * gemm->a.columns / 150000) | 1;
    const size_t element = gpublas_type_bytes(got->type);
    int64_t errors = 0;
    for (int64_t member = 0; member < gemm->batch; member++)
        for (int64_t j = 0; j < got->columns; j++)
            for (int64_t i = 0; i < got->rows; i++) {
                if (!view_stores(got, i, j))
                    continue;
                const int64_t index = index_of(got, member, i, j);
                const bool is_edge = i == got->rows - 1 || j == got->columns - 1 || i == j;
                if ((i + 37 * j) % period == 0 || (is_edge && (i + j) % 7 == 0))
                    errors += !is_right(gemm, got, member, i, j);
                errors += isnan(real_at(got->type, got->buffer, index * parts_of(got->type))) != 0;
                memcpy((char *)got->buffer + index * element,
                       (char *)gemm->c.buffer + index * element, element);
            }
    return errors + (memcmp(got->buffer, gemm->c.buffer, bytes) != 0);
}

static double input_at(const struct gpublas_op *gemm, const struct gpublas_view *view, int64_t row,
                       int64_t column)
{
    const double x = real_at(view->type, view->buffer, index_of(view, 0, row, column));
    return gemm->precision == GPUBLAS_TF32 ? round_to_bits(x, 11) : x;
}

/* Compares a weighted sum down each column with its exact value. */
static int64_t count_wrong_checksums(const struct gpublas_op *gemm, const struct gpublas_view *got)
{
    double *a_sums = allocate(gemm->a.columns * sizeof *a_sums);
    for (int64_t k = 0; k < gemm->a.columns; k++)
        for (int64_t i = 0; i < got->rows; i++)
            a_sums[k] += (double)(i + 1) * input_at(gemm, &gemm->a, i, k);
    int64_t errors = 0;
    for (int64_t j = 0; j < got->columns; j++) {
        double difference = 0;
        for (int64_t k = 0; k < gemm->a.columns; k++)
            difference += gemm->alpha.real * a_sums[k] * input_at(gemm, &gemm->b, k, j);
        for (int64_t i = 0; i < got->rows; i++)
            difference -= (double)(i + 1) * real_at(got->type, got->buffer, index_of(got, 0, i, j));
        errors += difference != 0;
    }
    free(a_sums);
    return errors;
}

static bool needs_scratch(struct gpublas_op gemm)
{
    struct gpublas_offer offer = {.size = sizeof offer};
    gemm.a.buffer = gemm.b.buffer = gemm.c.buffer = NULL;
    assert_int_equal(resident.device->plugin->supports(resident.device->handle, &gemm, &offer),
                     GPUBLAS_OK);
    return offer.scratch_bytes > 0;
}

struct gpublas_op gemm_for(const struct subject *subject, int64_t m, int64_t n, int64_t k,
                           int options)
{
    const bool misaligned = options & MISALIGNED, is_complex = gpublas_type_is_complex(subject->in);
    struct gpublas_op gemm = {.size = sizeof gemm,
                              .kernel = subject->kernel,
                              .batch = options & BATCHED ? 3 : 1,
                              .scratch_allowance = options & IN_PLACE ? 0 : 1 << 30,
                              .precision = subject->precision};
    gemm.alpha = (struct gpublas_scalar){options & ZERO_ALPHA ? 0 : -2, is_complex ? 0.25 : 0};
    gemm.a = view_for(subject->in, m, k, options & A_BY_ROWS, misaligned);
    gemm.b = view_for(subject->in, k, n, options & B_BY_ROWS, misaligned);
    gemm.c = view_for(subject->out, m, n, options & C_BY_ROWS, misaligned);
    gemm.a.conjugate = is_complex && options & A_BY_ROWS;
    gemm.b.conjugate = is_complex && options & B_BY_ROWS;
    if (options & SHARED_B)
        gemm.b.batch_stride = 0;
    if (options & READS_C)
        gemm.beta = gpublas_real(4);
    if (options & (LOWER | UPPER)) {
        gemm.c.structure =
            GPUBLAS_BANDED | (is_complex && options & READS_C ? GPUBLAS_REAL_DIAGONAL : 0);
        *(options & LOWER ? &gemm.c.below : &gemm.c.above) = m - 1;
    }
    return gemm;
}

const char *name_of(const struct subject *subject)
{
    return subject->kernel ? subject->kernel : "any kernel";
}

void check(const struct subject *subject, int64_t m, int64_t n, int64_t k, int options)
{
    struct gpublas_op gemm = gemm_for(subject, m, n, k, options);
    const size_t bytes[] = {
        fill(subject, &gemm.a, gemm.batch, !(options & ZERO_ALPHA)),
        fill(subject, &gemm.b, options & SHARED_B ? 1 : gemm.batch, !(options & ZERO_ALPHA)),
        fill(subject, &gemm.c, gemm.batch, options & READS_C)};
    const double tiny = gpublas_type_is_double(subject->in) ? 0x1p-500 : 0x1p-60;
    for (int64_t j = 0; options & FALLS_BACK && j < k; j++)
        view_set(&gemm.a, m - 1, j, tiny * view_get(&gemm.a, m - 1, j));
    for (int64_t i = 0; options & SPARSE && i < (m + n) * k; i++)
        if (random_next(&state) % 2)
            i < m *k ? view_set(&gemm.a, i % m, i / m, 0) : view_set(&gemm.b, i % k, i / k - m, 0);

    struct gpublas_op run = gemm;
    run.c.buffer = memcpy(allocate(bytes[2]), gemm.c.buffer, bytes[2]);
    enum gpublas_verdict verdict;
    const enum gpublas_status status = run_from_host(&resident, run, bytes, &verdict);
    int64_t errors = options & CHECKSUMS ? count_wrong_checksums(&gemm, &run.c) : 0;
    errors += count_errors(&gemm, &run.c, bytes[2]);
    free(gemm.a.buffer);
    free(gemm.b.buffer);
    free(gemm.c.buffer);
    free(run.c.buffer);
    if (status != GPUBLAS_OK || errors ||
        verdict != (options & FALLS_BACK ? GPUBLAS_FELL_BACK_RANGE : GPUBLAS_AS_ASKED))
        fail_msg("%s %s at %ld x %ld x %ld, options %#x: status %d, verdict %d, %ld errors",
                 gpublas_type_name(subject->in), name_of(subject), m, n, k, options, status,
                 verdict, errors);
    if (options & IN_PLACE && needs_scratch(gemm))
        fail_msg("%s repacks at %ld x %ld x %ld, options %#x", name_of(subject), m, n, k, options);
}
