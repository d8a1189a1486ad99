/* Reads a caller's arguments from its frame, in any spelling. Inline, so that a reader that knows
 * the family and the interface is only a few loads. */
#ifndef GPUBLAS_ABI_ARGUMENTS_H
#define GPUBLAS_ABI_ARGUMENTS_H

#include "host/frame.h"
#include "op/signatures.h"

#include <string.h>

struct reader {
    struct frame *frame;
    struct calling calling;
    enum gpublas_type type;
    int words, reals, flags; /* read so far */
    uint32_t arrays;         /* a bit for each of those words that is an array */
};

ALWAYS_INLINE void *read_address(struct reader *reader)
{
    return (void *)reader->frame->words[reader->words++];
}

ALWAYS_INLINE void *read_array(struct reader *reader)
{
    reader->arrays |= 1U << reader->words;
    return read_address(reader);
}

/* Any other value gives no flag. */
ALWAYS_INLINE char letter_of(int value, int first, const char *letters)
{
    const size_t index = (unsigned)value - (unsigned)first;
    return (char)(index < strlen(letters) ? letters[index] : 0);
}

ALWAYS_INLINE char read_flag(struct reader *reader, int first, const char *letters)
{
    const int64_t word = reader->frame->words[reader->words++];
    reader->flags++;
    if (reader->calling.interface == INTERFACE_CBLAS)
        return letter_of((int)word, first, letters);
    return flag_of(
        (char)(reader->calling.interface == INTERFACE_FORTRAN ? *(const char *)word : word));
}

ALWAYS_INLINE int64_t read_integer(struct reader *reader)
{
    const int64_t word = reader->frame->words[reader->words++];
    if (reader->calling.interface == INTERFACE_FORTRAN)
        return integer_at((const void *)word, 0, reader->calling.wide_integers);
    return reader->calling.wide_integers ? word : (int32_t)word;
}

ALWAYS_INLINE const void *read_scalar(struct reader *reader, enum gpublas_type type)
{
    const enum interface interface = reader->calling.interface;
    if (interface == INTERFACE_FORTRAN ||
        (interface == INTERFACE_CBLAS && gpublas_type_is_complex(type)))
        return read_address(reader);
    if (interface == INTERFACE_MKL && type == GPUBLAS_C32)
        frame_pack_complex_float(reader->frame);
    return &reader->frame->reals[reader->reals++];
}

ALWAYS_INLINE void read_layout(struct reader *reader, struct call *call)
{
    if (takes_layout(call->routine.family, reader->calling.interface)) {
        const char layout = (char)(is_lapacke(reader->calling.interface)
                                       ? letter_of((int)read_integer(reader), CBLAS_LAYOUT)
                                       : read_flag(reader, CBLAS_LAYOUT));
        call->row_major = layout == 'R';
        call->bad_layout = layout != 'R' && layout != 'C';
    }
}

/* SIGNATURE_GEMM(READ) reads gemm's arguments from `reader` into `call`. */
#define READ_SIDE read_flag(reader, CBLAS_SIDE)
#define READ_UPLO read_flag(reader, CBLAS_UPLO)
#define READ_TRANS read_flag(reader, CBLAS_TRANS)
#define READ_DIAG read_flag(reader, CBLAS_DIAG)
#define READ_INTEGER read_integer(reader)
#define READ_SCALAR read_scalar(reader, reader->type)
#define READ_REAL read_scalar(reader, real_type_of(reader->type))
#define READ_ARRAY read_array(reader)
#define READ_NORM read_flag(reader, 0, "")
#define READ_JOB READ_NORM
#define READ_INDEX (call->range == 'I' ? READ_INTEGER : (read_address(reader), 0))
#define READ_INPUT READ_ARRAY
#define READ_OUTPUT READ_ARRAY
#define READ_UPDATED READ_ARRAY
#define READ_RESULT READ_ARRAY
#define READ_COUNT READ_ARRAY
#define READ_SUPERB (reader->calling.interface == INTERFACE_LAPACKE ? READ_ARRAY : NULL)
#define READ_WORK (reader->calling.interface == INTERFACE_LAPACKE ? NULL : READ_ARRAY)
#define READ_LWORK (reader->calling.interface == INTERFACE_LAPACKE ? 0 : READ_INTEGER)
#define READ_RWORK (gpublas_type_is_complex(reader->type) ? READ_WORK : NULL)
#define READ_LRWORK (gpublas_type_is_complex(reader->type) ? READ_LWORK : 0)
#define READ(kind, field) call->field = READ_##kind;

/* Fills a frame of zeros with the arguments that have been read, to pass on. It gets Fortran's
 * hidden lengths too, which C callers leave out. */
static inline void copy_as_read(const struct reader *reader, struct frame *frame)
{
    memcpy(frame->reals, reader->frame->reals, 3 * sizeof *frame->reals);
    memcpy(frame->words, reader->frame->words, reader->words * sizeof *frame->words);
    for (int i = 0; reader->calling.interface == INTERFACE_FORTRAN && i < reader->flags; i++)
        frame->words[reader->words + i] = 1;
}

#endif
