/* Modular products that take as many moduli as their data needs. It is both CUDA and host C.
 *
 * Each further modulus gives the scaled entries about seven more bits, between A and B. That may
 * bring guard.h's bound within the promise. But zeros or heavy tails leave that bound no overlap,
 * and then the entries must keep all of their bits. Their product is then exact, so its one error
 * is in the rebuilding, wherever the zeros lie.
 *
 * The rebuilding is that of moduli.h, in fixed point. f64 would have too few bits, and the chips
 * that widen are slow at it. */
#ifndef GPUBLAS_KERNELS_WIDENING_H
#define GPUBLAS_KERNELS_WIDENING_H

#include "moduli.h"

enum {
    /* So that both parts of a widened entry fit 64 bits. */
    SHIFT_LIMIT = 62,
    /* Of 32 bits each. Cutting the shares off there errs by less than product / 2^179, which is
     * 2^35 at most, while two entries that keep all their bits make at least 2^104. */
    SHARE_WORDS = 6,
};

struct widening {
    int count;     /* of the moduli */
    int shifts[2]; /* the bits that A's and B's entries keep below their units */
    /* The moduli's product, in the unshifted units, is leading_bits * 2^(exponent - 64). */
    int exponent;
    uint64_t leading_bits;
    uint32_t shares[MODULI_LIMIT][SHARE_WORDS]; /* from the least significant word */
};

/* Shares out `spare` bits between the operands. Returns whether they are enough. */
GUARD_FUNCTION bool choose_shifts(struct operand_traits a, struct operand_traits b, double depth,
                                  double product, int spare, int shifts[2])
{
    if (a.lost_bits + b.lost_bits <= spare && fmax(a.lost_bits, b.lost_bits) <= SHIFT_LIMIT) {
        shifts[0] = (int)a.lost_bits;
        shifts[1] = (int)b.lost_bits;
        return true;
    }
    shifts[0] = spare / 2;
    shifts[1] = spare - shifts[0];
    a.grain = ldexp(a.grain, -shifts[0]);
    b.grain = ldexp(b.grain, -shifts[1]);
    /* rebuild_widened takes the rest of the four units. */
    return modular_error_is_within(2.99, &a, &b, depth, product);
}

/* Chooses the fewest moduli that keep the promise, and fills in all but their shares. */
GUARD_FUNCTION enum gpublas_verdict judge_widening(const struct operand_traits *a,
                                                   const struct operand_traits *b, double depth,
                                                   const struct moduli *moduli, struct widening *to)
{
    if (judge_range(a, b) != GPUBLAS_AS_ASKED)
        return judge_range(a, b);
    double product[2] = {moduli->product[0], moduli->product[1]};
    int count = moduli->count, shifts[2];
    while (
        !choose_shifts(*a, *b, depth, product[0], ilogb(product[0] / moduli->product[0]), shifts)) {
        if (count == moduli->most)
            return GPUBLAS_FELL_BACK_SPREAD;
        extend_product(product, moduli->each[count++].value);
    }
    const int exponent = ilogb(product[0]) + 1;
    to->count = count;
    to->shifts[0] = shifts[0];
    to->shifts[1] = shifts[1];
    to->exponent = exponent - shifts[0] - shifts[1];
    to->leading_bits = (uint64_t)ldexp(product[0], 64 - exponent) +
                       (uint64_t)llrint(ldexp(product[1], 64 - exponent));
    return GPUBLAS_AS_ASKED;
}

GUARD_FUNCTION void find_share(const struct moduli *moduli, int index, struct widening *widening)
{
    const uint32_t value = moduli->each[index].value;
    uint64_t rest = inverse_of_others(moduli, widening->count, index);
    for (int word = SHARE_WORDS - 1; word >= 0; word--) {
        widening->shares[index][word] = (uint32_t)((rest << 32) / value);
        rest = (rest << 32) % value;
    }
}

/* The `shift` bits that follow a scaled entry's nearest integer. */
GUARD_FUNCTION int64_t low_part(double scaled, int shift)
{
    return llrint((scaled - rint(scaled)) * (double)(INT64_C(1) << shift));
}

/* As add_share. The carries are left for rebuild_widened. */
GUARD_FUNCTION void add_wide_share(uint64_t fraction[SHARE_WORDS], uint32_t residue,
                                   const uint32_t share[SHARE_WORDS])
{
    for (int word = 0; word < SHARE_WORDS; word++)
        fraction[word] += (uint64_t)residue * share[word];
}

GUARD_FUNCTION int leading_zeros(uint64_t x)
{
#ifdef __CUDACC__
    return __clzll(x);
#else
    return __builtin_clzll(x);
#endif
}

/* In the unshifted units. It loses a 2^61th part at most, and then rounds once. */
GUARD_FUNCTION double rebuild_widened(const uint64_t fraction[SHARE_WORDS],
                                      const struct widening *widening)
{
    /* The whole part is carried out at the top, and what is left has a sign. */
    uint64_t parts[SHARE_WORDS / 2], carry = 0;
    for (int word = 0; word < SHARE_WORDS; word += 2) {
        const uint64_t low = fraction[word] + carry, high = fraction[word + 1] + (low >> 32);
        parts[word / 2] = high << 32 | (uint32_t)low;
        carry = high >> 32;
    }
    const uint64_t sign = -(parts[2] >> 63);
    uint64_t top = parts[2] ^ sign, next = parts[1] ^ sign;
    int exponent = widening->exponent - 64;
    for (int turn = 0; turn < 2 && top == 0; turn++, exponent -= 64) {
        top = next;
        next = turn == 0 ? parts[0] ^ sign : 0;
    }
    const int zeros = leading_zeros(top | 1);
    const uint64_t bits = top << zeros | next >> 1 >> (63 - zeros);
    const uint64_t scale_bits = sign << 63 | (uint64_t)(1023 + exponent - zeros) << 52;
    double scale;
    memcpy(&scale, &scale_bits, sizeof scale);
    return scale * (double)(uint64_t)((unsigned __int128)bits * widening->leading_bits >> 64);
}

#endif
