/* Level 1's reductions over the vectors a and b of k elements. Each block of `reduce` leaves a
 * partial result in scratch, and one block of `reduce_finish` merges them; but a lone block
 * writes the result itself. No order depends on timing. */
#include "device_math.h"
#include "storage.h"

/* nrm2 is Blue's: the squares of large and of small numbers are scaled, and summed apart. These
 * limits keep every square normal, and 2^40 of them finite. */
#if REAL_BITS == 64
#define SMALL_BELOW 0x1p-511
#define SMALL_SCALE 0x1p563
#define LARGE_ABOVE 0x1p480
#define LARGE_SCALE 0x1p-544
#else
#define SMALL_BELOW 0x1p-63F
#define SMALL_SCALE 0x1p86F
#define LARGE_ABOVE 0x1p43F
#define LARGE_SCALE 0x1p-86F
#endif

/* dot has its two parts in x and y, and asum its sum in x. nrm2 has its ordinary, small and large
 * squares in x, y and z. A search has its find's place, from 1, in `place`, and iamax its size in
 * x. */
struct partial {
    real x, y, z;
    long place;
};

FUNCTION struct partial nothing(void)
{
    const struct partial empty = {0, 0, 0, 0};
    return empty;
}

FUNCTION struct partial merge(int variant, struct partial p, struct partial q)
{
    if (variant >= VARIANT_IAMAX) {
        const bool q_wins = q.x > p.x || (q.x == p.x && q.place < p.place);
        return q.place > 0 && (q_wins || p.place == 0) ? q : p;
    }
    p.x += q.x;
    p.y += q.y;
    p.z += q.z;
    return p;
}

FUNCTION struct partial add_square(struct partial p, real part)
{
    const real size = fabs(part);
    if (size > LARGE_ABOVE)
        p.z = fma(size * LARGE_SCALE, size * LARGE_SCALE, p.z);
    else if (size < SMALL_BELOW)
        p.y = fma(size * SMALL_SCALE, size * SMALL_SCALE, p.y);
    else
        p.x = fma(size, size, p.x);
    return p;
}

FUNCTION real norm_of(struct partial p)
{
    if (p.z > 0)
        return ROOT(p.z + p.x * LARGE_SCALE * LARGE_SCALE) * (1 / LARGE_SCALE);
    if (p.x == 0)
        return ROOT(p.y) * (1 / SMALL_SCALE);
    return ROOT(p.x + p.y * (1 / SMALL_SCALE) * (1 / SMALL_SCALE));
}

FUNCTION struct partial take_in(int variant, struct partial p, long index, element a, element b)
{
    const real size =
        IS_COMPLEX ? fabs(real_part(a)) + fabs(imaginary_part(a)) : fabs(real_part(a));
    if (variant == VARIANT_DOT) {
        const element sum = multiply_add(a, b, make_element(p.x, p.y));
        p.x = real_part(sum);
        p.y = imaginary_part(sum);
    } else if (variant == VARIANT_NRM2) {
        p = add_square(p, real_part(a));
        p = IS_COMPLEX ? add_square(p, imaginary_part(a)) : p;
    } else if (variant == VARIANT_ASUM) {
        p.x += size;
    } else if (variant != VARIANT_IAMAX) {
        const bool is_found = variant == VARIANT_FIRST_ZERO ? is_zero(a) : !(real_part(a) > 0);
        const struct partial candidate = {0, 0, 0, is_found ? index + 1 : 0};
        p = merge(variant, p, candidate);
    } else if (size == size || index == 0) {
        /* As in the reference, a NaN wins if it comes first, and is passed over otherwise. */
        const struct partial candidate = {size == size ? size : (real)INFINITY, 0, 0, index + 1};
        p = merge(variant, p, candidate);
    }
    return p;
}

/* Takes in `count` elements, BLOCK_THREADS apart, from the one at `first` on. */
FUNCTION struct partial take_in_burst(int variant, struct partial p, GLOBAL const stored *a,
                                      GLOBAL const stored *b, struct shape shape, long first,
                                      int count)
{
    a += strided_index(shape.a, first, 0);
    b += strided_index(shape.b, first, 0);
    stored as[BURST], bs[BURST];
#pragma unroll
    for (int i = 0; i < count; i++) {
        as[i] = a[i * BLOCK_THREADS * shape.a.row_stride];
        bs[i] = variant == VARIANT_DOT ? b[i * BLOCK_THREADS * shape.b.row_stride] : as[i];
    }
#pragma unroll
    for (int i = 0; i < count; i++)
        p = take_in(variant, p, first + i * BLOCK_THREADS, value_of(shape.a, as[i]),
                    value_of(shape.b, bs[i]));
    return p;
}

/* Blocks take turns, so that together they move through memory in order. */
FUNCTION struct partial thread_share(int variant, GLOBAL const stored *a, GLOBAL const stored *b,
                                     struct shape shape)
{
    struct partial p = nothing();
    long at = (long)BLOCK_INDEX * BURST * BLOCK_THREADS + THREAD_INDEX;
    for (; at + (BURST - 1) * BLOCK_THREADS < shape.k; at += shape.splits * BURST * BLOCK_THREADS)
        p = take_in_burst(variant, p, a, b, shape, at, BURST);
    for (; at < shape.k; at += BLOCK_THREADS)
        p = take_in_burst(variant, p, a, b, shape, at, 1);
    return p;
}

/* Thread 0 gets the whole block's result. */
FUNCTION struct partial merge_block(int variant, SHARED struct partial *shares, struct partial mine)
{
    shares[THREAD_INDEX] = mine;
    for (int left = BLOCK_THREADS / 2; left > 0; left /= 2) {
        BLOCK_BARRIER();
        if (THREAD_INDEX < left)
            shares[THREAD_INDEX] =
                merge(variant, shares[THREAD_INDEX], shares[THREAD_INDEX + left]);
    }
    return shares[THREAD_INDEX];
}

FUNCTION GLOBAL struct partial *partials_in(GLOBAL char *scratch, struct shape shape)
{
    return (GLOBAL struct partial *)(scratch + shape.scratch_offset);
}

FUNCTION void write_result(GLOBAL stored *c, struct shape shape, struct partial whole,
                           real_pair beta)
{
    if (shape.variant == VARIANT_DOT)
        write_output(c, shape.c, shape.c.offset,
                     add(element_of(beta), make_element(whole.x, whole.y)));
    else if (shape.variant >= VARIANT_IAMAX)
        ((GLOBAL long *)c)[shape.c.offset] = whole.place;
    else
        ((GLOBAL real *)c)[shape.c.offset] =
            shape.variant == VARIANT_NRM2 ? norm_of(whole) : whole.x;
}

KERNEL(BLOCK_THREADS) reduce(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    SHARED_ARRAY struct partial shares[BLOCK_THREADS];
    const int variant = (int)shape.variant;
    struct partial mine = nothing();
    /* Each of BLAS's variants gets a fast loop of its own. */
    if (variant == VARIANT_DOT)
        mine = thread_share(VARIANT_DOT, a, b, shape);
    else if (variant == VARIANT_NRM2)
        mine = thread_share(VARIANT_NRM2, a, b, shape);
    else if (variant == VARIANT_ASUM)
        mine = thread_share(VARIANT_ASUM, a, b, shape);
    else if (variant == VARIANT_IAMAX)
        mine = thread_share(VARIANT_IAMAX, a, b, shape);
    else
        for (long at = (long)BLOCK_INDEX * BLOCK_THREADS + THREAD_INDEX; at < shape.k;
             at += shape.splits * BLOCK_THREADS)
            mine = take_in_burst(variant, mine, a, b, shape, at, 1);
    const struct partial whole = merge_block(variant, shares, mine);
    if (THREAD_INDEX == 0 && shape.splits == 1)
        write_result(c, shape, whole, beta_parts);
    else if (THREAD_INDEX == 0)
        partials_in(scratch, shape)[BLOCK_INDEX] = whole;
}

KERNEL(BLOCK_THREADS) reduce_finish(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    SHARED_ARRAY struct partial shares[BLOCK_THREADS];
    const int variant = (int)shape.variant;
    struct partial mine = nothing();
#pragma unroll 4
    for (int i = THREAD_INDEX; i < shape.splits; i += BLOCK_THREADS)
        mine = merge(variant, mine, partials_in(scratch, shape)[i]);
    const struct partial whole = merge_block(variant, shares, mine);
    if (THREAD_INDEX == 0)
        write_result(c, shape, whole, beta_parts);
}
