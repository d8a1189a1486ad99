#include "verify/verify.h"

#include "blas/split.h"
#include "verify/threaded.h"

#include <float.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { DEPTH_AT_ONCE = 8192 };

/* Each input may lose a unit in the last of its 10 places. */
#define TF32_ERROR 0x1p-9

/* That `result` is the sum of the terms, of which only the first has a beta that counts. */
struct claim {
    struct parts terms;
    struct gpublas_view result;
    struct check check;
};

/* `weights` has room for a row of c. For each strip, `inner` has room for a stretch of k, and the
 * others for a column of c; or else for a row of one strip. */
struct vectors {
    struct sum *weights, *inner, *projected, *expected;
};

static int64_t strip_count(const struct claim *claim)
{
    return divide_up(claim->result.columns, claim->check.strip_columns);
}

static struct span strip_of(const struct claim *claim, int64_t strip)
{
    const int64_t width = claim->check.strip_columns;
    return span_from(strip * width, width, claim->result.columns);
}

/* ---- The threshold */

/* Independent roundings, in any order, add up to about sqrt(k) / 4 units of the magnitude, and the
 * first term allows eight times that. Roundings that all lean one way, as on constant data, grow
 * with k itself, but only in units of the partial sums; those of a stretch of k are at most twice
 * the peak. The constant covers partial sums between looks at the peak, and the scalars. */
static long double tolerance(const struct claim *claim, const struct sum *expected)
{
    const struct gpublas_op *gemm = &claim->terms.ops[0];
    const bool is_double = gpublas_type_is_double(gemm->c.type);
    const double k = (double)gemm->a.columns;
    const long double roundings =
        (2 * sqrt(k) + PEAK_INTERVAL + 8) * expected->magnitude + 2 * k * expected->peak;
    const long double underflows =
        (2 * k * (fabs(gemm->alpha.real) + fabs(gemm->alpha.imaginary) + 1.0L) + 8) *
        least_normal(gemm->c.type);
    const double roundoff = (is_double ? DBL_EPSILON : FLT_EPSILON) / 2;
    return (gpublas_type_is_complex(gemm->c.type) ? 2 : 1) * roundoff * (roundings + underflows) +
           (claim->check.used == GPUBLAS_TF32 ? TF32_ERROR * expected->magnitude : 0);
}

static long double _Complex widened(struct gpublas_scalar scalar)
{
    return scalar.real + scalar.imaginary * I;
}

/* Before alpha is applied, or after. Rounding to TF32 may itself make an input infinite. */
static bool may_overflow(const struct claim *claim, const struct sum *expected)
{
    const struct gpublas_op *gemm = &claim->terms.ops[0];
    const long double alpha = gemm->a.columns > 0 ? size_of(widened(gemm->alpha)) : 1;
    const long double largest = gpublas_type_is_double(gemm->c.type) ? DBL_MAX : FLT_MAX;
    return claim->check.used == GPUBLAS_TF32 || 2 * expected->magnitude > largest * fminl(alpha, 1);
}

/* ---- Projecting both sides of a claim */

static struct sum *cleared(struct sum *sums, int64_t count)
{
    return memset(sums, 0, count * sizeof *sums);
}

static void expect(const struct vectors *vectors, struct gpublas_scalar scalar, int64_t count)
{
    const long double _Complex factor = widened(scalar);
    for (int64_t i = 0; i < count; i++) {
        vectors->expected[i].value += factor * vectors->projected[i].value;
        vectors->expected[i].magnitude += size_of(factor) * vectors->projected[i].magnitude;
        vectors->expected[i].peak += size_of(factor) * vectors->projected[i].peak;
    }
}

/* Each strip of a matrix that has c's columns, to a vector of its own. */
static void project_strips(const struct claim *claim, const struct gpublas_view *matrix,
                           const struct sum *weights, struct sum *sums)
{
    for (int64_t strip = 0; strip < strip_count(claim); strip++) {
        const struct span columns = strip_of(claim, strip);
        project((struct projection){view_part(*matrix, span_of(matrix->rows), columns),
                                    weights + columns.start,
                                    cleared(sums + strip * matrix->rows, matrix->rows), 1},
                claim->check.threads);
    }
}

static void project_product(const struct claim *claim, const struct gpublas_op *gemm,
                            const struct vectors *vectors)
{
    cleared(vectors->projected, strip_count(claim) * gemm->c.rows);
    for (int64_t done = 0; done < gemm->a.columns; done += DEPTH_AT_ONCE) {
        const struct gpublas_op part =
            operation_depth(gemm, span_from(done, DEPTH_AT_ONCE, gemm->a.columns));
        project_strips(claim, &part.b, vectors->weights, vectors->inner);
        project((struct projection){part.a, vectors->inner, vectors->projected, strip_count(claim)},
                claim->check.threads);
    }
}

/* Leaves the truth in `expected`, and the result in `projected`. */
static void project_claim(const struct claim *claim, const struct vectors *vectors)
{
    const struct gpublas_op *first = &claim->terms.ops[0];
    const int64_t count = strip_count(claim) * claim->result.rows;
    cleared(vectors->expected, count);
    for (const struct gpublas_op *term = first; term < first + claim->terms.count; term++) {
        project_product(claim, term, vectors);
        expect(vectors, term->alpha, count);
    }
    if (operation_reads_output(first)) {
        project_strips(claim, &first->c, vectors->weights, vectors->projected);
        expect(vectors, first->beta, count);
    }
    project_strips(claim, &claim->result, vectors->weights, vectors->projected);
}

struct suspect {
    int64_t row;
    long double tolerances; /* its error, in these units */
};

/* Finds the worst row of each strip. Returns false if the truth is not finite. */
static bool find_suspects(const struct claim *claim, const struct vectors *vectors,
                          struct suspect *suspects)
{
    project_claim(claim, vectors);
    for (int64_t strip = 0, at = 0; strip < strip_count(claim); strip++) {
        struct suspect *worst = &suspects[strip];
        *worst = (struct suspect){0, 0};
        for (int64_t i = 0; i < claim->result.rows; i++, at++) {
            const struct sum *expected = &vectors->expected[at];
            if (!isfinite(expected->magnitude))
                return false;
            const long double error = size_of(vectors->projected[at].value - expected->value) /
                                      tolerance(claim, expected);
            if (!(error <= worst->tolerances))
                *worst = (struct suspect){i, isnan(error) ? INFINITY : error};
        }
    }
    return true;
}

/* ---- The judgement */

/* Of either sign, and from 1 to 2 in size: no column is left out, and equal errors in two columns
 * do not cancel. The generator is SplitMix64. */
static void draw_weights(struct sum *weights, int64_t count)
{
    static _Atomic uint64_t drawn;
    const uint64_t first = atomic_fetch_add(&drawn, count) + 1;
    for (int64_t j = 0; j < count; j++) {
        uint64_t bits = (first + j) * UINT64_C(0x9e3779b97f4a7c15);
        bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
        bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
        const double size = 1 + (double)(bits >> 33) * 0x1p-31;
        weights[j] = (struct sum){bits >> 32 & 1 ? size : -size, .magnitude = size};
    }
}

/* The row becomes a column, whose projection with a weight of 1 is its elements. */
static enum finding judge_row(struct claim claim, const struct vectors *vectors, int64_t row,
                              struct span columns)
{
    const struct span rows = {row, 1};
    for (int i = 0; i < claim.terms.count; i++) {
        const struct gpublas_op part = operation_window(&claim.terms.ops[i], rows, columns);
        claim.terms.ops[i] = operation_transposed(&part);
    }
    claim.result = view_transposed(view_part(claim.result, rows, columns));
    vectors->weights[0] = (struct sum){1, .magnitude = 1};
    struct suspect element = {0, 0};
    if (!find_suspects(&claim, vectors, &element))
        return FOUND_NOTHING;
    if (element.tolerances <= 1)
        return FOUND_RIGHT;
    return isinf(element.tolerances) && may_overflow(&claim, &vectors->expected[element.row])
               ? FOUND_NOTHING
               : FOUND_WRONG;
}

static enum finding judge(const struct claim *claim)
{
    const int64_t strips = strip_count(claim), columns = claim->result.columns,
                  side = larger(strips * claim->result.rows, columns),
                  depth = smaller(claim->terms.ops[0].a.columns, DEPTH_AT_ONCE);
    struct sum *sums = malloc((columns + 2 * side + strips * depth) * sizeof *sums);
    struct suspect *rows = calloc(strips, sizeof *rows);
    enum finding finding = FOUND_NOTHING;
    if (sums && rows) {
        const struct vectors vectors = {.weights = sums,
                                        .projected = sums + columns,
                                        .expected = sums + columns + side,
                                        .inner = sums + columns + 2 * side};
        draw_weights(vectors.weights, columns);
        finding = find_suspects(claim, &vectors, rows) ? FOUND_RIGHT : FOUND_NOTHING;
        for (int64_t strip = 0; strip < strips && finding == FOUND_RIGHT; strip++)
            finding = judge_row(*claim, &vectors, rows[strip].row, strip_of(claim, strip));
    }
    free(sums);
    free(rows);
    return finding;
}

/* ---- Batches */

struct batch {
    const struct gpublas_op *gemm;
    const struct gpublas_view *result;
    struct check check; /* of one member */
    atomic_bool is_wrong, is_hidden;
};

static void judge_member(void *context, int64_t member)
{
    struct batch *batch = context;
    if (batch->is_wrong || batch->is_hidden)
        return;
    const struct gpublas_op one = operation_member(batch->gemm, member);
    struct claim claim = {.result = view_of_member(*batch->result, member), batch->check};
    split_mirror(&one, &claim.terms);
    const enum finding finding = judge(&claim);
    if (finding == FOUND_WRONG)
        batch->is_wrong = true;
    if (finding == FOUND_NOTHING)
        batch->is_hidden = true;
}

enum finding verify_product(const struct gpublas_op *gemm, const struct gpublas_view *result,
                            struct check check)
{
    const bool shares_members = gemm->batch >= check.threads;
    struct batch batch = {gemm, result, .check = check};
    batch.check.threads = shares_members ? 1 : check.threads;
    for_each_in_pool(gemm->batch, shares_members ? check.threads : 1, judge_member, &batch);
    return batch.is_wrong ? FOUND_WRONG : batch.is_hidden ? FOUND_NOTHING : FOUND_RIGHT;
}
