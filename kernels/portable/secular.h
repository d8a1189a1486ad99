/* The secular equation 1 + sum(z^2 / (pole - root)) = 0, one root to a team. The poles ascend,
 * and neither they nor z are much over 1, nor closer to each other or to 0 than rounding errors.
 *
 * For singular values, a pole stands for its square. */
#ifndef GPUBLAS_KERNELS_SECULAR_H
#define GPUBLAS_KERNELS_SECULAR_H

#include "device_math.h"
#include "team.h"

#if REAL_BITS == 64
#define EPSILON 0x1p-52
#else
#define EPSILON 0x1p-23f
#endif

/* After the first so many, every other iteration is a bisection, so the rest are enough. */
#define BOLD_ITERATIONS 12
#define MOST_ITERATIONS (BOLD_ITERATIONS + 2 * (REAL_BITS + 8))

struct __attribute__((aligned(2 * sizeof(real)))) pole {
    real at, z;
};

/* A root is kept as an offset from the nearer pole, so that its distance from each is accurate. */
struct __attribute__((aligned(2 * sizeof(real)))) root {
    real base, offset;
};

struct equation {
    GLOBAL struct pole *poles;
    int count;
    bool is_squared;
};

/* For a y that is far from 0 and Inf. CUDA's division branches for those, and so one cannot overlap
 * the next. */
FUNCTION real quotient(real x, real y)
{
#ifdef __NVCC__
    real reciprocal = rough_reciprocal(y);
    if (REAL_BITS == 64)
        reciprocal = fma(fma(-y, reciprocal, (real)1), reciprocal, reciprocal);
    const real estimate = x * reciprocal;
    return fma(fma(-y, estimate, x), reciprocal, estimate);
#else
    return x / y;
#endif
}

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

/* A lane's share of `count` terms. They start from the farthest pole, whose is likely the least. */
FUNCTION struct terms add_terms(struct team team, struct equation equation, struct root at,
                                int from, int count, int direction)
{
    struct terms terms = {0, 0};
    EACH_IN_SHARE (i, team, count) {
        const struct pole pole = equation.poles[from + direction * i];
        const real ratio = quotient(pole.z, distance_to(equation, pole.at, at));
        terms.sum = fma(pole.z, ratio, terms.sum);
        terms.slope = fma(ratio * at.offset, ratio, terms.slope);
    }
    return terms;
}

/* The terms up to pole j, and those after it. */
FUNCTION void evaluate(struct team team, struct equation equation, struct root at, int j,
                       struct terms *lower, struct terms *upper)
{
    const int count = equation.count;
    *lower = add_terms(team, equation, at, 0, min(j + 1, count), 1);
    *upper = add_terms(team, equation, at, count - 1, max(count - 1 - j, 0), -1);
    real sums[] = {lower->sum, lower->slope, upper->sum, upper->slope};
    combine_each(team, SUM, sums, 4);
    lower->sum = fabs(sums[0]);
    lower->slope = fabs(sums[1]);
    upper->sum = fabs(sums[2]);
    upper->slope = fabs(sums[3]);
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

/* The search for a root between two poles. Seen from its base, the function rises from -Inf. */
struct search {
    struct pole below, above;
    struct root root;
    real low, high; /* bounds on the offset's magnitude */
    bool is_last, is_from_above, is_over;
};

/* Takes one step, from the terms at the root so far. */
FUNCTION struct search advance(struct search search, struct equation equation, struct terms lower,
                               struct terms upper, int iteration)
{
    const real function = 1 - lower.sum + upper.sum, offset = fabs(search.root.offset);
    if (iteration == 0) {
        search.is_from_above = !search.is_last && function < 0;
        search.root.base = search.is_from_above ? search.above.at : search.below.at;
        /* Any nearer, the base's own term would outweigh all that oppose it. */
        const real z = search.is_from_above ? search.above.z : search.below.z;
        search.low = z * z / (2 * (search.is_from_above ? lower.sum : 1 + upper.sum));
    }
    const real value = search.is_from_above ? -function : function;
    const real low = value < 0 ? offset : search.low, high = value > 0 ? offset : search.high;

    const real width = gap(equation, search.above.at, search.below.at);
    real next = offset * model_root(value, search.is_from_above ? upper.slope : lower.slope,
                                    search.is_from_above ? lower.slope : upper.slope,
                                    search.is_last ? 0 : offset / width);
    const real noise = EPSILON * (4 + (real)equation.count / 64) * (1 + lower.sum + upper.sum);
    search.is_over = fabs(value) <= noise || high - low <= 4 * EPSILON * high;
    const bool is_cautious = !search.is_over && iteration >= BOLD_ITERATIONS && iteration % 2 == 0;
    if (is_cautious || !(low < next && next < high))
        next = search.is_over ? offset : ROOT(low) * ROOT(high);
    search.root.offset = search.is_from_above ? -next : next;
    search.low = low;
    search.high = high;
    return search;
}

/* The root above pole j. A team that seeks none passes an equation without poles, and 0. */
FUNCTION struct root find_root(struct team team, struct equation equation, int j)
{
    struct search search;
    search.is_last = j >= equation.count - 1;
    search.is_over = equation.count == 0;
    search.is_from_above = false;
    search.below = equation.poles[j];
    search.above = equation.poles[search.is_last ? j : j + 1];

    real squares = 0;
    EACH_IN_SHARE (i, team, search.is_last ? equation.count : 0)
        squares = fma(equation.poles[i].z, equation.poles[i].z, squares);
    search.low = 0;
    search.high =
        gap(equation, search.above.at, search.below.at) / 2 + combined(team, SUM, squares);
    search.root.base = search.below.at;
    search.root.offset = search.high;

    int iteration = 0;
    do {
        struct terms lower, upper;
        evaluate(team, equation, search.root, j, &lower, &upper);
        if (!search.is_over)
            search = advance(search, equation, lower, upper, iteration);
        iteration++;
    } while (holds_for_any_team(team, !search.is_over && iteration < MOST_ITERATIONS));
    return search.root;
}

/* Gu and Eisenstat's z for pole i, of which the computed roots are the exact ones. The vectors that
 * it gives are orthogonal. */
FUNCTION real exact_z(struct team team, struct equation equation, GLOBAL const struct root *roots,
                      int i)
{
    const real pole = equation.poles[i].at;
    real product = 1;
    EACH_IN_SHARE (j, team, max(equation.count - 1, 0))
        product *= quotient(distance_to(equation, pole, roots[j]),
                            gap(equation, pole, equation.poles[j < i ? j : j + 1].at));
    product = combined(team, PRODUCT, product);
    return ROOT(-distance_to(equation, pole, roots[max(equation.count - 1, 0)]) * product);
}

#endif
