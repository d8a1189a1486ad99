/* How much of the machine this process may use. */
#ifndef GPUBLAS_BASE_CPUS_H
#define GPUBLAS_BASE_CPUS_H

/* The least of the affinity mask and the cgroup's quota; at least 1. */
int cpus_available(void);

/* The same, further limited by OMP_NUM_THREADS. */
int cpus_granted(void);

#endif
