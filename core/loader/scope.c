#include "loader/scope.h"

#include "base/text.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* ---- Which object a needed name stands for */

static bool answers_to(const struct object *object, const char *name)
{
    if (strchr(name, '/'))
        return name[0] == '/' ? strcmp(name, object->path) == 0
                              : strcmp(basename(name), basename(object->path)) == 0;
    return strcmp(name, basename(object->path)) == 0 ||
           (object->soname && strcmp(name, object->soname) == 0);
}

/* The name that caused an object to be loaded is always found. */
static struct object *object_named(const struct objects *objects, const char *name)
{
    EACH_OBJECT (objects, object)
        if (answers_to(object, name))
            return object;
    return NULL;
}

/* Further names may be links to the same file, as conda's libcblas.so.3 and liblapack.so.3 are. */
static struct object *object_linked_as(const struct objects *objects, const char *name)
{
    EACH_OBJECT (objects, object) {
        char path[PATH_MAX];
        struct stat own, link;
        const int directory = (int)(basename(object->path) - object->path);
        if (directory > 0 &&
            text_format(path, sizeof path, "%.*s%s", directory, object->path, name) &&
            stat(path, &link) == 0 && stat(object->path, &own) == 0 && link.st_dev == own.st_dev &&
            link.st_ino == own.st_ino)
            return object;
    }
    return NULL;
}

bool scope_links(const struct objects *objects, const struct object *object,
                 const struct object *library)
{
    const char *needed;
    for (int i = 0; (needed = object_needed(object, i)); i++)
        if (answers_to(library, needed) && object_named(objects, needed) == library)
            return true;
    return false;
}

/* ---- The global scope */

/* Preloaded objects lie between the program and what it needs. */
bool scope_is_loaded_with_program(const struct objects *objects, const struct object *object)
{
    static ptrdiff_t last; /* found once, in a visit */
    const char *needed;
    for (ptrdiff_t i = 0, is_known = last > 0; !is_known && i <= last; i++)
        for (int j = 0; (needed = object_needed(&objects->list[i], j)); j++) {
            const struct object *library = object_named(objects, needed);
            last = library ? larger(last, library - objects->list) : last;
        }
    return object - objects->list <= last;
}

static struct object *find_opened_as_global(struct objects *objects, const struct lookup *lookup)
{
    const bool must_pass_hidden =
        lookup->hidden && scope_is_loaded_with_program(objects, lookup->hidden);
    void *handle = must_pass_hidden ? RTLD_NEXT : dlopen(NULL, RTLD_LAZY);
    struct object *found = objects_at(objects, dlsym(handle, lookup->name));
    return found && found != lookup->hidden && !scope_is_loaded_with_program(objects, found) &&
                   object_symbol(found, lookup->name, lookup->version)
               ? found
               : NULL;
}

static bool is_wanted(const struct object *object, const struct lookup *lookup)
{
    return object != lookup->hidden && object_symbol(object, lookup->name, lookup->version);
}

struct object *scope_find_global(struct objects *objects, const struct lookup *lookup)
{
    EACH_OBJECT (objects, object) {
        if (!scope_is_loaded_with_program(objects, object))
            return objects->may_call_loader ? find_opened_as_global(objects, lookup) : NULL;
        if ((!lookup->after || object > lookup->after) && is_wanted(object, lookup))
            return object;
    }
    return NULL;
}

/* ---- Local scopes */

static bool is_listed(struct object *const *list, const struct object *object)
{
    while (*list && *list != object)
        list++;
    return *list;
}

/* The list starts with the object itself, and ends with NULL. */
static struct object *const *dependencies_of(const struct objects *objects, struct object *object)
{
    static struct object *const none[] = {NULL};
    if (object->dependencies)
        return object->dependencies;
    struct object **list = calloc(objects->count + 1, sizeof(struct object *));
    if (!list)
        return none;
    list[0] = object;
    const char *needed;
    for (int i = 0, count = 1; i < count; i++)
        for (int j = 0; (needed = object_needed(list[i], j)); j++) {
            struct object *library = object_named(objects, needed);
            library = library ? library : object_linked_as(objects, needed);
            if (library && !is_listed(list, library))
                list[count++] = library;
        }
    return object->dependencies = list;
}

bool scope_depends_on(struct objects *objects, struct object *object, const struct object *library)
{
    return is_listed(dependencies_of(objects, object), library);
}

struct object *scope_find_in_dependencies(struct objects *objects, struct object *object,
                                          const struct lookup *lookup)
{
    bool has_started = !lookup->after;
    for (struct object *const *library = dependencies_of(objects, object); *library; library++) {
        if (has_started && is_wanted(*library, lookup))
            return *library;
        has_started |= *library == lookup->after;
    }
    return NULL;
}

struct object *scope_root(struct objects *objects, struct object *object)
{
    if (!object->root) {
        struct object *user = objects->list;
        while (user < object && !scope_links(objects, user, object))
            user++;
        object->root = user < object ? scope_root(objects, user) : object;
    }
    return object->root;
}

struct object *scope_find_local(struct objects *objects, struct object *object,
                                const struct lookup *lookup)
{
    return scope_is_loaded_with_program(objects, object)
               ? NULL
               : scope_find_in_dependencies(objects, scope_root(objects, object), lookup);
}
