/* Calls one Fortran solver, checks its results, and prints a digest of their bits.
 *
 * Usage: one_solver ROUTINE FLAGS M N K [PLACE]. FLAGS is side, uplo and trans, such as LUN. With
 * PLACE, the matrix is singular or indefinite there. */
#include "check/solvers/trial.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool find_routine(const char *name, struct arguments *given)
{
    for (given->solver = GETRF; given->solver <= ORMQR; given->solver++)
        for (given->type = GPUBLAS_F32; given->type <= GPUBLAS_C64; given->type++)
            if (strcmp(name, routine_name(given->solver, given->type)) == 0)
                return true;
    return false;
}

int main(int argc, char **argv)
{
    struct trial trial = {.content = argc == 7 ? DEGENERATE : RANDOM, .seed = 1};
    struct arguments *given = &trial.arguments;
    if (argc < 6 || argc > 7 || !find_routine(argv[1], given) || strlen(argv[2]) != 3) {
        fputs("Usage: one_solver ROUTINE FLAGS M N K [PLACE]\n", stderr);
        return 2;
    }
    given->side = argv[2][0];
    given->uplo = argv[2][1];
    given->trans = argv[2][2];
    given->m = strtoll(argv[3], NULL, 10);
    given->n = strtoll(argv[4], NULL, 10);
    given->k = strtoll(argv[5], NULL, 10);
    trial.place = argc == 7 ? strtoll(argv[6], NULL, 10) : 0;
    trial.gap = 1 + given->n % 2;
    printf("%016" PRIx64 "\n", trial_run(trial, call_fortran));
    return EXIT_SUCCESS;
}
