/* Level 1's element-by-element routines, on the vectors a and c of m elements. */
#include "storage.h"

/* A tuned build may choose the burst. */
#if TILE_M
#undef BURST
#define BURST TILE_M
#endif

struct pair {
    stored a, c;
};

FUNCTION bool writes_a(int variant) { return variant == VARIANT_SWAP || variant == VARIANT_ROTATE; }

FUNCTION bool reads_a(int variant, real_pair alpha)
{
    return variant == VARIANT_AXPBY ? !is_zero(element_of(alpha)) : variant != VARIANT_SCALE;
}

FUNCTION bool reads_c(int variant, real_pair beta)
{
    return variant == VARIANT_AXPBY ? !is_zero(element_of(beta)) : variant != VARIANT_COPY;
}

FUNCTION stored weighted_sum(real_pair weights, struct pair old)
{
    return narrow(
        blend(make_element(weights.x, 0), widen(old.a), make_element(weights.y, 0), widen(old.c)));
}

FUNCTION struct pair transform(int variant, real_pair alpha, real_pair beta, struct pair old)
{
    struct pair next = {old.c, old.a};
    if (variant == VARIANT_AXPBY) {
        next.c = narrow(blend(element_of(alpha), widen(old.a), element_of(beta), widen(old.c)));
    } else if (variant == VARIANT_SCALE) {
        next.c = narrow(scale(element_of(alpha), widen(old.c)));
    } else if (variant == VARIANT_ROTATE) {
        next.a = weighted_sum(alpha, old);
        next.c = weighted_sum(beta, old);
    }
    return next;
}

/* Updates `count` elements, BLOCK_THREADS apart, from the one at `first` on. */
FUNCTION void update(GLOBAL stored *a, GLOBAL stored *c, struct shape shape, real_pair alpha,
                     real_pair beta, long first, int count)
{
    const int variant = (int)shape.variant;
    const long a_step = shape.a.row_stride * BLOCK_THREADS,
               c_step = shape.c.row_stride * BLOCK_THREADS;
    a += strided_index(shape.a, first, 0);
    c += strided_index(shape.c, first, 0);

    struct pair old[BURST];
#pragma unroll
    for (int i = 0; i < count; i++) {
        old[i].a = reads_a(variant, alpha) ? a[i * a_step] : narrow(zero());
        old[i].c = reads_c(variant, beta) ? c[i * c_step] : narrow(zero());
    }
#pragma unroll
    for (int i = 0; i < count; i++) {
        const struct pair next = transform(variant, alpha, beta, old[i]);
        if (writes_a(variant))
            a[i * a_step] = next.a;
        c[i * c_step] = next.c;
    }
}

/* With one lane, a single thread takes every element in order. */
KERNEL(BLOCK_THREADS) map(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    const long first = (long)BLOCK_INDEX * BURST * BLOCK_THREADS + THREAD_INDEX;
    if (THREAD_INDEX >= shape.lanes)
        return;
    if (shape.lanes > 1 && first + (BURST - 1) * BLOCK_THREADS < shape.m)
        update(a, c, shape, alpha_parts, beta_parts, first, BURST);
    else
        for (long i = first; i < shape.m; i += shape.lanes)
            update(a, c, shape, alpha_parts, beta_parts, i, 1);
}
