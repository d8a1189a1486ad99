/* Calls on malloc memory, through a library's Fortran entries. */
#ifndef GPUBLAS_BENCH_FORTRAN_H
#define GPUBLAS_BENCH_FORTRAN_H

#include "bench/problem.h"

struct entry {
    void *function;
    void *workspace; /* as large as the library asks for */
    int workspace_length;
};

/* As problem_new, but with Fortran's pivots. */
struct problem fortran_problem(const char *text);

/* The caller frees `workspace`. */
struct entry fortran_entry(void *library, const struct problem *problem);

/* Solves the problem, with `c` in the place of its own. Ends the program if `info` is not 0. */
void fortran_call(const struct entry *entry, const struct problem *problem, void *c);

#endif
