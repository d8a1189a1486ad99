#include "bench/sweeper/data.h"

#include "check/random.h"

#include <stdlib.h>

/* A prime, so that the numbers' period is in step with no matrix. */
enum { STOCK_COUNT = 1048573, STOCK_COPIES = 4 };

/* The rest of a strong matrix has a norm under 0.6. */
static const double strong_value = 1.5, weakening = 3;

/* ---- Memory */

struct arena {
    struct placed placed;
    int64_t bytes;
};

static struct placed room_in(struct arena *arena, enum gpublas_type type, int64_t count)
{
    const int64_t bytes = count * (int64_t)gpublas_type_bytes(type);
    if (bytes > arena->bytes) {
        rig_finish();
        if (arena->bytes)
            rig_free(arena->placed);
        *arena = (struct arena){rig_allocate(GPUBLAS_I8, bytes), bytes};
    }
    arena->placed.array.type = type;
    return arena->placed;
}

/* Bit for bit, and of any type. */
static void copy(const struct trial *t, const struct array *array, struct placed from,
                 struct placed to)
{
    const int64_t bytes = array_size(t, array) * (int64_t)gpublas_type_bytes(array->type);
    from.array.type = to.array.type = bytes % 4 ? array->type : GPUBLAS_F32;
    must(gpublas_copy(t->queue, bytes / (int64_t)gpublas_type_bytes(to.array.type), from.array, 1,
                      to.array, 1));
}

static void upload(struct gpublas_queue *queue, int64_t count, void *host, struct gpublas_array to)
{
    must(gpublas_upload(queue, count, host, to));
    must(gpublas_queue_finish(queue));
    free(host);
}

/* ---- Contents */

static void store_real(enum gpublas_type type, void *reals, int64_t at, double value)
{
    if (type == GPUBLAS_BF16)
        ((uint16_t *)reals)[at] = gpublas_bf16_from_float((float)value);
    else if (gpublas_type_is_double(type))
        ((double *)reals)[at] = value;
    else
        ((float *)reals)[at] = (float)value;
}

/* The strong element, and then the random ones, several times over. */
static struct gpublas_array stock_of(struct gpublas_queue *queue, enum gpublas_type type)
{
    static struct gpublas_array stocks[GPUBLAS_BF16 + 1];
    if (stocks[type].buffer)
        return stocks[type];
    const int64_t parts = gpublas_type_is_complex(type) ? 2 : 1, count = 1 + STOCK_COUNT;
    void *host = must_allocate(count * gpublas_type_bytes(type));
    uint64_t state = type;
    for (int64_t at = 0; at < count * parts; at++)
        store_real(type, host, at, at >= parts ? random_signed(&state) : at ? 0 : strong_value);
    stocks[type] = rig_allocate(type, 1 + (int64_t)STOCK_COPIES * STOCK_COUNT).array;
    upload(queue, count, host, stocks[type]);
    for (int64_t i = 1; i < STOCK_COPIES; i++)
        must(gpublas_copy(queue, STOCK_COUNT, gpublas_at(stocks[type], 1), 1,
                          gpublas_at(stocks[type], 1 + i * STOCK_COUNT), 1));
    return stocks[type];
}

static void fill_randomly(const struct trial *t, const struct array *array, uint64_t *state)
{
    const struct gpublas_array stock = stock_of(t->queue, array->type);
    const int64_t size = array_size(t, array), run = (int64_t)(STOCK_COPIES - 1) * STOCK_COUNT;
    for (int64_t done = 0; done < size; done += run)
        must(gpublas_copy(t->queue, smaller(run, size - done),
                          gpublas_at(stock, random_between(state, 1, STOCK_COUNT)), 1,
                          gpublas_at(array->now.array, done), 1));
}

static int64_t common_divisor(int64_t a, int64_t b) { return b ? common_divisor(b, a % b) : a; }

/* Where column j has its strong element. */
static int64_t strong_place(const struct trial *t, const struct array *array, int64_t j)
{
    const int64_t rows = array->rows, n = t->n;
    int64_t step = 37;
    switch (array->contents) {
    case STRONG_BAND:
        return j * rows + (t->uplo == 'U' ? t->k : 0);
    case STRONG_PACKED:
        return t->uplo == 'U' ? j * (j + 3) / 2 : j * (2 * n - j + 1) / 2;
    case STRONG_SCATTERED:
        while (common_divisor(step, rows) > 1)
            step++;
        return j * rows + (j * step + 1) % rows;
    default:
        return j * rows + j;
    }
}

static void strengthen(const struct trial *t, const struct array *array)
{
    const struct gpublas_array strong = stock_of(t->queue, array->type), all = array->now.array;
    const bool is_band = array->contents == STRONG_BAND,
               is_full = !is_band && array->contents != STRONG_PACKED;
    const int64_t columns = is_full ? smaller(array->rows, array->columns) : t->n,
                  terms = is_full   ? larger(array->rows, array->columns)
                          : is_band ? 2 * array->rows
                                    : t->n;
    must(gpublas_scal(t->queue, array_size(t, array),
                      gpublas_real(1 / (weakening * sqrt((double)terms))), all, 1));
    /* One call serves a column of every member, or else a run of evenly spaced places. */
    for (int64_t j = 0, run; j < columns; j += run) {
        const int64_t first = strong_place(t, array, j),
                      step = strong_place(t, array, j + 1) - first;
        for (run = 1; t->batch == 1 && j + run < columns; run++)
            if (strong_place(t, array, j + run) != first + run * step)
                break;
        must(gpublas_copy(t->queue, run * t->batch, strong, 0, gpublas_at(all, first),
                          run > 1 ? step : member_size(array)));
    }
}

/* Pivots of either width get the same numbers. */
static void fill_with_pivots(const struct trial *t, const struct array *array)
{
    const int64_t size = array_size(t, array);
    void *host = must_allocate(size * gpublas_type_bytes(array->type));
    uint64_t state = 1;
    for (int64_t at = 0; at < size; at++) {
        const int64_t pivot = random_between(&state, at % array->rows + 1, array->rows);
        if (array->type == GPUBLAS_I64)
            ((int64_t *)host)[at] = pivot;
        else
            ((int32_t *)host)[at] = (int32_t)pivot;
    }
    upload(t->queue, size, host, array->now.array);
}

static struct gpublas_array *list_of(const struct trial *t, const struct array *array)
{
    struct gpublas_array *list = must_allocate(t->batch * sizeof *list);
    for (int64_t member = 0; member < t->batch; member++)
        list[member] = gpublas_at(array->now.array, member * member_size(array));
    return list;
}

/* ---- A trial's */

void data_make(struct trial *t)
{
    static struct arenas {
        struct arena now, start, ours;
    } all[ARRAY_COUNT];
    uint64_t state = 1;
    EACH_ARRAY (t, array) {
        array->now = room_in(&all[array - t->arrays].now, array->type, array_size(t, array));
        if (array->type == GPUBLAS_I64 || array->type == GPUBLAS_I32)
            fill_with_pivots(t, array);
        else
            fill_randomly(t, array, &state);
        if (array->contents != RANDOM)
            strengthen(t, array);
        if (t->routine == ROUTINE_gemm_batch)
            array->list = list_of(t, array);
    }
    if (t->routine == ROUTINE_orgqr || t->routine == ROUTINE_ormqr)
        must(gpublas_geqrf(t->queue, t->a.rows, t->k, t->a.now.array, t->a.rows, t->b.now.array));
    EACH_ARRAY (t, array) {
        if (!array->is_written)
            continue;
        struct arenas *arenas = &all[array - t->arrays];
        array->start = room_in(&arenas->start, array->type, array_size(t, array));
        array->ours = room_in(&arenas->ours, array->type, array_size(t, array));
        copy(t, array, array->now, array->start);
    }
}

void data_release(struct trial *t)
{
    EACH_ARRAY (t, array)
        free(array->list);
}

void data_restore(const struct trial *t)
{
    EACH_ARRAY (t, array)
        if (array->is_written)
            copy(t, array, array->start, array->now);
}

void data_keep_as_ours(const struct trial *t)
{
    EACH_ARRAY (t, array)
        if (array->is_written)
            copy(t, array, array->now, array->ours);
}
