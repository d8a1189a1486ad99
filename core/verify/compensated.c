#include "verify/compensated.h"

#include <stdlib.h>

/* The parts of a complex number. */
enum { RE, IM };

enum { CACHE_LINE = 64 };

/* ---- Weights
 *
 * They are scaled by a power of two, which makes the largest magnitude about LARGEST_WEIGHT. A
 * product that underflows loses under 2^-1074, which is nothing beside the least normal number that
 * every element counts as, times LEAST_TOTAL. A weight whose low part underflows loses as much,
 * which is nothing beside LEAST_WEIGHT. Overflow shows in the sums. */
#define LARGEST_WEIGHT 0x1p256L
#define LEAST_TOTAL 0x1p64L
#define LEAST_WEIGHT 0x1p-960L

struct weight {
    double high[2], low[2], magnitude;
};

struct scaled_weights {
    long double scale;
    struct weight *at;    /* as the projection's */
    long double totals[]; /* of each vector's magnitudes, unscaled */
};

static void split(long double value, double *high, double *low)
{
    *high = (double)value;
    *low = (double)(value - *high);
}

static bool has_fma(void)
{
#ifdef __x86_64__
    __builtin_cpu_init(); /* A constructor may be calling. */
    return __builtin_cpu_supports("fma");
#else
    return true;
#endif
}

static bool scale_vector(struct scaled_weights *scaled, const struct projection *projection,
                         int64_t v)
{
    const int64_t length = projection->matrix.columns;
    long double total = 0;
    for (int64_t j = v * length; j < (v + 1) * length; j++) {
        const struct sum *from = &projection->weights[j];
        struct weight *to = &scaled->at[j];
        if (!(from->magnitude * scaled->scale >= LEAST_WEIGHT))
            return false;
        split(creall(from->value) * scaled->scale, &to->high[RE], &to->low[RE]);
        split(cimagl(from->value) * scaled->scale, &to->high[IM], &to->low[IM]);
        to->magnitude = (double)(from->magnitude * scaled->scale);
        total += from->magnitude;
    }
    scaled->totals[v] = total;
    return total * scaled->scale >= LEAST_TOTAL;
}

struct scaled_weights *weights_scaled(const struct projection *projection)
{
    const int64_t count = projection->count, all = count * projection->matrix.columns;
    long double largest = 0;
    for (int64_t j = 0; j < all; j++)
        if (projection->weights[j].magnitude > largest)
            largest = projection->weights[j].magnitude;
    if (!has_fma() || !isnormal(largest))
        return NULL;
    struct scaled_weights *scaled =
        malloc(sizeof *scaled + count * sizeof *scaled->totals + all * sizeof *scaled->at);
    if (!scaled)
        return NULL;
    scaled->scale = scalbnl(LARGEST_WEIGHT, -ilogbl(largest));
    scaled->at = (struct weight *)(scaled->totals + count);
    for (int64_t v = 0; v < count; v++)
        if (!scale_vector(scaled, projection, v)) {
            free(scaled);
            return NULL;
        }
    return scaled;
}

/* ---- A patch: LANES rows of at most PEAK_INTERVAL columns */

struct lanes {
    double high[2][LANES], low[2][LANES], magnitude[LANES], peak[LANES];
};

/* The weights of a block's first column, and the sums of its first rows. */
struct vectors {
    const struct weight *weights;
    struct lanes *sums; /* `count` for each LANES rows */
    int64_t count, length;
};

/* Adds x times one part of a weight to one part of a sum. */
ALWAYS_INLINE void add_product(enum gpublas_type type, double *high, double *low, double x,
                               const struct weight *weight, int part)
{
    if (!gpublas_type_is_double(type)) {
        *high = fma(x, weight->high[part], *high);
        return;
    }
    const double product = x * weight->high[part], sum = *high + product, added = sum - *high;
    const double lost_in_sum = (*high - (sum - added)) + (product - added);
    *low += fma(x, weight->low[part], lost_in_sum + fma(x, weight->high[part], -product));
    *high = sum;
}

ALWAYS_INLINE double part_at(enum gpublas_type type, const void *elements, int64_t index, int part)
{
    const int64_t at = gpublas_type_is_complex(type) ? 2 * index + part : index;
    return gpublas_type_is_double(type) ? ((const double *)elements)[at]
                                        : ((const float *)elements)[at];
}

ALWAYS_INLINE void add_patch(enum gpublas_type type, int64_t row_stride,
                             const struct gpublas_view *block, const char *first, int64_t columns,
                             const struct weight *weights, struct lanes *restrict sums)
{
    const double sign = block->conjugate ? -1 : 1;
    const int64_t column_stride = block->column_stride;
    struct lanes s;
#pragma omp simd
    for (int i = 0; i < LANES; i++) {
        s.high[RE][i] = sums->high[RE][i], s.low[RE][i] = sums->low[RE][i];
        s.high[IM][i] = sums->high[IM][i], s.low[IM][i] = sums->low[IM][i];
        s.magnitude[i] = sums->magnitude[i];
    }
    for (int64_t j = 0; j < columns; j++) {
        const struct weight weight = weights[j];
#pragma omp simd
        for (int i = 0; i < LANES; i++) {
            const int64_t index = i * row_stride + j * column_stride;
            const double x = part_at(type, first, index, RE);
            double size = fabs(x);
            add_product(type, &s.high[RE][i], &s.low[RE][i], x, &weight, RE);
            if (gpublas_type_is_complex(type)) {
                const double y = sign * part_at(type, first, index, IM);
                add_product(type, &s.high[RE][i], &s.low[RE][i], -y, &weight, IM);
                add_product(type, &s.high[IM][i], &s.low[IM][i], x, &weight, IM);
                add_product(type, &s.high[IM][i], &s.low[IM][i], y, &weight, RE);
                size += fabs(y);
            }
            s.magnitude[i] = fma(size, weight.magnitude, s.magnitude[i]);
        }
    }
#pragma omp simd
    for (int i = 0; i < LANES; i++) {
        const double size = fabs(s.high[RE][i]) + fabs(s.high[IM][i]);
        sums->high[RE][i] = s.high[RE][i], sums->low[RE][i] = s.low[RE][i];
        sums->high[IM][i] = s.high[IM][i], sums->low[IM][i] = s.low[IM][i];
        sums->magnitude[i] = s.magnitude[i];
        sums->peak[i] = size > sums->peak[i] ? size : sums->peak[i];
    }
}

/* ---- A dense block: one without structure, whose rows fill their lanes */

/* Goes along the lines of memory. A CPU foresees too few of a patch's columns by itself. */
ALWAYS_INLINE void add_patches(enum gpublas_type type, bool is_column_major,
                               const struct gpublas_view *block, struct vectors vectors)
{
    const int64_t bytes = (int64_t)gpublas_type_bytes(type), down = block->rows / LANES,
                  across = divide_up(block->columns, PEAK_INTERVAL);
    const int64_t row_stride = is_column_major ? 1 : block->row_stride;
    for (int64_t outer = 0; outer < (is_column_major ? across : down); outer++)
        for (int64_t inner = 0; inner < (is_column_major ? down : across); inner++) {
            const int64_t group = is_column_major ? inner : outer,
                          left = (is_column_major ? outer : inner) * PEAK_INTERVAL,
                          columns = smaller(PEAK_INTERVAL, block->columns - left);
            const char *first =
                (const char *)block->buffer +
                (block->offset + group * LANES * row_stride + left * block->column_stride) * bytes;
            if (is_column_major && left + PEAK_INTERVAL <= block->columns - PEAK_INTERVAL)
                for (int j = PEAK_INTERVAL; j < 2 * PEAK_INTERVAL; j++)
                    for (int64_t at = 0; at < LANES * bytes; at += CACHE_LINE)
                        __builtin_prefetch(first + j * block->column_stride * bytes + at, 0, 2);
            for (int64_t v = 0; v < vectors.count; v++)
                add_patch(type, row_stride, block, first, columns,
                          vectors.weights + v * vectors.length + left,
                          vectors.sums + group * vectors.count + v);
        }
}

ALWAYS_INLINE void add_dense_as(enum gpublas_type type, const struct gpublas_view *block,
                                struct vectors vectors)
{
    if (view_is_column_major(block))
        add_patches(type, true, block, vectors);
    else
        add_patches(type, false, block, vectors);
}

ALWAYS_INLINE void add_dense_of_any_type(const struct gpublas_view *block, struct vectors vectors)
{
    if (block->type == GPUBLAS_F32)
        add_dense_as(GPUBLAS_F32, block, vectors);
    else if (block->type == GPUBLAS_F64)
        add_dense_as(GPUBLAS_F64, block, vectors);
    else if (block->type == GPUBLAS_C32)
        add_dense_as(GPUBLAS_C32, block, vectors);
    else
        add_dense_as(GPUBLAS_C64, block, vectors);
}

#ifdef __x86_64__
__attribute__((target("fma"))) static void add_dense_with_avx(const struct gpublas_view *block,
                                                              struct vectors vectors)
{
    add_dense_of_any_type(block, vectors);
}

__attribute__((target("avx512f,fma"))) static void
add_dense_with_avx512(const struct gpublas_view *block, struct vectors vectors)
{
    add_dense_of_any_type(block, vectors);
}
#endif

static void add_dense(const struct gpublas_view *block, struct vectors vectors)
{
#ifdef __x86_64__
    (__builtin_cpu_supports("avx512f") ? add_dense_with_avx512 : add_dense_with_avx)(block,
                                                                                     vectors);
#else
    add_dense_of_any_type(block, vectors);
#endif
}

/* ---- Any block */

/* For a patch on the diagonal, or of the last rows. */
__attribute__((noinline)) static void add_unfolded(const struct gpublas_view *patch,
                                                   struct vectors vectors)
{
    double _Complex elements[LANES * PEAK_INTERVAL];
    for (int64_t j = 0; j < patch->columns; j++)
        for (int64_t i = 0; i < LANES; i++)
            elements[j * LANES + i] = i < patch->rows ? projected_element(patch, i, j) : 0;
    add_dense(&(struct gpublas_view){elements, .rows = LANES, .columns = patch->columns,
                                     .row_stride = 1, .column_stride = LANES, .type = GPUBLAS_C64},
              vectors);
}

/* Halves it until its parts are dense, zero or single patches. */
static void add_block(struct gpublas_view block, struct vectors vectors)
{
    const struct span rows = span_of(block.rows), columns = span_of(block.columns);
    if (!(block.structure & GPUBLAS_MIRRORED) && view_stored_rows(&block, columns).length == 0)
        return;
    if (!block.structure && block.rows % LANES == 0) {
        add_dense(&block, vectors);
    } else if (block.rows > LANES && (!block.structure || 2 * block.rows >= block.columns)) {
        const int64_t top = round_up(block.rows / 2, LANES);
        add_block(view_part(block, span_of(top), columns), vectors);
        vectors.sums += top / LANES * vectors.count;
        add_block(view_part(block, span_between(top, block.rows), columns), vectors);
    } else if (block.columns > PEAK_INTERVAL) {
        const int64_t left = round_up(block.columns / 2, PEAK_INTERVAL);
        add_block(view_part(block, rows, span_of(left)), vectors);
        vectors.weights += left;
        add_block(view_part(block, rows, span_between(left, block.columns)), vectors);
    } else {
        add_unfolded(&block, vectors);
    }
}

/* ---- A strip of rows */

static void load_lane(struct lanes *lanes, int64_t i, const struct sum *sum, long double scale)
{
    split(creall(sum->value) * scale, &lanes->high[RE][i], &lanes->low[RE][i]);
    split(cimagl(sum->value) * scale, &lanes->high[IM][i], &lanes->low[IM][i]);
}

static bool are_finite(const struct lanes *lanes, int64_t count)
{
    bool all = true;
    for (const struct lanes *s = lanes; s < lanes + count; s++)
        for (int i = 0; i < LANES; i++)
            all &= isfinite(s->high[RE][i] + s->low[RE][i] + s->high[IM][i] + s->low[IM][i] +
                            s->magnitude[i] + s->peak[i]);
    return all;
}

static void store_lane(const struct lanes *lanes, int64_t i, struct sum *sum, long double unit)
{
    sum->value = ((long double)lanes->high[RE][i] + lanes->low[RE][i]) * unit +
                 ((long double)lanes->high[IM][i] + lanes->low[IM][i]) * unit * I;
    sum->magnitude += lanes->magnitude[i] * unit;
    if (lanes->peak[i] * unit > sum->peak)
        sum->peak = lanes->peak[i] * unit;
}

bool project_compensated(const struct projection *projection, const struct scaled_weights *weights,
                         struct span rows)
{
    const struct gpublas_view *matrix = &projection->matrix;
    const int64_t count = projection->count, groups = divide_up(rows.length, LANES);
    const long double unit = 1 / weights->scale;
    struct sum *sums = projection->sums + rows.start;
    struct lanes *lanes = calloc(groups * count, sizeof *lanes);
    if (!lanes)
        return false;
    for (int64_t v = 0; v < count; v++)
        for (int64_t i = 0; i < rows.length; i++)
            load_lane(&lanes[i / LANES * count + v], i % LANES, &sums[v * matrix->rows + i],
                      weights->scale);
    add_block(view_part(*matrix, rows, span_of(matrix->columns)),
              (struct vectors){weights->at, lanes, count, matrix->columns});
    const bool is_finite = are_finite(lanes, groups * count);
    for (int64_t v = 0; v < count && is_finite; v++)
        for (int64_t i = 0; i < rows.length; i++) {
            struct sum *sum = &sums[v * matrix->rows + i];
            store_lane(&lanes[i / LANES * count + v], i % LANES, sum, unit);
            sum->magnitude += least_normal(matrix->type) * weights->totals[v];
        }
    free(lanes);
    return is_finite;
}
