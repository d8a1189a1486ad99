/* The names and integers of one kind of library, chosen by a definition on the command line. */
#ifndef GPUBLAS_TESTS_AFFIXES_H
#define GPUBLAS_TESTS_AFFIXES_H

#include <stdint.h>

#if defined(AS_plain)
typedef int32_t integer;
#define AFFIXED(name) name
#elif defined(AS_scipy)
typedef int32_t integer;
#define AFFIXED(name) scipy_##name
#elif defined(AS_numpy2)
typedef int64_t integer;
#define AFFIXED(name) scipy_##name##64_
#else
typedef int64_t integer;
#define AFFIXED(name) name##64_
#endif

#define FORTRAN(name) AFFIXED(name##_)

#ifdef AS_reference
#define CBLAS(name) cblas_##name##_64
#else
#define CBLAS(name) AFFIXED(cblas_##name)
#endif

enum { ROW_MAJOR = 101, COLUMN_MAJOR = 102, NO_TRANS = 111, TRANS = 112 };

typedef const void *any;

void CBLAS(dgemm)(int layout, int trans_a, int trans_b, integer m, integer n, integer k,
                  double alpha, const double *a, integer lda, const double *b, integer ldb,
                  double beta, double *c, integer ldc);
void FORTRAN(dgetrf)(const integer *m, const integer *n, double *a, const integer *lda,
                     integer *pivots, integer *info);

#endif
