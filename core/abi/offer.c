#include "abi/offer.h"

#include "abi/entry.h"
#include "binding/resolve.h"
#include "dispatch/dispatch.h"
#include "dispatch/hosts.h"
#include "dispatch/observer.h"
#include "dispatch/runtime.h"
#include "host/forward.h"
#include "lapack/calls.h"
#include "loader/scope.h"

struct host_search {
    const void *code;
    enum routine routine;
    struct host *found;
};

static void find_host(struct objects *objects, void *context)
{
    struct host_search *search = context;
    struct object *caller = objects_at(objects, search->code);
    for (enum naming naming = 0; caller && !search->found && naming < NAMING_COUNT; naming++) {
        const struct symbol_name name =
            routine_symbol(search->routine, spelling_of(naming, INTERFACE_FORTRAN));
        struct object *object =
            scope_find_in_dependencies(objects, caller, &(struct lookup){.name = name.text});
        struct host *host =
            object && !is_gpublas(object) ? library_of(objects, object, naming) : NULL;
        search->found = host && host_has(host, search->routine) ? host : NULL;
    }
}

struct host *gpublas_private_host_of(const void *code, enum routine routine)
{
    struct host_search search = {code, routine, NULL};
    objects_lock_and_visit(find_host, &search);
    return search.found;
}

/* A section such as [dgesv] must hold for the members of a stack too. */
static bool has_settings_of_members(enum routine batch)
{
    const enum routine member = member_routine(batch);
    return runtime_offload(batch) == runtime_offload(member) &&
           runtime_precision(batch) == runtime_precision(member);
}

bool gpublas_private_wants(enum routine routine, int64_t volume)
{
    const bool is_routed = volume >= unrouted_volume(&routine_table[routine]);
    if (!is_batch(routine_table[routine].family))
        return is_routed;
    return (is_routed || (observer_wants_small_calls() && !is_detached)) &&
           has_settings_of_members(routine);
}

bool gpublas_private_is_wanted(const struct call *call)
{
    return gpublas_private_wants(call->routine.id, call_effort(call));
}

static struct frame frame_of(const struct own_loop *loop)
{
    struct frame frame = {0};
    for (int i = 0; i < COUNT_OF(loop->arguments); i++)
        frame.words[i] = (intptr_t)loop->arguments[i];
    return frame;
}

typedef void loop_function(const void *, const void *, const void *, const void *);

static void run_plainly(const struct own_loop *loop)
{
    const void *const *words = loop->arguments;
    ((loop_function *)loop->function)(words[0], words[1], words[2], words[3]);
}

bool gpublas_private_offer(struct call *call, struct host *host, const struct own_loop *loop,
                           void (*prepare)(void *context), void *context)
{
    if (!call_is_valid(call) || host_conventions(host).is_nonstandard) {
        run_plainly(loop);
        return false;
    }
    call->keeps_a = true;
    if (call->row_major && !is_driver(call->routine.family))
        to_column_major(call);
    struct host *named =
        host->naming == NAMING_PLAIN ? hosts_named(member_routine(call->routine.id)) : NULL;
    struct frame frame = frame_of(loop);
    return !dispatch(call, &(struct destination){named ? named : host, loop->function, &frame,
                                                 .prepare = prepare, .context = context});
}

/* The calls inside a BLAS routine have had their route chosen. */
void gpublas_private_run_on_host(const struct own_loop *loop, bool is_of_products)
{
    struct frame frame = frame_of(loop);
    if (is_of_products && runtime_precision(ROUTINE_dgemm) == GPUBLAS_REPRODUCIBLE)
        run_plainly(loop);
    else
        forward_frame(loop->function, &frame, &routine_table[ROUTINE_dgemm]);
}
