#include "blas/describe.h"

#include "blas/ops.h"

#include <complex.h>

/* A matrix that is rows x columns after the transpose that `trans` asks for. */
static struct gpublas_view operand_factor(const struct call *call, void *data, int64_t leading,
                                          char trans, int64_t rows, int64_t columns)
{
    const bool transposes = trans == 'T' || trans == 'C';
    return operand_through(trans, operand_matrix(call, data, transposes ? columns : rows,
                                                 transposes ? rows : columns, leading));
}

static struct gpublas_view banded(struct gpublas_view view, int64_t below, int64_t above)
{
    view.structure |= GPUBLAS_BANDED;
    view.below = below;
    view.above = above;
    return view;
}

/* The call's A, of n columns, in band storage. */
static struct gpublas_view operand_band(const struct call *call, int64_t rows, int64_t below,
                                        int64_t above)
{
    struct gpublas_view view = operand_matrix(call, call->a, rows, call->n, call->lda - 1);
    view.offset = above;
    return banded(view, below, above);
}

/* The triangle of a level-2 routine. Band storage has a k, and packed storage no leading dimension.
 */
static struct gpublas_view operand_square(const struct call *call, unsigned flags)
{
    const bool is_lower = call->uplo == 'L';
    if (parameter_named(call->routine.family, "k")) {
        const struct gpublas_view band =
            operand_band(call, call->n, is_lower ? call->k : 0, is_lower ? 0 : call->k);
        return banded(operand_triangle(call, band, flags), band.below, band.above);
    }
    struct gpublas_view square = operand_matrix(call, call->a, call->n, call->n, call->lda);
    if (!parameter_named(call->routine.family, "lda")) {
        square.column_stride = is_lower ? call->n : 0;
        square.column_growth = is_lower ? -1 : 1;
    }
    return operand_triangle(call, square, flags);
}

static struct gpublas_view x_of(const struct call *call, int64_t length)
{
    return operand_column(call, call->x, length, call->incx);
}

static struct gpublas_view y_of(const struct call *call, int64_t length)
{
    return operand_column(call, call->y, length, call->incy);
}

static struct gpublas_view m_by_n(const struct call *call, void *data, int64_t leading)
{
    return operand_matrix(call, data, call->m, call->n, leading);
}

static bool is_one(struct gpublas_scalar scalar)
{
    return scalar.real == 1 && scalar.imaginary == 0;
}

/* For c = alpha * a * b + beta * c, once the op has its operands. */
static bool finish_product(struct gpublas_op *op, enum gpublas_primitive primitive)
{
    op->primitive = primitive;
    if (op->a.columns > 0 && !gpublas_scalar_is_zero(op->alpha))
        return !view_is_empty(&op->c);
    op->variant = GPUBLAS_PLAIN;
    op->alpha = gpublas_real(0);
    op->a = (struct gpublas_view){.rows = op->c.rows, .row_stride = 1, .type = op->c.type};
    op->b = (struct gpublas_view){.columns = op->c.columns, .row_stride = 1, .type = op->c.type};
    return !view_is_empty(&op->c) && !is_one(op->beta);
}

/* ---- Level 1 */

/* rotm's flag says which of its four numbers are given. */
static bool read_modified_rotation(const struct call *call, struct gpublas_op *op)
{
    double h[5] = {creal(element_read(call->routine.type, call->a, 0)), 1, -1, 1, 1};
    for (int i = 1; h[0] != -2 && i < COUNT_OF(h); i++)
        if (i == 1 || i == 4 ? h[0] != 0 : h[0] <= 0)
            h[i] = creal(element_read(call->routine.type, call->a, i));
    op->alpha = (struct gpublas_scalar){h[1], h[3]};
    op->beta = (struct gpublas_scalar){h[2], h[4]};
    return h[0] != -2;
}

static bool describe_map(const struct call *call, struct gpublas_op *op)
{
    op->primitive = GPUBLAS_MAP;
    if (op->variant == GPUBLAS_MAP_SCALE) {
        op->c = x_of(call, call->n);
        return call->n > 0 && call->incx > 0;
    }
    op->a = x_of(call, call->n);
    op->c = y_of(call, call->n);
    if (call->n <= 0)
        return false;
    if (op->variant == GPUBLAS_MAP_AXPBY) {
        op->beta = call->beta ? op->beta : gpublas_real(1);
        op->a.rows = gpublas_scalar_is_zero(op->alpha) ? 0 : call->n;
        return op->a.rows > 0 || !is_one(op->beta);
    }
    if (call->routine.family == FAMILY_ROT) {
        op->alpha.imaginary = op->beta.real;
        op->beta = (struct gpublas_scalar){-op->alpha.imaginary, op->alpha.real};
    }
    return call->routine.family != FAMILY_ROTM || read_modified_rotation(call, op);
}

/* sdsdot's sum starts from its scalar. */
static bool describe_reduction(const struct call *call, struct gpublas_op *op)
{
    const bool ignores_x = call->incx <= 0 && (op->variant == GPUBLAS_REDUCE_ASUM ||
                                               op->variant == GPUBLAS_REDUCE_IAMAX);
    op->primitive = GPUBLAS_REDUCE;
    op->a = view_conjugated_if(call->routine.family == FAMILY_DOTC,
                               x_of(call, ignores_x ? 0 : call->n));
    if (op->variant == GPUBLAS_REDUCE_DOT || op->variant == GPUBLAS_REDUCE_WIDE_DOT)
        op->b = y_of(call, call->n);
    if (op->variant == GPUBLAS_REDUCE_WIDE_DOT)
        op->beta = op->alpha;
    op->alpha = gpublas_real(1);
    op->c = operand_column(call, call->result, 1, 1);
    op->c.type = type_of_result(call->routine.result);
    return op->a.rows > 0;
}

/* ---- Level 2 */

/* A row-major call's twin, with the conjugations that it asks for around it, is simply a routine
 * on the conjugate of its matrix. */
static struct gpublas_view matrix_of_twin(const struct call *call, struct gpublas_view a)
{
    return view_conjugated_if(call->conjugations, operand_through(call->trans_a, a));
}

static bool describe_mv(const struct call *call, struct gpublas_view a, struct gpublas_op *op)
{
    op->a = matrix_of_twin(call, a);
    op->b = x_of(call, op->a.columns);
    op->c = y_of(call, op->a.rows);
    return !view_is_empty(&a) && finish_product(op, GPUBLAS_MV);
}

static bool describe_tri_vector(const struct call *call, struct gpublas_op *op)
{
    op->primitive = GPUBLAS_TRI;
    op->a = matrix_of_twin(call, operand_square(call, 0));
    op->c = x_of(call, call->n);
    return call->n > 0;
}

/* c += alpha * x * y', where y' is the conjugate transpose of y for all but ger. */
static bool describe_rank(const struct call *call, struct gpublas_view y, struct gpublas_view c,
                          struct gpublas_op *op)
{
    op->beta = gpublas_real(1);
    op->a = view_conjugated_if(call->conjugations, x_of(call, c.rows));
    op->b = view_transposed(
        view_conjugated_if(call->routine.family != FAMILY_GER && !call->conjugations, y));
    op->c = c;
    return finish_product(op, GPUBLAS_RANK);
}

static bool describe_omatcopy(const struct call *call, struct gpublas_op *op)
{
    op->primitive = GPUBLAS_PACK;
    op->a = operand_through(call->trans_a, m_by_n(call, call->a, call->lda));
    op->c = operand_matrix(call, call->b, op->a.rows, op->a.columns, call->ldb);
    op->a.columns = gpublas_scalar_is_zero(op->alpha) ? 0 : op->a.columns;
    return !view_is_empty(&op->c);
}

/* ---- Level 3 */

/* For an op that has its strides. A batch of one is a plain operation. */
static bool finish_batch(const struct call *call, struct gpublas_op *op)
{
    op->batch = call->batch;
    if (call->batch > 0)
        *op = operation_piece(op, piece_of_all(op));
    return call->batch > 0;
}

static bool describe_gemm(const struct call *call, struct gpublas_op *op)
{
    const enum family family = call->routine.family;
    const int64_t m = family == FAMILY_GEMMTR ? call->n : call->m;
    op->a = operand_factor(call, call->a, call->lda, call->trans_a, m, call->k);
    op->b = operand_factor(call, call->b, call->ldb, call->trans_b, call->k, call->n);
    op->c = operand_matrix(call, call->c, m, call->n, call->ldc);
    if (family == FAMILY_GEMMTR)
        op->c = operand_triangle(call, op->c, 0);
    if (!is_batch(family))
        return finish_product(op, GPUBLAS_GEMM);

    op->a.batch_stride = family == FAMILY_GEMM_BATCH ? BATCH_BY_LIST : call->stride_a;
    op->b.batch_stride = family == FAMILY_GEMM_BATCH ? BATCH_BY_LIST : call->stride_b;
    op->c.batch_stride = family == FAMILY_GEMM_BATCH ? BATCH_BY_LIST : call->stride_c;
    return finish_product(op, GPUBLAS_GEMM) && finish_batch(call, op);
}

/* A matrix on the right is on the left of the transposed equation. */
static struct gpublas_view from_the_left(const struct call *call, struct gpublas_view view)
{
    return call->side == 'L' ? view : view_transposed(view);
}

static struct gpublas_view side_matrix(const struct call *call, unsigned flags)
{
    const int64_t order = call->side == 'L' ? call->m : call->n;
    const struct gpublas_view stored =
        operand_triangle(call, operand_matrix(call, call->a, order, order, call->lda), flags);
    return from_the_left(call, operand_through(call->trans_a, stored));
}

static bool describe_symm(const struct call *call, unsigned flags, struct gpublas_op *op)
{
    op->c = m_by_n(call, call->c, call->ldc);
    if (!gpublas_scalar_is_zero(op->alpha)) {
        op->a = side_matrix(call, GPUBLAS_MIRRORED | flags);
        op->b = from_the_left(call, m_by_n(call, call->b, call->ldb));
        op->c = from_the_left(call, op->c);
    }
    return finish_product(op, GPUBLAS_GEMM);
}

static bool describe_tri_matrix(const struct call *call, struct gpublas_op *op)
{
    op->c = m_by_n(call, call->b, call->ldb);
    op->c.batch_stride = call->stride_b;
    if (gpublas_scalar_is_zero(op->alpha)) {
        finish_product(op, GPUBLAS_GEMM);
    } else {
        op->primitive = GPUBLAS_TRI;
        op->a = side_matrix(call, 0);
        op->a.batch_stride = call->stride_a;
        op->c = from_the_left(call, op->c);
    }
    return !view_is_empty(&op->c) && (!is_batch(call->routine.family) || finish_batch(call, op));
}

static bool describe_rank_k(const struct call *call, struct gpublas_op *op)
{
    const enum family family = call->routine.family;
    const bool is_hermitian = family == FAMILY_HERK || family == FAMILY_HER2K;
    const bool has_b = op->variant == GPUBLAS_PLUS_MIRROR;
    if (call->conjugations & CONJUGATE_ALPHA)
        op->alpha.imaginary = -op->alpha.imaginary;
    op->a = operand_factor(call, call->a, call->lda, call->trans_a, call->n, call->k);
    op->b =
        has_b ? operand_factor(call, call->b, call->ldb, call->trans_a, call->n, call->k) : op->a;
    op->b = view_transposed(view_conjugated_if(is_hermitian, op->b));
    op->c = operand_triangle(call, operand_matrix(call, call->c, call->n, call->n, call->ldc),
                             is_hermitian ? GPUBLAS_REAL_DIAGONAL : 0);
    return finish_product(op, GPUBLAS_GEMM);
}

/* ---- Any routine */

static const enum gpublas_variant variants[FIRST_DRIVER_FAMILY] = {
    [FAMILY_AXPY] = GPUBLAS_MAP_AXPBY,         [FAMILY_AXPBY] = GPUBLAS_MAP_AXPBY,
    [FAMILY_SCAL] = GPUBLAS_MAP_SCALE,         [FAMILY_RSCAL] = GPUBLAS_MAP_SCALE,
    [FAMILY_COPY] = GPUBLAS_MAP_COPY,          [FAMILY_SWAP] = GPUBLAS_MAP_SWAP,
    [FAMILY_ROT] = GPUBLAS_MAP_ROTATE,         [FAMILY_ROTM] = GPUBLAS_MAP_ROTATE,
    [FAMILY_DOT] = GPUBLAS_REDUCE_DOT,         [FAMILY_DOTC] = GPUBLAS_REDUCE_DOT,
    [FAMILY_SDSDOT] = GPUBLAS_REDUCE_WIDE_DOT, [FAMILY_NRM2] = GPUBLAS_REDUCE_NRM2,
    [FAMILY_ASUM] = GPUBLAS_REDUCE_ASUM,       [FAMILY_IAMAX] = GPUBLAS_REDUCE_IAMAX,
    [FAMILY_TRMV] = GPUBLAS_TRI_MULTIPLY,      [FAMILY_TBMV] = GPUBLAS_TRI_MULTIPLY,
    [FAMILY_TPMV] = GPUBLAS_TRI_MULTIPLY,      [FAMILY_TRMM] = GPUBLAS_TRI_MULTIPLY,
    [FAMILY_TRSV] = GPUBLAS_TRI_SOLVE,         [FAMILY_TBSV] = GPUBLAS_TRI_SOLVE,
    [FAMILY_TPSV] = GPUBLAS_TRI_SOLVE,         [FAMILY_TRSM] = GPUBLAS_TRI_SOLVE,
    [FAMILY_SYR2] = GPUBLAS_PLUS_MIRROR,       [FAMILY_SPR2] = GPUBLAS_PLUS_MIRROR,
    [FAMILY_SYR2K] = GPUBLAS_PLUS_MIRROR,      [FAMILY_HER2K] = GPUBLAS_PLUS_MIRROR,
    [FAMILY_TRSM_STRIDED] = GPUBLAS_TRI_SOLVE,
};

/* A caller may leave them out of a call that has no work. */
static void read_scalars(const struct call *call, struct gpublas_op *op)
{
    const enum gpublas_type type = call->routine.type;
    for (const struct parameter *each = parameters_of(call->routine.family); each->name; each++) {
        const bool is_alpha = each->offset == offsetof(struct call, alpha);
        const void *scalar = is_alpha ? call->alpha : call->beta;
        if ((each->kind == PARAMETER_SCALAR || each->kind == PARAMETER_REAL) && scalar)
            *(is_alpha ? &op->alpha : &op->beta) =
                scalar_read(each->kind == PARAMETER_REAL ? real_type_of(type) : type, scalar);
    }
}

bool describe(const struct call *call, struct gpublas_op *op)
{
    const enum family family = call->routine.family;
    const struct gpublas_view unused = operand_matrix(call, NULL, 0, 0, 1);
    *op = (struct gpublas_op){sizeof *op,      .variant = variants[family],
                              .alpha = {1, 0}, .a = unused,
                              .b = unused,     .c = unused,
                              .batch = 1};
    if (has_only_scalars(family))
        return false;
    read_scalars(call, op);
    if (family < FAMILY_GEMV)
        return (family < FAMILY_DOT ? describe_map : describe_reduction)(call, op);
    if (op->variant == GPUBLAS_TRI_MULTIPLY || op->variant == GPUBLAS_TRI_SOLVE)
        return (is_level_3(family) ? describe_tri_matrix : describe_tri_vector)(call, op);
    switch (family) {
    case FAMILY_GEMV:
        return describe_mv(call, m_by_n(call, call->a, call->lda), op);
    case FAMILY_GBMV:
        return describe_mv(call, operand_band(call, call->m, call->kl, call->ku), op);
    case FAMILY_SYMV:
    case FAMILY_SBMV:
    case FAMILY_SPMV:
        return describe_mv(call, operand_square(call, GPUBLAS_MIRRORED | GPUBLAS_REAL_DIAGONAL),
                           op);
    case FAMILY_GER:
    case FAMILY_GERC:
        return describe_rank(call, y_of(call, call->n), m_by_n(call, call->a, call->lda), op);
    case FAMILY_SYR:
    case FAMILY_SPR:
    case FAMILY_SYR2:
    case FAMILY_SPR2:
        return describe_rank(call,
                             (op->variant == GPUBLAS_PLUS_MIRROR ? y_of : x_of)(call, call->n),
                             operand_square(call, GPUBLAS_REAL_DIAGONAL), op);
    case FAMILY_OMATCOPY:
        return describe_omatcopy(call, op);
    case FAMILY_SYMM:
    case FAMILY_HEMM:
        return describe_symm(call, family == FAMILY_HEMM ? GPUBLAS_REAL_DIAGONAL : 0, op);
    case FAMILY_SYRK:
    case FAMILY_HERK:
    case FAMILY_SYR2K:
    case FAMILY_HER2K:
        return describe_rank_k(call, op);
    default:
        return describe_gemm(call, op);
    }
}
