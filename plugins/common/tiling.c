#include "common/tiling.h"

#include "common/arithmetic.h"
#include "common/failure.h"
#include "portable/shape.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Outputs, and operands in flight, that one thread keeps in registers. */
    THREAD_WORK_LIMIT = 256,
};

int name_read_number(const char **cursor, char lead, int most)
{
    char *end = NULL;
    const char *at = *cursor;
    const long number =
        at && at[0] == lead && at[1] >= '1' && at[1] <= '9' ? strtol(at + 1, &end, 10) : 0;
    *cursor = number <= most ? end : NULL;
    return *cursor ? (int)number : 1;
}

static int read_dimension(const char **cursor, char lead)
{
    return name_read_number(cursor, lead, TILING_DIMENSION_LIMIT);
}

bool tiling_divides_among_threads(const struct tiling *tiling)
{
    const int threads = tiling->threads_m * tiling->threads_n;
    return tiling->m % tiling->threads_m == 0 && tiling->n % tiling->threads_n == 0 &&
           threads % tiling->k == 0 && tiling->m * tiling->k % threads == 0 &&
           tiling->n * tiling->k % threads == 0 &&
           tiling->m * tiling->n / threads <= THREAD_WORK_LIMIT &&
           (tiling->m + tiling->n) * tiling->k / threads <= THREAD_WORK_LIMIT;
}

static void read_tile(const char **cursor, struct tiling *tiling)
{
    tiling->m = read_dimension(cursor, '_');
    tiling->n = read_dimension(cursor, 'x');
    tiling->k = read_dimension(cursor, 'x');
}

struct tiling tiling_tile(const char *kernel)
{
    struct tiling tile = {0};
    read_tile(&(const char *){strchr(kernel, '_')}, &tile);
    return tile;
}

enum gpublas_status tiling_parse(const char *kernel, struct tiling *tiling)
{
    *tiling = (struct tiling){.threads_m = 16, .threads_n = 16};
    const size_t length = strcspn(kernel, "_");
    const char *at = length < sizeof tiling->family ? kernel + length : NULL;
    if (at)
        memcpy(tiling->family, kernel, length);
    read_tile(&at, tiling);
    if (at && *at) {
        tiling->threads_m = read_dimension(&at, '_');
        tiling->threads_n = read_dimension(&at, 'x');
    }
    if (!at || *at)
        return fail(GPUBLAS_UNSUPPORTED, "expected a kernel name such as portable_64x64x16");
    if ((tiling_is_portable(tiling) || tiling_is_packed(tiling)) &&
        !tiling_divides_among_threads(tiling))
        return fail(GPUBLAS_UNSUPPORTED, "the tile does not divide among the threads");
    return GPUBLAS_OK;
}

int64_t tiling_tile_count(const struct tiling *tiling, const struct gpublas_view *c)
{
    if (!(c->structure & GPUBLAS_BANDED))
        return divide_up(c->rows, tiling->m) * divide_up(c->columns, tiling->n);
    const int64_t square = larger(tiling->m, tiling->n), order = divide_up(c->rows, square);
    return order * (order + 1) / 2 * (square / tiling->m) * (square / tiling->n);
}

bool has_staircase(const struct gpublas_op *gemm) { return gemm->a.structure || gemm->b.structure; }

bool tiling_fits_blocks(const struct tiling *tiling, const struct gpublas_op *gemm)
{
    return GPUBLAS_BLOCK_ORDER % (gemm->a.structure ? tiling->m : tiling->n) == 0;
}

bool tiling_is_portable(const struct tiling *tiling)
{
    return strcmp(tiling->family, "portable") == 0;
}

bool tiling_is_packed(const struct tiling *tiling) { return strcmp(tiling->family, "packed") == 0; }

size_t tiling_portable_shared_bytes(const struct tiling *tiling, enum gpublas_type type)
{
    const size_t element = gpublas_type_is_half(type) ? sizeof(float) : gpublas_type_bytes(type);
    const int stages = tiling_is_packed(tiling) ? PACKED_STAGES : 1;
    return element * stages * tiling->k * (tiling->m + tiling->n + 2 * GEMM_PANEL_PADDING);
}
