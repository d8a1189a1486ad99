/* Asks MKL for 64-bit integers, and then goes on to the work that it was linked with. */
#include "work.h"

#include <stdio.h>

int MKL_Set_Interface_Layer(int layer);
int work_with_wide_integers(void);

int work(void)
{
    printf("layer %d\n", MKL_Set_Interface_Layer(1));
    return work_with_wide_integers();
}
