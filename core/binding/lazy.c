#include "binding/lazy.h"

#include "binding/locked_visit.h"
#include "binding/resolve.h"

static _Atomic int64_t global_opens;

void lazy_expect_global(void) { global_opens++; }

struct search {
    void **slot;
    struct objects *objects;
    struct object *user;
    void *answer;
};

static void resolve_if_wanted(const struct reference *reference, void *context)
{
    struct search *search = context;
    if (reference->slot != search->slot)
        return;
    const struct use use = {search->user, reference->name,
                            reference_version(search->user, reference), .order = ORDER_GLOBAL_FIRST,
                            .is_attached = resolve_is_attached()};
    void *address = NULL;
    resolve(search->objects, &use, &address);
    search->answer = address ? address : search->answer;
}

static void resolve_again(struct objects *objects, void *context)
{
    struct search *search = context;
    search->objects = objects;
    search->user = objects_at(objects, search->slot);
    object_visit_references(search->user, resolve_if_wanted, search);
}

/* The loader writes a lazy slot in the same way. */
static function *first_call(struct binding *binding, struct frame *frame)
{
    (void)frame;
    struct search search = {binding->lazy.slot, .answer = (void *)binding->target};
    if (binding->lazy.global_opens != global_opens)
        visit_with_loader_lock(resolve_again, &search);
    __atomic_store_n(search.slot, search.answer, __ATOMIC_RELEASE);
    return (function *)search.answer;
}

void *lazy_thunk(void **slot, void *address)
{
    struct binding *binding = binding_new(first_call, (function *)address);
    if (!binding)
        return address;
    binding->lazy.slot = slot;
    binding->lazy.global_opens = global_opens;
    return (void *)binding_thunk(binding);
}

void lazy_drop_unloaded(const struct objects *objects, const struct object *first_new)
{
    EACH_MADE_BINDING (binding) {
        if (binding->handler != first_call)
            continue;
        const struct object *user = objects_at(objects, binding->lazy.slot);
        if (!user ||
            (user >= first_new && !(object_is_writable_at(user, binding->lazy.slot) &&
                                    *binding->lazy.slot == (void *)binding_thunk(binding))))
            *binding = (struct binding){.is_used = false};
    }
}
