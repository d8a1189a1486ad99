/* Matrices of small integers that the reference LAPACK finds singular, or not positive definite,
 * are found so on a plugin, with the same info.
 *
 * Usage: test_singular PLUGIN PATTERN [TYPES], as for test_solvers. */
#include "check/solvers/input.h"
#include "check/solvers/random_cases.h"
#include "check/subject.h"
#include "support/unit.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    WHOLE_PANEL = GPUBLAS_PANEL_WIDTH + GPUBLAS_PANEL_MARGIN,
    LARGEST_BLOCK = GPUBLAS_PANEL_MARGIN + 1
};

static enum gpublas_type type;
static uint64_t state = 1;
static int failed_factorizations;

/* ---- The reference, in a namespace where it meets no other BLAS */

static void *reference;

static void *open_in(Lmid_t space, const char *variable, const char *name)
{
    char path[4096];
    if (getenv(variable))
        snprintf(path, sizeof path, "%s/lib%s.so.3", getenv(variable), name);
    else
        snprintf(path, sizeof path, "/usr/lib/x86_64-linux-gnu/%s/lib%s.so.3", name, name);
    return dlmopen(space, path, RTLD_NOW);
}

static bool open_reference(void)
{
    Lmid_t space;
    void *blas = open_in(LM_ID_NEWLM, "TEST_NETLIB_DIRECTORY", "blas");
    return blas && dlinfo(blas, RTLD_DI_LMID, &space) == 0 &&
           (reference = open_in(space, "TEST_LAPACK_DIRECTORY", "lapack"));
}

static void factor_by_reference(struct call *call)
{
    const struct gpublas_view *a = &call->arrays[A].view, *pivots = &call->arrays[PIVOTS].view;
    const enum solver solver = factoring_of(call->arguments.solver);
    char symbol[32];
    snprintf(symbol, sizeof symbol, "%s_", routine_name(solver, a->type));
    void (*routine)() = (void (*)())dlsym(reference, symbol);
    int m = (int)a->rows, n = (int)a->columns, lda = (int)a->column_stride, info;
    int *rows = calloc(n, sizeof *rows);
    EXPECT(routine && rows && a->offset == 0);
    if (solver == GETRF)
        routine(&m, &n, a->buffer, &lda, rows, &info);
    else
        routine(&call->arguments.uplo, &n, a->buffer, &lda, &info, (size_t)1);
    for (int i = 0; i < pivots->rows; i++)
        view_set(pivots, i, 0, rows[i]);
    call->info = info;
    free(rows);
}

/* ---- Matrices */

static wide small_integer(void)
{
    const long double real = random_between(&state, -7, 7);
    return gpublas_type_is_complex(type) ? real + random_between(&state, -7, 7) * I : real;
}

/* Its matrix is the identity. */
static struct call call_new(enum solver solver, char uplo, int64_t m, int64_t n)
{
    const bool has_b = solver == GESV || solver == POSV;
    struct call call = {{solver, type, 'L', uplo, 'N', .m = m, .n = n, .k = has_b},
                        .min_lwork = false};
    call.arrays[A] = array_new(type, m, n, 0, &state);
    if (factoring_of(solver) == GETRF)
        call.arrays[PIVOTS] = array_new(GPUBLAS_I64, smaller(m, n), 1, 0, &state);
    if (has_b)
        call.arrays[B] = array_new(type, n, 1, 0, &state);
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < m; i++)
            view_set(&call.arrays[A].view, i, j, i == j);
    return call;
}

enum form { GENERAL, SEMIDEFINITE, WITH_INTEGER_FACTOR };

/* Puts X * Y^H on the diagonal at `corner`, where X and Y have too few columns for a full rank. */
static void put_block(const struct call *call, int64_t corner, int64_t order, enum form form)
{
    const struct gpublas_view *a = &call->arrays[A].view;
    const int64_t rank = random_between(&state, larger(order - 2, 1), order - 1);
    for (int64_t k = 0; k < rank; k++) {
        wide x[WHOLE_PANEL], y[WHOLE_PANEL];
        for (int64_t i = 0; i < order; i++) {
            x[i] = small_integer();
            if (form == WITH_INTEGER_FACTOR && i <= k)
                x[i] = i < k ? 0 : random_between(&state, 1, 50);
            y[i] = form == GENERAL ? small_integer() : x[i];
        }
        for (int64_t j = corner; j < smaller(corner + order, a->columns); j++)
            for (int64_t i = corner; i < smaller(corner + order, a->rows); i++)
                view_set(a, i, j,
                         (k > 0 ? view_get(a, i, j) : 0) + x[i - corner] * conjl(y[j - corner]));
    }
}

/* Singular blocks all down the diagonal, with integers above them. */
static void fill_with_blocks(const struct call *call)
{
    const struct gpublas_view *a = &call->arrays[A].view;
    for (int64_t j = 0; j < a->columns; j++)
        for (int64_t i = 0; i < smaller(j, a->rows); i++)
            view_set(a, i, j, small_integer());
    for (int64_t corner = 0, order; corner < smaller(a->rows, a->columns); corner += order) {
        order = random_between(&state, 2, LARGEST_BLOCK);
        put_block(call, corner, order, GENERAL);
    }
}

/* ---- Comparison */

enum agreement { IN_INFO, IN_PIVOTS, IN_EVERY_ELEMENT };

static bool are_equal(const struct call *p, const struct call *q, enum role role, int64_t i,
                      int64_t j)
{
    return view_get(&p->arrays[role].view, i, j) == view_get(&q->arrays[role].view, i, j);
}

static solver_api *random_api(void)
{
    /* The native API takes no memory limit. */
    return getenv("GPUBLAS_DISPATCH_MEMORY_LIMIT") || random_next(&state) % 2 ? fortran_solver_api
                                                                              : native_solver_api;
}

/* Frees the call. */
static void compare(struct call call, enum agreement agreement)
{
    const struct arguments given = call.arguments;
    struct call expected = call_clone(&call);
    factor_by_reference(&expected);
    random_api()(&call);
    assert_int_equal(call.info, expected.info);
    failed_factorizations += call.info > 0;
    for (int64_t i = 0; agreement >= IN_PIVOTS && i < smaller(given.m, given.n); i++)
        assert_true(are_equal(&call, &expected, PIVOTS, i, 0) &&
                    are_equal(&call, &expected, A, i, i));
    for (int64_t j = 0; agreement == IN_EVERY_ELEMENT && j < given.n; j++)
        for (int64_t i = 0; i < given.m; i++)
            assert_true(are_equal(&call, &expected, A, i, j));
    if (given.solver == GETRF && given.m == given.n && given.n <= WHOLE_PANEL) {
        call.arguments.solver = GETRI;
        random_api()(&call);
        assert_int_equal(call.info, expected.info);
    }
    call_free(&call);
    call_free(&expected);
}

/* A test means little unless the reference often finds what it is to find. */
static void expect_failures(int least)
{
    assert_in_range(failed_factorizations, least, INT32_MAX);
    failed_factorizations = 0;
}

/* ---- LU */

TEST(small_example)
{
    struct call call = call_new(GESV, 'L', 2, 2);
    for (int i = 0; i < 4; i++)
        view_set(&call.arrays[A].view, i / 2, i % 2, ((const int[]){1, 2, 3, 6})[i]);
    fortran_solver_api(&call);
    assert_int_equal(call.info, 2);
    call_free(&call);
}

TEST(small_lu_has_the_references_factors)
{
    for (int64_t turn = 0; turn < 200; turn++) {
        const int64_t n = random_between(&state, 2, turn % 8 ? 4 : WHOLE_PANEL);
        const struct call call = call_new(turn % 3 ? GETRF : GESV, 'L', n, n);
        put_block(&call, 0, n, GENERAL);
        compare(call, IN_EVERY_ELEMENT);
    }
    expect_failures(30);
}

TEST(small_lu_of_a_block_at_each_place_around_a_cut)
{
    const int64_t orders[] = {2, 2, 2, 2, 3, 4, LARGEST_BLOCK};
    for (const int64_t *order = orders; order < orders + COUNT_OF(orders); order++)
        for (int64_t before = 0; before <= *order; before++)
            for (int64_t cut = 32; cut <= 96; cut += 32) {
                const int64_t n = cut - before + *order + random_between(&state, 0, 12);
                const struct call call = call_new(before % 2 ? GESV : GETRF, 'L', n, n);
                put_block(&call, cut - before, *order, GENERAL);
                compare(call, IN_EVERY_ELEMENT);
            }
    expect_failures(5);
}

static void compare_blocks(int64_t m, int64_t n)
{
    const struct call call = call_new(GETRF, 'L', m, n);
    fill_with_blocks(&call);
    compare(call, IN_PIVOTS);
}

TEST(small_lu_of_blocks_in_rectangles)
{
    compare_blocks(300, 100);
    for (int64_t n = 60; n <= 80; n += 5)
        compare_blocks(64, n);
    expect_failures(3);
}

/* ---- Cholesky */

static void compare_cholesky(char uplo, int64_t corner, int64_t order, enum form form)
{
    const int64_t n = corner + order + (corner > 0 ? random_between(&state, 0, 9) : 0);
    const struct call call = call_new(random_next(&state) % 2 ? POTRF : POSV, uplo, n, n);
    put_block(&call, corner, order, form);
    compare(call, IN_INFO);
}

TEST(small_cholesky_of_a_lower_triangle)
{
    for (int64_t turn = 0; turn < 100; turn++) {
        const int64_t order = random_between(&state, 2, turn % 4 ? 5 : WHOLE_PANEL);
        const int64_t corner = random_between(&state, 0, GPUBLAS_TRI_ORDER - order);
        compare_cholesky('L', turn % 5 ? 0 : turn % 2 * GPUBLAS_TRI_ORDER + corner, order,
                         SEMIDEFINITE);
    }
    expect_failures(30);
}

/* Here the reference sums products before it subtracts them, in groups that depend on the order. */
TEST(small_cholesky_of_an_upper_triangle)
{
    for (int64_t turn = 0; turn < 60; turn++)
        compare_cholesky('U', 0, 2 + turn % 2, SEMIDEFINITE);
    for (int64_t turn = 0; turn < 10; turn++) {
        compare_cholesky('U', random_between(&state, 0, GPUBLAS_TRI_ORDER - 2), 2, SEMIDEFINITE);
        compare_cholesky('U', GPUBLAS_TRI_ORDER - 2 * turn, LARGEST_BLOCK, WITH_INTEGER_FACTOR);
    }
    expect_failures(30);
}

/* ---- With look-ahead, or under a memory limit by halves */

TEST(large_lu_of_blocks)
{
    compare_blocks(1070, 1070);
    expect_failures(1);
}

int main(int argc, char **argv)
{
    const char *types = argc == 4 ? argv[3] : "sdcz";
    if (argc < 3 || argc > 4 || !*types || types[strspn(types, "sdcz")]) {
        fputs("Usage: test_singular PLUGIN PATTERN [TYPES]\n", stderr);
        return 2;
    }
    if (!open_reference()) {
        printf("there is no reference LAPACK for x86-64: %s\n", dlerror());
        return getenv("CI") ? EXIT_FAILURE : EXIT_SKIPPED;
    }
    subject_open_for_solvers(argv[1]);
    cmocka_set_test_filter(argv[2]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_example),
        cmocka_unit_test(small_lu_has_the_references_factors),
        cmocka_unit_test(small_lu_of_a_block_at_each_place_around_a_cut),
        cmocka_unit_test(small_lu_of_blocks_in_rectangles),
        cmocka_unit_test(small_cholesky_of_a_lower_triangle),
        cmocka_unit_test(small_cholesky_of_an_upper_triangle),
        cmocka_unit_test(large_lu_of_blocks),
    };
    int failures = 0;
    for (type = GPUBLAS_F32; type <= GPUBLAS_C64; type++)
        if (strchr(types, "sdcz"[type]))
            failures += cmocka_run_group_tests(tests, NULL, NULL);
    return failures == 0 && subject_close() ? EXIT_SUCCESS : EXIT_FAILURE;
}
