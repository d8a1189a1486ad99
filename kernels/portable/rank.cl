/* c += alpha * a * b, for a column a, a row b, and a matrix c of m x n in any storage. A thread
 * updates a burst of one row's elements, which its block's lanes take in turn. */
#include "storage.h"

/* A thread's elements of c. Of the columns from j on, c has those from `first` to `last`. */
struct burst {
    long j; /* of turn 0 */
    int first, last;
    long start, step, growth;
    element x[BURST];
};

#define EACH_TURN(turn) _Pragma("unroll") for (int turn = 0; turn < BURST; turn++)

FUNCTION bool has_turn(const struct burst *mine, int turn, int lanes)
{
    return mine->first <= turn * lanes && turn * lanes <= mine->last;
}

FUNCTION long index_at(const struct burst *mine, int turn)
{
    return mine->start + turn * mine->step + turn * (turn + 1) / 2 * mine->growth;
}

/* Adds `factor` times the vector's elements in the burst's columns. */
FUNCTION void add_term(struct burst *mine, element factor, GLOBAL const stored *vector, long stride,
                       bool conjugates, int lanes)
{
    vector += mine->j * stride;
    stored terms[BURST];
    EACH_TURN (turn)
        terms[turn] = has_turn(mine, turn, lanes) ? vector[turn * lanes * stride] : zero();
    EACH_TURN (turn)
        mine->x[turn] = multiply_add(factor, conjugate_if(conjugates, terms[turn]), mine->x[turn]);
}

KERNEL_AMONG(BLOCK_THREADS, sizeof(element) > 4 ? 3 : 4) rank(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    const int lanes = (int)shape.lanes, rows = BLOCK_THREADS / lanes, tiles = (int)shape.tiles;
    const long i = (long)(BLOCK_INDEX % tiles) * rows + THREAD_INDEX % rows;
    const long j = (long)(BLOCK_INDEX / tiles) * lanes * BURST + THREAD_INDEX / rows;
    const long first = larger(i + shape.c.lowest - j, 0),
               last = smaller(smaller(i + shape.c.highest, shape.n - 1) - j, BURST * lanes);
    if (i >= shape.m || first > last)
        return;
    struct burst mine;
    mine.j = j;
    mine.first = (int)first;
    mine.last = (int)last;
    mine.start = index_in(shape.c, i, j);
    mine.growth = shape.c.column_growth * lanes * lanes;
    mine.step = index_in(shape.c, i, j + lanes) - mine.start - mine.growth;
    EACH_TURN (turn)
        mine.x[turn] = has_turn(&mine, turn, lanes) ? c[index_at(&mine, turn)] : zero();

    const element alpha = element_of(alpha_parts);
    const bool is_hermitian = has(shape.c, LAYOUT_REAL_DIAGONAL);
    add_term(&mine, scale(alpha, value_of(shape.a, a[strided_index(shape.a, i, 0)])),
             b + shape.b.offset, shape.b.column_stride, has(shape.b, LAYOUT_CONJUGATE), lanes);
    if (shape.variant == VARIANT_PLUS_MIRROR) {
        const element factor = scale(alpha, value_of(shape.b, b[strided_index(shape.b, 0, i)]));
        add_term(&mine, conjugate_if(is_hermitian, factor), a + shape.a.offset, shape.a.row_stride,
                 has(shape.a, LAYOUT_CONJUGATE) != is_hermitian, lanes);
    }
    EACH_TURN (turn)
        if (has_turn(&mine, turn, lanes))
            c[index_at(&mine, turn)] = fitted_to(shape.c, i, j + turn * lanes, mine.x[turn]);
}
