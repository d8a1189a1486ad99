/* Integer arithmetic by residues, for modular.cuh. It is both CUDA and host C. */
#ifndef GPUBLAS_KERNELS_MODULI_H
#define GPUBLAS_KERNELS_MODULI_H

#include "guard.h"

enum {
    /* The most that a product starts with, and the most that its guard may ask for. */
    USUAL_MODULI_LIMIT = 17,
    MODULI_LIMIT = 28,
    /* So many products of residues, and one residue more, fit 32 bits. */
    MODULAR_RUN = 1 << 16,
};

struct modulus {
    uint32_t value;
    uint32_t reciprocal;      /* 2^32 / value, rounded down */
    uint32_t byte_weights[2]; /* the residues of 256^0 to 256^7, a byte each */
    uint32_t bias;            /* the residue of -2^63 */
    /* The integer that leaves 1 by this modulus and 0 by the others, over the moduli's product: its
     * first 40 bits, whose multiples by residues add up exactly, and the rest. */
    double share[2];
};

struct moduli {
    /* The product and the shares are those of the first `count`. The rest are for widening. */
    int count, most;
    double product[2]; /* rounded, and the rest */
    struct modulus each[MODULI_LIMIT];
};

GUARD_FUNCTION uint32_t reduce(uint32_t x, const struct modulus *modulus)
{
    const uint32_t rest = x - (uint32_t)((uint64_t)x * modulus->reciprocal >> 32) * modulus->value;
    return rest < rest - modulus->value ? rest : rest - modulus->value;
}

GUARD_FUNCTION uint32_t add_byte_products(uint32_t a, uint32_t b, uint32_t sum)
{
#ifdef __CUDACC__
    return __dp4a(a, b, sum);
#else
    for (int shift = 0; shift < 32; shift += 8)
        sum += (a >> shift & 0xff) * (b >> shift & 0xff);
    return sum;
#endif
}

/* A number below 2^20 that has the same residue as x. */
GUARD_FUNCTION uint32_t fold_bytes(int64_t x, const struct modulus *modulus)
{
    const uint64_t biased = (uint64_t)x ^ 1ULL << 63;
    const uint32_t low =
        add_byte_products((uint32_t)biased, modulus->byte_weights[0], modulus->bias);
    return add_byte_products((uint32_t)(biased >> 32), modulus->byte_weights[1], low);
}

GUARD_FUNCTION uint32_t residue(int64_t x, const struct modulus *modulus)
{
    return reduce(fold_bytes(x, modulus), modulus);
}

/* Of high * 2^shift + low. */
GUARD_FUNCTION uint32_t wide_residue(int64_t high, int shift, int64_t low,
                                     const struct modulus *modulus)
{
    return reduce(fold_bytes(high, modulus) * residue(INT64_C(1) << shift, modulus) +
                      fold_bytes(low, modulus),
                  modulus);
}

/* Of the product of the others among the first `count`, by the modulus with this index. */
GUARD_FUNCTION uint32_t inverse_of_others(const struct moduli *moduli, int count, int index)
{
    const struct modulus modulus = moduli->each[index];
    uint32_t others = 1, inverse = 1;
    for (int i = 0; i < count; i++)
        others = i == index ? others : reduce(others * moduli->each[i].value, &modulus);
    for (uint32_t multiple = others; multiple != 1; inverse++)
        multiple = reduce(multiple + others, &modulus);
    return inverse;
}

/* `product` is rounded, and then has the rest. */
GUARD_FUNCTION void extend_product(double product[2], uint32_t value)
{
    const double rounded = product[0] * value;
    product[1] = fma(product[0], (double)value, -rounded) + product[1] * value;
    product[0] = rounded;
}

/* Chinese remaindering. Over the moduli's product, an integer is the sum of its residues times
 * their shares, less a whole number. `fraction` starts at zero. */
GUARD_FUNCTION void add_share(double fraction[2], uint32_t residue, const struct modulus *modulus)
{
    fraction[0] = fma((double)residue, modulus->share[0], fraction[0]);
    fraction[1] = fma((double)residue, modulus->share[1], fraction[1]);
}

GUARD_FUNCTION double rebuild_integer(const double fraction[2], const struct moduli *moduli)
{
    const double leading = fraction[0] - rint(fraction[0]);
    return fma(leading, moduli->product[0],
               fma(leading, moduli->product[1], fraction[1] * moduli->product[0]));
}

#ifndef __CUDACC__

/* Enough moduli that normally distributed lines of `depth` reals pass the guard. */
static inline int moduli_count(int64_t depth) { return depth <= 1 << 15 ? 16 : 17; }

/* With room to widen to `most`, if that is more. */
static inline struct moduli moduli_for(int64_t depth, int most)
{
    static const uint32_t coprime[MODULI_LIMIT] = {256, 255, 253, 251, 247, 241, 239, 233, 229, 227,
                                                   223, 217, 211, 199, 197, 193, 191, 181, 179, 173,
                                                   167, 163, 157, 151, 149, 139, 137, 131};
    const int count = moduli_count(depth);
    struct moduli moduli = {count, most > count ? most : count, .product = {1, 0}};
    for (int i = 0; i < moduli.most; i++) {
        const uint32_t value = coprime[i];
        struct modulus *modulus = &moduli.each[i];
        modulus->value = value;
        modulus->reciprocal = (uint32_t)((1ULL << 32) / value);
        for (int byte = 0; byte < 8; byte++)
            modulus->byte_weights[byte / 4] |= (uint32_t)((1ULL << 8 * byte) % value)
                                               << byte % 4 * 8;
        modulus->bias = value - (uint32_t)((1ULL << 63) % value);
    }
    for (int i = 0; i < count; i++) {
        const uint64_t value = coprime[i], inverse = inverse_of_others(&moduli, count, i);
        const uint64_t first_bits = (inverse << 40) / value, rest = (inverse << 40) % value;
        moduli.each[i].share[0] = (double)first_bits * 0x1p-40;
        moduli.each[i].share[1] = (double)rest / (double)value * 0x1p-40;
        extend_product(moduli.product, coprime[i]);
    }
    return moduli;
}

#endif

#endif
