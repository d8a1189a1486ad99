/* A trial's arguments, as cuBLAS and cuSOLVER take them. The trial is `t`. */
#ifndef GPUBLAS_BENCH_SWEEPER_NVIDIA_H
#define GPUBLAS_BENCH_SWEEPER_NVIDIA_H

#include "bench/cusolver.h"
#include "bench/sweeper/contenders.h"

#include <cublas_v2.h>

static inline cublasOperation_t operation_of(char trans)
{
    return trans == 'N' ? CUBLAS_OP_N : trans == 'T' ? CUBLAS_OP_T : CUBLAS_OP_C;
}

/* In host memory, aligned as a complex number. A real type reads only the first part. */
#define SCALAR(value)                                                                              \
    (gpublas_type_is_double(t->type) ? (const void *)&(cuDoubleComplex){value, 0}                  \
                                     : (const void *)&(cuComplex){(float)(value), 0})

#define SIDE (t->side == 'L' ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT)
#define UPLO (t->uplo == 'L' ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER)
#define TRANS_A operation_of(t->trans_a)
#define TRANS_B operation_of(t->trans_b)
#define DIAG (t->diag == 'N' ? CUBLAS_DIAG_NON_UNIT : CUBLAS_DIAG_UNIT)
#define M t->m
#define N t->n
#define K t->k
#define BATCH t->batch
#define ARRAY(x) t->x.now.pointer
#define RESULT ARRAY
#define VECTOR(x) ARRAY(x), 1
#define MATRIX(x) ARRAY(x), t->x.rows
#define STRIDED(x) MATRIX(x), member_size(&t->x)
#define LISTED(x) members_of(t, &t->x), t->x.rows

/* The function for the trial's type, of those that follow. */
#define CALL_ONE_OF(s, d, c, z, ...)                                                               \
    (t->type == GPUBLAS_F32   ? s(__VA_ARGS__)                                                     \
     : t->type == GPUBLAS_F64 ? d(__VA_ARGS__)                                                     \
     : t->type == GPUBLAS_C32 ? c(__VA_ARGS__)                                                     \
                              : z(__VA_ARGS__))
#define CALL_TYPED(prefix, name, ...)                                                              \
    CALL_ONE_OF(prefix##S##name, prefix##D##name, prefix##C##name, prefix##Z##name, __VA_ARGS__)

/* ---- In peers_nvidia.c */

/* The addresses of a batch's members, on the device: of an array, and of what a held at first. */
void *members_of(const struct trial *trial, const struct array *array);
void *members_of_start(void);

/* ---- In peers_cusolver.c. As peers_for, for a solver. */
const struct rival *solving_peers_for(const struct trial *trial);

#endif
