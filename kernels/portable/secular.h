/* The secular equation 1 + sum(z^2 / (pole - root)) = 0, one root to a thread. The poles ascend,
 * and neither they nor z are much over 1, nor closer to each other or to 0 than rounding errors.
 *
 * For singular values, a pole stands for its square. */
#ifndef GPUBLAS_KERNELS_SECULAR_H
#define GPUBLAS_KERNELS_SECULAR_H

#include "device_math.h"
#include "element.h"

#if REAL_BITS == 64
#define EPSILON 0x1p-52
#else
#define EPSILON 0x1p-23f
#endif

/* After the first so many, every other iteration is a bisection, so the rest are enough. */
#define BOLD_ITERATIONS 12
#define MOST_ITERATIONS (BOLD_ITERATIONS + 2 * (REAL_BITS + 8))

struct pole {
    real at, z;
};

/* A root is kept as an offset from the nearer pole, so that its distance from each is accurate. */
struct root {
    real base, offset;
};

struct equation {
    GLOBAL struct pole *poles;
    int count;
    bool is_squared;
};

FUNCTION real gap(struct equation equation, real pole, real other)
{
    return (pole - other) * (equation.is_squared ? pole + other : 1);
}

FUNCTION real distance_to(struct equation equation, real pole, struct root root)
{
    return gap(equation, pole, root.base) - root.offset;
}

/* Some terms' magnitude, and that of their derivative times the offset. */
struct terms {
    real sum, slope;
};

/* From the farthest pole, whose term is likely the least. */
FUNCTION struct terms add_terms(struct equation equation, struct root at, int from, int end,
                                int step)
{
    struct terms terms = {0, 0};
#pragma unroll 4
    for (int i = from; i != end; i += step) {
        const struct pole pole = equation.poles[i];
        const real ratio = pole.z / distance_to(equation, pole.at, at);
        terms.sum = fma(pole.z, ratio, terms.sum);
        terms.slope = fma(ratio * at.offset, ratio, terms.slope);
    }
    terms.sum = fabs(terms.sum);
    terms.slope = fabs(terms.slope);
    return terms;
}

/* Li's middle way: the terms on either side are matched, in value and slope, by a constant and that
 * side's nearest pole. Returns the factor that takes the offset to this model's root. `reach` is
 * the share of the way to the far pole that the offset covers. */
FUNCTION real model_root(real value, real near_slope, real far_slope, real reach)
{
    const real unit = fabs(value) + near_slope + far_slope;
    const real f = value / unit, near = near_slope / unit, far = far_slope / unit * (1 - reach);
    const real linear = f + near * (1 + reach) - far, quadratic = (f + near) * reach - far;
    const real root = ROOT(fabs(linear * linear - 4 * quadratic * near));
    return linear > 0 ? 2 * near / (linear + root) : (linear - root) / (2 * quadratic);
}

/* The root above pole j. Seen from its base, the function rises from -Inf. */
FUNCTION struct root find_root(struct equation equation, int j)
{
    const bool is_last = j == equation.count - 1;
    const struct pole below = equation.poles[j], above = equation.poles[is_last ? j : j + 1];
    const real width = gap(equation, above.at, below.at);
    real low = 0, high = width / 2;
    for (int i = 0; is_last && i < equation.count; i++)
        high = fma(equation.poles[i].z, equation.poles[i].z, high);

    struct root root = {below.at, high};
    bool is_from_above = false, is_found = false;
    for (int iteration = 0; iteration < MOST_ITERATIONS && !is_found; iteration++) {
        const struct terms lower = add_terms(equation, root, 0, j + 1, 1),
                           upper = add_terms(equation, root, equation.count - 1, j, -1);
        const real function = 1 - lower.sum + upper.sum, offset = fabs(root.offset);
        if (iteration == 0) {
            is_from_above = !is_last && function < 0;
            root.base = is_from_above ? above.at : below.at;
            /* Any nearer, the base's own term would outweigh all that oppose it. */
            const real z = is_from_above ? above.z : below.z;
            low = z * z / (2 * (is_from_above ? lower.sum : 1 + upper.sum));
        }
        const real value = is_from_above ? -function : function;
        low = value < 0 ? offset : low;
        high = value > 0 ? offset : high;

        real next = offset * model_root(value, is_from_above ? upper.slope : lower.slope,
                                        is_from_above ? lower.slope : upper.slope,
                                        is_last ? 0 : offset / width);
        const real noise = EPSILON * (4 + (real)equation.count / 64) * (1 + lower.sum + upper.sum);
        is_found = fabs(value) <= noise || high - low <= 4 * EPSILON * high;
        const bool is_cautious = !is_found && iteration >= BOLD_ITERATIONS && iteration % 2 == 0;
        if (is_cautious || !(low < next && next < high))
            next = is_found ? offset : ROOT(low) * ROOT(high);
        root.offset = is_from_above ? -next : next;
    }
    return root;
}

/* Gu and Eisenstat's z for pole i, of which the computed roots are the exact ones. The vectors that
 * it gives are orthogonal. */
FUNCTION real exact_z(struct equation equation, GLOBAL const struct root *roots, int i)
{
    const struct pole pole = equation.poles[i];
    real square = -distance_to(equation, pole.at, roots[equation.count - 1]);
#pragma unroll 4
    for (int j = 0; j < equation.count - 1; j++)
        square *= distance_to(equation, pole.at, roots[j]) /
                  gap(equation, pole.at, equation.poles[j < i ? j : j + 1].at);
    return pole.z < 0 ? -ROOT(square) : ROOT(square);
}

#endif
