/* Results of native routines that the random cases do not reach. Usage: test_native_corners
 * PLUGIN. */
#include "check/subject.h"
#include "support/matrix.h"
#include "support/unit.h"

#include <complex.h>
#include <stdlib.h>

/* Hopper has a kernel for it; elsewhere the host computes it. */
TEST(products_of_i8_are_exact_and_wrap_around)
{
    const int8_t inputs[] = {-128, 127, 5, -128, 100, -3};
    int32_t c[] = {7, 12345, -1};
    struct gpublas_array a, sums;
    assert_ok(gpublas_buffer_new(subject.context, GPUBLAS_I8, 6, &a));
    assert_ok(gpublas_buffer_new(subject.context, GPUBLAS_I32, 3, &sums));
    assert_ok(gpublas_upload(subject.queue, 6, inputs, a));
    assert_ok(gpublas_upload(subject.queue, 3, c, sums));
    assert_int_equal(gpublas_gemm(subject.queue, 'T', 'N', 1, 2, 3, gpublas_real(0.5), a, 3, a, 3,
                                  gpublas_real(3), sums, 2),
                     GPUBLAS_BAD_ARGUMENT);
    assert_ok(gpublas_gemm(subject.queue, 'T', 'N', 1, 2, 3, gpublas_real(INT32_MAX), a, 3, a, 3,
                           gpublas_real(3), sums, 2));
    assert_ok(gpublas_download(subject.queue, 3, sums, c));
    assert_ok(gpublas_queue_finish(subject.queue));
    assert_int_equal((uint32_t)c[0], 32538U * INT32_MAX + 21);
    assert_int_equal(c[1], 12345);
    assert_int_equal((uint32_t)c[2], 29069U * INT32_MAX - 3);
    assert_ok(gpublas_buffer_free(a.buffer));
    assert_ok(gpublas_buffer_free(sums.buffer));
}

TEST(norms_take_any_increment_on_every_route)
{
    const double sides[] = {3, 4};
    double reversed, repeated;
    struct gpublas_array array;
    assert_ok(gpublas_buffer_new(subject.context, GPUBLAS_F64, 2, &array));
    assert_ok(gpublas_upload(subject.queue, 2, sides, array));
    assert_ok(gpublas_nrm2(subject.queue, 2, array, -1, gpublas_to_host(GPUBLAS_F64, &reversed)));
    assert_ok(gpublas_nrm2(subject.queue, 4, array, 0, gpublas_to_host(GPUBLAS_F64, &repeated)));
    assert_true(reversed == 5 && repeated == 6);
    assert_ok(gpublas_buffer_free(array.buffer));
}

/* On the host, untouched pages cost nothing, so the members can lie further apart than an int. */
TEST(a_list_may_have_distant_members_but_only_one_type)
{
    const int64_t far = subject_is("host") ? (INT64_C(1) << 31) + 8 : 4096;
    const uint16_t inputs[] = {gpublas_f16_from_float(2), gpublas_f16_from_float(3)};
    float products[2];
    struct gpublas_array a[2], c[2];
    assert_ok(gpublas_buffer_new(subject.context, GPUBLAS_F16, far + 1, &a[0]));
    assert_ok(gpublas_buffer_new(subject.context, GPUBLAS_F32, 2, &c[0]));
    a[1] = gpublas_at(a[0], far);
    c[1] = gpublas_at(c[0], 1);
    for (int i = 0; i < 2; i++)
        assert_ok(gpublas_upload(subject.queue, 1, &inputs[i], a[i]));
    const struct gpublas_scalar zero = gpublas_real(0), one = gpublas_real(1);
    assert_ok(gpublas_gemm_batch(subject.queue, 'N', 'N', 1, 1, 1, one, a, 1, a, 1, zero, c, 1, 2));
    a[1] = c[0];
    assert_int_equal(
        gpublas_gemm_batch(subject.queue, 'N', 'N', 1, 1, 1, one, a, 1, a, 1, zero, c, 1, 2),
        GPUBLAS_BAD_ARGUMENT);
    assert_ok(gpublas_download(subject.queue, 2, c[0], products));
    assert_ok(gpublas_queue_finish(subject.queue));
    assert_true(products[0] == 4 && products[1] == 9);
    assert_ok(gpublas_buffer_free(a[0].buffer));
    assert_ok(gpublas_buffer_free(c[0].buffer));
}

/* Its matrix is large enough to be halved. Sums of whole numbers are exact in any order. */
TEST(a_thin_hemm_reads_only_its_triangle)
{
    enum { N = 1470, ELEMENTS = N * N };
    double _Complex *stored = malloc(ELEMENTS * sizeof *stored), x[N], y[N];
    uint64_t state = 1;
    struct gpublas_array a, b, c;
    assert_ok(gpublas_buffer_new(subject.context, GPUBLAS_C64, ELEMENTS + 2 * N, &a));
    b = gpublas_at(a, ELEMENTS);
    c = gpublas_at(b, N);
    for (int i = 0; i < ELEMENTS; i++)
        x[i % N] = stored[i] = random_between(&state, -8, 8) + I * random_between(&state, -8, 8);
    assert_ok(gpublas_upload(subject.queue, ELEMENTS, stored, a));
    assert_ok(gpublas_upload(subject.queue, N, x, b));
    for (int turn = 0; turn < 4; turn++) {
        const bool is_left = turn / 2, is_lower = turn % 2;
        const int m = is_left ? N : 1;
        assert_ok(gpublas_upload(subject.queue, N, x, c));
        assert_ok(gpublas_hemm(subject.queue, is_left ? 'L' : 'R', is_lower ? 'L' : 'U', m, N / m,
                               gpublas_real(2), a, N, b, m, gpublas_real(3), c, m));
        assert_ok(gpublas_download(subject.queue, N, c, y));
        assert_ok(gpublas_queue_finish(subject.queue));
        for (int i = 0; i < N; i++) {
            double _Complex sum = creal(stored[i + i * N]) * x[i];
            for (int j = 0; j < N; j++) {
                const double _Complex element =
                    (i > j) == is_lower ? stored[i + j * N] : conj(stored[j + i * N]);
                sum += j == i ? 0 : (is_left ? element : conj(element)) * x[j];
            }
            assert_true(y[i] == 2 * sum + 3 * x[i]);
        }
    }
    assert_ok(gpublas_buffer_free(a.buffer));
    free(stored);
}

/* Short sums into a large C keep a GPU's loads and stores at their busiest, which is when a missing
 * fence shows. On whole numbers, adding a product and taking it away leaves exactly nothing. */
TEST(products_stay_exact_under_load)
{
    enum { N = 8192, K = 512, ROUNDS = 150 };
    static const char *const transposes[] = {"NN", "TN", "NT"};
    if (!subject_is("cuda"))
        skip();
    uint64_t state = 1;
    void *numbers = malloc(sizeof(double[2 * N * K]));
    for (enum gpublas_type type = GPUBLAS_F32; type <= GPUBLAS_C64; type++) {
        struct gpublas_array a, c;
        for (int i = 0; i < N * K; i++)
            element_set(type, numbers, i, random_between(&state, -8, 8));
        assert_ok(gpublas_buffer_new(subject.context, type, (int64_t)N * K, &a));
        assert_ok(gpublas_buffer_new(subject.context, type, (int64_t)N * N, &c));
        assert_ok(gpublas_upload(subject.queue, (int64_t)N * K, numbers, a));
        for (int turn = 0; turn < 2 * ROUNDS; turn++) {
            const char *trans = transposes[turn / 2 % 3];
            assert_ok(gpublas_gemm(subject.queue, trans[0], trans[1], N, N, K >> turn / 2 % 4,
                                   gpublas_real(turn % 2 ? -1 : 1), a, trans[0] == 'N' ? N : K, a,
                                   trans[1] == 'N' ? K : N, gpublas_real(turn > 0), c, N));
        }
        const enum gpublas_type real = gpublas_type_is_double(type) ? GPUBLAS_F64 : GPUBLAS_F32;
        double left = 0;
        assert_ok(gpublas_asum(subject.queue, (int64_t)N * N, c, 1, gpublas_to_host(real, &left)));
        if (element_get(real, &left, 0) != 0)
            fail_msg("%s left %g", gpublas_type_name(type), (double)element_get(real, &left, 0));
        assert_ok(gpublas_buffer_free(a.buffer));
        assert_ok(gpublas_buffer_free(c.buffer));
    }
    free(numbers);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return EXIT_FAILURE;
    subject_open(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(products_of_i8_are_exact_and_wrap_around),
        cmocka_unit_test(norms_take_any_increment_on_every_route),
        cmocka_unit_test(a_list_may_have_distant_members_but_only_one_type),
        cmocka_unit_test(a_thin_hemm_reads_only_its_triangle),
        cmocka_unit_test(products_stay_exact_under_load),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return subject_close() ? failures : EXIT_FAILURE;
}
