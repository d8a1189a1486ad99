/* How the reference's LU chooses a pivot, and how it and Cholesky divide by one. */
#ifndef GPUBLAS_KERNELS_PIVOTS_H
#define GPUBLAS_KERNELS_PIVOTS_H

#include "unfused.h"

/* Of the row at `position`, for column j. Rows above that are finished. As in iamax, a NaN wins if
 * it comes first, and is passed over otherwise. */
FUNCTION real pivot_size(element x, int position, int j)
{
    const real size = fabs(real_part(x)) + fabs(imaginary_part(x));
    const real of_nan = position == j ? (real)INFINITY : -1;
    return position < j ? -2 : size == size ? size : of_nan;
}

FUNCTION bool outranks(real size, int position, real other_size, int other_position)
{
    return size > other_size || (size == other_size && position < other_position);
}

#if REAL_BITS == 64
#define SAFE_MINIMUM 0x1p-1022
#else
#define SAFE_MINIMUM 0x1p-126F
#endif

/* By the pivot's reciprocal, unless that might overflow. */
FUNCTION element multiplier_of(element x, element pivot)
{
    const bool is_tiny =
        fabs(real_part(pivot)) < SAFE_MINIMUM && fabs(imaginary_part(pivot)) < SAFE_MINIMUM;
    const element quotient = unfused_divide(is_tiny ? x : one(), pivot);
    return is_zero(pivot) ? x : is_tiny ? quotient : unfused_multiply(quotient, x);
}

/* The reference multiplies a lower triangle's column by the root's reciprocal, but divides the row
 * of an upper one, which is here transposed. Markstein's correction turns the one into the other.
 */
FUNCTION real over_root(real x, real root, real reciprocal, bool is_upper)
{
    const real product = rounded_product(x, reciprocal);
    if (!is_upper)
        return product;
    const real quotient = fma(fma(-product, root, x), reciprocal, product);
    return quotient == quotient ? quotient : product;
}

FUNCTION element scaled(element x, real root, real reciprocal, bool is_upper)
{
    return make_element(over_root(real_part(x), root, reciprocal, is_upper),
                        over_root(imaginary_part(x), root, reciprocal, is_upper));
}

#endif
