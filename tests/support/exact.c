#include "support/exact.h"

#include "check/subject.h"
#include "support/unit.h"

#include <gpublas/cblas.h>
#include <stdlib.h>

/* a(i, p) = i % ROW_PERIOD + p, and b(p, j) = j % COLUMN_PERIOD - p. Both are primes, so an index
 * that wraps at a power of two finds another value. */
enum { ROW_PERIOD = 251, COLUMN_PERIOD = 241 };

struct exact_product exact_new(int m, int n)
{
    const struct exact_product product = {m, n, malloc(sizeof(float) * m * EXACT_K),
                                          malloc(sizeof(float) * EXACT_K * n),
                                          calloc((size_t)m * n, sizeof(float))};
    if (!product.a || !product.b || !product.c)
        abort();
    for (int p = 0; p < EXACT_K; p++) {
        for (int i = 0; i < m; i++)
            product.a[i + p * m] = (float)(i % ROW_PERIOD + p);
        for (int j = 0; j < n; j++)
            product.b[p + j * EXACT_K] = (float)(j % COLUMN_PERIOD - p);
    }
    return product;
}

void exact_free(struct exact_product *product)
{
    free(product->a);
    free(product->b);
    free(product->c);
}

void exact_multiply(const struct exact_product *product, float beta)
{
    cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, product->m, product->n, EXACT_K, 1,
                product->a, product->m, product->b, EXACT_K, beta, product->c, product->m);
}

int64_t exact_count_wrong(const struct exact_product *product, float factor)
{
    enum { SUM = EXACT_K * (EXACT_K - 1) / 2, SQUARES = SUM * (2 * EXACT_K - 1) / 3 };
    int64_t wrong = 0;
    for (int j = 0; j < product->n; j++) {
        const int place = j % COLUMN_PERIOD;
        const float slope = factor * (float)(EXACT_K * place - SUM),
                    start = factor * (float)(place * SUM - SQUARES);
        const float *column = product->c + (size_t)j * product->m;
        int wrong_in_column = 0;
        for (int i = 0; i < product->m; i++)
            wrong_in_column += column[i] != start + slope * product->a[i];
        wrong += wrong_in_column;
    }
    return wrong;
}

void assert_route(const char *route)
{
    struct trace_entry entry;
    assert_int_equal(subject_read_trace(&entry), 1);
    assert_string_equal(entry.route, route);
}
