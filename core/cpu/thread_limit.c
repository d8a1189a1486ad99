#include "cpu/thread_limit.h"

#include "base/pool.h"

extern int omp_in_parallel(void) __attribute__((weak));

int threads_allowed(const struct host *host)
{
    const int wanted = host && host->threads ? host->threads() : POOL_THREADS;
    if (wanted <= 1 || (omp_in_parallel && omp_in_parallel()))
        return 1;
    return (int)smaller(wanted, pool_threads());
}
