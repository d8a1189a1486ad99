/* The eigensolver and the SVD below their drivers, where no host can stand in for them. */
#include "lapack/spectral/eigen.h"
#include "lapack/spectral/singular.h"
#include "support/matrix.h"
#include "support/resident.h"
#include "support/unit.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

static struct resident resident;
static struct stream stream;

/* Its matrices lie one after another in a buffer. */
struct example {
    bool is_hermitian;
    struct gpublas_view a, u, v, values;
    enum outcome *outcome;
};

static struct example example_of(bool is_hermitian, enum gpublas_type type, int64_t n)
{
    const struct gpublas_view all = {
        .rows = n, .columns = 3 * n + 1, .row_stride = 1, .column_stride = n, .type = type};
    return (struct example){is_hermitian, columns_of(all, span_of(n)),
                            columns_of(all, (struct span){n, n}),
                            columns_of(all, (struct span){is_hermitian ? n : 2 * n, n}),
                            .values = columns_of(all, (struct span){3 * n, 1})};
}

static void place(struct example *example, void *buffer)
{
    example->a.buffer = example->u.buffer = example->v.buffer = example->values.buffer = buffer;
}

static enum gpublas_status decompose(struct emitter *emitter, const void *subject)
{
    const struct example *example = subject;
    const struct selection all = {span_of(example->a.rows), -INFINITY, INFINITY};
    emitter->sums_in_pieces = true;
    emitter->any_buffer = example->a.buffer;
    if (example->is_hermitian)
        return hermitian_eigen(emitter,
                               &(struct eigenproblem){triangle_of(example->a, LOWER, 0), all,
                                                      example->values, example->v},
                               &(int64_t){0}, example->outcome);
    return square_svd(
        emitter, &(struct singular_problem){example->a, example->values, example->u, example->v},
        example->outcome);
}

static void run_on_device(emit_function *emit_all, struct example example)
{
    const size_t bytes = view_bytes(&example.values);
    void *host = example.a.buffer, *device = resident_alloc(&resident, bytes);
    place(&example, device);
    resident_copy(&resident, GPUBLAS_UPLOAD, host, device, bytes);
    assert_int_equal(emitter_run(&stream, emit_all, &example, &(struct dry_run){.seconds = 0}),
                     GPUBLAS_OK);
    resident_copy(&resident, GPUBLAS_DOWNLOAD, host, device, bytes);
    resident_free(&resident, device);
}

static enum outcome solve(struct example example)
{
    enum outcome outcome;
    example.outcome = &outcome;
    run_on_device(decompose, example);
    return outcome;
}

static double epsilon_of(enum gpublas_type type)
{
    return gpublas_type_is_double(type) ? DBL_EPSILON : FLT_EPSILON;
}

/* With `width` diagonals on each side, or only above. Elements go down to epsilon ^ `spread`, and
 * with `repeats` are whole numbers but for that much. */
static void fill(struct example *example, int64_t width, double spread, bool repeats,
                 uint64_t *state)
{
    const struct gpublas_view *a = &example->a;
    place(example, calloc(view_bytes(&example->values), 1));
    for (int64_t j = 0; j < a->columns; j++)
        for (int64_t i = larger(j - width, 0); i <= j; i++) {
            const double depth = spread * fabs(random_signed(state) * random_signed(state));
            const double x = random_signed(state) * pow(epsilon_of(a->type), depth) +
                             (repeats && i == j ? (double)random_between(state, 0, 2) : 0);
            view_set(a, i, j, x);
            if (example->is_hermitian)
                view_set(a, j, i, x);
        }
}

/* Each element of A V - U S, U^T U - I and V^T V - I is within 4 n epsilon of the norm. */
static void assert_decomposed(const struct example *example)
{
    const int64_t n = example->a.rows;
    const double bound = 4 * (double)n * epsilon_of(example->a.type);
    const long double norm =
        fmaxl(cabsl(view_get(&example->values, 0, 0)), cabsl(view_get(&example->values, n - 1, 0)));
    wide *a = view_copied(&example->a), *u = view_copied(&example->u),
         *v = view_copied(&example->v);
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < n; i++) {
            long double residual = -creall(u[i + j * n] * view_get(&example->values, j, 0));
            long double left = -(i == j), right = left;
            for (int64_t k = 0; k < n; k++) {
                residual += creall(a[i + k * n]) * creall(v[k + j * n]);
                left += creall(u[k + i * n]) * creall(u[k + j * n]);
                right += creall(v[k + i * n]) * creall(v[k + j * n]);
            }
            assert_true(fabsl(residual) <= bound * norm);
            assert_true(fabsl(left) <= bound && fabsl(right) <= bound);
        }
    free(a);
    free(u);
    free(v);
}

/* The reductions leave such a matrix as it is, so its close poles and tiny weights reach the
 * merges. */
TEST(two_diagonals_of_every_magnitude_are_decomposed)
{
    uint64_t state = 1;
    for (int serial = 0; serial < 240; serial++) {
        struct example example = example_of(serial % 2, serial / 2 % 2 ? GPUBLAS_F32 : GPUBLAS_F64,
                                            random_between(&state, 2, 48));
        fill(&example, 1, serial / 4 % 5, serial / 20 % 2, &state);
        assert_int_equal(solve(example), SOLVED);
        assert_decomposed(&example);
        free(example.a.buffer);
    }
}

static enum gpublas_status merge_alone(struct emitter *emitter, const void *subject)
{
    const struct example *example = subject;
    struct gpublas_op op = operation_of(GPUBLAS_MERGE, GPUBLAS_MERGE_EIGEN, example->a,
                                        columns_of(example->u, span_of(3)));
    op.b = rows_of(example->values, span_of(1));
    op.origin = example->a.rows / 2;
    return emit_primitive(emitter, op);
}

/* Most vectors have a few large elements and a long tail, whose squares a plain sum would lose. A
 * third of the values are one cluster. */
TEST(a_large_merge_gives_vectors_of_unit_length)
{
    enum { ORDER = 1500 };
    struct example example = example_of(true, GPUBLAS_F32, ORDER);
    place(&example, calloc(view_bytes(&example.values), 1));
    uint64_t state = 4;
    for (int64_t i = 0; i < ORDER; i++) {
        const double z = pow(10, random_signed(&state) / 2 - 3);
        view_set(&example.u, i, 0, fmin((double)(2 * i % (ORDER - 1)) / ORDER, 2.0 / 3));
        view_set(&example.u, i, 1, z);
        view_set(&example.u, i, 2, z);
    }
    view_set(&example.values, 0, 0, 1);
    run_on_device(merge_alone, example);

    const float *vectors = example.a.buffer;
    for (int64_t j = 0; j < ORDER; j++) {
        double square = 0, with_next = 0;
        for (int64_t i = 0; i < ORDER; i++) {
            const double x = vectors[i + j * ORDER];
            square += x * x;
            with_next += x * vectors[i + (j + 1) % ORDER * ORDER];
        }
        assert_true(fabs(square - 1) <= 6 * FLT_EPSILON && fabs(with_next) <= 6 * FLT_EPSILON);
    }
    free(example.a.buffer);
}

static struct gpublas_plugin real_plugin;
static enum gpublas_primitive lost_primitive;

static enum gpublas_status submit_unless_lost(struct gpublas_plugin_queue *queue,
                                              const struct gpublas_op *op)
{
    return op->primitive == lost_primitive ? GPUBLAS_OK : real_plugin.submit(queue, op);
}

TEST(a_kernel_that_silently_does_nothing_fails_the_check)
{
    const struct gpublas_plugin *plugin = resident.device->plugin;
    struct gpublas_plugin losing = real_plugin = *plugin;
    losing.submit = submit_unless_lost;
    resident.device->plugin = &losing;
    uint64_t state = 2;
    for (lost_primitive = GPUBLAS_PANEL; lost_primitive <= GPUBLAS_MERGE; lost_primitive++)
        for (int is_hermitian = 0; is_hermitian < 2; is_hermitian++) {
            struct example example = example_of(is_hermitian, GPUBLAS_F32, 50);
            fill(&example, 50, 0, false, &state);
            assert_int_equal(solve(example), FAILED_CHECK);
            free(example.a.buffer);
        }
    resident.device->plugin = plugin;
}

TEST(nothing_is_written_for_an_input_that_is_not_finite)
{
    uint64_t state = 3;
    for (int serial = 0; serial < 4; serial++) {
        struct example example = example_of(serial % 2, GPUBLAS_F64, 300);
        fill(&example, 0, 0, false, &state);
        view_set(&example.a, 299, 270, serial < 2 ? NAN : -INFINITY);
        assert_int_equal(solve(example), INPUT_NOT_FINITE);
        assert_true(view_get(&example.values, 0, 0) == 0 && view_get(&example.v, 0, 0) == 0);
        free(example.a.buffer);
    }
}

/* In elements. */
static double scratch_of(bool is_hermitian, int64_t n, bool has_vectors)
{
    struct example example = example_of(is_hermitian, GPUBLAS_F32, n);
    struct dry_run dry_run;
    example.outcome = &(enum outcome){SOLVED};
    example.u.columns = example.v.columns = has_vectors ? n : 0;
    assert_int_equal(emitter_dry_run(resident.device, decompose, &example, 0, &dry_run),
                     GPUBLAS_OK);
    return (double)dry_run.scratch_bytes / sizeof(float);
}

TEST(scratch_keeps_to_its_bounds)
{
    const int64_t orders[] = {1, 5, 33, 257, 1000, 1025, 4096, 4097, 7000};
    for (int i = 0; i < COUNT_OF(orders); i++)
        for (int has_vectors = 0; has_vectors < 2; has_vectors++) {
            const int64_t n = orders[i];
            assert_true(scratch_of(true, n, has_vectors) <= eigen_scratch(n, has_vectors ? n : 0));
            assert_true(scratch_of(false, n, has_vectors) <= svd_scratch(n, has_vectors));
        }
    assert_true(eigen_scratch(8193, 8193) <= 3.2 * 8193 * 8193);
}

int main(void)
{
    if (!resident_open(&resident))
        return EXIT_SKIPPED;
    stream = (struct stream){resident.device, .queue = resident.queue};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_diagonals_of_every_magnitude_are_decomposed),
        cmocka_unit_test(a_large_merge_gives_vectors_of_unit_length),
        cmocka_unit_test(a_kernel_that_silently_does_nothing_fails_the_check),
        cmocka_unit_test(nothing_is_written_for_an_input_that_is_not_finite),
        cmocka_unit_test(scratch_keeps_to_its_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
