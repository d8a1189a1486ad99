/* A binding's first call settles its host, and how much of each later call we need to see. The
 * settings are read no sooner, since a program may set its own environment. */
#include "abi/entry.h"
#include "base/caller_state.h"
#include "binding/late.h"
#include "binding/rebind.h"
#include "device/pointers.h"
#include "dispatch/hosts.h"
#include "dispatch/observer.h"
#include "host/forward.h"
#include "host/library.h"

/* The host's entry, under any name, that takes this binding's calls as they come; else NULL. */
static function *compatible_entry(struct host *host, const struct binding *binding)
{
    const struct symbol symbol = binding->symbol;
    const struct calling wanted = calling_of(symbol, conventions_of_callers(binding));
    const bool is_special = is_lapacke(wanted.interface) ||
                            (symbol.spelling >= SPELLING_SUB && symbol.spelling < SPELLING_BARE);
    struct symbol own = symbol;
    if (!host->entries[own.spelling][own.routine] && !is_special)
        own.spelling = spelling_of(host->naming, wanted.interface);
    const struct calling offered = calling_of(own, host_conventions(host));
    return offered.wide_integers == wanted.wide_integers && offered.returns == wanted.returns
               ? host->entries[own.spelling][own.routine]
               : NULL;
}

/* For a program that links gpublas an empty omatcopy is legal, though OpenBLAS reports it. */
static bool is_judged_by_us(const struct binding *binding)
{
    return binding->is_ours && routine_table[binding->symbol.routine].family == FAMILY_OMATCOPY;
}

/* A named host serves in place of any library that could have been named. */
static struct host *host_for(const struct binding *binding)
{
    const enum naming naming = spelling_table[binding->symbol.spelling].naming;
    if (!binding->library)
        return hosts_own(naming, binding->symbol.routine);
    struct host *named = naming == NAMING_PLAIN ? hosts_named(binding->symbol.routine) : NULL;
    if (!named)
        return binding->library;
    const struct conventions conventions = conventions_of_callers(binding);
    return conventions.wide_integers || conventions.is_nonstandard ? binding->library : named;
}

/* The function that the reference would have reached, whatever host.blas says. */
static function *displaced_function(struct binding *binding, struct frame *frame)
{
    (void)frame;
    return binding->library->entries[binding->symbol.spelling][binding->symbol.routine];
}

static void settle_as_detached(struct binding *binding)
{
    binding->handler = displaced_function;
    binding->direct = displaced_function(binding, NULL);
}

static void settle_with_host(struct binding *binding)
{
    /* This reads the settings, which start the observer. */
    const int64_t unrouted = unrouted_volume(&routine_table[binding->symbol.routine]);
    const int64_t small_volume = observer_wants_small_calls() && !is_detached ? 0 : unrouted;
    struct host *host = host_for(binding);
    hosts_announce(host, binding->symbol.routine);
    binding->host = host;
    binding->is_ours = !binding->library && !stand_in_is_loaded();
    if (host && host != binding->library && !is_judged_by_us(binding) &&
        !host_is_faulty_at(host, binding->symbol.routine))
        binding->target = compatible_entry(host, binding);
    binding->small_volume = small_volume;
    const enum family family = routine_table[binding->symbol.routine].family;
    const bool is_screened = binding->target && small_volume > 0;
    binding->handler = is_screened ? screen_for(binding->symbol) : enter;
    if (small_volume == INT64_MAX && !may_gain(family))
        binding->direct = binding->target;
    /* A short copy takes less time than a screen does. */
    if (is_screened && family == FAMILY_COPY)
        binding->length_form =
            spelling_table[binding->symbol.spelling].interface == INTERFACE_FORTRAN
                ? LENGTH_BY_ADDRESS
                : LENGTH_BY_VALUE;
    /* This comes last, since another thread may be loading the driver. */
    if (program_has_gpu_driver)
        binding_end_shortcuts(binding);
}

static void settle(void *context)
{
    struct binding *binding = context;
    unsigned count;
    do {
        count = unsettle_count;
        binding_end_shortcuts(binding);
        if (is_detached && binding->library)
            settle_as_detached(binding);
        else
            settle_with_host(binding);
    } while (count != unsettle_count);
}

function *binding_settle_and_call(struct binding *binding, struct frame *frame)
{
    /* This may be a probe's inner call, which must not cause another probe. */
    if (binding->target && forward_nesting() == NESTING_IN_BLAS)
        return binding->target;
    binding_handler *handler;
    do
        stack_aside(settle, binding);
    while (!(handler = binding->handler));
    function *direct = binding->direct;
    return direct ? direct : handler(binding, frame);
}

/* Threads may make their first calls together. Only one writes, and the others then read. */
static void set_once(unsigned *field, unsigned value)
{
    if (value != 0)
        atomic_compare_exchange_strong((atomic_uint *)field, &(unsigned){0}, value);
}

function *binding_first_call(struct binding *binding, struct frame *frame)
{
    if (binding >= bindings + SYMBOL_COUNT)
        return binding_settle_and_call(binding, frame);
    const struct symbol symbol = symbol_at((int)(binding - bindings));
    set_once(&binding->symbol.routine, symbol.routine);
    set_once(&binding->symbol.spelling, symbol.spelling);
    if (!rebind_is_watching())
        return binding_settle_and_call(binding, frame);
    binding->handler = resolve_missed_call;
    return resolve_missed_call(binding, frame);
}
