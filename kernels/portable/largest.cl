/* The largest part of a column a of length k, or the phase of its leading element. A block takes
 * one member. */
#include "device_math.h"
#include "greatest.h"

/* Of the greatest square: a leading element has at least 0.9 of the greatest magnitude. */
#define LEADING_SHARE ((real)81 / 100)

FUNCTION element element_at(GLOBAL const stored *a, struct shape shape, long i)
{
    return value_of(shape.a, a[BLOCK_INDEX * shape.a.batch_stride + strided_index(shape.a, i, 0)]);
}

FUNCTION real square_of(element x)
{
    return real_part(x) * real_part(x) + imaginary_part(x) * imaginary_part(x);
}

/* Each thread's first element whose square, in units of `size`, is at least `least`; else k. */
FUNCTION long first_reaching(GLOBAL const stored *a, struct shape shape, real size, real least)
{
    long i = THREAD_INDEX;
    while (i < shape.k && !(square_of(over(element_at(a, shape, i), size)) >= least))
        i += BLOCK_THREADS;
    return smaller(i, shape.k);
}

KERNEL(BLOCK_THREADS) largest(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    SHARED_ARRAY real sizes[BLOCK_THREADS], squares[BLOCK_THREADS];
    SHARED_ARRAY long places[BLOCK_THREADS];
    GLOBAL stored *result = c + BLOCK_INDEX * shape.c.batch_stride + shape.c.offset;
    const bool wants_phase = shape.variant == VARIANT_PHASE;

    real size = 0, square = 0;
    for (long i = THREAD_INDEX; i < shape.k; i += BLOCK_THREADS)
        size = greater(size, size_of(element_at(a, shape, i)));
    size = greatest_in_block(sizes, size);
    for (long i = THREAD_INDEX; i < shape.k && wants_phase; i += BLOCK_THREADS)
        square = greater(square, square_of(over(element_at(a, shape, i), size)));
    square = greatest_in_block(squares, square);
    places[THREAD_INDEX] = wants_phase ? first_reaching(a, shape, size, LEADING_SHARE * square) : 0;
    BLOCK_BARRIER();
    if (THREAD_INDEX > 0)
        return;

    long first = shape.k;
    for (int thread = 0; thread < BLOCK_THREADS; thread++)
        first = smaller(first, places[thread]);
    const element leading =
        size > 0 && first < shape.k ? over(element_at(a, shape, first), size) : one();
    const element phase = IS_COMPLEX ? over(leading, ROOT(square_of(leading)))
                                     : make_element(real_part(leading) < 0 ? -1 : 1, 0);
    *result = wants_phase ? phase : make_element(size, 0);
}
