#include "lapack/batch_case.h"

#include "op/view.h"

#include <complex.h>
#include <dlfcn.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const batch_stems[] = {"getrf", "getrs", "gesv", "getri",
                                   "potrf", "potrs", "posv", "trsm"};

typedef double _Complex number;

enum { A, B, PIVOTS, INFO, ARRAYS };

/* What is never to be read or written is NaN, or for integers -1. */
struct array {
    enum gpublas_type type;
    int rows, columns, leading, stride;
    int64_t size;
    char *now, *before;
};

struct batch {
    const struct batch_case *is;
    struct array arrays[ARRAYS];
    number alpha;
    uint64_t random;
};

#define IS_ONE_OF(c, ...)                                                                          \
    is_one_of((c)->routine, (enum batch_routine[]){__VA_ARGS__, BATCH_ROUTINES})

static bool is_one_of(enum batch_routine routine, const enum batch_routine *list)
{
    while (*list != routine && *list != BATCH_ROUTINES)
        list++;
    return *list == routine;
}

static bool has_info(const struct batch_case *c) { return !IS_ONE_OF(c, GETRS, POTRS, TRSM); }

static void *allocated(int64_t count, size_t bytes)
{
    void *memory = calloc(count + 1, bytes);
    if (!memory)
        abort();
    return memory;
}

static int64_t index_of(const struct array *array, int member, int i, int j)
{
    return (int64_t)member * array->stride + (int64_t)j * array->leading + i;
}

static number get(const struct array *array, const char *data, int member, int i, int j)
{
    return element_read(array->type, data, index_of(array, member, i, j));
}

static int64_t *integer(const struct array *array, int member, int i)
{
    return (int64_t *)array->now + index_of(array, member, i, 0);
}

static double size_of(number x) { return fabs(creal(x)) + fabs(cimag(x)); }

/* ---- Inputs */

static double uniform(struct batch *b)
{
    b->random = b->random * 6364136223846793005U + 1442695040888963407U;
    return (double)(b->random >> 11) * 0x1p-52 - 1;
}

static number random_number(struct batch *b)
{
    const double real = uniform(b);
    return real + (gpublas_type_is_complex(b->is->type) ? uniform(b) * I : 0);
}

static int expected_info(const struct batch_case *c, int member)
{
    const int order = (int)smaller(c->routine == GETRF ? c->m : c->n, c->n);
    return has_info(c) && member % 5 == 1 && order > 0 ? order - member / 5 * 7 % order : 0;
}

static bool a_stores(const struct batch_case *c, int i, int j)
{
    return c->routine < POTRF ||
           (i == j ? c->routine != TRSM || c->diag == 'N' : (i > j) == (c->uplo == 'L'));
}

/* LU gets any matrix. Triangles and Hermitian matrices have a dominant diagonal. */
static number element_of_a(struct batch *b, int member, int i, int j)
{
    const struct batch_case *c = b->is;
    const bool is_bad = j + 1 == expected_info(c, member);
    if (IS_ONE_OF(c, GETRF, GESV))
        return is_bad ? 0 : random_number(b);
    if (i != j)
        return random_number(b) / c->n;
    if (IS_ONE_OF(c, POTRF, POTRS, POSV))
        return is_bad ? -1 : 3 + uniform(b);
    return is_bad ? 0 : 3 + random_number(b);
}

static struct array array_new(const struct batch_case *c, enum gpublas_type type, int rows,
                              int columns, int gap, bool is_shared)
{
    struct array array = {type, rows, columns, .leading = (int)larger(rows + gap, 1)};
    array.size = (int64_t)(array.leading * columns + gap) * larger(c->count, 1) + 1;
    array.stride = is_shared ? 0 : array.leading * columns + gap;
    array.now = allocated(array.size, gpublas_type_bytes(type));
    array.before = allocated(array.size, gpublas_type_bytes(type));
    memset(array.now, 0xff, array.size * gpublas_type_bytes(type));
    return array;
}

static void fill_member(struct batch *b, int member)
{
    const struct batch_case *c = b->is;
    const struct array *a = &b->arrays[A], *rhs = &b->arrays[B];
    for (int j = 0; j < a->columns; j++)
        for (int i = 0; i < a->rows; i++)
            if (a_stores(c, i, j))
                element_write(a->type, a->now, index_of(a, member, i, j),
                              element_of_a(b, member, i, j));
    for (int j = 0; j < rhs->columns; j++)
        for (int i = 0; i < rhs->rows; i++)
            element_write(rhs->type, rhs->now, index_of(rhs, member, i, j), random_number(b));
    for (int i = 0; IS_ONE_OF(c, GETRS, GETRI) && i < c->n; i++)
        *integer(&b->arrays[PIVOTS], member, i) = 1 + i + (int)((uniform(b) + 1) / 2 * (c->n - i));
}

static struct batch batch_new(const struct batch_case *c)
{
    const int n = c->n, m = c->routine == GETRF ? c->m : n;
    const int nrhs = IS_ONE_OF(c, GETRF, GETRI, POTRF) ? 0 : c->nrhs;
    const bool is_right = c->routine == TRSM && c->side == 'R',
               shares = c->shares_inputs && !has_info(c);
    struct batch b = {
        c,
        {array_new(c, c->type, m, n, c->gap, shares),
         array_new(c, c->type, is_right ? nrhs : n, is_right ? n : nrhs, c->gap, false),
         array_new(c, GPUBLAS_I64, (int)smaller(m, n), 1, c->gap, shares),
         array_new(c, GPUBLAS_I64, 1, 1, 0, false)},
        .random = 1000 * n + c->routine};
    b.alpha = c->routine != TRSM                 ? 1
              : c->alpha_is_zero                 ? 0
              : gpublas_type_is_complex(c->type) ? 0.5 - 2 * I
                                                 : -2;
    for (int member = 0; member < c->count; member++)
        fill_member(&b, member);
    for (struct array *array = b.arrays; array < b.arrays + ARRAYS; array++)
        memcpy(array->before, array->now, array->size * gpublas_type_bytes(array->type));
    return b;
}

/* ---- Calls */

struct batch_name batch_name_of(const struct batch_case *c)
{
    struct batch_name name;
    snprintf(name.text, sizeof name.text, "%c%s_batch_strided", "sdcz"[c->type],
             batch_stems[c->routine]);
    return name;
}

static enum gpublas_status call_on_arrays(const struct batch *b, const struct gpublas_array *on)
{
    const struct batch_case *c = b->is;
    const struct array *a = &b->arrays[A], *rhs = &b->arrays[B];
    const struct gpublas_result info = c->info_to_host
                                           ? gpublas_to_host(GPUBLAS_I64, b->arrays[INFO].now)
                                           : gpublas_to_device(on[INFO]);
#define A_ on[A], a->leading, a->stride
#define B_ on[B], rhs->leading, rhs->stride
#define PIVOTS_ on[PIVOTS], b->arrays[PIVOTS].stride
    switch (c->routine) {
    case GETRF:
        return gpublas_getrf_batch_strided(c->queue, c->m, c->n, A_, PIVOTS_, c->count, info);
    case GETRS:
        return gpublas_getrs_batch_strided(c->queue, c->trans, c->n, c->nrhs, A_, PIVOTS_, B_,
                                           c->count);
    case GESV:
        return gpublas_gesv_batch_strided(c->queue, c->n, c->nrhs, A_, PIVOTS_, B_, c->count, info);
    case GETRI:
        return gpublas_getri_batch_strided(c->queue, c->n, A_, PIVOTS_, c->count, info);
    case POTRF:
        return gpublas_potrf_batch_strided(c->queue, c->uplo, c->n, A_, c->count, info);
    case POTRS:
        return gpublas_potrs_batch_strided(c->queue, c->uplo, c->n, c->nrhs, A_, B_, c->count);
    case POSV:
        return gpublas_posv_batch_strided(c->queue, c->uplo, c->n, c->nrhs, A_, B_, c->count, info);
    default:
        return gpublas_trsm_batch_strided(
            c->queue, c->side, c->uplo, c->trans, c->diag, rhs->rows, rhs->columns,
            (struct gpublas_scalar){creal(b->alpha), cimag(b->alpha)}, A_, B_, c->count);
    }
#undef A_
#undef B_
#undef PIVOTS_
}

static bool call_native(const struct batch *b)
{
    const struct batch_case *c = b->is;
    struct gpublas_array on[ARRAYS];
    for (int i = 0; i < ARRAYS; i++)
        if (gpublas_buffer_new(c->context, b->arrays[i].type, b->arrays[i].size, &on[i]) ||
            gpublas_upload(c->queue, b->arrays[i].size, b->arrays[i].before, on[i]))
            return false;
    bool fails = call_on_arrays(b, on);
    for (int i = 0; i < (c->info_to_host ? INFO : ARRAYS); i++)
        fails = fails || gpublas_download(c->queue, b->arrays[i].size, on[i], b->arrays[i].now);
    fails |= gpublas_queue_finish(c->queue) != GPUBLAS_OK;
    for (int i = 0; i < ARRAYS; i++)
        fails |= gpublas_buffer_free(on[i].buffer) != GPUBLAS_OK;
    return !fails;
}

static void call_fortran(const struct batch *b)
{
    const struct batch_case *c = b->is;
    const struct array *a = &b->arrays[A], *rhs = &b->arrays[B];
    int *narrow[ARRAYS];
    for (int i = PIVOTS; i < ARRAYS; i++) {
        narrow[i] = allocated(b->arrays[i].size, sizeof(int));
        for (int at = 0; at < b->arrays[i].size; at++)
            narrow[i][at] = (int)*integer(&b->arrays[i], 0, at);
    }
    const int lwork = c->n + 1;
    number alpha, *work = allocated(lwork, sizeof *work);
    element_write(c->type, &alpha, 0, b->alpha);
#define A_ a->now, &a->leading, &a->stride
#define B_ rhs->now, &rhs->leading, &rhs->stride
#define PIVOTS_ narrow[PIVOTS], &b->arrays[PIVOTS].stride
#define END_ &c->count, narrow[INFO]
    typedef const void *word;
    const word lists[][14] = {[GETRF] = {&c->m, &c->n, A_, PIVOTS_, END_},
                              [GETRS] = {&c->trans, &c->n, &c->nrhs, A_, PIVOTS_, B_, END_},
                              [GESV] = {&c->n, &c->nrhs, A_, PIVOTS_, B_, END_},
                              [GETRI] = {&c->n, A_, PIVOTS_, work, &lwork, END_},
                              [POTRF] = {&c->uplo, &c->n, A_, END_},
                              [POTRS] = {&c->uplo, &c->n, &c->nrhs, A_, B_, END_},
                              [POSV] = {&c->uplo, &c->n, &c->nrhs, A_, B_, END_},
                              [TRSM] = {&c->side, &c->uplo, &c->trans, &c->diag, &rhs->rows,
                                        &rhs->columns, &alpha, A_, B_, &c->count}};
    const word *w = lists[c->routine];
    char symbol[40];
    snprintf(symbol, sizeof symbol, "%s_", batch_name_of(c).text);
    void (*entry)(word, word, word, word, word, word, word, word, word, word, word, word, word,
                  word);
    *(void **)&entry = dlsym(RTLD_DEFAULT, symbol);
    entry(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13]);
    for (int i = PIVOTS; i < ARRAYS; i++) {
        for (int at = 0; at < b->arrays[i].size; at++)
            *integer(&b->arrays[i], 0, at) = narrow[i][at];
        free(narrow[i]);
    }
    free(work);
}

/* ---- Checks, on dense copies of one member */

struct dense {
    int rows, columns;
    number *x;
};

#define AT(d, i, j) (d).x[(i) + (int64_t)(j) * (d).rows]

/* Each member's copies are freed together. */
static struct {
    number *list[32];
    int count;
} copies;

static struct dense zeros(int rows, int columns)
{
    return (struct dense){rows, columns,
                          copies.list[copies.count++] =
                              allocated((int64_t)rows * columns, sizeof(number))};
}

enum part { WHOLE, STORED, HERMITIAN, UNIT_LOWER, UPPER };

static struct dense part_of(const struct batch *b, int which, bool is_input, int member,
                            enum part part)
{
    const struct array *array = &b->arrays[which];
    const char *data = is_input ? array->before : array->now;
    const int order = (int)smaller(array->rows, array->columns);
    struct dense d =
        zeros(part == UPPER ? order : array->rows, part == UNIT_LOWER ? order : array->columns);
    for (int j = 0; j < d.columns; j++)
        for (int i = 0; i < d.rows; i++)
            if (part == WHOLE || (part == UPPER        ? i <= j
                                  : part == UNIT_LOWER ? i > j
                                                       : a_stores(b->is, i, j)))
                AT(d, i, j) = get(array, data, member, i, j);
            else
                AT(d, i, j) = part == HERMITIAN ? conj(get(array, data, member, j, i)) : i == j;
    return d;
}

static struct dense through(char trans, struct dense d)
{
    struct dense t = trans == 'N' ? d : zeros(d.columns, d.rows);
    for (int j = 0; trans != 'N' && j < d.columns; j++)
        for (int i = 0; i < d.rows; i++)
            AT(t, j, i) = trans == 'C' ? conj(AT(d, i, j)) : AT(d, i, j);
    return t;
}

static struct dense product(struct dense p, struct dense q)
{
    struct dense d = zeros(p.rows, q.columns);
    for (int j = 0; j < d.columns; j++)
        for (int k = 0; k < p.columns; k++)
            for (int i = 0; AT(q, k, j) != 0 && i < d.rows; i++)
                AT(d, i, j) += AT(p, i, k) * AT(q, k, j);
    return d;
}

/* NaN if it has one. */
static double norm_of(struct dense d)
{
    double sum = 0;
    for (int at = 0; at < d.rows * d.columns; at++)
        sum += size_of(d.x[at]) * size_of(d.x[at]);
    return sqrt(sum);
}

/* Whether p * q = alpha * r, to a backward error of a few roundings. */
static bool holds(const struct batch *b, struct dense p, struct dense q, number alpha,
                  struct dense r)
{
    const struct dense residual = product(p, q);
    for (int at = 0; at < r.rows * r.columns; at++)
        residual.x[at] -= alpha * r.x[at];
    const double epsilon = gpublas_type_is_double(b->is->type) ? DBL_EPSILON : FLT_EPSILON;
    return norm_of(residual) <= 8 * epsilon * norm_of(p) * norm_of(q);
}

static struct dense with_rows_exchanged(const struct batch *b, int member, struct dense d,
                                        bool undoes)
{
    const int count = b->arrays[PIVOTS].rows;
    for (int turn = 0; turn < count; turn++) {
        const int i = undoes ? count - 1 - turn : turn;
        const int64_t other = *integer(&b->arrays[PIVOTS], member, i) - 1;
        for (int j = 0; j < d.columns; j++) {
            const number kept = AT(d, i, j);
            AT(d, i, j) = AT(d, other, j);
            AT(d, other, j) = kept;
        }
    }
    return d;
}

/* A pivot is LAPACK's if no element below it was larger. Under a zero one, it is the first row. */
static const char *check_lu(const struct batch *b, int member)
{
    const struct dense l = part_of(b, A, false, member, UNIT_LOWER),
                       u = part_of(b, A, false, member, UPPER);
    for (int j = 0; j < l.columns; j++) {
        const int64_t pivot = *integer(&b->arrays[PIVOTS], member, j);
        if (pivot <= j || pivot > (AT(u, j, j) == 0 ? j + 1 : l.rows))
            return "a pivot is out of range";
        for (int i = j + 1; i < l.rows; i++)
            if (size_of(AT(l, i, j) * AT(u, j, j)) > (1 + 8 * FLT_EPSILON) * size_of(AT(u, j, j)))
                return "a pivot is not the largest";
    }
    return holds(b, l, u, 1,
                 with_rows_exchanged(b, member, part_of(b, A, true, member, WHOLE), false))
               ? NULL
               : "L * U is not P * A";
}

static struct dense cholesky_factor(const struct batch *b, int member)
{
    return through(b->is->uplo == 'L' ? 'N' : 'C', part_of(b, A, false, member, STORED));
}

/* The matrix that the member's inputs stand for. */
static struct dense matrix_of(const struct batch *b, int member)
{
    const struct batch_case *c = b->is;
    if (IS_ONE_OF(c, GETRS, GETRI))
        return with_rows_exchanged(
            b, member,
            product(part_of(b, A, true, member, UNIT_LOWER), part_of(b, A, true, member, UPPER)),
            true);
    if (c->routine == POTRS)
        return product(cholesky_factor(b, member), through('C', cholesky_factor(b, member)));
    return part_of(b, A, true, member, IS_ONE_OF(c, POTRF, POSV) ? HERMITIAN : STORED);
}

static const char *check_member(const struct batch *b, int member)
{
    const struct batch_case *c = b->is;
    const bool has_no_info = c->routine == TRSM || (c->queue && !has_info(c));
    if (*integer(&b->arrays[INFO], member, 0) != (has_no_info ? -1 : expected_info(c, member)))
        return "info is wrong";
    const char *fault = IS_ONE_OF(c, GETRF, GESV) ? check_lu(b, member) : NULL;
    if (fault || expected_info(c, member) || c->routine == GETRF)
        return fault;
    const struct dense a =
        through(IS_ONE_OF(c, GETRS, TRSM) ? c->trans : 'N', matrix_of(b, member));
    if (IS_ONE_OF(c, POTRF, POSV) &&
        !holds(b, cholesky_factor(b, member), through('C', cholesky_factor(b, member)), 1, a))
        return "the factor's square is not A";
    if (c->routine == GETRI) {
        const struct dense identity = zeros(c->n, c->n);
        for (int i = 0; i < c->n; i++)
            AT(identity, i, i) = 1;
        return holds(b, part_of(b, A, false, member, WHOLE), a, 1, identity) ? NULL
                                                                             : "X * A is not I";
    }
    const struct dense x = part_of(b, B, false, member, WHOLE);
    const bool is_right = c->routine == TRSM && c->side == 'R';
    return holds(b, is_right ? x : a, is_right ? a : x, b->alpha,
                 part_of(b, B, true, member, WHOLE))
               ? NULL
               : "X does not solve the system";
}

static bool may_change(const struct batch *b, int which, int64_t at)
{
    const struct batch_case *c = b->is;
    const struct array *array = &b->arrays[which];
    if (array->stride == 0)
        return false;
    const int member = (int)(at / array->stride), within = (int)(at % array->stride);
    const int i = within % array->leading, j = within / array->leading;
    if (member >= c->count || i >= array->rows || j >= array->columns)
        return false;
    const bool fails = expected_info(c, member);
    return which == A   ? has_info(c) && a_stores(c, i, j) && !(fails && c->routine == GETRI)
           : which == B ? !fails
                        : which == INFO || IS_ONE_OF(c, GETRF, GESV);
}

static const char *check(const struct batch *b)
{
    const char *fault = NULL;
    for (int which = 0; which < ARRAYS; which++) {
        const struct array *array = &b->arrays[which];
        const size_t bytes = gpublas_type_bytes(array->type);
        for (int64_t at = 0; at < array->size; at++)
            if (memcmp(array->now + at * bytes, array->before + at * bytes, bytes) != 0 &&
                !may_change(b, which, at))
                return "an element that is no output has changed";
    }
    for (int member = 0; !fault && member < b->is->count; member++) {
        fault = check_member(b, member);
        while (copies.count > 0)
            free(copies.list[--copies.count]);
    }
    return fault;
}

const char *batch_case_run(const struct batch_case *c)
{
    const struct batch b = batch_new(c);
    if (!c->queue)
        call_fortran(&b);
    const char *fault = c->queue && !call_native(&b) ? gpublas_last_error() : check(&b);
    for (int i = 0; i < ARRAYS; i++) {
        free(b.arrays[i].now);
        free(b.arrays[i].before);
    }
    return fault;
}
