/* Small messages between the blocks of a kernel that has steps. A message that is sent in one step
 * may be read in a later one, with MESSAGE_BARRIER between the steps.
 *
 * In a cooperative launch on CUDA that barrier waits for no other block. Each word of a message
 * bears a tag, and its reader looks until it sees the one it expects: one trip through L2, where
 * the grid's barrier and a read take three. So there a message orders no other memory, and its slot
 * may be reused only once each reader has answered. */
#ifndef GPUBLAS_KERNELS_MESSAGES_H
#define GPUBLAS_KERNELS_MESSAGES_H

#include "element.h"
#include "shape.h"
#include "steps.h"

/* Holds one real or int. A word has 32 bits of that below its tag, and is never seen in part. */
#define MESSAGE_WORDS (REAL_BITS / 32)

struct __attribute__((aligned(MESSAGE_BYTES(sizeof(real))))) message {
    unsigned long words[MESSAGE_WORDS];
};

/* It is pending in every step. */
FUNCTION struct message no_message(void)
{
    const struct message blank = {{0}};
    return blank;
}

#ifdef __CUDACC__

#define MESSAGE_BARRIER(shape) GLOBAL_BARRIER()
#define KEEPS_WAITING(is_pending) (is_pending)

FUNCTION void store_message(GLOBAL struct message *slot, struct message message)
{
#if MESSAGE_WORDS == 2
    asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(slot), "l"(message.words[0]),
                 "l"(message.words[1]));
#else
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(slot), "l"(message.words[0]));
#endif
}

FUNCTION struct message poll(GLOBAL const struct message *slot)
{
    struct message message;
#if MESSAGE_WORDS == 2
    asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
                 : "=l"(message.words[0]), "=l"(message.words[1])
                 : "l"(slot));
#else
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(message.words[0]) : "l"(slot));
#endif
    return message;
}

/* A poll in the step that sends the message, whose latency may hide behind other work. */
FUNCTION struct message poll_early(GLOBAL const struct message *slot) { return poll(slot); }

/* Takes the tags of earlier launches out of all `count` slots. Every thread calls it, first. */
FUNCTION void clear_slots(GLOBAL struct message *slots, long count, struct shape shape)
{
    if (!IS_COOPERATIVE(shape))
        return;
    for (long i = BLOCK_INDEX * blockDim.x + THREAD_INDEX; i < count; i += gridDim.x * blockDim.x)
        store_message(slots + i, {});
    STEP_BARRIER(shape);
}

#else

#define MESSAGE_BARRIER(shape) STEP_BARRIER(shape)
#ifndef KEEPS_WAITING
#define KEEPS_WAITING(is_pending) ((void)(is_pending), false)
#endif

FUNCTION void store_message(GLOBAL struct message *slot, struct message message)
{
    *slot = message;
}

FUNCTION struct message poll(GLOBAL const struct message *slot) { return *slot; }

FUNCTION struct message poll_early(GLOBAL const struct message *slot)
{
    (void)slot;
    return no_message();
}

FUNCTION void clear_slots(GLOBAL struct message *slots, long count, struct shape shape)
{
    (void)slots, (void)count, (void)shape;
}

#endif

/* `step` is not negative. */
FUNCTION void send_bits(GLOBAL struct message *slot, unsigned long bits, int step)
{
    struct message message;
#pragma unroll
    for (int i = 0; i < MESSAGE_WORDS; i++)
        message.words[i] = (unsigned long)(step + 1) << 32 | (unsigned)(bits >> 32 * i);
    store_message(slot, message);
}

/* Whether it is yet to be the one that was sent in `step`. To overlap the latencies of several,
 * poll them all in one loop, which goes on while KEEPS_WAITING(any is pending). */
FUNCTION bool is_pending(struct message message, int step)
{
    return ((int)(message.words[0] >> 32) != step + 1) |
           ((int)(message.words[MESSAGE_WORDS - 1] >> 32) != step + 1);
}

FUNCTION struct message receive(GLOBAL const struct message *slot, int step)
{
    struct message message;
    do
        message = poll(slot);
    while (KEEPS_WAITING(is_pending(message, step)));
    return message;
}

FUNCTION void send_int(GLOBAL struct message *slot, int x, int step)
{
    send_bits(slot, (unsigned)x, step);
}

/* Any second word holds 0. Left unread, its register would be reused, and so would wait for an
 * early poll. */
FUNCTION int int_in(struct message message)
{
    return (int)message.words[0] | (int)message.words[MESSAGE_WORDS - 1];
}

FUNCTION unsigned long bits_in(struct message message)
{
    const unsigned long high = MESSAGE_WORDS > 1 ? message.words[MESSAGE_WORDS - 1] << 32 : 0;
    return high | (unsigned)message.words[0];
}

#if REAL_BITS == 64

FUNCTION void send_real(GLOBAL struct message *slot, real x, int step)
{
    send_bits(slot, BITS_OF_F64(x), step);
}

FUNCTION real real_in(struct message message) { return F64_OF_BITS(bits_in(message)); }

#else

FUNCTION void send_real(GLOBAL struct message *slot, real x, int step)
{
    send_bits(slot, BITS_OF_F32(x), step);
}

FUNCTION real real_in(struct message message) { return F32_OF_BITS(bits_in(message)); }

#endif

#define PARTS (1 + IS_COMPLEX)

struct element_message {
    struct message parts[PARTS];
};

FUNCTION void send_element(GLOBAL struct element_message *slot, element x, int step)
{
#pragma unroll
    for (int i = 0; i < PARTS; i++)
        send_real(slot->parts + i, i == 0 ? real_part(x) : imaginary_part(x), step);
}

FUNCTION element receive_element(GLOBAL const struct element_message *slot, int step)
{
    struct element_message seen;
    do
#pragma unroll
        for (int i = 0; i < PARTS; i++)
            seen.parts[i] = poll(slot->parts + i);
    while (
        KEEPS_WAITING(is_pending(seen.parts[0], step) | is_pending(seen.parts[PARTS - 1], step)));
    return make_element(real_in(seen.parts[0]), real_in(seen.parts[PARTS - 1]));
}

#endif
