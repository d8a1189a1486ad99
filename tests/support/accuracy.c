#include "support/accuracy.h"

#include "support/matrix.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In (0, 1], and always the same for one spot and `draw`. */
static double chance(struct spot at, int draw)
{
    uint64_t state = (uint64_t)at.k << 32 | at.line << 8 | draw << 1 | at.side;
    state = random_next(&state);
    return (double)((random_next(&state) >> 11) + 1) * 0x1p-53;
}

static struct spot shared_by_all_lines(struct spot at) { return (struct spot){.k = at.k}; }

static int exponent_within(struct spot at, int limit)
{
    return (int)((2 * chance(at, 2) - 1) * limit);
}

static double positive(struct spot at) { return chance(at, 0); }

static double uniform(struct spot at) { return 2 * chance(at, 0) - 1; }

static double normal(struct spot at)
{
    return sqrt(-2 * log(chance(at, 0))) * cos(2 * M_PI * chance(at, 1));
}

static double scaled_lines(struct spot at)
{
    const struct spot line = {.side = at.side, .line = at.line};
    return ldexp(uniform(at), exponent_within(line, at.is_double ? 450 : 45));
}

static double scaled_along_k(struct spot at)
{
    return ldexp(uniform(at), (at.side ? 1 : -1) * exponent_within(shared_by_all_lines(at), 30));
}

static double scaled_entries(struct spot at) { return ldexp(uniform(at), exponent_within(at, 30)); }

/* The second half of each sum all but undoes the first. */
static double cancelling(struct spot at)
{
    const bool undoes = at.k >= at.depth / 2;
    const double noise = 1 + uniform(at) * 0x1p-20;
    at.k %= at.depth / 2;
    return positive(at) * (undoes && at.side ? -noise : 1);
}

/* Every product is almost 1, so a chain is almost exact. */
static double reciprocals(struct spot at)
{
    const double x = 1 + chance(shared_by_all_lines(at), 0);
    return at.side ? 1 / x : x;
}

static double diagonal_times_dense(struct spot at)
{
    return at.side || at.k == at.line ? uniform(at) : 0;
}

/* A last product about as large as the guard allows, after which a chain rounds only once. */
static double outlier(struct spot at)
{
    const double x = copysign(1 + chance(at, 1) / 8, uniform(at));
    return at.k == at.depth - 1 ? x * sqrt((double)at.depth / 8) : x;
}

static double constants(struct spot at) { return at.side ? 3 : 1.0 / 3; }

/* Products of alternating sign, whose errors from splitting all have the same one. */
static double conspiring_low_bits(struct spot at)
{
    const double rest = 0x1p-11 - 3 * 0x1p-23;
    const double rounded = 1 + (1 + floor(chance(at, 0) * 255)) * 0x1p-10;
    return at.side || at.k % 2 ? rounded + rest : -(rounded - rest);
}

static double zero_lines(struct spot at) { return at.line % 3 == 1 ? 0 : uniform(at); }

static double sparse(struct spot at) { return chance(at, 1) < 0.05 ? uniform(at) : 0; }

static double half_zero(struct spot at) { return chance(at, 1) < 0.5 ? 0 : uniform(at); }

static double few_zeros(struct spot at) { return chance(at, 1) < 0.1 ? 0 : uniform(at); }

/* The first rows of a lower triangle. */
static double triangular_times_dense(struct spot at)
{
    return at.side || at.k <= at.line ? uniform(at) : 0;
}

static double log_normal(struct spot at) { return exp(normal(at)); }

static double cauchy(struct spot at) { return tan(M_PI * uniform(at) / 2); }

static double half_zero_times_dense(struct spot at)
{
    return at.side ? uniform(at) : half_zero(at);
}

static double sparse_and_tiny(struct spot at)
{
    return at.k == 5 ? 0x1p-90 * uniform(at) : sparse(at);
}

/* The operands' large entries never meet, so each output is one product of their smallest. */
static double large_apart(struct spot at)
{
    return at.k == 0             ? (1 + positive(at)) * 0x1p-24 / 3
           : at.k % 2 == at.side ? 0
                                 : 1 + positive(at);
}

static double smallest_normal(struct spot at) { return at.is_double ? DBL_MIN : FLT_MIN; }

static double some_subnormals(struct spot at)
{
    return uniform(at) * (chance(at, 1) < 0.05 ? smallest_normal(at) : 1);
}

static double subnormal_a(struct spot at)
{
    return uniform(at) * (at.side ? 0x1p30 : smallest_normal(at));
}

static double subnormal_results(struct spot at)
{
    return uniform(at) * sqrt(smallest_normal(at)) / 1024;
}

static double near_overflow(struct spot at)
{
    return uniform(at) / sqrt(smallest_normal(at)) / 1024;
}

static double one_infinity(struct spot at)
{
    return at.side == 0 && at.line == 1 && at.k == at.depth - 1 ? INFINITY : uniform(at);
}

static double one_nan(struct spot at)
{
    return at.side == 1 && at.line == 2 && at.k == 77 ? NAN : uniform(at);
}

/* clang-format off */
#define KIND(entry, f32, f64, widened) {#entry, entry, {GPUBLAS_##f32, GPUBLAS_##f64, GPUBLAS_##widened}}
/* clang-format on */

const struct input_kind input_kinds[] = {
    KIND(uniform, AS_ASKED, AS_ASKED, AS_ASKED),
    KIND(normal, AS_ASKED, AS_ASKED, AS_ASKED),
    KIND(positive, AS_ASKED, AS_ASKED, AS_ASKED),
    KIND(scaled_lines, AS_ASKED, AS_ASKED, AS_ASKED),
    KIND(cancelling, AS_ASKED, AS_ASKED, AS_ASKED),
    KIND(reciprocals, AS_ASKED, AS_ASKED, AS_ASKED),
    KIND(outlier, AS_ASKED, AS_ASKED, AS_ASKED),
    KIND(zero_lines, AS_ASKED, AS_ASKED, AS_ASKED),
    KIND(few_zeros, AS_ASKED, AS_ASKED, AS_ASKED),
    KIND(half_zero_times_dense, AS_ASKED, AS_ASKED, AS_ASKED),
    KIND(some_subnormals, AS_ASKED, AS_ASKED, AS_ASKED),
    KIND(constants, FELL_BACK_PATTERN, AS_ASKED, AS_ASKED),
    KIND(conspiring_low_bits, FELL_BACK_PATTERN, AS_ASKED, AS_ASKED),
    KIND(scaled_along_k, FELL_BACK_SPREAD, FELL_BACK_SPREAD, FELL_BACK_SPREAD),
    KIND(scaled_entries, FELL_BACK_SPREAD, FELL_BACK_SPREAD, FELL_BACK_SPREAD),
    KIND(diagonal_times_dense, FELL_BACK_SPREAD, FELL_BACK_SPREAD, AS_ASKED),
    KIND(triangular_times_dense, FELL_BACK_SPREAD, FELL_BACK_SPREAD, AS_ASKED),
    KIND(sparse, FELL_BACK_SPREAD, FELL_BACK_SPREAD, AS_ASKED),
    KIND(half_zero, FELL_BACK_SPREAD, FELL_BACK_SPREAD, AS_ASKED),
    KIND(log_normal, FELL_BACK_SPREAD, FELL_BACK_SPREAD, AS_ASKED),
    KIND(cauchy, FELL_BACK_SPREAD, FELL_BACK_SPREAD, AS_ASKED),
    KIND(sparse_and_tiny, FELL_BACK_SPREAD, FELL_BACK_SPREAD, FELL_BACK_SPREAD),
    KIND(large_apart, FELL_BACK_SPREAD, FELL_BACK_SPREAD, AS_ASKED),
    KIND(subnormal_a, FELL_BACK_RANGE, FELL_BACK_RANGE, FELL_BACK_RANGE),
    KIND(subnormal_results, FELL_BACK_RANGE, FELL_BACK_RANGE, FELL_BACK_RANGE),
    KIND(near_overflow, FELL_BACK_RANGE, FELL_BACK_RANGE, FELL_BACK_RANGE),
    KIND(one_infinity, FELL_BACK_NOT_FINITE, FELL_BACK_NOT_FINITE, FELL_BACK_NOT_FINITE),
    KIND(one_nan, FELL_BACK_NOT_FINITE, FELL_BACK_NOT_FINITE, FELL_BACK_NOT_FINITE),
};
const int input_kind_count = sizeof input_kinds / sizeof *input_kinds;

const struct input_kind *input_kind_named(const char *name)
{
    for (int i = 0; i < input_kind_count; i++)
        if (strcmp(input_kinds[i].name, name) == 0)
            return &input_kinds[i];
    abort();
}

double *lines_of_kind(const struct input_kind *kind, bool is_double, int side, int count,
                      int64_t depth)
{
    double *lines = malloc(count * depth * sizeof *lines);
    if (!lines)
        abort();
    for (int line = 0; line < count; line++)
        for (int64_t k = 0; k < depth; k++) {
            const double x = kind->entry((struct spot){is_double, side, line, k, depth});
            lines[line * depth + k] = is_double ? x : (float)x;
        }
    return lines;
}

double chain_of(bool is_double, const double *a, const double *b, int64_t depth)
{
    double sum = 0;
    for (int64_t k = 0; k < depth; k++)
        sum = is_double ? fma(a[k], b[k], sum) : fmaf((float)a[k], (float)b[k], (float)sum);
    return sum;
}

/* Adds by halves, so that its error is a small fraction of f64's roundoff. */
static long double exact_dot(const double *a, const double *b, int64_t depth,
                             long double *magnitude)
{
    if (depth > 16)
        return exact_dot(a, b, depth / 2, magnitude) +
               exact_dot(a + depth / 2, b + depth / 2, depth - depth / 2, magnitude);
    long double sum = 0, sizes = 0;
    for (int64_t k = 0; k < depth; k++) {
        sum += (long double)a[k] * b[k];
        sizes += fabsl((long double)a[k] * b[k]);
    }
    *magnitude += sizes;
    return sum;
}

void measure_dot(struct errors *errors, bool is_double, const double *a, const double *b,
                 int64_t depth, double result)
{
    const double chain = chain_of(is_double, a, b, depth);
    if (!isfinite(chain) || !isfinite(result)) {
        if (result != chain && !(isnan(result) && isnan(chain)))
            errors->result = INFINITY;
        return;
    }
    long double magnitude = LDBL_MIN;
    const long double exact = exact_dot(a, b, depth, &magnitude);
    const long double unit = magnitude * (is_double ? DBL_EPSILON : FLT_EPSILON) / 2;
    errors->result = fmax(errors->result, (double)(fabsl(result - exact) / unit));
    errors->chain = fmax(errors->chain, (double)(fabsl(chain - exact) / unit));
}
