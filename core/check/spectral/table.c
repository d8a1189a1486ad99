#include "check/spectral/table.h"

#include "check/progress.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct workspace_lengths lengths;

static int64_t real_or_complex(const struct spectral_case *c, int64_t real, int64_t in_complex)
{
    return gpublas_type_is_complex(c->type) ? in_complex : real;
}

static lengths for_syev(const struct spectral_case *c)
{
    const int64_t n = c->n;
    return (lengths){real_or_complex(c, 3 * n - 1, 2 * n - 1), 3 * n - 2, 0};
}

static lengths for_syevd(const struct spectral_case *c)
{
    const int64_t n = c->n;
    if (n <= 1)
        return (lengths){1, 1, 1};
    if (c->jobz == 'N')
        return (lengths){real_or_complex(c, 2 * n + 1, n + 1), n, 1};
    return (lengths){real_or_complex(c, 1 + 6 * n + 2 * n * n, 2 * n + n * n),
                     1 + 5 * n + 2 * n * n, 3 + 5 * n};
}

static lengths for_syevr(const struct spectral_case *c)
{
    const int64_t n = c->n;
    return (lengths){real_or_complex(c, 26 * n, 2 * n), 24 * n, 10 * n};
}

static lengths for_syevx(const struct spectral_case *c)
{
    const int64_t n = c->n;
    return (lengths){real_or_complex(c, 8 * n, 2 * n), 7 * n, 5 * n};
}

static lengths for_sygst(const struct spectral_case *c)
{
    (void)c;
    return (lengths){0};
}

/* In the rest, p is the shorter side and q the longer. */
static lengths for_gesdd(const struct spectral_case *c)
{
    const int64_t p = smaller(c->m, c->n), q = larger(c->m, c->n), square = p * p;
    if (c->jobz == 'N')
        return (lengths){real_or_complex(c, 3 * p + larger(q, 7 * p), 2 * p + q), 7 * p, 8 * p};
    const int64_t work =
        c->jobz == 'O'
            ? real_or_complex(c, 3 * p + larger(q, 5 * square + 4 * p), 2 * square + 2 * p + q)
        : c->jobz == 'S' ? real_or_complex(c, 4 * square + 7 * p, square + 3 * p)
                         : real_or_complex(c, 4 * square + 6 * p + q, square + 2 * p + q);
    return (lengths){work, larger(5 * square + 5 * p, 2 * q * p + 2 * square + p), 8 * p};
}

static lengths for_gesvd(const struct spectral_case *c)
{
    const int64_t p = smaller(c->m, c->n), q = larger(c->m, c->n);
    return (lengths){real_or_complex(c, larger(3 * p + q, 5 * p), 2 * p + q), 5 * p, 0};
}

/* LAPACK's code also needs room for the longer side, which its documentation omits. */
static lengths for_gelsd(const struct spectral_case *c)
{
    const int64_t p = smaller(c->m, c->n), q = larger(c->m, c->n), k = c->nrhs, leaf = 25;
    const int64_t levels = larger((int64_t)log2((double)larger(p, 1) / (double)(leaf + 1)) + 1, 0),
                  tree = 2 * p * leaf + 8 * p * levels, merge = (leaf + 1) * (leaf + 1);
    return (lengths){real_or_complex(c, larger(12 * p + tree + p * k + merge, 3 * p + q),
                                     2 * p + larger(p * k, q)),
                     10 * p + tree + 3 * leaf * k + larger(merge, c->n * (1 + k) + 2 * k),
                     3 * p * levels + 11 * p};
}

static lengths for_gelss(const struct spectral_case *c)
{
    const int64_t p = smaller(c->m, c->n), rest = larger(larger(c->m, c->n), c->nrhs);
    return (lengths){real_or_complex(c, 3 * p + larger(2 * p, rest), 2 * p + rest), 5 * p, 0};
}

#define PENCIL "n a lda b ldb "
#define SUBSET "vl vu il iu abstol found w z ldz "
#define FACTORS "m n a lda w z ldz vt ldvt "
#define FITTED "m n nrhs a lda b ldb w rcond rank "
#define WORK "work lwork rwork "
#define ALL_WORK WORK "lrwork iwork liwork "

/* Here w is also the SVD's s, z is its u, and `found` is the eigensolvers' m. */
/* clang-format off */
const struct spectral_driver spectral_drivers[] = {
    {"syev",  "heev",  STANDARD_EIGENPROBLEM,    false, "jobz uplo n a lda w " WORK, for_syev},
    {"syevd", "heevd", STANDARD_EIGENPROBLEM,    true,  "jobz uplo n a lda w " ALL_WORK, for_syevd},
    {"syevr", "heevr", STANDARD_EIGENPROBLEM,    false, "jobz range uplo n a lda " SUBSET "isuppz " ALL_WORK, for_syevr},
    {"syevx", "heevx", STANDARD_EIGENPROBLEM,    false, "jobz range uplo n a lda " SUBSET WORK "iwork ifail ", for_syevx},
    {"sygst", "hegst", REDUCTION_TO_STANDARD,    false, "itype uplo " PENCIL, for_sygst},
    {"sygv",  "hegv",  GENERALIZED_EIGENPROBLEM, false, "itype jobz uplo " PENCIL "w " WORK, for_syev},
    {"sygvd", "hegvd", GENERALIZED_EIGENPROBLEM, true,  "itype jobz uplo " PENCIL "w " ALL_WORK, for_syevd},
    {"sygvx", "hegvx", GENERALIZED_EIGENPROBLEM, false, "itype jobz range uplo " PENCIL SUBSET WORK "iwork ifail ", for_syevx},
    {"gesdd", "gesdd", SINGULAR_VALUES,          true,  "jobz " FACTORS WORK "iwork ", for_gesdd},
    {"gesvd", "gesvd", SINGULAR_VALUES,          false, "jobu jobvt " FACTORS WORK, for_gesvd},
    {"gelsd", "gelsd", LEAST_SQUARES,            true,  FITTED WORK "iwork ", for_gelsd},
    {"gelss", "gelss", LEAST_SQUARES,            false, FITTED WORK, for_gelss},
};
/* clang-format on */

const struct spectral_driver *spectral_driver_named(const char *name)
{
    EACH_SPECTRAL_DRIVER (driver)
        if (strcmp(driver->name, name) == 0)
            return driver;
    fail_test("no driver is called %s", name);
}

bool spectral_has(const struct spectral_driver *driver, const char *parameter)
{
    const size_t length = strlen(parameter);
    for (const char *word = driver->parameters; *word; word = strchr(word, ' ') + 1)
        if (strncmp(word, parameter, length) == 0 && word[length] == ' ')
            return true;
    return false;
}

const char *spectral_routine_name(const struct spectral_driver *driver, enum gpublas_type type)
{
    static char name[16];
    snprintf(name, sizeof name, "%c%s", "sdcz"[type],
             gpublas_type_is_complex(type) ? driver->complex_name : driver->name);
    return name;
}
