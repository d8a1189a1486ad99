#include "op/spelling.h"

#include "base/text.h"

#include <string.h>

const struct spelling_traits spelling_table[] = {
    [SPELLING_FORTRAN] = {"", "_", INTERFACE_FORTRAN, NAMING_PLAIN, false},
    [SPELLING_CBLAS] = {"cblas_", "", INTERFACE_CBLAS, NAMING_PLAIN, false},
    [SPELLING_SUB] = {"", "sub_", INTERFACE_FORTRAN, NAMING_PLAIN, false},
    [SPELLING_MKL] = {"MKL_", "", INTERFACE_MKL, NAMING_PLAIN, true},
    [SPELLING_MKL_FORTRAN] = {"mkl_", "_", INTERFACE_FORTRAN, NAMING_PLAIN, true},
    [SPELLING_BARE] = {"", "", INTERFACE_FORTRAN, NAMING_PLAIN, false},
    [SPELLING_UPPER_CASE] = {"", "", INTERFACE_FORTRAN, NAMING_PLAIN, false},
    {"scipy_", "_", INTERFACE_FORTRAN, NAMING_SCIPY, false},
    {"scipy_cblas_", "", INTERFACE_CBLAS, NAMING_SCIPY, false},
    {"scipy_", "_64_", INTERFACE_FORTRAN, NAMING_SCIPY_64, true},
    {"scipy_cblas_", "64_", INTERFACE_CBLAS, NAMING_SCIPY_64, true},
    {"", "_64_", INTERFACE_FORTRAN, NAMING_64, true},
    {"cblas_", "64_", INTERFACE_CBLAS, NAMING_64, true},
    {"cblas_", "_64", INTERFACE_CBLAS, NAMING_64, true},
    {"LAPACKE_", "", INTERFACE_LAPACKE, NAMING_PLAIN, false},
    {"LAPACKE_", "_work", INTERFACE_LAPACKE_WORK, NAMING_PLAIN, false},
    {"LAPACKE_", "64_", INTERFACE_LAPACKE, NAMING_64, true},
    {"LAPACKE_", "_work64_", INTERFACE_LAPACKE_WORK, NAMING_64, true},
    {"LAPACKE_", "_64", INTERFACE_LAPACKE, NAMING_64, true},
    {"LAPACKE_", "_work_64", INTERFACE_LAPACKE_WORK, NAMING_64, true},
};
_Static_assert(COUNT_OF(spelling_table) == SPELLING_COUNT, "every spelling has a row");

enum spelling spelling_of(enum naming naming, enum interface interface)
{
    enum spelling spelling = 0;
    while (spelling_table[spelling].naming != naming ||
           spelling_table[spelling].interface != interface)
        spelling++;
    return spelling;
}

bool routine_has_spelling(enum routine routine, enum spelling spelling)
{
    const struct routine_traits *traits = &routine_table[routine];
    if (spelling == SPELLING_MKL || spelling == SPELLING_MKL_FORTRAN)
        return traits->family == FAMILY_OMATCOPY;
    if (spelling == SPELLING_SUB)
        return traits->result != RESULT_NOTHING && !is_driver(traits->family);
    const enum interface interface = spelling_table[spelling].interface;
    return interface == INTERFACE_FORTRAN ||
           (is_lapacke(interface) == is_driver(traits->family) && !is_driver_batch(traits->family));
}

struct symbol_name routine_symbol(enum routine routine, enum spelling spelling)
{
    const struct spelling_traits *traits = &spelling_table[spelling];
    const bool through_pointer =
        traits->interface == INTERFACE_CBLAS && is_complex_result(routine_table[routine].result);
    struct symbol_name name;
    text_format(name.text, sizeof name.text, "%s%s%s%s", traits->prefix, routine_names[routine],
                through_pointer ? "_sub" : "", traits->suffix);
    if (spelling == SPELLING_MKL)
        name.text[strlen(traits->prefix)] += 'A' - 'a';
    if (spelling == SPELLING_UPPER_CASE)
        text_upper(name.text);
    return name;
}
