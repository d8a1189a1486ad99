/* Passes a call that cannot gain to its target, having read nothing but its sizes; and its arrays'
 * addresses, if the program has a GPU driver. */
#include "abi/arguments.h"
#include "abi/entry.h"
#include "device/pointers.h"

__attribute__((noinline)) static function *screen_arrays(struct binding *binding,
                                                         struct frame *frame, uint32_t arrays)
{
    return any_is_on_gpu(frame->words, arrays) ? enter(binding, frame) : binding->target;
}

/* Levels 1 and 2 come here only if the program has a GPU driver. Where their arrays are depends on
 * how the caller takes a result, so the first call is read in full. */
static function *screen_any_size(struct binding *binding, struct frame *frame)
{
    const uint32_t arrays = atomic_load_explicit(&binding->arrays, memory_order_relaxed);
    return arrays ? screen_arrays(binding, frame, arrays) : enter(binding, frame);
}

/* The low half of a size serves for both widths of integer, so the library needs no probe. */
#define SCREEN(name, its_family, its_interface, ...)                                               \
    static function *name(struct binding *binding, struct frame *frame)                            \
    {                                                                                              \
        struct reader *reader =                                                                    \
            &(struct reader){frame,                                                                \
                             {.interface = its_interface},                                         \
                             .type = routine_table[binding->symbol.routine].type};                 \
        struct call *call = &(struct call){.routine.family = FAMILY_##its_family};                 \
        read_layout(reader, call);                                                                 \
        __VA_ARGS__;                                                                               \
        if (!LIKELY((uint64_t)call_enclosing_volume(call) <                                        \
                    (uint64_t)atomic_load_explicit(&binding->small_volume, memory_order_relaxed))) \
            return enter(binding, frame);                                                          \
        return LIKELY(!atomic_load_explicit(&program_has_gpu_driver, memory_order_relaxed))        \
                   ? atomic_load_explicit(&binding->target, memory_order_relaxed)                  \
                   : screen_arrays(binding, frame, reader->arrays);                                \
    }

/* clang-format off */
#define SCREENED_FAMILIES(X) X(COPY) \
    X(GEMM) X(GEMMTR) X(GEMM_STRIDED) X(SYMM) X(HEMM) X(TRMM) X(TRSM) X(SYRK) X(HERK) X(SYR2K) X(HER2K)
/* clang-format on */

#define BLAS_SCREENS(family)                                                                       \
    SCREEN(screen_fortran_##family, family, INTERFACE_FORTRAN, SIGNATURE_##family(READ))           \
    SCREEN(screen_c_##family, family, INTERFACE_CBLAS, SIGNATURE_##family(READ))
/* Sizes come before any workspace, so one screen serves both of LAPACKE's levels. */
#define DRIVER_SCREENS(name, family, yields, ...)                                                  \
    SCREEN(screen_fortran_##family, family, INTERFACE_FORTRAN, __VA_ARGS__)                        \
    SCREEN(screen_c_##family, family, INTERFACE_LAPACKE, __VA_ARGS__)
SCREENED_FAMILIES(BLAS_SCREENS)
DRIVERS(DRIVER_SCREENS, READ)

#define BOTH(family) [FAMILY_##family] = {screen_c_##family, screen_fortran_##family},

binding_handler *screen_for(struct symbol symbol)
{
    static binding_handler *const screens[FAMILY_COUNT][2] = {SCREENED_FAMILIES(BOTH)
                                                                  DRIVER_FAMILIES(BOTH)};
    const enum family family = routine_table[symbol.routine].family;
    binding_handler *screen =
        screens[family][spelling_table[symbol.spelling].interface == INTERFACE_FORTRAN];
    return screen ? screen : may_gain(family) ? enter : screen_any_size;
}
