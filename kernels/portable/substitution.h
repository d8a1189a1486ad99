/* Forward substitution with a tier, which is a few rows of a lower triangle, by one thread in its
 * registers. No block is inverted, and nothing outside the triangle's band meets the data. */
#ifndef GPUBLAS_KERNELS_SUBSTITUTION_H
#define GPUBLAS_KERNELS_SUBSTITUTION_H

#include "divisor.h"
#include "storage.h"

#define TIER (IS_COMPLEX && REAL_BITS == 64 ? 4 : 8)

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

/* `block` is the tier's square on the diagonal, by columns. */
FUNCTION void substitute(element x[TIER], SHARED const element *block, int pitch,
                         SHARED const struct divisor *divisors, struct form form)
{
#pragma unroll
    for (int k = 0; k < TIER; k++) {
        if (!form.is_unit)
            x[k] = quotient(x[k], divisors[k]);
#pragma unroll
        for (int i = k + 1; i < TIER; i++)
            if (reaches(form, i - k))
                x[i] = multiply_add(block[k * pitch + i], negate(x[k]), x[i]);
    }
}

/* Of any row i, even one past the triangle's end. */
FUNCTION element diagonal_element(GLOBAL const stored *a, struct shape shape, int i)
{
    return i < (int)shape.m && !has(shape.a, LAYOUT_UNIT_DIAGONAL)
               ? value_of(shape.a, a[index_in(shape.a, i, i)])
               : one();
}

#endif
