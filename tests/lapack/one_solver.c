/* Calls one solver, checks its results, and prints a digest of their bits.
 *
 * Usage: one_solver ROUTINE FLAGS M N K [PLACE | huge | tiny]
 *
 * ROUTINE is such as dgetrf, or LAPACKE_dgetrf for a row-major call. FLAGS is side, uplo, trans,
 * and perhaps diag and norm, such as LUN or LUNUI. With PLACE, the matrix is singular or indefinite
 * there. Huge and tiny data is near overflow and underflow. */
#include "check/solvers/trial.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool find_routine(const char *name, struct arguments *given)
{
    for (given->solver = 0; given->solver < SOLVER_COUNT; given->solver++)
        for (given->type = GPUBLAS_F32; given->type <= GPUBLAS_C64; given->type++)
            if (strcmp(name, routine_name(given->solver, given->type)) == 0)
                return true;
    return false;
}

static enum content content_for(const char *word)
{
    if (strcmp(word, "huge") == 0)
        return NEAR_OVERFLOW;
    return strcmp(word, "tiny") == 0 ? NEAR_UNDERFLOW : DEGENERATE;
}

int main(int argc, char **argv)
{
    struct trial trial = {.content = argc == 7 ? content_for(argv[6]) : RANDOM, .seed = 1};
    struct arguments *given = &trial.arguments;
    const size_t prefix = argc > 1 && strncmp(argv[1], "LAPACKE_", 8) == 0 ? 8 : 0;
    if (argc < 6 || argc > 7 || !find_routine(argv[1] + prefix, given) ||
        (strlen(argv[2]) != 3 && strlen(argv[2]) != 5)) {
        fputs("Usage: one_solver ROUTINE FLAGS M N K [PLACE | huge | tiny]\n", stderr);
        return 2;
    }
    given->side = argv[2][0];
    given->uplo = argv[2][1];
    given->trans = argv[2][2];
    given->diag = (argv[2][3] ? argv[2] + 3 : "N")[0];
    given->norm = (argv[2][3] ? argv[2] + 4 : "1")[0];
    given->nb = 36;
    given->m = strtoll(argv[3], NULL, 10);
    given->n = strtoll(argv[4], NULL, 10);
    given->k = strtoll(argv[5], NULL, 10);
    trial.place = argc == 7 ? strtoll(argv[6], NULL, 10) : 0;
    trial.gap = 1 + given->n % 2;
    printf("%016" PRIx64 "\n", trial_run(trial, prefix ? call_lapacke_row_major : call_fortran));
    return EXIT_SUCCESS;
}
