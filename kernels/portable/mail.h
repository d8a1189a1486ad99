/* Small messages between the blocks of a kernel that has steps. A letter that is posted in one step
 * may be read in a later one, with MAIL_BARRIER between the steps.
 *
 * In a cooperative launch on CUDA that barrier waits for no other block. Each word of a letter
 * bears a stamp, and its reader looks until it sees the one it expects: one trip through L2, where
 * the grid's barrier and a read take three. So there a letter orders no other memory, and its box
 * may be reused only once each reader has answered. */
#ifndef GPUBLAS_KERNELS_MAIL_H
#define GPUBLAS_KERNELS_MAIL_H

#include "element.h"
#include "shape.h"
#include "steps.h"

/* Holds one real or int. A word has 32 bits of that below its stamp, and is never seen in part. */
#define LETTER_WORDS (REAL_BITS / 32)

struct __attribute__((aligned(LETTER_BYTES(sizeof(real))))) letter {
    unsigned long words[LETTER_WORDS];
};

/* It is late in every step. */
FUNCTION struct letter blank_letter(void)
{
    const struct letter blank = {{0}};
    return blank;
}

#ifdef __CUDACC__

#define MAIL_BARRIER(shape) GLOBAL_BARRIER()
#define KEEPS_WAITING(is_late) (is_late)

FUNCTION void drop(GLOBAL struct letter *box, struct letter letter)
{
#if LETTER_WORDS == 2
    asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(box), "l"(letter.words[0]),
                 "l"(letter.words[1]));
#else
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(box), "l"(letter.words[0]));
#endif
}

FUNCTION struct letter peek(GLOBAL const struct letter *box)
{
    struct letter letter;
#if LETTER_WORDS == 2
    asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
                 : "=l"(letter.words[0]), "=l"(letter.words[1])
                 : "l"(box));
#else
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(letter.words[0]) : "l"(box));
#endif
    return letter;
}

/* A peek in the step that posts the letter, whose latency may hide behind other work. */
FUNCTION struct letter glance(GLOBAL const struct letter *box) { return peek(box); }

/* Takes the stamps of earlier launches out of all `count` boxes. Every thread calls it, first. */
FUNCTION void empty_boxes(GLOBAL struct letter *boxes, long count, struct shape shape)
{
    if (!IS_COOPERATIVE(shape))
        return;
    for (long i = BLOCK_INDEX * blockDim.x + THREAD_INDEX; i < count; i += gridDim.x * blockDim.x)
        drop(boxes + i, {});
    STEP_BARRIER(shape);
}

#else

#define MAIL_BARRIER(shape) STEP_BARRIER(shape)
#ifndef KEEPS_WAITING
#define KEEPS_WAITING(is_late) ((void)(is_late), false)
#endif

FUNCTION void drop(GLOBAL struct letter *box, struct letter letter) { *box = letter; }

FUNCTION struct letter peek(GLOBAL const struct letter *box) { return *box; }

FUNCTION struct letter glance(GLOBAL const struct letter *box)
{
    (void)box;
    return blank_letter();
}

FUNCTION void empty_boxes(GLOBAL struct letter *boxes, long count, struct shape shape)
{
    (void)boxes, (void)count, (void)shape;
}

#endif

/* `step` is not negative. */
FUNCTION void post_bits(GLOBAL struct letter *box, unsigned long bits, int step)
{
    struct letter letter;
#pragma unroll
    for (int i = 0; i < LETTER_WORDS; i++)
        letter.words[i] = (unsigned long)(step + 1) << 32 | (unsigned)(bits >> 32 * i);
    drop(box, letter);
}

/* Whether it is yet to be the one that was posted in `step`. To overlap the latencies of several,
 * peek at them all in one loop, which goes on while KEEPS_WAITING(any is late). */
FUNCTION bool is_late(struct letter letter, int step)
{
    return ((int)(letter.words[0] >> 32) != step + 1) |
           ((int)(letter.words[LETTER_WORDS - 1] >> 32) != step + 1);
}

FUNCTION struct letter await(GLOBAL const struct letter *box, int step)
{
    struct letter letter;
    do
        letter = peek(box);
    while (KEEPS_WAITING(is_late(letter, step)));
    return letter;
}

FUNCTION void post_int(GLOBAL struct letter *box, int x, int step)
{
    post_bits(box, (unsigned)x, step);
}

/* Any second word holds 0. Left unread, its register would be reused, and so would wait for a
 * glance. */
FUNCTION int int_in(struct letter letter)
{
    return (int)letter.words[0] | (int)letter.words[LETTER_WORDS - 1];
}

FUNCTION unsigned long bits_in(struct letter letter)
{
    const unsigned long high = LETTER_WORDS > 1 ? letter.words[LETTER_WORDS - 1] << 32 : 0;
    return high | (unsigned)letter.words[0];
}

#if REAL_BITS == 64

FUNCTION void post_real(GLOBAL struct letter *box, real x, int step)
{
    post_bits(box, BITS_OF_F64(x), step);
}

FUNCTION real real_in(struct letter letter) { return F64_OF_BITS(bits_in(letter)); }

#else

FUNCTION void post_real(GLOBAL struct letter *box, real x, int step)
{
    post_bits(box, BITS_OF_F32(x), step);
}

FUNCTION real real_in(struct letter letter) { return F32_OF_BITS(bits_in(letter)); }

#endif

#endif
