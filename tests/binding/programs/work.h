/* The entry of every program and module here. It returns an exit status. */
#ifndef GPUBLAS_TESTS_WORK_H
#define GPUBLAS_TESTS_WORK_H

int work(void);

#endif
