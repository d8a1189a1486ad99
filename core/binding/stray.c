#include "binding/stray.h"

#include "base/stack.h"
#include "binding/locked_visit.h"
#include "binding/resolve.h"

#include <string.h>

struct stray {
    int index;
    const void *caller;
    uint64_t loads;
    void *answer;
};

struct search {
    struct objects *objects;
    const char *name;
    struct object *object;
    struct reference found; /* its slot is NULL until one is */
};

static void note_if_leading_to_us(const struct reference *reference, void *context)
{
    struct search *search = context;
    if (strcmp(reference->name, search->name) != 0 || reference->is_copy)
        return;
    const void *target = reference_target(search->object, reference);
    const struct object *reached = objects_at(search->objects, target);
    if (reached && is_gpublas(reached) && target == object_symbol(reached, search->name, NULL))
        search->found = *reference;
}

static bool has_such_reference(struct search *search, struct object *object)
{
    search->object = object;
    if (object && !is_gpublas(object))
        object_visit_references(object, note_if_leading_to_us, search);
    return search->found.slot;
}

/* After a tail call the return address is another object's, so the others are searched too. If none
 * has the reference, the caller was given our address. */
static void find_reference(struct search *search, const void *return_address)
{
    const struct objects *objects = search->objects;
    struct object *caller = objects_at(objects, return_address);
    bool is_found = has_such_reference(search, caller);
    for (int i = objects->count - 1; !is_found && i >= 0; i--)
        is_found = has_such_reference(search, &objects->list[i]);
    if (!is_found)
        search->object = caller ? caller : objects->list;
}

static void resolve_stray(struct objects *objects, void *context)
{
    struct stray *stray = context;
    const struct symbol symbol = symbol_at(stray->index);
    const struct symbol_name name = routine_symbol(symbol.routine, symbol.spelling);
    struct search search = {objects, .name = name.text};
    find_reference(&search, stray->caller);
    const struct reference *reference = search.found.slot ? &search.found : NULL;
    const struct use use = {search.object, name.text,
                            reference ? reference_version(search.object, reference) : NULL,
                            .target = reference ? reference_target(search.object, reference)
                                                : (void *)binding_thunk(&bindings[stray->index])};
    if (!resolve(objects, &use, &stray->answer))
        stray->answer = objects->may_call_loader ? resolve_to_own(name.text) : NULL;
    /* Without its lock, the loader may be about to protect the page itself. */
    if (stray->answer && reference &&
        (objects->may_call_loader || !object_is_protected_at(search.object, reference->slot)))
        reference_redirect(search.object, reference, stray->answer);
}

static void resolve_without_lock(void *stray) { objects_visit(resolve_stray, stray); }

/* The call may come from a thread that a constructor is waiting for, so the loader is asked only if
 * nothing else has the routine. */
function *stray_call(struct binding *binding, struct frame *frame)
{
    static _Thread_local struct stray recent[16];
    const struct stray call = {(int)(binding - bindings), frame->caller, objects_load_count(),
                               NULL};
    struct stray *known = &recent[(uintptr_t)call.caller % COUNT_OF(recent)];
    if (known->index == call.index && known->caller == call.caller && known->loads == call.loads)
        return (function *)known->answer;
    struct stray stray = call;
    stack_aside(resolve_without_lock, &stray);
    if (!stray.answer)
        visit_with_loader_lock(resolve_stray, &stray);
    /* With no memory or no binding to spare, this one has to serve as our own. */
    if (!stray.answer || stray.answer == (void *)binding_thunk(binding))
        return binding_settle_and_call(binding, frame);
    *known = stray;
    return (function *)stray.answer;
}
