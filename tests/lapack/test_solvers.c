/* Holds one plugin to LAPACK's definitions, through the Fortran entries, LAPACKE and the native
 * API.
 *
 * Usage: test_solvers PLUGIN PATTERN [TYPES]. The pattern picks tests by name, such as 'small*',
 * and TYPES is some of the letters sdcz. */
#include "check/solvers/input.h"
#include "check/solvers/random_cases.h"
#include "check/subject.h"
#include "support/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *types = "sdcz";
static uint64_t state = 1;
static int trial_count;

static struct trial trial_of(enum solver solver, int64_t m, int64_t n, int64_t k)
{
    return random_trial(solver, m, n, k, &state);
}

static struct trial holding(struct trial trial, enum content content, int64_t place)
{
    trial.content = content;
    trial.place = place;
    return trial;
}

static uint64_t run_as(char letter, struct trial trial, solver_api *api)
{
    trial.arguments.type = strchr("sdcz", letter) - "sdcz";
    trial_count++;
    return run_on_subject(trial, api);
}

/* Each type meets the Fortran entry and the native API. LAPACKE differs from the first only in how
 * the arrays come, so the types take turns there. */
static void run_everywhere(struct trial trial)
{
    static size_t turn;
    for (const char *letter = types; *letter; letter++) {
        run_as(*letter, trial, fortran_solver_api);
        run_as(*letter, trial, native_solver_api);
    }
    run_as(types[turn++ % strlen(types)], trial, row_major_solver_api);
}

/* For costly ones: the APIs and the types take turns. */
static void run_once(struct trial trial)
{
    const int turn = trial_count, count = (int)strlen(types);
    run_as(types[turn % count], trial, solver_apis[(turn / count + turn % count) % 3]);
}

static struct trial with_flag(struct trial trial, char trans)
{
    trial.arguments.trans = trans;
    trial.arguments.diag = 'N';
    return trial;
}

/* ---- Small matrices */

/* Under its LAPACK name, gesv without right-hand sides is the host's, which may not factor. */
TEST(small_empty_sizes)
{
    EACH_SOLVER (solver)
        for (int empty = 0; empty < 7; empty++) {
            const struct trial trial =
                trial_of(solver, empty & 1 ? 3 : 0, empty & 2 ? 2 : 0, empty & 4 ? 1 : 0);
            if (solver != GESV || empty & 4)
                run_everywhere(trial);
            else
                for (const char *letter = types; *letter; letter++)
                    run_as(*letter, trial, native_solver_api);
        }
}

TEST(small_sizes_around_each_cut)
{
    EACH_SOLVER (solver)
        EACH (int, n, 1, 2, 31, 32, 33, 65, 128, 129)
            run_everywhere(trial_of(solver, *n, *n, takes_reflectors(solver) ? *n : 1 + *n % 5));
}

TEST(small_ragged_sizes)
{
    EACH_SOLVER (solver)
        for (int i = 0; i < 12; i++) {
            const int64_t m = random_between(&state, 1, 170), n = random_between(&state, 1, 170);
            run_once(trial_of(solver, m, n, random_between(&state, 1, 90)));
        }
}

/* Takes the flag's letter from the lowest digit of *choice. */
static void choose_flag(enum solver solver, const char *name, const char *letters, char *flag,
                        size_t *choice)
{
    const size_t count = solver_has(solver, name) ? strlen(letters) : 1;
    *flag = letters[*choice % count];
    *choice /= count;
}

/* Returns false past the last combination. */
static bool choose_flags(struct arguments *given, size_t choice)
{
    const enum solver solver = given->solver;
    choose_flag(solver, "side", "LR", &given->side, &choice);
    choose_flag(solver, "uplo", "LU", &given->uplo, &choice);
    choose_flag(solver, "trans_a", uses_reflectors(solver) ? "NT" : "NTC", &given->trans, &choice);
    choose_flag(solver, "diag", "NU", &given->diag, &choice);
    choose_flag(solver, "norm", "1OI", &given->norm, &choice);
    return choice == 0;
}

TEST(small_with_every_flag)
{
    EACH_SOLVER (solver) {
        struct trial trial = trial_of(solver, 41, 37, 35);
        for (size_t choice = 0; choose_flags(&trial.arguments, choice); choice++, trial.seed++)
            run_everywhere(trial);
    }
}

/* The gaps pick LAPACKE's level. */
TEST(small_through_lapacke)
{
    EACH_SOLVER (solver)
        for (const char *letter = types; *letter; letter++)
            for (int i = 0; i < 4; i++) {
                struct trial trial = trial_of(solver, 19, 14, 11);
                trial.gap = i % 2;
                run_as(*letter, trial, i / 2 ? lapacke_solver_api : row_major_solver_api);
            }
}

TEST(small_least_squares_of_each_kind)
{
    EACH (char, trans, 'N', 'T')
        EACH (int, m, 1, 30, 70) {
            const struct trial trial = with_flag(trial_of(GELS, *m, 45, 4), *trans);
            run_everywhere(trial);
            if (*m == 1)
                continue;
            run_everywhere(holding(trial, DEGENERATE, 17));
            EACH (enum content, content, NEAR_OVERFLOW, NEAR_UNDERFLOW, WITH_HUGE_B)
                run_everywhere(holding(trial, *content, 0));
            run_everywhere(holding(trial, WITH_NAN, 17));
        }
}

TEST(small_blocks_of_any_size)
{
    EACH (enum solver, solver, GEQRT, GEMQRT)
        EACH (int, nb, 1, 2, 32, 49, 50) {
            struct trial trial = trial_of(*solver, 60, 50, 50);
            trial.arguments.nb = *nb;
            run_everywhere(trial);
        }
}

TEST(small_condition_of_singular_factors)
{
    EACH (enum solver, solver, GECON, POCON, TRCON)
        EACH (enum content, content, DEGENERATE, VANISHING_PIVOT)
            EACH (int, place, 1, 20, 40)
                run_everywhere(
                    holding(with_flag(trial_of(*solver, 40, 40, 0), 'N'), *content, *place));
}

TEST(small_ties_go_to_the_first_row)
{
    EACH (int, m, 5, 40, 150, 600)
        run_everywhere(holding(trial_of(GETRF, *m, smaller(*m, 70), 0), TIED, 0));
}

TEST(small_singular_and_indefinite_matrices)
{
    EACH (enum solver, solver, GETRF, GESV, GETRI, POTRF, POSV, POTRI, TRTRS, TRTRI)
        EACH (int, place, 1, 2, 32, 33, 128, 129, 140)
            run_once(holding(trial_of(*solver, 150, 140, 3), DEGENERATE, *place));
    EACH (enum solver, solver, GETRF, GESV, GETRI, POTRF, POSV, POTRI, TRTRS, TRTRI)
        EACH (int, n, 1, 35)
            run_everywhere(holding(trial_of(*solver, *n, *n, 2), DEGENERATE, *n));
}

TEST(small_reflectors_that_do_nothing)
{
    EACH (enum solver, solver, GEQRF, ORGQR, ORMQR, GELQF, ORGLQ, ORMLQ, GEQRT, GEMQRT)
        EACH (int, place, 1, 34, 80)
            run_everywhere(holding(trial_of(*solver, 90, 80, 80), DEGENERATE, *place));
}

/* A panel then takes many passes: in one block, in several, and in so many that some relay. */
TEST(small_but_tall_and_nearly_dependent)
{
    EACH (int, m, 60, 300, 4200)
        run_everywhere(holding(trial_of(GEQRF, *m, 35, 0), NEARLY_DEPENDENT, 0));
}

TEST(small_extreme_scales)
{
    EACH_SOLVER (solver)
        EACH (enum content, content, NEAR_OVERFLOW, NEAR_UNDERFLOW)
            run_everywhere(holding(trial_of(solver, 50, 45, 3), *content, 0));
    EACH (enum solver, solver, GETRF, GEQRF)
        EACH (int, m, 20, 300)
            run_everywhere(holding(trial_of(*solver, *m, 10, 0), SUBNORMAL, 0));
    run_everywhere(holding(trial_of(GEQRF, 20000, 4, 0), OVERFLOWING_SUMS, 0));
}

TEST(small_with_inf_and_nan)
{
    EACH (enum solver, solver, GETRF, GESV, POTRF, POSV, GEQRF, GELQF, GEQRT)
        EACH (enum content, content, WITH_NAN, WITH_INFINITY)
            EACH (int, place, 1, 20, 40)
                run_everywhere(holding(trial_of(*solver, 270, 40, 2), *content, *place));
}

static void run_twice(struct trial trial)
{
    const char letter = types[trial_count / 2 % strlen(types)];
    solver_api *api = random_next(&state) % 2 ? native_solver_api : fortran_solver_api;
    assert_int_equal(run_as(letter, trial, api), run_as(letter, trial, api));
}

TEST(small_results_repeat)
{
    EACH_SOLVER (solver)
        run_twice(trial_of(solver, 530, 70, 40));
}

TEST(small_but_tall_or_wide)
{
    EACH (enum solver, solver, GETRF, GEQRF)
        EACH (int, length, 256, 257, 1100) {
            run_everywhere(trial_of(*solver, *length, 40, 0));
            run_everywhere(trial_of(*solver, 40, *length, 0));
        }
    EACH (enum solver, solver, GELQF, GEQRT, GELS) {
        run_once(trial_of(*solver, 1100, 40, 3));
        run_once(trial_of(*solver, 40, 1100, 3));
    }
    EACH (enum solver, solver, ORGLQ, ORMLQ, GEMQRT)
        run_once(trial_of(*solver, 1100, 40, 35));
    EACH (enum solver, solver, ORGQR, ORMQR)
        run_everywhere(trial_of(*solver, 1100, 40, 35));
    EACH (enum solver, solver, GETRS, GESV, POTRS, POSV, TRTRS, GELS)
        run_everywhere(trial_of(*solver, 12, 9, 1100));
}

/* ---- Several blocks of columns */

TEST(medium_sizes)
{
    EACH_SOLVER (solver)
        run_once(trial_of(solver, 560, 530, takes_reflectors(solver) ? 520 : 7));
    EACH (enum solver, solver, GETRF, GEQRF, GELQF, GELS)
        run_once(trial_of(*solver, 520, 600, 2));
    struct trial one_block = trial_of(GEQRT, 540, 530, 0);
    one_block.arguments.nb = 520;
    run_once(one_block);
}

TEST(medium_flaws_in_a_later_block)
{
    EACH (enum solver, solver, GESV, POSV, GEQRF, TRTRS, TRTRI, GELS)
        run_once(holding(trial_of(*solver, 570, 570, 2), DEGENERATE, 513));
    run_once(holding(trial_of(GETRF, 600, 540, 0), TIED, 0));
}

TEST(large_enough_to_look_ahead)
{
    EACH (enum solver, solver, GETRF, POTRF, GEQRF)
        run_once(trial_of(*solver, 1090, 1070, 0));
}

/* A block of the panel then takes its rows in turns. */
TEST(large_in_height)
{
    run_once(trial_of(GEQRF, 66000, 3, 0));
    run_once(holding(trial_of(GEQRF, 66000, 2, 0), OVERFLOWING_SUMS, 0));
}

/* ---- For a real GPU */

TEST(huge_squares)
{
    EACH_SOLVER (solver) {
        const int64_t n = solver == factoring_of(solver) ? 2599 : 1601;
        run_once(trial_of(solver, n, n, takes_reflectors(solver) ? n - 30 : 33));
    }
}

TEST(huge_factors_of_ten_blocks)
{
    EACH (enum solver, solver, GETRF, POTRF, GEQRF)
        run_once(trial_of(*solver, 4987, 4987, 0));
}

TEST(huge_panels)
{
    EACH (enum solver, solver, GETRF, GEQRF, ORGQR, ORMQR, GELQF, ORGLQ, ORMLQ, GEQRT, GELS)
        EACH (int, m, 70000, 140000)
            run_once(trial_of(*solver, *m, 40, 40));
    EACH (int, m, 30000, 140000) {
        run_once(holding(trial_of(GETRF, *m, 40, 0), TIED, 0));
        run_once(holding(trial_of(GETRF, *m, 40, 0), WITH_NAN, 3));
        run_once(holding(trial_of(GEQRF, *m, 40, 0), WITH_NAN, 3));
    }
}

TEST(huge_rectangles_and_flaws)
{
    EACH (enum solver, solver, GETRF, GEQRF, GELQF, GEQRT) {
        run_once(trial_of(*solver, 2100, 1101, 0));
        run_once(trial_of(*solver, 1101, 2100, 0));
    }
    EACH (char, trans, 'N', 'T') {
        run_once(with_flag(trial_of(GELS, 2100, 1101, 9), *trans));
        run_once(with_flag(trial_of(GELS, 1101, 2100, 9), *trans));
    }
    EACH (enum solver, solver, GESV, GETRI, POSV, POTRI, GEQRF, TRTRS, TRTRI, GELS, GECON)
        run_once(holding(trial_of(*solver, 1200, 1200, 5), DEGENERATE, 1025));
    run_once(holding(trial_of(GETRF, 1200, 1200, 0), TIED, 0));
}

/* A missing dependency between the two queues would show here. */
TEST(huge_results_repeat)
{
    EACH (enum solver, solver, GETRF, POTRF, GEQRF)
        run_twice(trial_of(*solver, 1700, 1700, 0));
}

/* ---- For a simulator: each kernel, with a panel of several blocks */

TEST(tiny_runs_of_every_kernel)
{
    EACH (enum solver, solver, GETRF, GEQRF)
        run_once(trial_of(*solver, 260, 2, 0));
    EACH (enum solver, solver, GETRS, POTRF, ORGQR)
        run_once(trial_of(*solver, 5, 4, 2));
}

int main(int argc, char **argv)
{
    types = argc == 4 ? argv[3] : types;
    if (argc < 3 || argc > 4 || !*types || types[strspn(types, "sdcz")]) {
        fputs("Usage: test_solvers PLUGIN PATTERN [TYPES]\n", stderr);
        return 2;
    }
    subject_open_for_solvers(argv[1]);
    cmocka_set_test_filter(argv[2]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_empty_sizes),
        cmocka_unit_test(small_sizes_around_each_cut),
        cmocka_unit_test(small_ragged_sizes),
        cmocka_unit_test(small_with_every_flag),
        cmocka_unit_test(small_through_lapacke),
        cmocka_unit_test(small_least_squares_of_each_kind),
        cmocka_unit_test(small_blocks_of_any_size),
        cmocka_unit_test(small_condition_of_singular_factors),
        cmocka_unit_test(small_ties_go_to_the_first_row),
        cmocka_unit_test(small_singular_and_indefinite_matrices),
        cmocka_unit_test(small_reflectors_that_do_nothing),
        cmocka_unit_test(small_but_tall_and_nearly_dependent),
        cmocka_unit_test(small_extreme_scales),
        cmocka_unit_test(small_with_inf_and_nan),
        cmocka_unit_test(small_results_repeat),
        cmocka_unit_test(small_but_tall_or_wide),
        cmocka_unit_test(medium_sizes),
        cmocka_unit_test(medium_flaws_in_a_later_block),
        cmocka_unit_test(large_enough_to_look_ahead),
        cmocka_unit_test(large_in_height),
        cmocka_unit_test(huge_squares),
        cmocka_unit_test(huge_factors_of_ten_blocks),
        cmocka_unit_test(huge_panels),
        cmocka_unit_test(huge_rectangles_and_flaws),
        cmocka_unit_test(huge_results_repeat),
        cmocka_unit_test(tiny_runs_of_every_kernel),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    if (trial_count == 0)
        fputs("no test matches\n", stderr);
    return trial_count > 0 && failures == 0 && subject_close() ? EXIT_SUCCESS : EXIT_FAILURE;
}
