/* A batch of products so small that a tile would be mostly padding. A block copies the inputs of
 * `span` members to shared memory, along their lines. Each thread then computes a few outputs of
 * one member, with the bits of gemm.cl. */
#include "storage.h"

#define HEIGHT BATCH_GEMM_ROWS
#define WIDTH BATCH_GEMM_COLUMNS

/* Divides numbers under 2^15 by one multiplication. */
FUNCTION unsigned reciprocal_of(int divisor) { return (1U << 31) / (unsigned)max(divisor, 1) + 1; }

FUNCTION int quotient_of(int dividend, unsigned reciprocal)
{
    return (int)((unsigned long)(unsigned)dividend * reciprocal >> 31);
}

/* An input's copies. They keep its order, with an odd pitch that spreads lines over the banks. */
struct copies {
    SHARED element *data;
    int row_step, column_step, member_step;
};

FUNCTION struct copies copy_members(SHARED element *to, GLOBAL const stored *from,
                                    struct matrix_layout layout, int rows, int columns, int members)
{
    const bool by_rows = has(layout, LAYOUT_ROW_MAJOR);
    const int length = by_rows ? columns : rows, lines = by_rows ? rows : columns,
              pitch = BATCH_GEMM_PITCH(length), count = members * lines * length;
    const long step = by_rows ? layout.column_stride : layout.row_stride,
               line_step = by_rows ? layout.row_stride : layout.column_stride;
    const unsigned over_length = reciprocal_of(length), over_lines = reciprocal_of(lines);
#pragma unroll 1
    for (int first = THREAD_INDEX; first < count; first += BURST * BLOCK_THREADS) {
        stored burst[BURST];
        int places[BURST];
#pragma unroll
        for (int i = 0; i < BURST; i++) {
            const int index = min(first + i * BLOCK_THREADS, count - 1),
                      line = quotient_of(index, over_length), along = index - line * length,
                      member = quotient_of(line, over_lines);
            burst[i] = from[layout.offset + member * layout.batch_stride +
                            (line - member * lines) * line_step + along * step];
            places[i] = line * pitch + along;
        }
#pragma unroll
        for (int i = 0; i < BURST; i++)
            if (first + i * BLOCK_THREADS < count)
                to[places[i]] = value_of(layout, burst[i]);
    }
    const struct copies copies = {to, by_rows ? pitch : 1, by_rows ? 1 : pitch, lines * pitch};
    return copies;
}

KERNEL_AMONG(BLOCK_THREADS, sizeof(element) > 8 ? 2 : 4) batch_gemm(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    SHARED_ARRAY element room[BATCH_GEMM_BYTES / sizeof(element)];
    const long first = BLOCK_INDEX * shape.span;
    const int m = (int)shape.m, n = (int)shape.n, depth = (int)shape.k,
              members = (int)smaller(shape.batch - first, shape.span);
    const struct copies left = copy_members(room, a + first * shape.a.batch_stride, shape.a, m,
                                            depth, members),
                        right = copy_members(room + members * left.member_step,
                                             b + first * shape.b.batch_stride, shape.b, depth, n,
                                             members);
    BLOCK_BARRIER();

    /* A member's threads form a grid, and each has one output of every such grid in c. */
    const int down = (m + HEIGHT - 1) / HEIGHT, across = (n + WIDTH - 1) / WIDTH,
              member = THREAD_INDEX / (down * across), place = THREAD_INDEX % (down * across),
              row = place % down, column = place / down;
    if (member >= members)
        return;
    int in_left[HEIGHT], in_right[WIDTH];
    element sums[HEIGHT * WIDTH];
#pragma unroll
    for (int i = 0; i < HEIGHT; i++)
        in_left[i] = member * left.member_step + min(row + i * down, m - 1) * left.row_step;
#pragma unroll
    for (int j = 0; j < WIDTH; j++)
        in_right[j] =
            member * right.member_step + min(column + j * across, n - 1) * right.column_step;
#pragma unroll
    for (int at = 0; at < HEIGHT * WIDTH; at++)
        sums[at] = zero();
#pragma unroll 2
    for (int k = 0; k < depth; k++)
#pragma unroll
        for (int at = 0; at < HEIGHT * WIDTH; at++)
            sums[at] =
                multiply_add(left.data[in_left[at % HEIGHT] + k * left.column_step],
                             right.data[in_right[at / HEIGHT] + k * right.row_step], sums[at]);

    c += (first + member) * shape.c.batch_stride;
#pragma unroll
    for (int at = 0; at < HEIGHT * WIDTH; at++) {
        const int i = row + at % HEIGHT * down, j = column + at / HEIGHT * across;
        if (i < m && j < n && is_stored(shape.c, i, j)) {
            const long index = strided_index(shape.c, i, j);
            c[index] = fitted_to(shape.c, i, j,
                                 blend_with_output(c, shape.c, index, element_of(alpha_parts),
                                                   add(sums[at], zero()), element_of(beta_parts)));
        }
    }
}
