#include "bench/operand.h"

#include "bench/bench.h"
#include "check/elements.h"
#include "check/views.h"

/* A thread's share at a time, in elements or bytes. */
enum { CHUNK = 1 << 16 };

/* An f16's bits, moved to their places in an f32, give its value divided by this. */
#define F16_EXPONENT_GAP 0x1p112f

struct gpublas_view operand_view(const struct operand *operand, int64_t member)
{
    static const unsigned structures[] = {[SYMMETRIC] = GPUBLAS_MIRRORED,
                                          [HERMITIAN] = GPUBLAS_MIRRORED | GPUBLAS_REAL_DIAGONAL,
                                          [TRIANGULAR] = 0};
    const bool by_rows = operand->form == TRANSPOSED;
    const struct gpublas_view view = {.buffer = operand->data,
                                      .offset = member * operand->rows * operand->columns,
                                      .rows = operand->rows,
                                      .columns = operand->columns,
                                      .row_stride = by_rows ? operand->columns : 1,
                                      .column_stride = by_rows ? 1 : operand->rows,
                                      .type = operand->type};
    if (operand->form < SYMMETRIC)
        return view;
    return triangle(view, operand->upper ? 'U' : 'L', structures[operand->form]);
}

static uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Counts a complex element as two parts. The half types round to nearest. */
static void store_part(const struct operand *operand, int64_t index, double value)
{
    if (operand->type == GPUBLAS_F16) {
        const uint32_t bits = bits_of((float)value / F16_EXPONENT_GAP) + (1 << 12);
        ((uint16_t *)operand->data)[index] = (bits >> 16 & 0x8000) | (bits >> 13 & 0x7fff);
    } else if (operand->type == GPUBLAS_BF16) {
        ((uint16_t *)operand->data)[index] = (bits_of((float)value) + (1 << 15)) >> 16;
    } else if (operand->type == GPUBLAS_I8) {
        ((int8_t *)operand->data)[index] = (int8_t)floor(value * 128);
    } else if (gpublas_type_is_double(operand->type)) {
        ((double *)operand->data)[index] = value;
    } else {
        ((float *)operand->data)[index] = (float)value;
    }
}

void operand_randomize(struct operand *operand, uint64_t seed)
{
    const int64_t parts = operand_parts(operand);
    const int64_t count = operand_count(operand) * parts;
    operand->seed = seed;
    operand->data = must_allocate(operand_bytes(operand));
#pragma omp parallel for
    for (int64_t first = 0; first < count; first += CHUNK) {
        uint64_t state = seed << 48 | first;
        for (int64_t at = first; at < smaller(first + CHUNK, count); at++)
            store_part(operand, at, random_signed(&state));
    }
    /* The rest of the triangle has a norm just under the root of its order. */
    for (int64_t i = 0; operand->form == TRIANGULAR && i < operand->rows; i++)
        store_part(operand, i * (operand->rows + 1) * parts, 2 * sqrt((double)operand->rows));
    /* The norm of the rest is at most about 1.7 times that root. */
    for (int64_t i = 0; operand->form == HERMITIAN && i < operand->rows; i++) {
        store_part(operand, i * (operand->rows + 1) * parts, 3 * sqrt((double)operand->rows));
        if (parts == 2)
            store_part(operand, i * (operand->rows + 1) * parts + 1, 0);
    }
}

void operand_overwrite(const struct operand *operand, const struct operand *source)
{
    const int64_t bytes = (int64_t)operand_bytes(operand);
#pragma omp parallel for
    for (int64_t first = 0; first < bytes; first += CHUNK) {
        const size_t length = smaller(CHUNK, bytes - first);
        if (source->data)
            memcpy((char *)operand->data + first, (const char *)source->data + first, length);
        else
            memset((char *)operand->data + first, NAN_BYTE, length);
    }
}
