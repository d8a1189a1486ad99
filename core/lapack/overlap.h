/* Moves a driver's operands while the device works on them. The driver says which of a's columns it
 * is about to need, and which have become final. Those go down once all uploads have succeeded, and
 * all the work before them.
 *
 * LU's columns go down before they have met the later blocks' row exchanges, which the CPU makes.
 */
#ifndef GPUBLAS_LAPACK_OVERLAP_H
#define GPUBLAS_LAPACK_OVERLAP_H

#include "lapack/driver.h"

/* A driver waits for columns up to this many past the start of a block, which covers a margin. */
enum { OVERLAP_LEAD = CUT_ELEMENTS };

/* A point in the queues, at which so many of a's columns are final. */
struct mark {
    int64_t columns;
    struct transfer by_column; /* what `resume` needs with them, or Cholesky's info so far */
    int64_t info;
    int64_t fetched_at; /* by_column has come once the link has ended so many downloads */
};

struct overlap {
    const struct workspace *workspace;
    const struct problem *host, *device;
    struct strips up, down;
    int64_t sent; /* a's columns that have begun to go up; then b counts as one more */

    struct mark marks[WORKSPACE_MARKS]; /* a ring */
    int64_t marked, confirmed, released;
    /* The columns of the last mark that was made, and of the last that may go down. */
    int64_t marked_columns, final_columns;
    int64_t info;      /* of the last mark that has been released */
    int64_t exchanged; /* LU's columns before this have met the exchanges before it */
};

/* ---- For drivers. These do nothing unless the problem has an overlap. */

/* Holds later operations until a's first `end` columns, in order, have arrived. */
enum gpublas_status overlap_await(struct emitter *emitter, const struct problem *problem,
                                  int64_t end);

/* Says that the operations so far leave so many of a's columns final, in the order of committing.
 */
enum gpublas_status overlap_mark(struct emitter *emitter, const struct problem *problem,
                                 int64_t columns);

/* Keeps the link busy during a long run of operations. */
enum gpublas_status overlap_poll(struct emitter *emitter, const struct problem *problem);

/* Waits until b has arrived, and the columns that are final have gone. */
enum gpublas_status overlap_drain(struct emitter *emitter, const struct problem *problem);

/* ---- For lapack/staged.c */

bool overlap_suits(const struct problem *problem);

/* Otherwise all has been uploaded before it begins. */
static inline bool overlap_uploads(const struct driver *driver)
{
    return driver->panel || driver->awaits_a;
}

/* `to` and `from` are a as it is committed, in that order. */
void overlap_begin(struct overlap *overlap, const struct workspace *workspace,
                   const struct problem *host, const struct problem *device, struct gpublas_view to,
                   struct gpublas_view from, enum order order);

/* Drains, unless `status` is a failure. Either way it leaves the caller's arrays as a download does
 * that has committed so much, and gives the info of those columns. */
enum gpublas_status overlap_end(struct overlap *overlap, enum gpublas_status status,
                                struct committed *committed);

#endif
