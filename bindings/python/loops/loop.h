/* One call of the inner loop of a NumPy ufunc that has a signature, such as (m,m),(m)->(m). */
#ifndef GPUBLAS_LOOPS_LOOP_H
#define GPUBLAS_LOOPS_LOOP_H

#include "abi/offer.h"
#include "loops/stack.h"

/* PyUFuncGenericFunction. `dimensions` has the count of members, and then the signature's sizes in
 * the order in which they first appear. `steps` has each argument's from member to member, and then
 * those of each argument's own dimensions. */
typedef void numpy_loop(char **args, const intptr_t *dimensions, const intptr_t *steps, void *data);

enum { ARGUMENT_LIMIT = 7, SIZE_LIMIT = 4 };

struct loop {
    numpy_loop *original;
    struct host *host;
    enum gpublas_type type;
    char flag; /* a triangle or a job, as LAPACK spells it */
    int argument_count, size_count;
    char *args[ARGUMENT_LIMIT];
    intptr_t dimensions[1 + SIZE_LIMIT];
    const intptr_t *steps;
    void *data;
};

/* Each computes all members, of which there is at least one, with sizes that are not 0. */
typedef void loop_server(struct loop loop);

loop_server serve_matmul, serve_solve, serve_solve1, serve_inv, serve_cholesky, serve_determinant,
    serve_qr_factors, serve_qr_q, serve_eigh, serve_svd, serve_lstsq;

/* An argument whose own steps start at the `place` among all of those. */
static inline struct stack loop_matrix(const struct loop *loop, int argument, int place,
                                       int64_t rows, int64_t columns)
{
    const intptr_t *own = loop->steps + loop->argument_count + place;
    return (struct stack){loop->args[argument],  loop->type, loop->dimensions[0],     rows, columns,
                          loop->steps[argument], own[0],     columns > 1 ? own[1] : 0};
}

static inline struct loop loop_members(struct loop loop, struct span members)
{
    for (int i = 0; i < loop.argument_count; i++)
        loop.args[i] += members.start * loop.steps[i];
    loop.dimensions[0] = members.length;
    return loop;
}

/* NumPy's loop moves the pointers in `args`, so the next two are for a copy of the struct loop. */

static inline struct own_loop loop_original(struct loop *copy)
{
    return (struct own_loop){(void (*)(void))copy->original,
                             {copy->args, copy->dimensions, copy->steps, copy->data}};
}

static inline void loop_leave_to_numpy(struct loop copy)
{
    copy.original(copy.args, copy.dimensions, copy.steps, copy.data);
}

/* For a member that has failed, so that its results, errors and warnings are NumPy's own. */
static inline void loop_repeat_on_host(const struct loop *loop, int64_t member, bool is_product)
{
    struct loop copy = loop_members(*loop, (struct span){member, 1});
    const struct own_loop original = loop_original(&copy);
    gpublas_private_run_on_host(&original, is_product);
}

#endif
