/* The native API of gpublas. For BLAS itself, see <gpublas/cblas.h>. */
#ifndef GPUBLAS_GPUBLAS_H
#define GPUBLAS_GPUBLAS_H

#ifdef __cplusplus
extern "C" {
#endif

/* The library's version, such as "1.2.3". The string is static. Any thread may call this. */
const char *gpublas_version(void);

#ifdef __cplusplus
}
#endif

#endif
