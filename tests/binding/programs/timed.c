/* Calls routines that gpublas only times, as programs do, and prints their answers. */
#include "work.h"

#include <setjmp.h>
#include <stdio.h>

enum { N = 160, LWORK = 100 * N, COLUMN_MAJOR = 102 };

typedef int selector(const double *real, const double *imaginary);

void dgees_(const char *jobvs, const char *sort, selector *select, const int *n, double *a,
            const int *lda, int *sdim, double *wr, double *wi, double *vs, const int *ldvs,
            double *work, const int *lwork, int *bwork, int *info, size_t, size_t);
int LAPACKE_dstemr(int layout, char jobz, char range, int n, double *d, double *e, double vl,
                   double vu, int il, int iu, int *m, double *w, double *z, int ldz, int nzc,
                   int *isuppz, int *tryrac);
double ddot_(const int *n, const double *x, const int *incx, const double *y, const int *incy);

static double a[N * N], vectors[N * N], real[N], imaginary[N], space[LWORK];
static int integers[2 * N];
static jmp_buf escape;

static void fill(void)
{
    unsigned state = 1;
    for (int i = 0; i < N * N; i++)
        a[i] = (double)((state = state * 1664525 + 1013904223) >> 8) / (1 << 23) - 1;
}

static int is_stable(const double *real_part, const double *imaginary_part)
{
    (void)imaginary_part;
    return *real_part < 0;
}

/* As SciPy's does if a Python callback raises an exception. */
static int give_up(const double *real_part, const double *imaginary_part)
{
    (void)real_part, (void)imaginary_part;
    longjmp(escape, 1);
}

static void schur(selector *select, int n, int lwork)
{
    int selected = 0, info;
    fill();
    dgees_("V", "S", select, &n, a, &n, &selected, real, imaginary, vectors, &n, space, &lwork,
           integers, &info, 1, 1);
    printf("dgees: info %d, %d selected\n", info, selected);
}

int work(void)
{
    schur(is_stable, N, -1);
    schur(is_stable, N, LWORK);

    /* The bounds, which go by value, show in the answer. */
    int found;
    fill();
    const int info = LAPACKE_dstemr(COLUMN_MAJOR, 'N', 'V', N / 2, a, a + N, -0.5, 1, 0, 0, &found,
                                    real, vectors, N, N, integers, &(int){0});
    printf("dstemr: info %d, %d found, from %.4f\n", info, found, real[0]);

    if (!setjmp(escape))
        schur(give_up, 5, LWORK);
    printf("ddot: %g\n", ddot_(&(int){1}, &(double){2}, &(int){1}, &(double){3}, &(int){1}));
    return 0;
}
