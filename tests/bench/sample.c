#include "bench/sample.h"

#include "support/accuracy.h"
#include "support/matrix.h"

#include <stdlib.h>

/* The sample is where so many rows and as many columns cross. */
enum { LINES = 64 };

/* Some rows of a matrix, one after another. A complex element counts as two reals. */
struct lines {
    int64_t rows[LINES];
    int64_t length;
    double *reals;
};

static struct lines pick_rows(struct operand matrix)
{
    const bool is_half = gpublas_type_is_half(matrix.type);
    if (is_half) {
        matrix.type = GPUBLAS_F32;
        operand_randomize(&matrix, matrix.seed);
    }
    const int64_t parts = operand_parts(&matrix);
    struct lines lines = {.length = matrix.columns * parts};
    lines.reals = must_allocate(LINES * lines.length * sizeof *lines.reals);
    const struct gpublas_view view = operand_view(&matrix, 0);
    uint64_t state = matrix.seed;
    for (int i = 0; i < LINES; i++) {
        lines.rows[i] = random_between(&state, 0, matrix.rows - 1);
        for (int64_t k = 0; k < matrix.columns; k++) {
            const double _Complex element = view_get(&view, lines.rows[i], k);
            memcpy(lines.reals + i * lines.length + k * parts, &element, parts * sizeof(double));
        }
    }
    if (is_half)
        free(matrix.data);
    return lines;
}

/* Makes each complex element z into `factor` times the conjugate of z. */
static void reflect(const struct lines *lines, double _Complex factor)
{
    for (double *z = lines->reals; z < lines->reals + LINES * lines->length; z += 2) {
        const double _Complex image = factor * (z[0] - z[1] * I);
        memcpy(z, &image, sizeof image);
    }
}

/* Each part of a complex product is a real dot product, of twice the length. */
static struct errors errors_of_part(const struct problem *gemm, bool imaginary)
{
    const struct lines a = pick_rows(gemm->a), b = pick_rows(transpose_of(gemm->b));
    if (gpublas_type_is_complex(gemm->c.type))
        reflect(&b, imaginary ? I : 1);
    const struct gpublas_view c = operand_view(&gemm->c, 0);
    double largest = 0, largest_of_chain = 0;
#pragma omp parallel for reduction(max : largest, largest_of_chain)
    for (int i = 0; i < LINES; i++) {
        struct errors errors = {0};
        for (int j = 0; j < LINES; j++) {
            const double _Complex result = view_get(&c, a.rows[i], b.rows[j]);
            measure_dot(&errors, gpublas_type_is_double(gemm->c.type), a.reals + i * a.length,
                        b.reals + j * b.length, a.length,
                        imaginary ? cimag(result) : creal(result));
        }
        largest = fmax(largest, errors.result);
        largest_of_chain = fmax(largest_of_chain, errors.chain);
    }
    free(a.reals);
    free(b.reals);
    return (struct errors){largest, largest_of_chain};
}

struct sampled_error sample_error(const struct problem *gemm)
{
    struct errors errors = {0};
    for (int part = 0; part < operand_parts(&gemm->c); part++) {
        const struct errors of_part = errors_of_part(gemm, part == 1);
        errors.result = fmax(errors.result, of_part.result);
        errors.chain = fmax(errors.chain, of_part.chain);
    }
    return (struct sampled_error){errors.result * problem_roundoff(gemm), keeps_promise(errors)};
}
