/* Runs during the build, and writes the two lists of names that thunks.S includes. */
#include "op/spelling.h"

#include <stdio.h>
#include <stdlib.h>

/* In libblas.so.3, solvers would make a program's choice of LAPACK depend on the order of its
 * libraries. */
static bool is_in_stand_in(struct symbol symbol)
{
    return symbol.spelling < SPELLING_BARE && !is_driver(routine_table[symbol.routine].family);
}

static bool write_list(const char *path, bool for_stand_in)
{
    FILE *file = fopen(path, "w");
    for (int i = 0; file && i < SYMBOL_COUNT; i++) {
        const struct symbol symbol = symbol_at(i);
        if (routine_has_spelling(symbol.routine, symbol.spelling) &&
            (!for_stand_in || is_in_stand_in(symbol)))
            fprintf(file, "export %s, %d\n", routine_symbol(symbol.routine, symbol.spelling).text,
                    i);
    }
    return file && fclose(file) == 0;
}

int main(int argc, char **argv)
{
    return argc == 3 && write_list(argv[1], false) && write_list(argv[2], true) ? EXIT_SUCCESS
                                                                                : EXIT_FAILURE;
}
