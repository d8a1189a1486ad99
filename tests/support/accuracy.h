/* Inputs that strain an emulated product, and the measure of its promise. */
#ifndef GPUBLAS_TESTS_ACCURACY_H
#define GPUBLAS_TESTS_ACCURACY_H

#include <gpublas/plugin.h>
#include <stdbool.h>

/* A real in a row of A (side 0) or a column of B (side 1). */
struct spot {
    bool is_double;
    int side, line;
    int64_t k, depth;
};

struct input_kind {
    const char *name;
    double (*entry)(struct spot at);
    /* That the guard should give in f32, in f64, and in f64 where it may ask for more moduli. */
    enum gpublas_verdict verdicts[3];
};

extern const struct input_kind input_kinds[];
extern const int input_kind_count;

const struct input_kind *input_kind_named(const char *name);

/* `count` lines, one after another and rounded to the precision. The caller frees them. */
double *lines_of_kind(const struct input_kind *kind, bool is_double, int side, int count,
                      int64_t depth);

/* The dot product of two lines, as a plain chain of fused multiply-adds. */
double chain_of(bool is_double, const double *a, const double *b, int64_t depth);

/* The largest errors of some results, and of a plain chain of fused multiply-adds, in units of
 * roundoff times each one's sum of absolute products. */
struct errors {
    double result, chain;
};

/* Takes in the errors for the dot product of two lines. A result that is not finite where the
 * chain's is, or is not the same infinity or NaN where that is not, has an infinite error. */
void measure_dot(struct errors *errors, bool is_double, const double *a, const double *b,
                 int64_t depth, double result);

static inline bool keeps_promise(struct errors errors)
{
    return errors.result <= 2 * errors.chain || errors.result <= 4;
}

#endif
