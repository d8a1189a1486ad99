#include "abi/screen.h"

#include "abi/arguments.h"
#include "abi/entry.h"

/* The low half of a size serves for both widths of integer, so the library needs no probe. */
#define SCREEN(name, its_family, its_interface)                                                    \
    static function *name(struct binding *binding, struct frame *frame)                            \
    {                                                                                              \
        struct reader *reader =                                                                    \
            &(struct reader){frame,                                                                \
                             {.interface = its_interface},                                         \
                             .type = routine_table[binding->symbol.routine].type};                 \
        struct call *call = &(struct call){.routine.family = FAMILY_##its_family};                 \
        read_layout(reader, call);                                                                 \
        SIGNATURE_##its_family(READ, _);                                                           \
        return LIKELY(                                                                             \
                   (uint64_t)call_enclosing_volume(call) <                                         \
                   (uint64_t)atomic_load_explicit(&binding->small_volume, memory_order_relaxed))   \
                   ? atomic_load_explicit(&binding->target, memory_order_relaxed)                  \
                   : enter(binding, frame);                                                        \
    }

/* clang-format off */
#define LEVEL_3_FAMILIES(X) \
    X(GEMM) X(GEMMTR) X(GEMM_STRIDED) X(SYMM) X(HEMM) X(TRMM) X(TRSM) X(SYRK) X(HERK) X(SYR2K) X(HER2K)
/* clang-format on */

#define FORTRAN_SCREEN(family) SCREEN(screen_fortran_##family, family, INTERFACE_FORTRAN)
#define CBLAS_SCREEN(family) SCREEN(screen_cblas_##family, family, INTERFACE_CBLAS)
LEVEL_3_FAMILIES(FORTRAN_SCREEN)
LEVEL_3_FAMILIES(CBLAS_SCREEN)
SOLVER_FAMILIES(FORTRAN_SCREEN)

#define CASE_LEVEL_3(family)                                                                       \
    case FAMILY_##family:                                                                          \
        return is_cblas ? screen_cblas_##family : screen_fortran_##family;
#define CASE_SOLVER(family)                                                                        \
    case FAMILY_##family:                                                                          \
        return screen_fortran_##family;

binding_handler *screen_for(struct symbol symbol)
{
    const bool is_cblas = spelling_table[symbol.spelling].interface == INTERFACE_CBLAS;
    switch (routine_table[symbol.routine].family) {
        LEVEL_3_FAMILIES(CASE_LEVEL_3)
        SOLVER_FAMILIES(CASE_SOLVER)
    default:
        return NULL;
    }
}
