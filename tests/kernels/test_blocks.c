/* trmm and symm as the blocks on a diagonal and staircases, through each kernel that takes those.
 * Usage: test_blocks PLUGIN */
#include "blas/ops.h"
#include "support/matrix.h"
#include "support/resident.h"
#include "support/unit.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static struct resident resident;
static uint64_t state = 1;

/* ---- A plugin whose staircases always win, in the kernel of the test's choice */

static const struct gpublas_plugin *real_plugin;
static const char *staircase_kernel;
static int staircases, symms;

static bool is_staircase(const struct gpublas_op *op)
{
    return view_is_staircase(&op->a) || view_is_staircase(&op->b);
}

static enum gpublas_status supports(struct gpublas_plugin_device *device,
                                    const struct gpublas_op *op, struct gpublas_offer *offer)
{
    struct gpublas_op named = *op;
    named.kernel = staircase_kernel;
    if (!is_staircase(op) || real_plugin->supports(device, &named, offer) != GPUBLAS_OK)
        TRY(real_plugin->supports(device, op, offer));
    offer->seconds = is_staircase(op) && !op->a.buffer ? 0 : offer->seconds;
    return GPUBLAS_OK;
}

static enum gpublas_status submit(struct gpublas_plugin_queue *queue, const struct gpublas_op *op)
{
    staircases += is_staircase(op);
    symms += op->primitive == GPUBLAS_SYMM;
    return real_plugin->submit(queue, op);
}

/* ---- Products */

struct shape {
    enum gpublas_type type;
    int order, columns;
    unsigned flags;
};

enum { IS_UPPER = 1, A_BY_ROWS = 2, C_BY_ROWS = 4, IS_SPECIAL = 8, FLAG_SETS = 16 };

static struct gpublas_view matrix(struct shape shape, int columns, unsigned by_rows)
{
    return matrix_new(shape.type, shape.flags & by_rows ? 'T' : 'N', shape.order, columns,
                      random_between(&state, 0, 1), 0, &state);
}

/* Puts the matrix that a square stands for in `dense`, and NaN where it stores nothing. */
static void unfold(const struct gpublas_view *square, const struct gpublas_view *dense)
{
    const bool is_hermitian = square->structure & GPUBLAS_REAL_DIAGONAL,
               is_unit = square->structure & GPUBLAS_UNIT_DIAGONAL;
    const struct gpublas_view all = plain(*square);
    for (int64_t j = 0; j < all.rows; j++)
        for (int64_t i = 0; i < all.rows; i++) {
            const bool is_stored = i == j || (i > j) == (square->above == 0);
            const wide own = view_get(&all, i, j), image = view_get(&all, j, i);
            view_set(dense, i, j,
                     i == j                                 ? (is_unit        ? 1
                                                               : is_hermitian ? creall(own)
                                                                              : own)
                     : is_stored                            ? own
                     : square->structure & GPUBLAS_MIRRORED ? (is_hermitian ? conjl(image) : image)
                                                            : 0);
        }
    for (int64_t j = 0; j < all.rows; j++)
        for (int64_t i = 0; i < all.rows; i++)
            if (i == j ? is_unit : (i > j) != (square->above == 0))
                view_set(&all, i, j, NAN);
}

static void check_product(struct shape shape, bool is_symm)
{
    const struct gpublas_view a = matrix(shape, shape.order, A_BY_ROWS),
                              dense = matrix(shape, shape.order, 0),
                              b = matrix(shape, shape.columns, C_BY_ROWS),
                              c = matrix(shape, shape.columns, C_BY_ROWS);
    const unsigned special = is_symm ? GPUBLAS_REAL_DIAGONAL : GPUBLAS_UNIT_DIAGONAL;
    const struct gpublas_view square = triangle_of(
        view_conjugated_if(shape.flags & A_BY_ROWS, a), shape.flags & IS_UPPER ? UPPER : LOWER,
        (is_symm ? GPUBLAS_MIRRORED : 0) | (shape.flags & IS_SPECIAL ? special : 0));
    unfold(&square, &dense);
    struct gpublas_op expected = product_of(0.75, dense, is_symm ? b : c, is_symm ? -2 : 0, c);
    void *result = malloc(view_bytes(&c));
    staircases = symms = 0;
    resident_run_operation(
        &resident, is_symm ? product_of(0.75, square, b, -2, c) : multiplying(0.75, square, c),
        result);
    if (count_wrong(&expected, result) > 0)
        fail_msg("type %d, %d x %d, flags %u, in %s", shape.type, shape.order, shape.columns,
                 shape.flags, staircase_kernel ? staircase_kernel : "any kernel");
    free(result);
    EACH (struct gpublas_view, view, a, dense, b, c)
        matrix_free(view);
}

#define EACH_TYPE(type)                                                                            \
    EACH (enum gpublas_type, type, GPUBLAS_F32, GPUBLAS_F64, GPUBLAS_C32, GPUBLAS_C64)

static unsigned next_flags(void)
{
    static unsigned count;
    return count++ * 7 % FLAG_SETS;
}

TEST(trmm_around_each_cut)
{
    EACH_TYPE (type)
        EACH (int, order, 2, 17, 32, 33, 64, 65, 128, 129, 200)
            EACH (int, columns, 2, 33, 70) {
                check_product((struct shape){*type, *order, *columns, next_flags()}, false);
                assert_int_equal(staircases, *order > GPUBLAS_BLOCK_ORDER);
            }
}

TEST(a_small_symm_is_one_primitive)
{
    EACH_TYPE (type)
        EACH (int, order, 1, 17, 32, 33, 64, gpublas_type_is_complex(*type) ? 50 : 96)
            EACH (int, columns, 2, 33, 70) {
                check_product((struct shape){*type, *order, *columns, next_flags()}, true);
                assert_int_equal(symms, 1);
                assert_int_equal(staircases, 0);
            }
}

TEST(a_thin_symm_is_two_staircases)
{
    EACH (unsigned, flags, IS_SPECIAL, IS_UPPER | C_BY_ROWS, IS_SPECIAL | IS_UPPER | A_BY_ROWS) {
        check_product((struct shape){GPUBLAS_C64, 1030, 5, *flags}, true);
        assert_int_equal(symms, 1);
        assert_int_equal(staircases, 2);
    }
}

TEST(an_infinity_reaches_only_the_rows_that_depend_on_it)
{
    enum { ORDER = 150, ROW = 100 };
    EACH (enum half, half, LOWER, UPPER) {
        const struct shape shape = {GPUBLAS_F64, .order = ORDER};
        const struct gpublas_view a = matrix(shape, ORDER, 0), c = matrix(shape, 2, 0);
        view_set(&c, ROW, 1, INFINITY);
        resident_run_operation(&resident, multiplying(1, triangle_of(a, *half, 0), c), c.buffer);
        for (int i = 0; i < ORDER; i++) {
            const double x = (double)creall(view_get(&c, i, 1));
            assert_true((*half == LOWER ? i >= ROW : i <= ROW) ? isinf(x) : isfinite(x));
        }
        matrix_free(&a);
        matrix_free(&c);
    }
}

/* The wide shape has several waves and bands of tiles, and the thin one is cut along k. */
TEST(each_kernel_of_the_tensor_cores)
{
    EACH_TYPE (type) {
        const struct gpublas_view like = {.rows = 1000, 1000, 1, 1000, .type = *type};
        const struct gpublas_op gemm = product_of(1, like, like, 0, like);
        for (int i = 0;
             (staircase_kernel = real_plugin->candidate(resident.device->handle, &gemm, i)); i++)
            if (strncmp(staircase_kernel, "dmma", strlen("dmma")) == 0 &&
                !strstr(staircase_kernel, "split64")) {
                check_product((struct shape){*type, 203, i % 5 ? 40 : 1500, next_flags()}, false);
                check_product((struct shape){*type, 320, 8, next_flags()}, false);
            }
    }
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return EXIT_FAILURE;
    setenv("GPUBLAS_PLUGINS_PRIORITY", argv[1], true);
    if (!resident_open(&resident))
        return EXIT_SKIPPED;
    real_plugin = resident.device->plugin;
    struct gpublas_plugin watched = *real_plugin;
    watched.supports = supports;
    watched.submit = submit;
    resident.device->plugin = &watched;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trmm_around_each_cut),
        cmocka_unit_test(a_small_symm_is_one_primitive),
        cmocka_unit_test(a_thin_symm_is_two_staircases),
        cmocka_unit_test(an_infinity_reaches_only_the_rows_that_depend_on_it),
        cmocka_unit_test(each_kernel_of_the_tensor_cores),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    resident.device->plugin = real_plugin;
    resident_close(&resident);
    return failures;
}
