/* One call of one routine, as data, with its operands in host memory. */
#ifndef GPUBLAS_CHECK_PROBLEM_H
#define GPUBLAS_CHECK_PROBLEM_H

#include "check/operand.h"
#include "check/routines.h"

enum values {
    VALUES_RANDOM,
    /* Small integers. Sums of their products are exact in any order, so one term missing from a
     * long sum cannot hide in the error bound. They also give iamax its ties. */
    VALUES_INTEGER,
    VALUES_SUBNORMAL,
    VALUES_ONE_INFINITY,
    VALUES_ONE_NAN,
};

/* rotm's parameters, in its order. */
enum { ROTM_FLAG, ROTM_H11, ROTM_H21, ROTM_H12, ROTM_H22, ROTM_COUNT };

enum { OPERAND_COUNT = 3 };

struct problem {
    const struct routine *routine;
    enum gpublas_type type, output_type;
    enum values values;
    bool row_major;
    bool other_way;       /* where an API has two ways to make the call, picks the second */
    bool may_read_inputs; /* even where alpha is 0, so that they cannot be poison */
    char side, uplo, trans_a, trans_b, diag;
    int64_t m, n, k, kl, ku, batch;
    wide alpha, beta;
    double rotation[ROTM_COUNT]; /* rot's cosine and sine are h11 and h12 */
    union {
        struct {
            struct operand a, b, c;
        };
        struct operand operands[OPERAND_COUNT];
    };
};

#define EACH_OPERAND(problem, operand)                                                             \
    for (__typeof__(&(problem)->a) operand = (problem)->operands;                                  \
         operand < (problem)->operands + OPERAND_COUNT; operand++)

/* Sizes and scalars of 1, the first of each flag, and no gaps. Change any of these and the
 * operands' spacing before problem_prepare. */
struct problem problem_new(enum routine_id routine, enum gpublas_type type);

/* Gives what the routine does not take the value that it implies, and makes the operands. Whatever
 * the call must not read is poison. */
void problem_prepare(struct problem *problem, uint64_t *random);
void problem_free(struct problem *problem);

/* Whether the reference BLAS returns at once. A reduction then gives its empty sum. */
bool problem_is_idle(const struct problem *problem);

/* Which matrix of the batch is at this place in a list. Only some neighbours are evenly spaced. */
int64_t problem_listed_matrix(const struct problem *problem, int64_t place);

/* The string lasts until the next call. */
const char *problem_text(const struct problem *problem);

static inline bool transposes(char trans) { return trans == 'T' || trans == 'C'; }

#endif
