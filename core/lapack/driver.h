/* A LAPACK driver: what its row in op/drivers.h leaves to say. */
#ifndef GPUBLAS_LAPACK_DRIVER_H
#define GPUBLAS_LAPACK_DRIVER_H

#include "blas/ops.h"
#include "blas/sequence.h"
#include "op/call.h"
#include "staging/session.h"

/* The width of the blocks in which drivers go through a matrix. It is the k of their products. */
enum { DRIVER_BLOCK = 512 };

/* The last of the blocks that cover the first `count` columns. */
static inline struct span last_block(int64_t count)
{
    return span_between(larger(count - 1, 0) / DRIVER_BLOCK * DRIVER_BLOCK, count);
}

/* Matrices, up to t, and then columns. */
enum operand {
    OPERAND_A,
    OPERAND_B, /* or c */
    OPERAND_Z, /* or u */
    OPERAND_T, /* or vt */
    OPERAND_PIVOTS,
    OPERAND_TAU,
    OPERAND_VALUES, /* w or s */
    OPERAND_COUNT
};

/* What a call's sizes imply, as LAPACK's documentation states it. */
struct shapes {
    struct shape {
        int64_t rows, columns;
    } a, b, z, t;
    int64_t pivots, tau, values;
    int64_t least_work; /* its elements, which for RCOND_ serve the second workspace too */
    int64_t least_rwork, least_iwork;
    /* The first argument to break a rule of the driver's own, such as k <= n; else NULL. */
    const char *bad_size;
};

/* The eigenvalues that have these places in ascending order, and lie in (above, up_to]. */
struct selection {
    struct span places;
    double above, up_to;
};

/* What a call leaves in a. Vectors that go there have an empty operand. */
enum result_in_a {
    A_AS_IN_ROW,
    A_DESTROYED,
    A_GETS_Z, /* in all of it, even if its input is a triangle */
    A_GETS_T  /* in its top square */
};

/* A call, or a part of one, as views. An operand that the driver lacks is empty. One that it has
 * but its row does not is workspace, which has no buffer until the problem runs. */
struct problem {
    const struct driver *driver;
    union {
        struct {
            struct gpublas_view a, b, z, t;
            struct gpublas_view pivots, tau, values; /* columns; pivots are i64, and values real */
        };
        struct gpublas_view operands[OPERAND_COUNT];
    };
    struct gpublas_view info; /* one i64, where the driver yields it */
    int64_t batch; /* if not 0, it is so many problems, and the views have batch strides */
    /* Whether b meets the transpose, and the conjugate, of the matrix that a's factors make. */
    bool transposes, conjugates;
    enum gpublas_precision precision;
    union {
        double anorm, abstol, cutoff;
    };
    double *rcond;                 /* on the host */
    const struct sources *sources; /* if it works out of place */
    struct overlap *overlap;       /* if its operands move while it runs */

    /* ---- For spectral drivers */
    /* Programs hold its values against a few rounding errors. Its parts inherit this. */
    bool reveals_rank;
    enum result_in_a result_in_a;
    int64_t itype; /* 0 for a standard eigenproblem */
    struct selection wanted;
    int64_t *count; /* on the host: of the eigenvalues found, or the rank */
};

/* How far a failed download got. Columns go in the driver's order; see there. */
struct committed {
    int64_t info, of_a, of_b;
};

/* Reasons for a driver to give up. After the first four, the host's LAPACK must have the data. */
#define NEEDS_SCALING GPUBLAS_UNAVAILABLE
#define GRADED ((enum gpublas_status)98) /* for this and the next, see lapack/delicate.c */
#define RANK_IN_DOUBT ((enum gpublas_status)99)
#define NEEDS_ACCURACY ((enum gpublas_status)100) /* abstol asks for more than the norm allows */
/* With these, a driver that yields info has set it, and may have changed the device's operands. */
#define NOT_FINITE ((enum gpublas_status)101)
#define NOT_DEFINITE ((enum gpublas_status)102)
#define NOT_ACCURATE ((enum gpublas_status)103)

static inline bool is_unsolved(enum gpublas_status status) { return status >= NOT_FINITE; }

/* In place of info: nothing that the call reads has changed, so the host can make it as it is. */
enum { NOT_STARTED = -1 };

typedef enum gpublas_status algorithm(struct emitter *emitter, const struct problem *problem);

/* Returns info, or NOT_STARTED. */
typedef int64_t host_algorithm(struct session *session, const struct problem *problem);

/* What a driver spends beside its level-3 work and its traffic. */
struct serial_cost {
    double column_microseconds; /* that each column waits for, in panels and triangular solves */
    double passes;              /* over a, by one of the CPU's threads */
};

/* What a spectral driver's call takes beyond its usual count of multiply-adds. */
struct spectral_cost {
    double device_multiply_adds; /* in place of that count */
    double streamed;             /* elements that the host's reduction reads from memory */
    double rotations; /* of a pair of elements, or work like that, on one of the host's threads */
};

struct driver {
    enum family family;

    /* ---- The call */
    struct shapes (*shapes)(const struct call *call);
    /* Turns the call's plain matrices into those that `run` is written for. May be NULL. */
    void (*describe)(const struct call *call, struct problem *problem);
    bool takes_only_adjoint; /* trans is N, or else T for real types and C for complex ones */
    bool has_work_if_empty;

    /* ---- What it needs */
    int64_t (*multiply_adds)(const struct call *call);
    struct serial_cost device_cost, host_cost; /* as measured on an H100, and in OpenBLAS */
    /* A bound on the scratch that `run` cannot do without, in elements; NULL if it is small. */
    double (*scratch_elements)(const struct problem *problem);
    struct spectral_cost (*spectral_cost)(const struct call *call);
    enum gpublas_capability capability; /* that it needs, if any */
    enum gpublas_variant panel;         /* that it factors with, if any */
    bool inverts;                       /* by parts, it goes in many small steps */

    /* ---- On operands that are on a device
     *
     * This is sequential code, which may fetch values and act on them. A dry run comes first, in
     * which it fetches zeros; if that would not meet every shape of operation, `outline` takes its
     * place there. */
    algorithm *run, *outline;
    /* For all of a batch at once, and so with no fetches. NULL if `run` serves, or for no batch. */
    algorithm *run_batch;
    bool batch_saves_a, batch_saves_b; /* in t, to restore that of a member that fails */

    /* ---- On host memory
     *
     * By default the operands are uploaded whole, and the result replaces the caller's array only
     * once it is all back. All of these may be NULL, except that a driver which writes both a and b
     * needs `resume` or `commits_whole`. */
    host_algorithm *on_host_memory; /* instead of that */
    /* For a problem that does not fit the device. */
    host_algorithm *by_parts;
    bool (*can_split)(const struct problem *problem, int64_t budget);
    /* Finishes what a failed download began, and so lets results go straight to the caller. The
     * small operands go first, then a's columns in `commit_order`, and then b's from the first. */
    int64_t (*resume)(struct session *session, const struct problem *problem,
                      struct committed committed);
    /* No part of its results can be finished from the rest. That holds for an inverse, whose
     * residual is small only if all of it comes from one rounding of the triangle's inverse. */
    bool commits_whole;
    enum order commit_order;
    bool commits_shortest_first; /* of a triangle's columns, in place of that order */
    bool may_commit_rows;        /* a row-major a then goes by rows */
    bool overlaps;               /* `run` follows lapack/overlap.h */
    bool awaits_a; /* there, as it is committed; one that factors awaits a's columns */
    /* Where it is one driver that factors a, and then one that uses the factors on b. */
    const struct driver *factors, *uses;
    /* Has the host's LAPACK solve a part. Otherwise `run` does, with the host's BLAS. */
    host_algorithm *call_host;
};

#define DECLARE_DRIVER(name, ...) extern const struct driver name##_driver;
DRIVERS(DECLARE_DRIVER, NO_ARGUMENT)

/* The parameter that holds an operand; NULL if the row has none. */
const struct parameter *driver_parameter(const struct driver *driver, enum operand operand);

bool driver_reads(const struct driver *driver, enum operand operand);
bool driver_writes(const struct driver *driver, enum operand operand);

/* What goes to the device for an operand on host memory; it may be empty. */
struct gpublas_view problem_input(const struct problem *problem, enum operand operand);

/* The part of an operand in which a successful call may leave a result; it may be empty. */
struct gpublas_view problem_result(const struct problem *problem, enum operand operand);

/* The same operands, less those that another driver lacks, as a problem for that one. */
struct problem problem_for(const struct driver *driver, const struct problem *whole);

bool problem_has_work(const struct problem *problem);

/* For multiply_adds, of sizes that are not negative. */
static inline int64_t volume(int64_t a, int64_t b, int64_t c)
{
    return capped_product(capped_product(a, b), c);
}

/* The `shapes` of an n x n matrix and any right-hand sides, and the `multiply_adds` of solving for
 * those with two triangles. */
struct shapes square_shapes(const struct call *call);
int64_t solve_multiply_adds(const struct call *call);

/* Repeats in `columns` the row exchanges that LU's columns `done` chose. */
struct gpublas_op row_exchanges(const struct problem *problem, struct span done,
                                struct span columns);

/* The panels of LU and QR are fast only on a column-major matrix, and store tau as it is, so any
 * other is factored in a copy. A batch's small members are factored as they lie. */
bool needs_column_major_copy(const struct problem *problem);

/* Sets info to the place of the first such element on a's diagonal. */
enum gpublas_status find_info(struct emitter *emitter, const struct problem *problem,
                              enum gpublas_variant search);

/* Does that, waits for it, and runs `next` if there is none. */
enum gpublas_status unless_singular(struct emitter *emitter, const struct problem *problem,
                                    enum gpublas_variant search, algorithm *next);

/* For a batch: runs `next`, which changes only `output`, and undoes that for each member whose info
 * is not 0. Meanwhile t has the old contents. */
enum gpublas_status undoing_failures(struct emitter *emitter, const struct problem *problem,
                                     struct gpublas_view output, algorithm *next);

/* These members of a batch. */
struct problem problem_of_members(const struct problem *batch, struct span members);

/* An emit_function, whose subject is a struct problem with its operands on the device. Workspace
 * that has no buffer goes in scratch. */
enum gpublas_status emit_problem(struct emitter *emitter, const void *problem);

#endif
