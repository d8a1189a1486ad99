#include "binding/binding.h"

#include "device/pointers.h"
#include "loader/scope.h"

#include <stdlib.h>
#include <string.h>

/* In thunks.S. */
extern const char binding_thunks[BINDING_LIMIT][THUNK_BYTES];

struct binding bindings[BINDING_LIMIT], *bindings_end = bindings + SYMBOL_COUNT;

function *binding_thunk(const struct binding *binding)
{
    return (function *)binding_thunks[binding - bindings];
}

int binding_index_of(const void *thunk)
{
    const uintptr_t offset = (uintptr_t)thunk - (uintptr_t)binding_thunks;
    return offset < sizeof binding_thunks ? (int)(offset / THUNK_BYTES) : -1;
}

void binding_end_shortcuts(struct binding *binding)
{
    binding->direct = NULL;
    binding->length_form = 0;
}

void bindings_note_library(const char *name)
{
    if (!pointers_note_library(name))
        return;
    for (struct binding *binding = bindings; binding < bindings_end; binding++)
        if (binding->handler && symbol_index(binding->symbol) < SYMBOL_COUNT &&
            !(is_detached && binding->library))
            binding_end_shortcuts(binding);
}

atomic_bool is_detached;
atomic_uint unsettle_count;

/* A first call writes the handler before the shortcuts, so it cannot lose those alone. */
static void unsettle(struct objects *objects, void *unused)
{
    (void)objects, (void)unused;
    for (struct binding *binding = bindings; binding < bindings_end; binding++) {
        if (!binding->handler && !binding->direct && !binding->length_form)
            continue;
        binding_end_shortcuts(binding);
        if (symbol_index(binding->symbol) < SYMBOL_COUNT)
            binding->handler = NULL;
    }
}

void bindings_unsettle(void)
{
    unsettle_count++;
    objects_visit(unsettle, NULL);
}

/* A thread that arrives through a rewritten slot takes no lock. It reads `target` first, so that
 * is written last. */
static struct binding *make(struct symbol symbol, struct host *library, binding_handler *handler,
                            function *target)
{
    struct binding *binding = bindings + SYMBOL_COUNT;
    while (binding < bindings_end && binding->is_used)
        binding++;
    if (binding == bindings + BINDING_LIMIT)
        return NULL;
    bindings_end += binding == bindings_end;
    binding->is_used = true;
    binding->symbol = symbol;
    binding->library = library;
    binding->handler = handler;
    binding->target = target;
    return binding;
}

struct binding *binding_new(binding_handler *handler, function *target)
{
    const struct symbol of_no_routine = symbol_at(SYMBOL_COUNT);
    return make(of_no_routine, NULL, handler, target);
}

struct binding *binding_for(struct host *library, struct symbol symbol)
{
    EACH_MADE_BINDING (binding)
        if (binding->is_used && binding->library == library &&
            symbol_index(binding->symbol) == symbol_index(symbol))
            return binding;
    return make(symbol, library, NULL,
                library ? library->entries[symbol.spelling][symbol.routine] : NULL);
}

struct binding *binding_with_handler(binding_handler *handler, function *target)
{
    EACH_MADE_BINDING (binding)
        if (binding->handler == handler && binding->target == target)
            return binding;
    return binding_new(handler, target);
}

bool bindings_include_a_routine(void)
{
    EACH_MADE_BINDING (binding)
        if (binding->is_used && symbol_index(binding->symbol) < SYMBOL_COUNT)
            return true;
    return false;
}

/* ---- The hosts among the objects that the program has loaded */

static struct library {
    struct library *next;
    struct host *host;
    const void *dynamic; /* the address of its object's dynamic section */
} * libraries;

static bool describes(const struct library *library, const struct object *object)
{
    return object && library->dynamic == object->dynamic &&
           strcmp(library->host->file, object->path) == 0;
}

/* Estimates and recovery need the BLAS beneath a LAPACK. Its own dependencies last as it does. */
static struct host *blas_beneath(struct objects *objects, struct object *lapack, enum naming naming)
{
    const struct symbol_name gemm =
        routine_symbol(ROUTINE_dgemm, spelling_of(naming, INTERFACE_FORTRAN));
    struct object *object =
        scope_find_in_dependencies(objects, lapack, &(struct lookup){.name = gemm.text});
    struct host *blas = object && object != lapack ? library_of(objects, object, naming) : NULL;
    return blas && host_has(blas, ROUTINE_dgemm) ? blas : NULL;
}

struct host *library_of(struct objects *objects, struct object *object, enum naming naming)
{
    for (const struct library *library = libraries; library; library = library->next)
        if (library->host->naming == naming && describes(library, object))
            return library->host;
    struct library *library = malloc(sizeof *library);
    struct host *host = library ? host_new(objects, object, naming, HOST_ALONE) : NULL;
    if (!host) {
        free(library);
        return NULL;
    }
    *library = (struct library){libraries, host, object->dynamic};
    libraries = library;
    if (host_has(host, ROUTINE_dgetrf))
        host->blas = blas_beneath(objects, object, naming);
    return host;
}

/* A library that was loaded again at the same place may have been rebuilt meanwhile. */
static bool is_unchanged(struct objects *objects, struct object *object, struct host *host)
{
    struct host *now = host_new(objects, object, host->naming, HOST_ALONE);
    const bool is_same = !now || memcmp(now->entries, host->entries, sizeof now->entries) == 0;
    if (now) {
        host->threads = now->threads;
        host->is_probed = false;
    }
    host_free(now);
    return is_same;
}

void libraries_drop_unloaded(struct objects *objects, const struct object *first_new)
{
    for (struct library **link = &libraries, *library; (library = *link);) {
        struct object *object = objects_at(objects, library->dynamic);
        if (describes(library, object) &&
            (object < first_new || is_unchanged(objects, object, library->host))) {
            link = &library->next;
            continue;
        }
        *link = library->next;
        for (const struct library *other = libraries; other; other = other->next)
            atomic_compare_exchange_strong(&other->host->blas, &(struct host *){library->host},
                                           NULL);
        EACH_MADE_BINDING (binding)
            if (binding->library == library->host)
                *binding = (struct binding){.is_used = false};
        host_free(library->host);
        free(library);
    }
}
