/* A caller of a BLAS that has 64-bit integers under the plain names. Built as a program and as a
 * module. Read as 32 bits, these sizes and pivots give other answers. */
#include <stdint.h>
#include <stdlib.h>

void dgemm_(const char *, const char *, const int64_t *, const int64_t *, const int64_t *,
            const double *, const double *, const int64_t *, const double *, const int64_t *,
            const double *, double *, const int64_t *);
void dgetrf_(const int64_t *, const int64_t *, double *, const int64_t *, int64_t *, int64_t *);
int64_t idamax_(const int64_t *, const double *, const int64_t *);
double cblas_ddot(int64_t, const double *, int64_t, const double *, int64_t);

int main(void)
{
    const int64_t one = 1, three = 3, negative = 3 - (INT64_C(1) << 32);
    const double x[] = {1, 2, 3};
    double product = 0, matrix[] = {1, 4, 7, 2, 5, 8, 3, 6, 10};
    int64_t pivots[3], info;
    dgemm_("T", "N", &one, &one, &three, x, x, &three, x, &three, x, &product, &one);
    dgetrf_(&three, &three, matrix, &three, pivots, &info);
    const int right = product == 14 && info == 0 && pivots[0] == 3 && pivots[1] == 3 &&
                      pivots[2] == 3 && idamax_(&three, x, &one) == 3 &&
                      idamax_(&negative, x, &one) == 0 && cblas_ddot(3, x, 1, x, 1) == 14 &&
                      cblas_ddot(negative, x, 1, x, 1) == 0;
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
