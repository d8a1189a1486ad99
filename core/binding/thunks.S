/* A thunk for each binding, and the names under which the first are exported. With STAND_IN this is
 * our libblas.so.3, which has only some of those. */
#include "binding/layout.h"

    .text
    .globl binding_thunks
    .hidden binding_thunks
    .balign THUNK_BYTES
binding_thunks:
    .cfi_startproc
    .set thunk_count, 0

    .macro thunks_up_to end
    .rept \end - thunk_count
#if defined(__x86_64__)
    mov $thunk_count * BINDING_BYTES, %r11d
    jmp binding_gate
#else
    mov x17, thunk_count
    lsl x17, x17, 6
    b binding_gate
#endif
    .balign THUNK_BYTES
    .set thunk_count, thunk_count + 1
    .endr
    .endm

    /* The names have no size, so that a program whose own variable has one of them gets no copy of
     * our code, nor a warning. */
    .macro export name, index
    thunks_up_to \index
    .globl \name
    .type \name, %function
\name:
    thunks_up_to (\index + 1)
    .endm

#ifdef STAND_IN
#include "stand_in_exports.inc"
binding_gate:
#if defined(__x86_64__)
    jmp *gpublas_private_gate@GOTPCREL(%rip)
#else
    adrp x16, :got:gpublas_private_gate
    ldr x16, [x16, :got_lo12:gpublas_private_gate]
    br x16
#endif
#else
#include "exports.inc"
    thunks_up_to BINDING_LIMIT
#endif
    .cfi_endproc

    .section .note.GNU-stack, "", %progbits
