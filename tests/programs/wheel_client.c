/* Calls gemm as pip's NumPy does, three times, and prints how many calls reached the wheel. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

extern int wheel_calls;
void scipy_cblas_dgemm64_(int, int, int, int64_t, int64_t, int64_t, double, const double *, int64_t,
                          const double *, int64_t, double, double *, int64_t);

int main(void)
{
    const double a[] = {1, 2, 3, 4, 5, 6}, b[] = {1, 0, -2};
    double c[] = {0, 0};
    for (int i = 0; i < 3; i++)
        scipy_cblas_dgemm64_(101, 111, 112, 2, 1, 3, 1, a, 3, b, 3, 1, c, 1);
    printf("%d\n", wheel_calls);
    return c[0] == -15 && c[1] == -24 ? EXIT_SUCCESS : EXIT_FAILURE;
}
