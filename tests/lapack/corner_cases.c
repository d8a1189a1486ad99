/* Makes one LAPACKE call on awkward storage, and prints "right" if its result is. Usage:
 * corner_cases NAME. */
#include <complex.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ROW_MAJOR = 101, COLUMN_MAJOR = 102 };

int LAPACKE_dtrtri(int layout, char uplo, char diag, int n, double *a, int lda);
int LAPACKE_dpotrf(int layout, char uplo, int n, double *a, int lda);
int LAPACKE_dgels(int layout, char trans, int m, int n, int nrhs, double *a, int lda, double *b,
                  int ldb);
int LAPACKE_ztrtrs(int layout, char uplo, char trans, char diag, int n, int nrhs,
                   const double _Complex *a, int lda, double _Complex *b, int ldb);

/* Four pages, of which the second has this protection. Returns where that one starts. */
static double *around_a_page(int protection)
{
    const size_t page = getpagesize();
    char *pages = mmap(NULL, 4 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + page, page, protection) != 0)
        exit(2);
    return (double *)(pages + page);
}

static int page_elements(void) { return getpagesize() / (int)sizeof(double); }

/* Another thread may be inverting the other factor, whose diagonal it is. Here the first element
 * of it is read-only. */
static bool unit_diagonal(void)
{
    double *a = around_a_page(PROT_READ) + page_elements() - 1;
    a[1] = 3;
    return LAPACKE_dtrtri(COLUMN_MAJOR, 'L', 'U', 2, a, 2) == 0 && a[1] == -3 &&
           LAPACKE_dtrtri(ROW_MAJOR, 'U', 'U', 2, a, 2) == 0 && a[1] == 3;
}

/* The element above the diagonal is in a page that faults. */
static bool other_triangle(void)
{
    const int lda = 2 * page_elements();
    double *a = around_a_page(PROT_NONE) - 1;
    a[0] = 4;
    a[lda] = 2;
    a[lda + 1] = 10;
    return LAPACKE_dpotrf(ROW_MAJOR, 'L', 2, a, lda) == 0 && a[0] == 2 && a[lda] == 1 &&
           a[lda + 1] == 3;
}

/* Both of b's strides are 1, so that it seems to be column-major. */
static bool one_right_side(void)
{
    const double _Complex a[] = {1, I, 0, 2};
    double _Complex b[] = {1, 4 - I};
    return LAPACKE_ztrtrs(ROW_MAJOR, 'U', 'C', 'N', 2, 1, a, 2, b, 1) == 0 && b[0] == 1 &&
           b[1] == 2;
}

/* LAPACK clears b, whose columns here come down one at a time. */
static bool no_unknowns(void)
{
    enum { ROWS = 300000, COLUMNS = 2 };
    static double b[ROWS * COLUMNS];
    b[0] = b[ROWS] = 1;
    return LAPACKE_dgels(COLUMN_MAJOR, 'N', ROWS, 0, COLUMNS, &(double){0}, ROWS, b, ROWS) == 0 &&
           b[0] == 0 && b[ROWS] == 0;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        bool (*is_right)(void);
    } cases[] = {{"unit_diagonal", unit_diagonal},
                 {"other_triangle", other_triangle},
                 {"one_right_side", one_right_side},
                 {"no_unknowns", no_unknowns}};
    for (size_t i = 0; argc == 2 && i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            return puts(cases[i].is_right() ? "right" : "wrong") < 0;
    return 2;
}
