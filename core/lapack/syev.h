/* What the standard eigenproblem's drivers share with the generalized one's. */
#ifndef GPUBLAS_LAPACK_SYEV_H
#define GPUBLAS_LAPACK_SYEV_H

#include "lapack/delicate.h"

/* These serve a call of either kind. */
struct shapes syev_shapes(const struct call *call);
struct shapes syevd_shapes(const struct call *call);
struct shapes syevx_shapes(const struct call *call);
void describe_eigenproblem(const struct call *call, struct problem *problem);
int64_t eigen_multiply_adds(const struct call *call);
struct spectral_cost eigen_cost(const struct call *call);
double eigenproblem_scratch(const struct problem *problem);

/* The vectors that a call asks for: all of them, if it selects by value. */
int64_t vectors_wanted(const struct call *call);

/* Their place: z, or all of a, or nowhere. */
struct gpublas_view eigenvectors_of(const struct problem *problem);

/* Solves the standard problem in a. */
algorithm syev;

#define AS_EIGENSOLVER                                                                             \
    .describe = describe_eigenproblem, .device_cost = {7, 0}, .host_cost = {10, 2},                \
    .capability = GPUBLAS_CAN_DIAGONALIZE, .panel = GPUBLAS_PANEL_QR, .commits_whole = true,       \
    .on_host_memory = solve_unless_delicate

#endif
