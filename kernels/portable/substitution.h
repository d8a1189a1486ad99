/* Forward substitution with a tier, which is a few rows of a lower triangle, by one thread in its
 * registers. No block is inverted, and nothing outside the triangle's band meets the data. */
#ifndef GPUBLAS_KERNELS_SUBSTITUTION_H
#define GPUBLAS_KERNELS_SUBSTITUTION_H

#include "divisor.h"
#include "storage.h"

#define TIER (IS_COMPLEX ? 4 : 8)

/* Row i meets column j only if i - j is at most `reach`. */
struct form {
    int reach;
    bool is_whole; /* known to need no such test */
    bool is_unit;
};

FUNCTION struct form form_of(struct shape shape)
{
    const struct form form = {(int)smaller(-shape.a.lowest, shape.m), false,
                              has(shape.a, LAYOUT_UNIT_DIAGONAL)};
    return form;
}

/* As a constant, it leaves no tests between one row and the next. */
FUNCTION struct form whole_form(bool is_unit)
{
    const struct form form = {0, true, is_unit};
    return form;
}

FUNCTION bool reaches(struct form form, int distance)
{
    return form.is_whole || distance <= form.reach;
}

/* `block` is the tier's square on the diagonal, by columns. Its rows take turns at the front of x,
 * so that no register needs an index. */
FUNCTION void substitute_with_care(element x[TIER], SHARED const element *block, int pitch,
                                   SHARED const struct divisor *divisors, struct form form)
{
#pragma unroll 1
    for (int k = 0; k < TIER; k++) {
        const element solved = form.is_unit ? x[0] : quotient(x[0], divisors[k], false);
#pragma unroll
        for (int i = 1; i < TIER; i++)
            x[i - 1] = k + i < TIER && reaches(form, i)
                           ? multiply_add(block[k * pitch + k + i], negate(solved), x[i])
                           : x[i];
        x[TIER - 1] = solved;
    }
}

FUNCTION bool is_number(element x)
{
    const real re = real_part(x), im = imaginary_part(x);
    return re == re && im == im;
}

/* The same in a whole triangle, with less between one row and the next. Returns false, and leaves x
 * as it was, if a quotient needs care. Any NaN gets to the last row. */
FUNCTION bool substitute_in_haste(element x[TIER], SHARED const element *block, int pitch,
                                  SHARED const struct divisor *divisors, bool is_unit)
{
    element trial[TIER];
    bool is_right = true;
#pragma unroll
    for (int i = 0; i < TIER; i++)
        trial[i] = x[i];
#pragma unroll
    for (int k = 0; k < TIER; k++) {
        if (!is_unit) {
            trial[k] = quotient(trial[k], divisors[k], true);
            is_right &= divisors[k].unit == 1;
        }
#pragma unroll
        for (int i = k + 1; i < TIER; i++)
            trial[i] = multiply_add(block[k * pitch + i], negate(trial[k]), trial[i]);
    }
    if (!is_unit && !(is_right && is_number(trial[TIER - 1])))
        return false;
#pragma unroll
    for (int i = 0; i < TIER; i++)
        x[i] = trial[i];
    return true;
}

FUNCTION void substitute(element x[TIER], SHARED const element *block, int pitch,
                         SHARED const struct divisor *divisors, struct form form)
{
    if (!form.is_whole || !substitute_in_haste(x, block, pitch, divisors, form.is_unit))
        substitute_with_care(x, block, pitch, divisors, form);
}

/* Of any row i, even one past the triangle's end. */
FUNCTION element diagonal_element(GLOBAL const stored *a, struct shape shape, int i)
{
    return i < (int)shape.m && !has(shape.a, LAYOUT_UNIT_DIAGONAL)
               ? value_of(shape.a, a[index_in(shape.a, i, i)])
               : one();
}

#endif
