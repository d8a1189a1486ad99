/* Reflectors, on squares of order BAND_WIDTH that a block's threads hold in registers. */
#ifndef GPUBLAS_KERNELS_CHASE_SQUARES_H
#define GPUBLAS_KERNELS_CHASE_SQUARES_H

#include "chase_sizes.h"
#include "device_math.h"
#include "element.h"

#define GROUPS (CHASE_THREADS / BAND_WIDTH)
#define TURNS (BAND_WIDTH / GROUPS)
#define LAST (BAND_WIDTH - 1)
/* Padding keeps a transposing access off a single bank. */
#define PITCH (BAND_WIDTH + 1)
/* Sums that do not wait for each other. */
#define CHAINS (IS_COMPLEX ? 2 : 4)

/* Far below the band's rounding errors, and far above the squares that underflow. */
#if REAL_BITS == 64
#define NEGLIGIBLE_SQUARE 0x1p-900
#else
#define NEGLIGIBLE_SQUARE 0x1p-96f
#endif

/* A thread has one row of a square, in every GROUPS-th column from its group's. */
struct place {
    int row, group;
};

struct square {
    element at[TURNS];
};

struct reflector {
    element v[BAND_WIDTH];
    element tau;
};

/* What threads pass to each other within one of these functions. */
struct exchange {
    element terms[BAND_WIDTH * PITCH];
    element row_sums[GROUPS * BAND_WIDTH];
    element column_sums[BAND_WIDTH];
};

FUNCTION int column_of(struct place place, int turn) { return place.group + GROUPS * turn; }

FUNCTION element product(element x, element y) { return multiply_add(x, y, zero()); }

FUNCTION element conjugate(element x) { return conjugate_if(true, x); }

/* Of 2 or 4. */
FUNCTION element sum_of(const element *x, int count)
{
    return count == 2 ? add(x[0], x[1]) : add(add(x[0], x[1]), add(x[2], x[3]));
}

/* y's square is in range. One reciprocal serves both parts, and the remainder corrects it. */
FUNCTION element quotient(element x, element y)
{
    const real size = 1 / (IS_COMPLEX ? real_part(product(y, conjugate(y))) : real_part(y));
    const element inverse =
        make_element(IS_COMPLEX ? size * real_part(y) : size, -size * imaginary_part(y));
    const element guess = product(x, inverse);
    return multiply_add(multiply_add(negate(guess), y, x), inverse, guess);
}

/* As larfg: element i of the reflector that clears x, with tau in place of the leading 1. */
FUNCTION element reflector_element(SHARED const element *x, int i, real *beta)
{
    const real re = real_part(x[0]), im = imaginary_part(x[0]);
    element sums[CHAINS];
#pragma unroll
    for (int j = 0; j < BAND_WIDTH; j++) {
        const element term = j == 0 ? make_element(im, 0) : x[j];
        sums[j % CHAINS] =
            multiply_add(conjugate(term), term, j < CHAINS ? zero() : sums[j % CHAINS]);
    }
    const real squares = real_part(sum_of(sums, CHAINS));
    const bool is_identity = squares < NEGLIGIBLE_SQUARE;
    const real norm = ROOT(is_identity ? 1 : fma(re, re, squares));
    const real signed_norm = signbit(re) ? -norm : norm;
    const element head = make_element(re + signed_norm, im);
    const element result =
        quotient(i == 0 ? head : x[i], i == 0 ? make_element(signed_norm, 0) : head);
    *beta = is_identity ? re : -signed_norm;
    return is_identity ? zero() : result;
}

/* Takes element i in that form. */
FUNCTION void set_element(SHARED struct reflector *h, int i, element x)
{
    h->v[i] = i == 0 ? one() : x;
    if (i == 0)
        h->tau = x;
}

/* square = square * H. Another barrier must come before the next call. */
FUNCTION void reflect_from_right(struct square *square, struct place place,
                                 SHARED const struct reflector *h, SHARED struct exchange *exchange)
{
    element sums[GROUPS];
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++)
        sums[turn % 2] = multiply_add(square->at[turn], h->v[column_of(place, turn)],
                                      turn < 2 ? zero() : sums[turn % 2]);
    exchange->row_sums[place.group * BAND_WIDTH + place.row] = add(sums[0], sums[1]);
    BLOCK_BARRIER();
#pragma unroll
    for (int group = 0; group < GROUPS; group++)
        sums[group] = exchange->row_sums[group * BAND_WIDTH + place.row];
    const element share = product(negate(h->tau), sum_of(sums, GROUPS));
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++)
        square->at[turn] =
            multiply_add(share, conjugate(h->v[column_of(place, turn)]), square->at[turn]);
}

/* square = H^H * square takes two calls, with a barrier between them. To each thread of group 0,
 * the first returns the result's element in row 0 and column place.row. */
FUNCTION element begin_from_left(const struct square *square, struct place place,
                                 SHARED const struct reflector *h, SHARED struct exchange *exchange)
{
    const element v = h->v[place.row];
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++)
        exchange->terms[column_of(place, turn) * PITCH + place.row] =
            product(conjugate(v), square->at[turn]);
    BLOCK_BARRIER();
    if (place.group != 0)
        return zero();
    SHARED const element *terms = exchange->terms + place.row * PITCH;
    element sums[CHAINS];
#pragma unroll
    for (int i = 0; i < BAND_WIDTH; i++)
        sums[i % CHAINS] = i < CHAINS ? terms[i] : add(sums[i % CHAINS], terms[i]);
    const element share = product(negate(conjugate(h->tau)), sum_of(sums, CHAINS));
    exchange->column_sums[place.row] = share;
    return add(terms[0], share);
}

FUNCTION void finish_from_left(struct square *square, struct place place,
                               SHARED const struct reflector *h,
                               SHARED const struct exchange *exchange)
{
    const element v = h->v[place.row];
#pragma unroll
    for (int turn = 0; turn < TURNS; turn++)
        square->at[turn] =
            multiply_add(v, exchange->column_sums[column_of(place, turn)], square->at[turn]);
}

#endif
