/* The arithmetic of the guard, which decides whether an emulated product keeps its promise. It is
 * both CUDA and host C.
 *
 * An output's error is measured against S, the sum of |a| |b| along its row of A and its column of
 * B. Let each of those lines have k reals, whose magnitudes have a mean m and a standard deviation
 * of m times the line's `spread`. By the Cauchy-Schwarz inequality on the deviations,
 *
 *     S >= k m_a m_b (1 - spread_a spread_b),
 *
 * however the two lines' large entries meet. So the worst line of each operand bounds every output,
 * and one pass over the operands is enough. A complex line counts as a real one twice as long. */
#ifndef GPUBLAS_KERNELS_GUARD_H
#define GPUBLAS_KERNELS_GUARD_H

#include <gpublas/plugin.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

#ifdef __CUDACC__
#define GUARD_FUNCTION static __device__ __forceinline__
#else
#define GUARD_FUNCTION static inline
#endif

enum {
    /* Of the reals in a line. */
    GUARD_DEPTH_LIMIT = 1 << 22,
    /* With fewer, judge_split would refuse even normally distributed data. */
    LEAST_SPLIT_DEPTH = 1024,
};

/* Exceeds the relative rounding error of a line's sums in double, and of all that follows. */
#define GUARD_SLACK (1 + 0x1p-20)

/* ---- One line */

struct line_sums {
    double largest, magnitudes, squares;
    /* Only for widening: 2047 less the exponent's field in the smallest entry that is not 0. */
    int32_t smallness;
    /* The rest is only for splitting f32. These are the squares of each entry's smaller part, times
     * 2^12, and of what its two parts leave out, in units of roundoff. */
    float rest_squares, loss_squares;
    /* Sums of four signed hashes of the significands. They grow as the square root of the count
     * where values differ, and in proportion to it where they repeat. */
    int32_t sketch[4];
};

GUARD_FUNCTION void line_add(struct line_sums *line, double x)
{
    line->largest = fabs(x) > line->largest ? fabs(x) : line->largest;
    line->magnitudes += fabs(x);
    line->squares += x * x;
}

GUARD_FUNCTION void line_add_smallness(struct line_sums *line, double x)
{
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    const int32_t smallness = bits << 1 == 0 ? 0 : 2047 - (int32_t)(bits << 1 >> 53);
    line->smallness = smallness > line->smallness ? smallness : line->smallness;
}

GUARD_FUNCTION uint32_t bits_of(float x)
{
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

/* What is left of x after rounding it to f16's 11 bits. Its size is the same however a tie goes. */
GUARD_FUNCTION float rest_of(float x)
{
    const uint32_t bits = (bits_of(x) + 0x1000) & ~0x1fffU;
    float rounded;
    memcpy(&rounded, &bits, sizeof rounded);
    return x - rounded;
}

GUARD_FUNCTION void line_add_split(struct line_sums *line, float x)
{
    const float rest = rest_of(x) * 0x1p12F, loss = rest_of(rest) * 0x1p12F;
    line->rest_squares += rest * rest;
    line->loss_squares += loss * loss;

    /* Each hash is a byte. The last is 64 or -64, so that no value's hashes are all small. */
    uint32_t hash = (bits_of(x) << 9 | 1) * 0x9e3779b1U;
    hash = (hash ^ hash >> 15) * 0x85ebca6bU;
    hash = x == 0 ? 0 : (hash & 0x80ffffff) | 0x40000000;
    for (int i = 0; i < 4; i++)
        line->sketch[i] += (int8_t)(hash >> 8 * i);
}

GUARD_FUNCTION void line_merge(struct line_sums *line, const struct line_sums *part)
{
    line->largest = fmax(line->largest, part->largest);
    line->magnitudes += part->magnitudes;
    line->squares += part->squares;
    line->smallness = part->smallness > line->smallness ? part->smallness : line->smallness;
    line->rest_squares += part->rest_squares;
    line->loss_squares += part->loss_squares;
    for (int i = 0; i < 4; i++)
        line->sketch[i] += part->sketch[i];
}

/* ---- One operand */

/* The worst of an operand's lines in each respect. A line of zeros gives exact zeros, and leaves
 * this as it starts: all zero. */
struct operand_traits {
    double not_finite, out_of_range; /* 0 or 1 */
    double spread;
    double peak;       /* the largest magnitude over the mean */
    double grain;      /* the unit of the scaled line over the mean */
    double lost_bits;  /* how far the smallest entry's last bit lies below that unit */
    double rest, loss; /* the norms of those in line_sums over the line's own */
    double repetition; /* estimates the chance that two entries have the same significand */
};

GUARD_FUNCTION void traits_merge(struct operand_traits *all, const struct operand_traits *some)
{
    all->not_finite = fmax(all->not_finite, some->not_finite);
    all->out_of_range = fmax(all->out_of_range, some->out_of_range);
    all->spread = fmax(all->spread, some->spread);
    all->peak = fmax(all->peak, some->peak);
    all->grain = fmax(all->grain, some->grain);
    all->lost_bits = fmax(all->lost_bits, some->lost_bits);
    all->rest = fmax(all->rest, some->rest);
    all->loss = fmax(all->loss, some->loss);
    all->repetition = fmax(all->repetition, some->repetition);
}

/* How an emulation scales each line by a power of two. */
struct scaling {
    /* A line's largest magnitude must lie between this and its reciprocal. Then no sum overflows,
     * and what underflows is far below the rounding error. */
    double range;
    /* Scaled, its largest magnitude and its Euclidean norm are below these. */
    double largest, norm;
};

/* Describes a line of `depth` reals, and gives the power of two by which to divide it. */
GUARD_FUNCTION struct operand_traits line_traits(const struct line_sums *line, double depth,
                                                 struct scaling scaling, double *unit)
{
    struct operand_traits traits = {0, 0, 0, 0, 0, 0, 0, 0, 0};
    *unit = 1;
    if (isnan(line->magnitudes) || isinf(line->largest)) {
        traits.not_finite = 1;
    } else if (line->largest > scaling.range ||
               (line->largest > 0 && line->largest < 1 / scaling.range)) {
        traits.out_of_range = 1;
    } else if (line->largest > 0) {
        const double mean = line->magnitudes / depth, squares = line->squares * GUARD_SLACK;
        int exponent;
        frexp(fmax(line->largest / scaling.largest, sqrt(squares) / scaling.norm), &exponent);
        *unit = ldexp(1.0, exponent);
        traits.spread = sqrt(squares / depth / (mean * mean) - 1);
        traits.peak = line->largest / mean;
        traits.grain = *unit / mean;
        traits.lost_bits = fmax(exponent - (2047.0 - line->smallness - 1075), 0.0);
        traits.rest = sqrt(line->rest_squares / squares);
        traits.loss = sqrt(line->loss_squares / squares);
        const double hash_variances = 3 * (256 * 256 / 12.0) + 64 * 64;
        for (int i = 0; i < 4; i++)
            traits.repetition += (double)line->sketch[i] * line->sketch[i];
        traits.repetition /= hash_variances * depth * depth;
    }
    return traits;
}

/* ---- The verdicts */

/* A lower bound on S / (k m_a m_b). */
GUARD_FUNCTION double least_overlap(const struct operand_traits *a, const struct operand_traits *b)
{
    return 1 / GUARD_SLACK - a->spread * b->spread;
}

GUARD_FUNCTION enum gpublas_verdict judge_range(const struct operand_traits *a,
                                                const struct operand_traits *b)
{
    if (a->not_finite != 0 || b->not_finite != 0)
        return GPUBLAS_FELL_BACK_NOT_FINITE;
    return a->out_of_range != 0 || b->out_of_range != 0 ? GPUBLAS_FELL_BACK_RANGE
                                                        : GPUBLAS_AS_ASKED;
}

/* f32 as two f16 parts, of which the larger stays below f16's overflow. */
GUARD_FUNCTION struct scaling split_scaling(void)
{
    const struct scaling scaling = {0x1p48, 0x1p15, INFINITY};
    return scaling;
}

/* One split product is wrong by up to eight units of roundoff, and the tensor cores truncate its
 * sums. So this is no proof: the promise rests on errors that average out, and the guard refuses
 * the ways in which they do not.
 *
 * - A few products make up most of S. The same test keeps f16's underflow, of 2^-39 times a line's
 *   largest in each entry, below S / 2^26.
 * - The same products recur.
 * - The low bits are worse than random. Whatever their signs, the splitting's errors add up to at
 *   most `coherent` units of roundoff times the lines' norms, which is 2.1 for most random data. */
GUARD_FUNCTION enum gpublas_verdict judge_split(const struct operand_traits *a,
                                                const struct operand_traits *b, double depth)
{
    const double overlap = least_overlap(a, b);
    if (judge_range(a, b) != GPUBLAS_AS_ASKED)
        return judge_range(a, b);
    if (4 * a->peak * b->peak > depth * overlap || a->peak + b->peak > 0x1p13 * overlap)
        return GPUBLAS_FELL_BACK_SPREAD;
    const double coherent = a->loss + b->loss + a->rest * b->rest;
    return fmin(a->repetition, b->repetition) > 1.0 / 64 || coherent > 3.75
               ? GPUBLAS_FELL_BACK_PATTERN
               : GPUBLAS_AS_ASKED;
}

/* f64 as integers, whose every sum of products must stay within half of the moduli's `product`. */
GUARD_FUNCTION struct scaling modular_scaling(double product)
{
    const struct scaling scaling = {0x1p480, 0x1p62, sqrt(product / 2) / GUARD_SLACK};
    return scaling;
}

/* Whether an output's error, but for its last rounding, is within so many units of roundoff. This
 * bound holds for all data. Rounding an entry to an integer moves it by half a unit at most, and
 * the integers' product is exact. Rebuilding it errs by product / 2^75 at most. */
GUARD_FUNCTION bool modular_error_is_within(double units, const struct operand_traits *a,
                                            const struct operand_traits *b, double depth,
                                            double product)
{
    const double error =
        (a->grain + b->grain) / 2 + a->grain * b->grain * (0.25 + product * 0x1p-75 / depth);
    return error * GUARD_SLACK <= units * 0x1p-53 * least_overlap(a, b);
}

GUARD_FUNCTION enum gpublas_verdict judge_modular(const struct operand_traits *a,
                                                  const struct operand_traits *b, double depth,
                                                  double product)
{
    if (judge_range(a, b) != GPUBLAS_AS_ASKED)
        return judge_range(a, b);
    return modular_error_is_within(3, a, b, depth, product) ? GPUBLAS_AS_ASKED
                                                            : GPUBLAS_FELL_BACK_SPREAD;
}

/* Where the guard's kernels work, in device memory but for `report`. */
struct guard_places {
    struct operand_traits *traits[2]; /* one for each block of the survey */
    void *units[2];                   /* a real for each line */
    uint32_t *verdict;
    uint32_t *report;          /* the op's own verdict, or NULL */
    struct widening *widening; /* if the kernel takes as many moduli as the data needs */
};

#endif
