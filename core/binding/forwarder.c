#include "binding/forwarder.h"

#include "binding/resolve.h"

/* The words of a writable segment. */
struct table {
    struct object *forwarder;
    void **begin, **end;
};

static bool points_into(struct table table, const struct object *object)
{
    for (void **word = table.begin; word < table.end; word++)
        if (object_holds(object, *word))
            return true;
    return false;
}

static void rebind_routine(struct objects *objects, struct table table, const char *name,
                           void *address)
{
    const struct use use = {table.forwarder, name, .target = address, .is_attached = true};
    void *thunk;
    for (void **word = table.begin; word < table.end; word++)
        if (*word == address && resolve(objects, &use, &thunk))
            object_write(table.forwarder, (void *)word, (void *)&thunk, sizeof thunk);
}

static void rebind_back_end(struct objects *objects, struct table table,
                            const struct object *back_end)
{
    for (uint32_t i = 0, count = object_symbol_count(back_end); i < count; i++) {
        const char *name = back_end->strings + back_end->symbols[i].st_name;
        void *address = is_displacing_name(name) || is_timed_name(name)
                            ? object_symbol(back_end, name, NULL)
                            : NULL;
        if (address)
            rebind_routine(objects, table, name, address);
    }
}

void forwarder_rebind(struct objects *objects, struct object *forwarder)
{
    for (const ElfW(Phdr) *segment = forwarder->segments;
         segment < forwarder->segments + forwarder->segment_count; segment++) {
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W))
            continue;
        const uintptr_t start = forwarder->base + segment->p_vaddr, word = sizeof(void *);
        const struct table table = {forwarder, (void **)((start + word - 1) & -word),
                                    (void **)((start + segment->p_memsz) & -word)};
        EACH_OBJECT (objects, object)
            if (!is_forwarder(object) && !is_gpublas(object) && points_into(table, object))
                rebind_back_end(objects, table, object);
    }
}
