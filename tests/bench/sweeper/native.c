/* A trial's call, through the native API. */
#include "bench/sweeper/contenders.h"

#include <stdlib.h>

#define SIDE t->side
#define UPLO t->uplo
#define TRANS_A t->trans_a
#define TRANS_B t->trans_b
#define OTHER_TRANS (t->trans_a == 'N' ? 'T' : 'N')
#define DIAG t->diag
#define M t->m
#define N t->n
#define K t->k
#define BATCH t->batch
#define REAL_ALPHA ALPHA_VALUE
#define REAL_BETA 0
#define ALPHA gpublas_real(REAL_ALPHA)
#define BETA gpublas_real(REAL_BETA)
#define COSINE_AND_SINE COSINE_VALUE, SINE_VALUE
#define PARAMETERS ((const double[]){ROTM_VALUES})
#define ARRAY(x) t->x.now.array
#define VECTOR(x) ARRAY(x), 1
#define MATRIX(x) ARRAY(x), t->x.rows
#define STRIDED(x) MATRIX(x), member_size(&t->x)
#define SPACED(x) ARRAY(x), member_size(&t->x)
#define LISTED(x) t->x.list, t->x.rows
#define RESULT(x) gpublas_to_device(ARRAY(x))

#define CASE(name, letters, ...)                                                                   \
    case ROUTINE_##name:                                                                           \
        return gpublas_##name(t->queue, __VA_ARGS__);

static enum gpublas_status queue_routine(const struct trial *t)
{
    switch (t->routine) {
        ROUTINES(CASE)
    }
    abort();
}

const char *call_native(const struct trial *trial)
{
    must(gpublas_set_next_precision(trial->queue, trial->precision));
    return queue_routine(trial) == GPUBLAS_OK ? NULL : gpublas_last_error();
}
