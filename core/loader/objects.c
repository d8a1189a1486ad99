#include "loader/objects.h"

#include "base/exit.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

/* It comes after the loader's lock, and before glibc's lock on its list of objects. That one would
 * stay held in a child, so a fork waits for this one. */
static pthread_mutex_t visit_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static void begin_visit(void) { pthread_mutex_lock(&visit_lock); }

static void end_visit(void) { pthread_mutex_unlock(&visit_lock); }

static void reset_in_child(void)
{
    visit_lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(begin_visit, end_visit, reset_in_child);
}

static int add_object(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct objects *objects = context;
    if (objects->list)
        objects->list[objects->count] = object_from(info);
    objects->count++;
    objects->loads = info->dlpi_adds;
    objects->unloads = info->dlpi_subs;
    return 0;
}

static void list_and_visit(objects_visitor *visit, void *context, bool may_call_loader)
{
    struct objects counted = {0};
    dl_iterate_phdr(add_object, &counted);
    struct objects objects = {calloc(counted.count, sizeof *objects.list),
                              .may_call_loader = may_call_loader};
    if (!objects.list)
        return;
    dl_iterate_phdr(add_object, &objects);
    visit(&objects, context);
    EACH_OBJECT (&objects, object)
        free(object->dependencies);
    free(objects.list);
}

struct visit {
    objects_visitor *visit;
    void *context;
};

/* glibc holds its lock on the list, which is recursive, while this runs. */
static int visit_inside_iteration(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)info, (void)size;
    const struct visit *visit = context;
    list_and_visit(visit->visit, visit->context, false);
    return true;
}

void objects_visit(objects_visitor *visit, void *context)
{
    begin_visit();
    dl_iterate_phdr(visit_inside_iteration, &(struct visit){visit, context});
    end_visit();
}

void objects_visit_locked(objects_visitor *visit, void *context)
{
    begin_visit();
    list_and_visit(visit, context, true);
    end_visit();
}

static int copy_load_count(struct dl_phdr_info *info, size_t size, void *count)
{
    (void)size;
    *(uint64_t *)count = info->dlpi_adds;
    return true;
}

uint64_t objects_load_count(void)
{
    uint64_t count = 0;
    begin_visit();
    dl_iterate_phdr(copy_load_count, &count);
    end_visit();
    return count;
}

struct object *objects_at(const struct objects *objects, const void *address)
{
    EACH_OBJECT (objects, object)
        if (object_holds(object, address))
            return object;
    return NULL;
}

struct object *objects_defining(const struct objects *objects, const char *name)
{
    EACH_OBJECT (objects, object)
        if (object_defines(object, name))
            return object;
    return NULL;
}

/* During exit nothing is unloaded, and dlopen would construct a destroyed library again. */
void object_keep_loaded(const char *path)
{
    if (!path[0] || !exit_postpone())
        return;
    if (!dlopen(path, RTLD_LAZY | RTLD_NOLOAD))
        dlerror();
    exit_resume();
}
