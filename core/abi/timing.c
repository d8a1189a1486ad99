/* The entry of the routines that are only timed. */
#include "base/caller_state.h"
#include "binding/binding.h"
#include "dispatch/observer.h"
#include "dispatch/policy.h"
#include "dispatch/runtime.h"
#include "host/forward.h"

#include <string.h>

/* Below this order, recording a call would add noticeably to its time. */
enum { SMALL_ORDER = 64 };

struct timing {
    struct record record;
    double start;
    bool has_begun;
};

/* Copies the caller's arguments, and adds Fortran's hidden lengths, which C callers leave out.
 * Returns how many words come before Fortran's `info`, or -1 for a workspace query. The low half of
 * an integer serves for both widths. */
static int read_call(struct timed_symbol symbol, const struct frame *frame,
                     int64_t copy[LONG_WORD_LIMIT], struct record *record)
{
    const enum interface interface = spelling_table[symbol.spelling].interface;
    const bool is_fortran = interface == INTERFACE_FORTRAN;
    /* They may go on past the frame's own array. */
    const int64_t *words = (const int64_t *)((const char *)frame + offsetof(struct frame, words));
    int count = !is_fortran; /* the layout */
    for (const char *kind = symbol.routine->arguments; *kind; kind++) {
        if ((*kind == 'x' && !is_fortran) ||
            ((*kind == 'w' || *kind == 'l') && interface == INTERFACE_LAPACKE))
            continue;
        const int64_t word = words[count++];
        if (!strchr("mnkl", *kind))
            continue;
        const int32_t value = is_fortran ? *(const int32_t *)word : (int32_t)word;
        if (*kind != 'l')
            *(*kind == 'm' ? &record->m : *kind == 'n' ? &record->n : &record->k) = value;
        else if (value == -1)
            return -1;
    }
    for (int i = 0; i < LONG_WORD_LIMIT; i++)
        copy[i] = i < count + is_fortran ? words[i] : 1;
    return count;
}

/* Reading the settings starts the observer. */
static void begin(void *context)
{
    struct timing *timing = context;
    runtime_settings();
    timing->has_begun = observer_is_active();
    if (timing->has_begun)
        timing->start = observer_begin();
}

static void end(void *context)
{
    struct timing *timing = context;
    timing->record.amounts.seconds = seconds_now() - timing->start;
    observer_record(&timing->record);
}

/* Has the gate pass on the binding's calls, unless `count` is an outdated unsettle_count. */
static function *stop_timing(struct binding *binding, unsigned count)
{
    binding->direct = binding->target;
    if (count != unsettle_count)
        binding->direct = NULL;
    return binding->target;
}

function *binding_time(struct binding *binding, struct frame *frame)
{
    const unsigned unsettled = unsettle_count;
    if (is_detached)
        return stop_timing(binding, unsettled);
    forward_note_call(frame);
    struct timing timing = {.record =
                                observer_on_host(binding->timed.routine->name, REASON_ONLY_TIMED)};
    int64_t copy[LONG_WORD_LIMIT];
    const int count = read_call(binding->timed, frame, copy, &timing.record);
    if (count < 0 || forward_nesting() != NESTING_NONE)
        return binding->target;
    if (observer_is_active() && !observer_wants_small_calls() &&
        larger(timing.record.m, timing.record.n) < SMALL_ORDER)
        return binding->target;
    stack_aside(begin, &timing);
    if (!timing.has_begun)
        return stop_timing(binding, unsettled);

    frame->result = forward_long(binding->target, copy, frame->reals);
    const bool is_fortran = spelling_table[binding->timed.spelling].interface == INTERFACE_FORTRAN;
    const int32_t info = is_fortran ? *(const int32_t *)copy[count] : (int32_t)frame->result;
    if (info >= 0)
        stack_aside(end, &timing);
    return NULL;
}
