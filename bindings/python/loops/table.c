/* The loops of NumPy that have a stand-in, and the exchange of one for the other. gpublas/_numpy.py
 * calls this, with the GIL. */
#include "loops/loop.h"

#include <stdatomic.h>
#include <string.h>

/* numpy.linalg computes single precision in double. The names with _m and _n are NumPy 1's. */
/* clang-format off */
#define LINALG(X, name, signature, real, complex, sizes, server, flag) \
    X(name, signature, real, F64, sizes, server, flag) X(name, signature, complex, C64, sizes, server, flag)
#define MATMUL(X, types, type) X(matmul, "(n?,k),(k,m?)->(n?,m?)", types, type, 3, matmul, 0)
#define LSTSQ(X, name, least, sizes) \
    LINALG(X, name, "(m,n),(m,nrhs),()->(n,nrhs),(nrhs),(),(" #least ")", dddddid, DDdDdid, sizes, lstsq, 0)
#define LOOPS(X) \
    MATMUL(X, fff, F32) MATMUL(X, ddd, F64) MATMUL(X, FFF, C32) MATMUL(X, DDD, C64) \
    LINALG(X, solve,       "(m,m),(m,n)->(m,n)",     ddd,  DDD,  2, solve,       0) \
    LINALG(X, solve1,      "(m,m),(m)->(m)",         ddd,  DDD,  1, solve1,      0) \
    LINALG(X, inv,         "(m,m)->(m,m)",           dd,   DD,   1, inv,         0) \
    LINALG(X, cholesky_lo, "(m,m)->(m,m)",           dd,   DD,   1, cholesky,    'L') \
    LINALG(X, cholesky_up, "(m,m)->(m,m)",           dd,   DD,   1, cholesky,    'U') \
    LINALG(X, det,         "(m,m)->()",              dd,   DD,   1, determinant, 0) \
    LINALG(X, slogdet,     "(m,m)->(),()",           ddd,  DDd,  1, determinant, 0) \
    LINALG(X, qr_r_raw,    "(m,n)->(p)",             dd,   DD,   3, qr_factors,  0) \
    LINALG(X, qr_r_raw_m,  "(m,n)->(m)",             dd,   DD,   2, qr_factors,  0) \
    LINALG(X, qr_r_raw_n,  "(m,n)->(n)",             dd,   DD,   2, qr_factors,  0) \
    LINALG(X, qr_reduced,  "(m,n),(k)->(m,k)",       ddd,  DDD,  3, qr_q,        0) \
    LINALG(X, eigh_lo,     "(m,m)->(m),(m,m)",       ddd,  DdD,  1, eigh,        'L') \
    LINALG(X, eigh_up,     "(m,m)->(m),(m,m)",       ddd,  DdD,  1, eigh,        'U') \
    LINALG(X, eigvalsh_lo, "(m,m)->(m)",             dd,   Dd,   1, eigh,        'L') \
    LINALG(X, eigvalsh_up, "(m,m)->(m)",             dd,   Dd,   1, eigh,        'U') \
    LINALG(X, svd,         "(m,n)->(p)",             dd,   Dd,   3, svd,         'N') \
    LINALG(X, svd_m,       "(m,n)->(m)",             dd,   Dd,   2, svd,         'N') \
    LINALG(X, svd_n,       "(m,n)->(n)",             dd,   Dd,   2, svd,         'N') \
    LINALG(X, svd_s,       "(m,n)->(m,p),(p),(p,n)", dddd, DDdD, 3, svd,         'S') \
    LINALG(X, svd_m_s,     "(m,n)->(m,m),(m),(m,n)", dddd, DDdD, 2, svd,         'S') \
    LINALG(X, svd_n_s,     "(m,n)->(m,n),(n),(n,n)", dddd, DDdD, 2, svd,         'S') \
    LINALG(X, svd_f,       "(m,n)->(m,m),(p),(n,n)", dddd, DDdD, 3, svd,         'A') \
    LINALG(X, svd_m_f,     "(m,n)->(m,m),(m),(n,n)", dddd, DDdD, 2, svd,         'A') \
    LINALG(X, svd_n_f,     "(m,n)->(m,m),(n),(n,n)", dddd, DDdD, 2, svd,         'A') \
    LSTSQ(X, lstsq, p, 4) LSTSQ(X, lstsq_m, m, 3) LSTSQ(X, lstsq_n, n, 3)
/* clang-format on */

struct row {
    const char *name, *signature, *types; /* the last has NumPy's letter for each argument */
    numpy_loop *stand_in;
    loop_server *serve;
    struct loop model;         /* gets the original as this row is installed */
    struct host *_Atomic host; /* NULL while all is left to the original */
    int input_count;
    bool is_installed;
};

/* NumPy lets an output be the very array that is an input. */
static bool works_in_place(const struct row *row, char **args)
{
    for (int input = 0; input < row->input_count; input++)
        for (int output = row->input_count; output < row->model.argument_count; output++)
            if (args[input] == args[output])
                return true;
    return false;
}

static void enter(const struct row *row, char **args, const intptr_t *dimensions,
                  const intptr_t *steps, void *data)
{
    const struct loop *model = &row->model;
    struct host *host = row->host;
    /* NumPy hands a single product to BLAS as it lies. */
    bool is_served = host && (row->serve != serve_matmul || dimensions[0] > 1);
    for (int i = 0; is_served && i <= model->size_count; i++)
        is_served = dimensions[i] > 0;
    if (!is_served || works_in_place(row, args)) {
        model->original(args, dimensions, steps, data);
        return;
    }
    struct loop loop = *model;
    loop.host = host;
    loop.steps = steps;
    loop.data = data;
    memcpy(loop.args, args, loop.argument_count * sizeof *args);
    memcpy(loop.dimensions, dimensions, (1 + loop.size_count) * sizeof *dimensions);
    row->serve(loop);
}

/* A loop is told nothing of its ufunc, so each row has a function. */
#define DEFINE(name, signature, types, element, sizes, server, letter)                             \
    static numpy_loop name##_##types;                                                              \
    static struct row name##_##types##_row = {                                                     \
        #name,          signature,                                                                 \
        #types,         name##_##types,                                                            \
        serve_##server, .model = {.type = GPUBLAS_##element, letter, sizeof #types - 1, sizes}};   \
    static void name##_##types(char **args, const intptr_t *dimensions, const intptr_t *steps,     \
                               void *data)                                                         \
    {                                                                                              \
        enter(&name##_##types##_row, args, dimensions, steps, data);                               \
    }
#define ADDRESS(name, signature, types, ...) &name##_##types##_row,

LOOPS(DEFINE)

/* Ends in NULL. Python reads each row's three texts. */
EXPORT struct row *const gpublas_loops[] = {LOOPS(ADDRESS) NULL};

/* PyUFunc_ReplaceLoopBySignature */
typedef int loop_replacer(void *ufunc, numpy_loop *loop, const int *types, numpy_loop **old);

/* `ufunc` has the row's signature and types, and `types` has those as NumPy's numbers. */
EXPORT void gpublas_install_loop(struct row *row, loop_replacer *replace, void *ufunc,
                                 const int *types)
{
    row->input_count = 0;
    for (const char *at = row->signature; *at != '-'; at++)
        row->input_count += *at == '(';
    row->is_installed =
        row->is_installed || replace(ufunc, row->stand_in, types, &row->model.original) == 0;
    if (row->is_installed)
        row->host =
            gpublas_private_host_of((const void *)row->model.original,
                                    row->serve == serve_matmul ? ROUTINE_dgemm : ROUTINE_dgetrf);
}

/* Another package may have put a loop around ours, which then stays and passes everything on. */
EXPORT void gpublas_remove_loop(struct row *row, loop_replacer *replace, void *ufunc,
                                const int *types)
{
    numpy_loop *found;
    row->host = NULL;
    if (!row->is_installed || replace(ufunc, row->model.original, types, &found) != 0)
        return;
    row->is_installed = found != row->stand_in;
    if (row->is_installed)
        replace(ufunc, found, types, NULL);
}
