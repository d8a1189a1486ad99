/* The names of gemm kernels, which give their tiles. */
#ifndef GPUBLAS_PLUGINS_TILING_H
#define GPUBLAS_PLUGINS_TILING_H

#include <gpublas/plugin.h>
#include <stdbool.h>

/* A name is FAMILY_MxNxK, for the tile and the depth of k that the kernel unrolls. The portable
 * and packed families and OpenCL's dmma may add _MxN for their block of threads, which is otherwise
 * 16x16, and the vector family for its patch. */
struct tiling {
    char family[16];
    int m, n, k;
    int threads_m, threads_n;
};

enum { TILING_DIMENSION_LIMIT = 1024 };

/* Reads `lead` and then a number from 1 to `most`. Once one read has failed, *cursor is NULL. */
int name_read_number(const char **cursor, char lead, int most);

/* Also refuses a portable or packed tiling that does not divide among its threads. */
enum gpublas_status tiling_parse(const char *kernel, struct tiling *tiling);

/* Only the tile, of a name that a plugin has offered. */
struct tiling tiling_tile(const char *kernel);

/* Whether each thread gets an equal share of the outputs, and of both panels at one k. */
bool tiling_divides_among_threads(const struct tiling *tiling);

/* As in kernels/portable/tile_order.h, which covers a triangle with squares. */
int64_t tiling_tile_count(const struct tiling *tiling, const struct gpublas_view *c);

/* Whether a gemm's a or b is block triangular; and if so, whether each tile lies within a block. */
bool has_staircase(const struct gpublas_op *gemm);
bool tiling_fits_blocks(const struct tiling *tiling, const struct gpublas_op *gemm);

bool tiling_is_portable(const struct tiling *tiling);
bool tiling_is_packed(const struct tiling *tiling);

size_t tiling_portable_shared_bytes(const struct tiling *tiling, enum gpublas_type type);

#endif
