/* Works while the loader's lock is held: with OpenMP on another thread, for which it waits. */
#include "work.h"

__attribute__((constructor)) static void work_at_loading(void)
{
#pragma omp parallel for num_threads(2) schedule(static, 1)
    for (int thread = 0; thread < 2; thread++)
        if (thread == 1)
            work();
}
