/* Solves and checks one batch. Usage: one_batch ROUTINE FLAGS N NRHS COUNT [DEVICE], where the
 * flags are side, uplo, trans and diag, and then 0 for an alpha of 0. With a device, the call is
 * native. */
#include "lapack/batch_case.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int number_in(const char *text) { return (int)strtol(text, NULL, 10); }

int main(int argc, char **argv)
{
    if (argc < 6)
        return EXIT_FAILURE;
    const char *flags = argv[2];
    struct batch_case c = {0,
                           .side = flags[0],
                           flags[1],
                           flags[2],
                           flags[3],
                           number_in(argv[3]),
                           number_in(argv[4]),
                           number_in(argv[5]),
                           number_in(argv[3]),
                           .gap = 1,
                           .alpha_is_zero = flags[4] == '0'};
    for (int i = 0; i < 4 * BATCH_ROUTINES && strcmp(batch_name_of(&c).text, argv[1]) != 0; i++) {
        c.type = i % 4;
        c.routine = i / 4;
    }
    const struct gpublas_context_options options = {sizeof options, .device = argv[6]};
    const bool is_open = argc == 6 || (gpublas_context_new(&options, &c.context) == GPUBLAS_OK &&
                                       gpublas_queue_new(c.context, &c.queue) == GPUBLAS_OK);
    const char *fault = is_open ? batch_case_run(&c) : gpublas_last_error();
    if (fault)
        fprintf(stderr, "%s\n", fault);
    return fault ? EXIT_FAILURE : EXIT_SUCCESS;
}
