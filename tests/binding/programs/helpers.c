/* Reports an error through xerbla_array_, and with PLACES says which library has each helper. */
#include "work.h"

#include <dlfcn.h>
#include <stdio.h>

void xerbla_array_(const char *name, const int *name_length, const int *position);

void xerbla_(const char *name, const int *position, size_t length)
{
    printf("xerbla '%.*s' %d\n", (int)length, name, *position);
}

#ifdef PLACES
extern char lsame_[], scabs1_[], dcabs1_[], scabs1sub_[], dcabs1sub_[], cblas_scabs1[],
    cblas_dcabs1[], cblas_xerbla[], RowMajorStrg[], CBLAS_CallFromC[];

#define SHOW(name) show_place(#name, name)

static void show_place(const char *name, const void *address)
{
    Dl_info info;
    printf("%s is in %s\n", name, dladdr(address, &info) ? info.dli_fname : "no library");
}
#endif

int work(void)
{
#ifdef PLACES
    SHOW(lsame_);
    SHOW(scabs1_);
    SHOW(dcabs1_);
    SHOW(scabs1sub_);
    SHOW(dcabs1sub_);
    SHOW(cblas_scabs1);
    SHOW(cblas_dcabs1);
    SHOW(cblas_xerbla);
    SHOW(RowMajorStrg);
    SHOW(CBLAS_CallFromC);
    SHOW(xerbla_array_);
#endif
    for (int length = 0; length <= 40; length += 5)
        xerbla_array_("DGEMM_WITH_A_NAME_OF_FORTY_CHARACTERS_IN", &length, &(int){3});
    return fflush(stdout);
}
