/* A call as the machine makes it, whatever its signature. */
#ifndef GPUBLAS_HOST_FRAME_H
#define GPUBLAS_HOST_FRAME_H

#include "op/call.h"
#include "op/spelling.h"

/* A function whose true type is known only where it is called. */
typedef void function(void);

/* zhegvx has 24 arguments, and 3 hidden lengths. */
enum { WORD_LIMIT = 27 };

/* binding/gate.S builds one of these on the stack, ending in the caller's own arguments. So only
 * as many words exist as the caller passed. */
struct frame {
    int64_t result;     /* if it is an integer or a pointer */
    const void *caller; /* the return address */
    /* The bits of the first three floating-point registers: arguments, and then the result. The
     * fourth place keeps the stack aligned. */
    double reals[4];
    int64_t words[WORD_LIMIT]; /* the other arguments, in order */
};

_Static_assert(sizeof(void *) == 8 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "a narrow value is the low half of a word, and has the same address");

/* Departures from the conventions of gfortran with 32-bit integers. */
struct conventions {
    bool wide_integers;
    bool complex_by_argument; /* complex results go to a hidden first argument, as Intel's do */
    bool float_as_double;     /* as f2c's results are */
    bool is_nonstandard;      /* an element has another size, as under -fdefault-real-8 */
};

/* How one symbol of one library takes its arguments, and gives its result. */
struct calling {
    enum interface interface;
    bool wide_integers;
    enum {
        RETURNS_VALUE,
        RETURNS_FLOAT_AS_DOUBLE,
        RETURNS_BY_FIRST_ARGUMENT,
        RETURNS_BY_LAST_ARGUMENT
    } returns;
};

struct calling calling_of(struct symbol symbol, struct conventions conventions);

/* CBLAS's enumerations count up from these values, through these letters. */
#define CBLAS_LAYOUT 101, "RC"
#define CBLAS_TRANS 111, "NTCR"
#define CBLAS_UPLO 121, "UL"
#define CBLAS_DIAG 131, "NU"
#define CBLAS_SIDE 141, "LR"

/* Whether a layout comes before the routine's signature. */
static inline bool takes_layout(enum family family, enum interface interface)
{
    return family == FAMILY_OMATCOPY || is_lapacke(interface) ||
           (interface == INTERFACE_CBLAS && family >= FAMILY_GEMV);
}

/* AArch64 has a register for each part of a complex float, where x86-64 packs both into the first.
 * This turns the registers' form into that in memory. */
void frame_pack_complex_float(struct frame *frame);

/* Moves a result between `reals` or `result`, and its own type. */
union result frame_result(struct frame *frame, enum result_kind kind, struct calling calling);
void frame_set_result(struct frame *frame, enum result_kind kind, struct calling calling,
                      union result value);

#endif
