/* What the assembler and the compiler must agree on. */
#ifndef GPUBLAS_BINDING_LAYOUT_H
#define GPUBLAS_BINDING_LAYOUT_H

#define BINDING_LIMIT 16384
#define BINDING_BYTES 64
#define THUNK_BYTES 16

#endif
