/* Stands in for MKL's single dynamic library, whose first use fixes the width of its integers. */
#include <dlfcn.h>
#include <stddef.h>

enum { UNSET = -1, LP64, ILP64 };

static int layer = UNSET;

/* Returns the layer that is in force. */
int MKL_Set_Interface_Layer(int wanted)
{
    if (layer == UNSET)
        layer = wanted;
    return layer;
}

__attribute__((visibility("hidden"))) char *backend(const char *name)
{
    static void *handle;
    if (!handle) {
        const int in_force = MKL_Set_Interface_Layer(LP64);
        handle = dlopen(in_force == ILP64 ? "libopenblas64.so.0" : "libopenblas.so.0", RTLD_LAZY);
    }
    return dlsym(handle, name);
}

/* One of MKL's batches, for 32-bit integers. Its members may not overlap. */
void dgetrs_batch_strided_(const char *trans, const int *n, const int *nrhs, const double *a,
                           const int *lda, const int *stride_a, const int *pivots,
                           const int *stride_pivots, double *b, const int *ldb, const int *stride_b,
                           const int *batch, int *info)
{
    typedef void getrs(const char *, const int *, const int *, const double *, const int *,
                       const int *, double *, const int *, int *);
    for (int i = 0; i < *batch; i++) {
        info[i] = *stride_a < *lda * *n      ? -6
                  : *stride_pivots < *n      ? -8
                  : *stride_b < *ldb * *nrhs ? -11
                                             : 0;
        if (info[i] == 0)
            ((getrs *)backend("dgetrs_"))(trans, n, nrhs, a + (long)i * *stride_a, lda,
                                          pivots + (long)i * *stride_pivots,
                                          b + (long)i * *stride_b, ldb, &info[i]);
    }
}
