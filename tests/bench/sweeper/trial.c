#include "bench/sweeper/trial.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define ROW(name, letters, ...) {#name, #letters, " " #__VA_ARGS__ ","},
static const struct row {
    const char *name, *letters, *arguments;
} table[] = {ROUTINES(ROW)};

/* ---- Shapes */

static struct array matrix(int rows, int columns, enum contents contents)
{
    return (struct array){.rows = rows, .columns = columns, .contents = contents};
}

static struct array vector(int length) { return matrix(length, 1, RANDOM); }

static struct array square(int order) { return matrix(order, order, STRONG_DIAGONAL); }

static struct array packed(int order)
{
    return matrix(order % 2 ? order : order + 1, (order + 1) / 2, STRONG_PACKED);
}

/* That is rows x columns once `trans` is applied. */
static struct array factor(char trans, int rows, int columns)
{
    return trans == 'N' ? matrix(rows, columns, RANDOM) : matrix(columns, rows, RANDOM);
}

static struct array written(struct array array)
{
    array.is_written = true;
    return array;
}

static struct array written_triangle(const struct trial *t)
{
    struct array array = written(square(t->n));
    array.uplo = t->uplo;
    return array;
}

static void shape(struct trial *t, int depth, struct array a, struct array b, struct array c)
{
    t->depth = depth;
    t->a = a, t->b = b, t->c = c;
}

static const struct array none;

#define OF(name) case ROUTINE_##name
#define OR_BATCH_OF(name)                                                                          \
    case ROUTINE_##name:                                                                           \
    case ROUTINE_##name##_batch_strided

static void lay_out_blas(struct trial *t)
{
    const int m = t->m, n = t->n, k = t->k, order = t->side == 'L' ? m : n;
    const int in = t->trans_a == 'N' ? n : m, out = t->trans_a == 'N' ? m : n;
    const struct array x = vector(n), y = written(x), result = written(vector(1));
    const struct array band = matrix(k + 1, n, STRONG_BAND), general = matrix(m, n, RANDOM);
    const struct array thin = factor(t->trans_a, n, k);
    /* clang-format off */
    switch (t->routine) {
    OF(scal):                     shape(t, 1, none, none, y); break;
    OF(axpy): OF(copy):           shape(t, 1, x, none, y); break;
    OF(swap): OF(rot): OF(rotm):  shape(t, 2, y, none, y); break;
    OF(dot): OF(dotc):            shape(t, n, x, x, result); break;
    OF(nrm2): OF(asum): OF(iamax): shape(t, n, x, none, result); break;
    OF(gemv):                     shape(t, in, general, vector(in), written(vector(out))); break;
    OF(gbmv):                     shape(t, 2 * k + 1, matrix(2 * k + 1, n, RANDOM), vector(in), written(vector(out))); break;
    OF(symv): OF(hemv):           shape(t, n, square(n), x, y); break;
    OF(sbmv): OF(hbmv):           shape(t, 2 * k + 1, band, x, y); break;
    OF(spmv): OF(hpmv):           shape(t, n, packed(n), x, y); break;
    OF(trmv): OF(trsv):           shape(t, n, square(n), none, y); break;
    OF(tbmv): OF(tbsv):           shape(t, k + 1, band, none, y); break;
    OF(tpmv): OF(tpsv):           shape(t, n, packed(n), none, y); break;
    OF(ger): OF(gerc):            shape(t, 1, vector(m), x, written(general)); break;
    OF(syr): OF(her):             shape(t, 1, x, none, written_triangle(t)); break;
    OF(syr2): OF(her2):           shape(t, 2, x, x, written_triangle(t)); break;
    OF(spr): OF(hpr):             shape(t, 1, x, none, written(packed(n))); break;
    OF(spr2): OF(hpr2):           shape(t, 2, x, x, written(packed(n))); break;
    OF(symm): OF(hemm):           shape(t, order, square(order), general, written(general)); break;
    OF(trmm): OR_BATCH_OF(trsm):  shape(t, order, square(order), none, written(general)); break;
    OF(syrk): OF(herk):           shape(t, k, thin, none, written_triangle(t)); break;
    OF(syr2k): OF(her2k): OF(gemmtr): shape(t, 2 * k, thin, thin, written_triangle(t)); break;
    OF(omatcopy):                 shape(t, 1, general, none, written(factor(t->trans_a, m, n))); break;
    OR_BATCH_OF(gemm): OF(gemm_batch):
        shape(t, k, factor(t->trans_a, m, k), factor(t->trans_b, k, n), written(general)); break;
    default: abort();
    }
    /* clang-format on */
}

static void lay_out_solver(struct trial *t)
{
    const int m = t->m, n = t->n, k = t->k, order = t->side == 'L' ? m : n;
    const int steps = (int)smaller(m, n);
    const struct array scattered = written(matrix(m, n, STRONG_SCATTERED)),
                       tall = written(matrix(m, n, STRONG_DIAGONAL)),
                       sides = written(matrix(m, k, RANDOM));
    /* clang-format off */
    switch (t->routine) {
    OR_BATCH_OF(getrf): shape(t, steps, scattered, none, none); t->pivots = written(vector(steps)); break;
    OR_BATCH_OF(getrs): shape(t, n, square(n), none, sides); t->pivots = vector(n); break;
    OR_BATCH_OF(gesv):  shape(t, n, scattered, none, sides); t->pivots = written(vector(n)); break;
    OF(getri_batch_strided): shape(t, n, written(square(n)), none, none); t->pivots = vector(n); break;
    OR_BATCH_OF(potrf): OF(potri): OF(trtri): OF(lauum):
                        shape(t, n, written_triangle(t), none, none); break;
    OR_BATCH_OF(potrs): shape(t, n, square(n), none, sides); break;
    OR_BATCH_OF(posv):  shape(t, n, written_triangle(t), none, sides); break;
    OF(geqrf):          shape(t, m, tall, written(vector(steps)), none); break;
    OF(orgqr):          shape(t, m, tall, vector(k), none); break;
    OF(ormqr):          shape(t, order, matrix(order, k, STRONG_DIAGONAL), vector(k), written(matrix(m, n, RANDOM))); break;
    OF(gels):           shape(t, m, tall, vector(steps), sides); break;
    default: abort();
    }
    /* clang-format on */
    t->narrow_pivots = t->pivots;
    t->info = vector(1);
}

static void give_types(struct trial *t)
{
    t->a.type = t->b.type = t->c.type = t->type;
    t->pivots.type = t->info.type = GPUBLAS_I64;
    t->narrow_pivots.type = GPUBLAS_I32;
    if (t->routine == ROUTINE_nrm2 || t->routine == ROUTINE_asum)
        t->c.type = gpublas_type_is_double(t->type) ? GPUBLAS_F64 : GPUBLAS_F32;
    if (t->routine == ROUTINE_iamax)
        t->c.type = GPUBLAS_I64;
}

/* ---- Names */

static bool takes(const struct row *row, const char *argument)
{
    char delimited[16];
    snprintf(delimited, sizeof delimited, " %s,", argument);
    return strstr(row->arguments, delimited);
}

static bool find_routine(struct trial *t, const char *name)
{
    static const char letters[] = "SDCZB";
    static const enum gpublas_type types[] = {GPUBLAS_F32, GPUBLAS_F64, GPUBLAS_C32, GPUBLAS_C64,
                                              GPUBLAS_BF16};
    if (strcmp(name, "sgemm_tf32") == 0) {
        t->precision = GPUBLAS_TF32;
        name = "sgemm";
    }
    const int letter = toupper((unsigned char)*name);
    for (int i = 0; letter && i < COUNT_OF(table); i++)
        if (strcmp(table[i].name, name + 1) == 0 && strchr(table[i].letters, letter)) {
            t->routine = i;
            t->type = types[strchr(letters, letter) - letters];
            return true;
        }
    return false;
}

/* Takes the mark and a size from *rest, or gives `otherwise` if no such mark is next. */
static int take_size(const char **rest, char mark, int otherwise)
{
    if (**rest != mark)
        return otherwise;
    char *end;
    const long number = strtol(*rest + 1, &end, 10);
    *rest = end;
    return number > 0 && number <= INT_MAX / 4 ? (int)number : 0;
}

static char take_flag(const char **rest, bool is_taken, const char *allowed)
{
    return *(is_taken && **rest && strchr(allowed, **rest) ? (*rest)++ : allowed);
}

struct trial trial_named(const char *text)
{
    struct trial t = {.precision = GPUBLAS_IEEE};
    const int length = (int)strcspn(text, ":");
    snprintf(t.name, sizeof t.name, "%.*s", length, text);
    if (!find_routine(&t, t.name))
        give_up("the sweep has no routine called %s", t.name);
    const struct row *row = &table[t.routine];
    const char *rest = text + length;
    t.m = take_size(&rest, ':', 0);
    t.n = takes(row, "M") ? take_size(&rest, 'x', t.m) : t.m;
    t.k = takes(row, "K") ? take_size(&rest, 'x', t.n) : t.n;
    t.batch = strstr(row->name, "_batch") ? take_size(&rest, '@', 0) : 1;
    rest += *rest == ':';
    t.side = take_flag(&rest, takes(row, "SIDE"), "LR");
    t.uplo = take_flag(&rest, takes(row, "UPLO"), "LU");
    t.trans_a = take_flag(&rest, takes(row, "TRANS_A"), "NTC");
    t.trans_b = take_flag(&rest, takes(row, "TRANS_B"), "NTC");
    t.diag = take_flag(&rest, takes(row, "DIAG"), "NU");
    if (*rest || !t.m || !t.n || !t.k || !t.batch)
        give_up("\"%s\" is no case. Cases look like dtrsm:4096x48:LLNN or "
                "dgemm_batch_strided:32@10000, and %s takes%s",
                text, row->name, row->arguments);
    snprintf(t.name, sizeof t.name, "%.*s %s", length, text, text + length + 1);
    (is_solver(t.routine) ? lay_out_solver : lay_out_blas)(&t);
    give_types(&t);
    return t;
}
