/* What the native solvers refuse, and what they add to LAPACK. Usage:
 * test_native_solvers PLUGIN. */
#include "check/subject.h"
#include "support/unit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The rows are (0, 2) and (4, 1). They are followed by a right-hand side, and room for tau. */
static const double numbers[] = {0, 4, 2, 1, 6, 11, 0, 0};
static const int64_t integers[] = {-1, -1, -1};
static struct gpublas_array a, b, tau, pivots;
static int64_t info;

static struct gpublas_result to_info(void) { return gpublas_to_host(GPUBLAS_I64, &info); }

static int upload(__attribute__((unused)) void **unused)
{
    assert_ok(gpublas_buffer_new(subject.context, GPUBLAS_F64, 8, &a));
    assert_ok(gpublas_buffer_new(subject.context, GPUBLAS_I64, 3, &pivots));
    assert_ok(gpublas_upload(subject.queue, 8, numbers, a));
    assert_ok(gpublas_upload(subject.queue, 3, integers, pivots));
    b = gpublas_at(a, 4);
    tau = gpublas_at(a, 6);
    info = -1;
    return 0;
}

static int release(__attribute__((unused)) void **unused)
{
    return gpublas_queue_finish(subject.queue) || gpublas_buffer_free(a.buffer) ||
           gpublas_buffer_free(pivots.buffer);
}

static void assert_holds(struct gpublas_array array, int64_t count, const void *expected)
{
    int64_t found[8];
    assert_ok(gpublas_download(subject.queue, count, array, found));
    assert_ok(gpublas_queue_finish(subject.queue));
    assert_memory_equal(found, expected, count * sizeof *found);
}

static void assert_refused(enum gpublas_status status, const char *cause)
{
    assert_int_equal(status, GPUBLAS_BAD_ARGUMENT);
    if (!strstr(gpublas_last_error(), cause))
        fail_msg("\"%s\" does not say \"%s\"", gpublas_last_error(), cause);
    assert_int_equal(info, -1);
    assert_holds(a, 8, numbers);
    assert_holds(pivots, 3, integers);
}

static struct gpublas_array as(enum gpublas_type type, struct gpublas_array array)
{
    array.type = type;
    return array;
}

TEST(illegal_arguments_are_named)
{
    struct gpublas_queue *q = subject.queue;
    assert_refused(gpublas_getrf(NULL, 2, 2, a, 2, pivots, to_info()), "queue is NULL");
    assert_refused(gpublas_getrf(q, -1, 2, a, 2, pivots, to_info()), ": m has");
    assert_refused(gpublas_getri(q, 2, a, 1, pivots, to_info()), ": lda has");
    assert_refused(gpublas_gesv(q, 2, -1, a, 2, pivots, b, 2, to_info()), ": nrhs has");
    assert_refused(gpublas_potrs(q, 'L', 2, 1, a, 2, b, 1), ": ldb has");
    assert_refused(gpublas_potri(q, 'X', 2, a, 2, to_info()), ": uplo has");
    assert_refused(gpublas_orgqr(q, 1, 2, 1, a, 2, tau), ": n has");
    assert_refused(gpublas_ormqr(q, 'R', 'N', 2, 1, 2, a, 2, tau, b, 2), ": k has");
    assert_refused(gpublas_ormqr(q, 'L', 'T', 1, 1, 1, as(GPUBLAS_C32, a), 1, as(GPUBLAS_C32, tau),
                                 as(GPUBLAS_C32, b), 1),
                   ": trans");
    assert_refused(gpublas_trtrs(q, 'U', 'N', 'X', 2, 1, a, 2, b, 2, to_info()), ": diag has");
    assert_refused(gpublas_trtri(q, 'U', 'N', 2, a, 1, to_info()), ": lda has");
    assert_refused(gpublas_lauum(q, 'X', 2, a, 2), ": uplo has");
    assert_refused(gpublas_orglq(q, 2, 1, 1, a, 2, tau), ": n has");
    assert_refused(gpublas_ormlq(q, 'L', 'N', 2, 1, 2, a, 1, tau, b, 2), ": lda has");
    assert_refused(gpublas_geqrt(q, 2, 2, 3, a, 2, b, 3), ": nb has");
    assert_refused(gpublas_gemqrt(q, 'L', 'N', 2, 1, 2, 2, a, 2, a, 1, b, 2), ": ldt has");
    assert_refused(gpublas_gels(q, 'N', 1, 2, 1, a, 1, b, 1, to_info()), ": ldb has");
    assert_refused(gpublas_gecon(q, 'F', 2, a, 2, 1, gpublas_to_device(tau)), ": norm has");
    assert_refused(gpublas_pocon(q, 'L', 2, a, 2, -1, gpublas_to_device(tau)), ": anorm has");
}

TEST(types_must_agree)
{
    struct gpublas_queue *q = subject.queue;
    assert_refused(gpublas_potrf(q, 'L', 2, as(GPUBLAS_F16, a), 2, to_info()), "the type f16");
    assert_refused(gpublas_getrf(q, 2, 2, a, 2, as(GPUBLAS_I32, pivots), to_info()),
                   "pivots has the type i32, not i64");
    assert_refused(gpublas_geqrf(q, 2, 2, a, 2, as(GPUBLAS_F32, tau)), "tau has the type f32");
    assert_refused(gpublas_potrs(q, 'U', 2, 1, a, 2, as(GPUBLAS_C32, b), 2), "b has the type c32");
    assert_refused(gpublas_potrf(q, 'L', 2, a, 2, gpublas_to_host(GPUBLAS_I32, &info)),
                   "info has the type i32");
    assert_refused(gpublas_geqrt(q, 2, 2, 1, a, 2, as(GPUBLAS_F32, b), 1), "t has the type f32");
    assert_refused(gpublas_trcon(q, '1', 'U', 'N', 2, a, 2, to_info()), "rcond has the type i64");
}

TEST(no_array_may_reach_outside_its_buffer)
{
    struct gpublas_queue *q = subject.queue;
    const struct gpublas_array last = gpublas_at(a, 7);
    assert_refused(gpublas_getrf(q, 2, 2, a, 7, pivots, to_info()), "a needs 9");
    assert_refused(gpublas_potrf(q, 'U', 2, a, 7, to_info()), "a needs 9");
    assert_refused(gpublas_getrf(q, 2, 2, a, 2, gpublas_at(pivots, 2), to_info()),
                   "pivots needs 2");
    assert_refused(gpublas_posv(q, 'L', 2, 1, a, 2, last, 2, to_info()), "b needs 2");
    assert_refused(gpublas_geqrf(q, 2, 2, a, 2, last), "tau needs 2");
    assert_refused(gpublas_ormqr(q, 'R', 'N', 1, 2, 2, a, 2, tau, b, 4), "c needs 5");
    assert_refused(gpublas_geqrt(q, 2, 2, 2, a, 2, tau, 2), "t needs 4");
    assert_refused(gpublas_gels(q, 'N', 1, 2, 1, a, 1, last, 2, to_info()), "b needs 2");
    assert_refused(gpublas_gecon(q, 'I', 2, a, 2, 1, gpublas_to_device(gpublas_at(a, 8))),
                   "rcond needs 1");
    assert_refused(gpublas_potrf(q, 'L', 0, a, 1, gpublas_to_device(gpublas_at(pivots, 3))),
                   "info needs 1");
    assert_refused(gpublas_potrf(q, 'L', 2, a, 2, gpublas_to_host(GPUBLAS_I64, NULL)),
                   "info has no buffer");
}

TEST(a_system_is_solved_within_two_buffers)
{
    assert_ok(
        gpublas_getrf(subject.queue, 2, 2, a, 2, pivots, gpublas_to_device(gpublas_at(pivots, 2))));
    assert_ok(gpublas_getrs(subject.queue, 'n', 2, 1, a, 2, pivots, b, 2));
    assert_holds(pivots, 3, (int64_t[]){2, 2, 0});
    assert_holds(a, 8, (double[]){4, 0, 1, 2, 2, 3, 0, 0});
}

/* The unit upper triangle has rows (1, 2) and (0, 1), so it and its inverse have the norm 3. */
TEST(rcond_goes_to_its_place_in_a_buffer)
{
    assert_ok(gpublas_trcon(subject.queue, 'i', 'u', 'u', 2, a, 2, gpublas_to_device(tau)));
    assert_holds(a, 8, (double[]){0, 4, 2, 1, 6, 11, 1.0 / 3 / 3, 0});
}

TEST(real_reflectors_take_the_complex_flag)
{
    assert_ok(gpublas_geqrf(subject.queue, 2, 1, a, 2, tau));
    assert_ok(gpublas_ormqr(subject.queue, 'L', 'C', 2, 1, 1, a, 2, tau, b, 2));
    assert_holds(b, 2, (double[]){-11, -6});
}

/* A device cannot report them without making the call wait. */
TEST(wild_pivots_reach_nothing)
{
    const enum gpublas_status status = gpublas_getrs(subject.queue, 'N', 2, 1, a, 2, pivots, b, 2);
    if (subject_is("host"))
        assert_refused(status, "pivots[0] is -1");
    else
        assert_ok(status);
    assert_holds(a, 4, numbers);
    assert_holds(tau, 2, numbers + 6);
}

/* ---- Eigenvalues and singular values. These go where tau would. */

static void assert_values(struct gpublas_array array, double first, double second)
{
    double found[2];
    assert_ok(gpublas_download(subject.queue, 2, array, found));
    assert_ok(gpublas_queue_finish(subject.queue));
    assert_true(isnan(first) ? isnan(found[0]) && isnan(found[1])
                             : hypot(found[0] - first, found[1] - second) < 1e-13);
}

TEST(spectral_arguments_are_checked)
{
    struct gpublas_queue *q = subject.queue;
    const struct gpublas_result rank = gpublas_to_device(pivots);
    assert_refused(gpublas_syevd(q, 'A', 'L', 2, a, 2, tau, to_info()), ": jobz has");
    assert_refused(gpublas_sygvd(q, 4, 'V', 'L', 2, a, 2, a, 2, tau, to_info()), ": itype has");
    assert_refused(gpublas_gesdd(q, 'S', 2, 2, a, 2, tau, b, 1, b, 2, to_info()), ": ldu has");
    assert_refused(gpublas_gelsd(q, 2, 2, 1, a, 2, b, 2, tau, NAN, rank, to_info()), ": rcond has");
    assert_refused(gpublas_syevd(q, 'N', 'L', 2, a, 2, as(GPUBLAS_F32, tau), to_info()),
                   ": w has the type");
    assert_refused(gpublas_syevd(q, 'N', 'L', 2, a, 2, gpublas_at(a, 7), to_info()), ": w ");
    assert_refused(
        gpublas_gesdd(q, 'S', 2, 2, a, 2, tau, (struct gpublas_array){0}, 2, b, 2, to_info()),
        ": u ");
    assert_refused(
        gpublas_gelsd(q, 2, 2, 1, a, 2, b, 2, tau, -1, gpublas_to_device(tau), to_info()),
        ": rank has the type");
    assert_refused(gpublas_gelsd(q, 2, 2, 1, a, 2, b, 2, tau, -1,
                                 gpublas_to_device(gpublas_at(pivots, 3)), to_info()),
                   ": rank ");
}

TEST(eigenvectors_replace_both_triangles)
{
    assert_ok(gpublas_syevd(subject.queue, 'V', 'L', 2, a, 2, tau, to_info()));
    assert_int_equal(info, 0);
    assert_values(tau, (1 - sqrt(65)) / 2, (1 + sqrt(65)) / 2);
    double v[4];
    assert_ok(gpublas_download(subject.queue, 4, a, v));
    assert_ok(gpublas_queue_finish(subject.queue));
    assert_true(fabs(v[0] * v[2] + v[1] * v[3]) < 1e-14 && fabs(hypot(v[2], v[3]) - 1) < 1e-14);
}

TEST(singular_values_need_no_arrays_for_vectors)
{
    const struct gpublas_array none = {0};
    assert_ok(gpublas_gesdd(subject.queue, 'N', 2, 2, a, 2, tau, none, 1, none, 1, to_info()));
    assert_values(tau, sqrt((21 + sqrt(185)) / 2), sqrt((21 - sqrt(185)) / 2));
}

TEST(rank_goes_to_its_place_with_or_without_a_system)
{
    for (int64_t nrhs = 0; nrhs < 2; nrhs++) {
        assert_ok(gpublas_upload(subject.queue, 8, numbers, a));
        assert_ok(gpublas_gelsd(subject.queue, 2, 2, nrhs, a, 2, b, 2, tau, nrhs ? -1 : 0.9,
                                gpublas_to_device(gpublas_at(pivots, nrhs)), to_info()));
    }
    assert_values(b, 2, 3);
    assert_ok(gpublas_gelsd(subject.queue, 0, 2, 1, a, 1, b, 2, tau, -1,
                            gpublas_to_device(gpublas_at(pivots, 2)), to_info()));
    assert_holds(pivots, 3, (int64_t[]){1, 2, 0});
}

TEST(input_that_is_not_finite_gives_no_finite_values)
{
    static const double bad[] = {NAN, INFINITY};
    const struct gpublas_array none = {0};
    struct gpublas_queue *q = subject.queue;
    for (int i = 0; i < 6; i++) {
        assert_ok(gpublas_upload(q, 8, numbers, a));
        assert_ok(gpublas_upload(q, 1, &bad[i % 2], i < 4 ? a : b));
        assert_ok(i < 2   ? gpublas_syevd(q, 'V', 'U', 2, a, 2, tau, to_info())
                  : i < 4 ? gpublas_gesdd(q, 'N', 2, 2, a, 2, tau, none, 1, none, 1, to_info())
                          : gpublas_gelsd(q, 2, 2, 1, a, 2, b, 2, tau, -1,
                                          gpublas_to_device(pivots), to_info()));
        assert_int_equal(info, 1);
        assert_values(tau, NAN, NAN);
    }
}

TEST(a_reduction_that_overflows_is_reported)
{
    static const double pair[] = {1e300, 1e-100};
    assert_ok(gpublas_upload(subject.queue, 2, pair, a));
    assert_ok(
        gpublas_sygvd(subject.queue, 1, 'V', 'L', 1, a, 1, gpublas_at(a, 1), 1, tau, to_info()));
    assert_int_equal(info, 1);
}

/* B is a's first element, which is 0. */
TEST(info_says_where_b_is_not_definite)
{
    assert_ok(gpublas_sygvd(subject.queue, 1, 'V', 'L', 1, b, 1, a, 1, tau, to_info()));
    assert_int_equal(info, 2);
}

#define ON_ARRAYS(test) cmocka_unit_test_setup_teardown(test, upload, release)

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    subject_open(argv[1]);
    const struct CMUnitTest tests[] = {
        ON_ARRAYS(illegal_arguments_are_named),
        ON_ARRAYS(types_must_agree),
        ON_ARRAYS(no_array_may_reach_outside_its_buffer),
        ON_ARRAYS(a_system_is_solved_within_two_buffers),
        ON_ARRAYS(rcond_goes_to_its_place_in_a_buffer),
        ON_ARRAYS(real_reflectors_take_the_complex_flag),
        ON_ARRAYS(wild_pivots_reach_nothing),
        ON_ARRAYS(spectral_arguments_are_checked),
        ON_ARRAYS(eigenvectors_replace_both_triangles),
        ON_ARRAYS(singular_values_need_no_arrays_for_vectors),
        ON_ARRAYS(rank_goes_to_its_place_with_or_without_a_system),
        ON_ARRAYS(input_that_is_not_finite_gives_no_finite_values),
        ON_ARRAYS(a_reduction_that_overflows_is_reported),
        ON_ARRAYS(info_says_where_b_is_not_definite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) == 0 && subject_close() ? EXIT_SUCCESS
                                                                             : EXIT_FAILURE;
}
