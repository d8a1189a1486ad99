/* Holds one plugin's eigensolvers, SVD and least squares to LAPACK's definitions, on hard matrices
 * and at sizes that reach every stage. Each call's route is checked.
 *
 * Usage: test_spectral PLUGIN PATTERN [TYPES], as test_solvers. Only a GPU is to run 'huge*'. */
#include "check/spectral/checks.h"
#include "check/spectral/trial.h"
#include "check/subject.h"
#include "support/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef const char *name;

static const char *types = "sdcz";
static uint64_t state = 1;
static int trial_count;

static enum gpublas_type type_of(char letter) { return strchr("sdcz", letter) - "sdcz"; }

/* The types take turns. */
static struct spectral_case case_of(const char *driver, int32_t m, int32_t n)
{
    static size_t turn;
    return random_spectral_case(spectral_driver_named(driver),
                                type_of(types[turn++ % strlen(types)]), m, n, &state);
}

/* With every value and vector. */
static struct spectral_case whole_case(const char *driver, int32_t m, int32_t n,
                                       enum matrix_kind kind)
{
    struct spectral_case c = case_of(driver, m, n);
    c.jobz = c.driver->problem == SINGULAR_VALUES ? 'S' : 'V';
    c.jobu = c.jobvt = 'S';
    c.range = 'A';
    c.kind = kind;
    return c;
}

static struct spectral_case values_of(struct spectral_case c)
{
    c.jobz = c.jobu = c.jobvt = 'N';
    return c;
}

static struct spectral_case subset_of(struct spectral_case c, char range, int32_t il, int32_t iu)
{
    c.range = range;
    c.il = il;
    c.iu = iu;
    return c;
}

static uint64_t run_through(enum spectral_api api, struct spectral_case c)
{
    trial_count++;
    return run_spectral_trial(c, api);
}

static void run_once(struct spectral_case c)
{
    run_through(random_next(&state) % SPECTRAL_API_COUNT, c);
}

static void run_in_each_type(struct spectral_case c)
{
    for (const char *letter = types; *letter; letter++) {
        c.type = type_of(*letter);
        run_once(c);
    }
}

static void run_twice(struct spectral_case c)
{
    const uint64_t digest = run_through(FORTRAN_API, c);
    assert_true(subject_is("host") || run_through(FORTRAN_API, c) == digest);
}

/* ---- Small: up to two panels of the band */

TEST(small_sizes_around_each_cut)
{
    EACH_SPECTRAL_DRIVER (driver)
        EACH (int, n, 0, 1, 2, 3, 31, 32, 33, 34, 65)
            (*n < 4 ? run_in_each_type : run_once)(case_of(driver->name, *n, *n));
}

TEST(small_through_every_api)
{
    EACH_SPECTRAL_DRIVER (driver)
        for (enum spectral_api api = 0; api < SPECTRAL_API_COUNT; api++)
            EACH (int, m, 5, 9, 20)
                run_through(api, case_of(driver->name, *m, 9));
}

TEST(small_eigenproblems_with_every_flag)
{
    EACH_SPECTRAL_DRIVER (driver)
        for (int flags = 0; flags < 12 && spectral_has(driver, "uplo"); flags++)
            for (int itype = spectral_has(driver, "itype") ? 3 : 1; itype > 0; itype--) {
                struct spectral_case c = case_of(driver->name, 11, 11);
                c.type = type_of(types[random_next(&state) % strlen(types)]);
                c.uplo = "LU"[flags % 2];
                c.jobz = "NV"[flags / 2 % 2];
                c.range = "AIV"[flags / 4];
                c.itype = itype;
                run_once(c);
            }
}

TEST(small_subsets_at_the_ends_and_empty)
{
    EACH (name, driver, "syevr", "syevx", "sygvx") {
        const struct spectral_case c = whole_case(*driver, 12, 12, RANDOM_MATRIX);
        for (const char *range = "IV"; *range; range++) {
            run_once(subset_of(c, *range, 1, 1));
            run_once(subset_of(c, *range, 12, 12));
            run_once(subset_of(c, *range, 1, 12));
        }
        EACH (int, il, 1, 6, 13)
            run_once(subset_of(c, 'V', *il, *il - 1));
    }
}

TEST(small_svd_with_every_job_and_shape)
{
    static const int shapes[][2] = {{7, 7}, {9, 7}, {7, 9}, {40, 6}, {6, 40}, {5, 1}, {1, 5}};
    for (int i = 0; i < COUNT_OF(shapes); i++)
        for (const char *left = "ASON"; *left; left++) {
            struct spectral_case c = case_of("gesdd", shapes[i][0], shapes[i][1]);
            c.jobz = *left;
            run_in_each_type(c);
            for (const char *right = *left == 'O' ? "ASN" : "ASON"; *right; right++) {
                c = case_of("gesvd", shapes[i][0], shapes[i][1]);
                c.jobu = *left;
                c.jobvt = *right;
                run_once(c);
            }
        }
}

TEST(small_least_squares_of_any_rank)
{
    static const int shapes[][2] = {{3, 2}, {12, 12}, {40, 9}, {9, 40}, {13, 11}, {1, 4}, {4, 1}};
    EACH (name, driver, "gelsd", "gelss")
        for (int i = 0; i < COUNT_OF(shapes); i++)
            EACH (enum matrix_kind, kind, RANDOM_MATRIX, ZERO_MATRIX, SPARSE_RANK_ONE,
                  GRADED_VALUES, HALF_RANK) {
                struct spectral_case c = whole_case(*driver, shapes[i][0], shapes[i][1], *kind);
                run_once(c);
                c.rcond = -1;
                if (*kind == RANDOM_MATRIX || *kind == ZERO_MATRIX)
                    run_once(c);
            }
}

void dgelsd_(const int *m, const int *n, const int *nrhs, double *a, const int *lda, double *b,
             const int *ldb, double *s, const double *rcond, int *rank, double *work,
             const int *lwork, int *iwork, int *info);

TEST(small_least_squares_of_ones)
{
    double a[] = {1, 1, 1, 1, 1, 1}, b[] = {1, 2, 3}, s[2], work[1000];
    int rank, iwork[100], info;
    struct trace_entry entry;
    trial_count++;
    dgelsd_(&(int){3}, &(int){2}, &(int){1}, a, &(int){3}, b, &(int){3}, s, &(double){1e-12}, &rank,
            work, &(int){COUNT_OF(work)}, iwork, &info);
    subject_read_trace(&entry);
    assert_string_equal(entry.route, subject.plugin);
    assert_true(info == 0 && rank == 1 && fabs(b[0] - 1) < 1e-14 && fabs(b[1] - 1) < 1e-14);
}

static void run_hard_matrices(int32_t n, void (*run)(struct spectral_case))
{
    for (enum matrix_kind kind = 0; kind < MATRIX_KIND_COUNT; kind++) {
        run(whole_case("syevd", n, n, kind));
        run(whole_case("gesdd", n, n, kind));
        /* Each type gets its turn at each driver. */
        run_once(values_of(whole_case(kind % 2 ? "syev" : "gesvd", n, n, kind)));
    }
}

TEST(small_hard_matrices) { run_hard_matrices(43, run_in_each_type); }

TEST(small_hard_matrices_in_other_drivers)
{
    for (enum matrix_kind kind = 0; kind < MATRIX_KIND_COUNT; kind++)
        EACH (name, driver, "syevr", "sygvx", "gesvd", "gesdd", "gelsd") {
            struct spectral_case c = case_of(*driver, (int32_t)random_between(&state, 4, 60), 22);
            c.kind = kind;
            run_once(c);
        }
}

/* The largest and least are past where squares overflow and underflow. */
TEST(small_extreme_scales)
{
    EACH (name, driver, "syevd", "syevx", "sygvd", "gesdd", "gelsd")
        for (const char *letter = types; *letter; letter++) {
            const int far = gpublas_type_is_double(type_of(*letter)) ? 960 : 100;
            EACH (int, exponent, -far, -60, far) {
                struct spectral_case c = whole_case(
                    *driver, 40, 35, *exponent == -60 ? SECOND_DIFFERENCE : RANDOM_MATRIX);
                c.type = type_of(*letter);
                c.exponent = *exponent;
                run_once(c);
            }
        }
}

static void run_with_flaw(const char *driver, enum flaw flaw)
{
    struct spectral_case c = whole_case(driver, 9, 9, RANDOM_MATRIX);
    c.flaw = flaw;
    run_through(FORTRAN_API, c);
}

/* Some hosts never return from the other drivers, or from the SVD of an Inf. */
TEST(small_flawed_input)
{
    EACH (name, driver, "syevd", "sygvd", "gesdd")
        run_with_flaw(*driver, NAN_IN_A);
    run_with_flaw("syevd", INFINITY_IN_A);
    EACH (name, driver, "sygv", "sygvd", "sygvx")
        run_with_flaw(*driver, INDEFINITE_B);
}

TEST(small_results_repeat)
{
    EACH_SPECTRAL_DRIVER (driver)
        run_twice(whole_case(driver->name, 37, 35, RANDOM_MATRIX));
}

/* ---- Medium: more than one tile of sweeps */

TEST(medium_sizes)
{
    EACH (int, n, 129, 130) {
        run_once(whole_case("syevd", *n, *n, RANDOM_MATRIX));
        run_once(whole_case("gesdd", *n, *n, RANDOM_MATRIX));
    }
    EACH (name, driver, "syevr", "sygst", "sygvx", "gesvd", "gelsd", "gelss")
        run_once(case_of(*driver, trial_count % 2 ? 300 : 70, 131));
}

TEST(medium_hard_matrices) { run_hard_matrices(140, run_once); }

/* Its reflectors' elements are all alike, so the roundings of a long sum all lean one way. */
TEST(medium_identity_plus_ones)
{
    EACH (int, n, 220, 290)
        run_once(whole_case("syevd", *n, *n, IDENTITY_PLUS_ONES));
}

/* ---- Large: every stage, and from 600 each of their loops more than once */

TEST(large_sizes)
{
    EACH (int, n, 257, 600) {
        run_once(whole_case("syevd", *n, *n, RANDOM_MATRIX));
        run_once(whole_case("gesdd", *n, *n, RANDOM_MATRIX));
    }
    run_once(subset_of(whole_case("sygvx", 300, 300, RANDOM_MATRIX), 'I', 20, 90));
    run_once(whole_case("gelsd", 700, 300, HALF_RANK));
}

TEST(large_hard_matrices) { run_hard_matrices(300, run_once); }

/* ---- Huge */

TEST(huge_hard_matrices) { run_hard_matrices(630, run_in_each_type); }

TEST(huge_with_every_driver)
{
    EACH_SPECTRAL_DRIVER (driver)
        EACH (int, m, 450, 1100, 3000)
            run_once(case_of(driver->name, *m, *m == 450 ? 901 : 1025));
}

/* A missing dependency between two groups or two queues would show here. */
TEST(huge_results_repeat)
{
    run_twice(whole_case("syevd", 1700, 1700, RANDOM_MATRIX));
    run_twice(whole_case("gesdd", 1700, 1700, RANDOM_MATRIX));
    run_twice(whole_case("syevd", 1700, 1700, GLUED_WILKINSON));
}

TEST(huge_squares)
{
    EACH (enum matrix_kind, kind, CLUSTERED_VALUES, GRADED_VALUES, GLUED_WILKINSON) {
        run_once(whole_case("syevd", 2049, 2049, *kind));
        run_once(whole_case("gesdd", 2049, 2049, *kind));
    }
    run_once(values_of(whole_case("syevd", 4097, 4097, RANDOM_MATRIX)));
    EACH (name, driver, "syevd", "gesdd") {
        struct spectral_case c = whole_case(*driver, 8192, 8192, RANDOM_MATRIX);
        c.type = GPUBLAS_F64;
        run_through(FORTRAN_API, c);
    }
}

TEST(huge_and_tall)
{
    run_once(whole_case("gesdd", 40000, 300, GRADED_VALUES));
    run_once(whole_case("gesdd", 300, 40000, HALF_RANK));
    run_once(whole_case("gelsd", 40000, 300, RANDOM_MATRIX));
}

/* ---- For a simulator: each kernel, with a panel and a bulge to chase */

TEST(tiny_runs_of_every_kernel)
{
    run_once(whole_case("syevd", 36, 36, RANDOM_MATRIX));
    run_once(whole_case("gesdd", 35, 35, RANDOM_MATRIX));
    run_once(subset_of(values_of(whole_case("syevx", 5, 5, RANDOM_MATRIX)), 'V', 2, 3));
    run_once(values_of(whole_case("gesdd", 4, 4, RANDOM_MATRIX)));
    run_once(whole_case("gelsd", 6, 4, HALF_RANK));
}

/* For Oclgrind, which takes minutes over those. */
TEST(least_run_of_every_kernel) { run_once(whole_case("syevd", 4, 4, RANDOM_MATRIX)); }

int main(int argc, char **argv)
{
    types = argc == 4 ? argv[3] : types;
    if (argc < 3 || argc > 4 || !*types || types[strspn(types, "sdcz")]) {
        fputs("Usage: test_spectral PLUGIN PATTERN [TYPES]\n", stderr);
        return 2;
    }
    subject_open_for_spectral(argv[1]);
    cmocka_set_test_filter(argv[2]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_sizes_around_each_cut),
        cmocka_unit_test(small_through_every_api),
        cmocka_unit_test(small_eigenproblems_with_every_flag),
        cmocka_unit_test(small_subsets_at_the_ends_and_empty),
        cmocka_unit_test(small_svd_with_every_job_and_shape),
        cmocka_unit_test(small_least_squares_of_any_rank),
        cmocka_unit_test(small_least_squares_of_ones),
        cmocka_unit_test(small_hard_matrices),
        cmocka_unit_test(small_hard_matrices_in_other_drivers),
        cmocka_unit_test(small_extreme_scales),
        cmocka_unit_test(small_flawed_input),
        cmocka_unit_test(small_results_repeat),
        cmocka_unit_test(medium_sizes),
        cmocka_unit_test(medium_hard_matrices),
        cmocka_unit_test(medium_identity_plus_ones),
        cmocka_unit_test(large_sizes),
        cmocka_unit_test(large_hard_matrices),
        cmocka_unit_test(huge_hard_matrices),
        cmocka_unit_test(huge_with_every_driver),
        cmocka_unit_test(huge_results_repeat),
        cmocka_unit_test(huge_squares),
        cmocka_unit_test(huge_and_tall),
        cmocka_unit_test(tiny_runs_of_every_kernel),
        cmocka_unit_test(least_run_of_every_kernel),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    printf("%d trials. The worst, in roundoffs for each unit of order: residual %.2f, "
           "orthogonality %.2f, values %.2f\n",
           trial_count, worst_spectral_errors.residual, worst_spectral_errors.orthogonality,
           worst_spectral_errors.values);
    return trial_count > 0 && failures == 0 && subject_close() ? EXIT_SUCCESS : EXIT_FAILURE;
}
