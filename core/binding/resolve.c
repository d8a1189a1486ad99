#include "binding/resolve.h"

#include "base/text.h"
#include "binding/binding.h"
#include "loader/scope.h"

#include <string.h>

/* ---- Our names */

static struct object own_tables;

struct object *resolve_start(const struct objects *objects)
{
    struct object *self = objects_at(objects, &own_tables);
    if (!own_tables.symbols)
        own_tables = *self;
    return self;
}

/* The first test spares hashing the long names of C++. */
bool is_displacing_name(const char *name)
{
    return name[0] != '_' && object_defines(&own_tables, name) &&
           strncmp(name, "gpublas_", strlen("gpublas_")) != 0;
}

/* -1 for a helper. */
static int index_of(const char *name)
{
    return binding_index_of(object_symbol(&own_tables, name, NULL));
}

bool is_helper_name(const char *name) { return is_displacing_name(name) && index_of(name) < 0; }

/* ---- gpublas's own routines */

/* For BLAS and for LAPACK, a symbol's index plus one. */
static atomic_int own_symbols[2 * NAMING_COUNT];

void *resolve_to_own(const char *name)
{
    const int index = index_of(name);
    const struct binding *binding = index < 0 ? NULL : binding_for(NULL, symbol_at(index));
    return binding ? (void *)binding_thunk(binding) : object_symbol(&own_tables, name, NULL);
}

static void note_own_symbol(int index)
{
    const struct symbol symbol = symbol_at(index);
    own_symbols[2 * spelling_table[symbol.spelling].naming +
                is_driver(routine_table[symbol.routine].family)] = index + 1;
}

static bool bind_to_own(const struct use *use, void **address)
{
    if (is_helper_name(use->name))
        return false;
    note_own_symbol(index_of(use->name));
    *address = resolve_to_own(use->name);
    return true;
}

bool resolve_has_own_symbols(void)
{
    for (int i = 0; i < COUNT_OF(own_symbols); i++)
        if (own_symbols[i])
            return true;
    return false;
}

bool resolve_take_own_symbol(struct symbol *symbol)
{
    for (int i = 0; i < COUNT_OF(own_symbols); i++) {
        const int taken = atomic_exchange(&own_symbols[i], 0);
        if (taken) {
            *symbol = symbol_at(taken - 1);
            return true;
        }
    }
    return false;
}

/* ---- What the loader would do */

/* Clears *is_certain if the answer depends on an order that is unknown. */
static struct object *find_definer(struct objects *objects, const struct use *use,
                                   const struct object *hidden, bool *is_certain)
{
    struct lookup lookup = {use->name, use->version, .hidden = hidden};
    if (use->order == ORDER_AFTER_USER) {
        lookup.after = use->user;
        return scope_is_loaded_with_program(objects, use->user)
                   ? scope_find_global(objects, &lookup)
                   : scope_find_local(objects, use->user, &lookup);
    }
    struct object *global = scope_find_global(objects, &lookup);
    struct object *local = scope_find_local(objects, use->user, &lookup);
    if (!global || !local)
        return global ? global : local;
    /* Behind a gpublas that was opened later comes the local scope, so both orders end there. */
    const bool is_only_hidden = use->is_attached && global == resolve_start(objects) &&
                                !scope_is_loaded_with_program(objects, global);
    *is_certain &= use->order != ORDER_UNKNOWN || global == local || is_only_hidden;
    return use->order == ORDER_LOCAL_FIRST ? local : global;
}

/* The loader keeps a library for as long as another's reference leads there, but it does not know
 * of this one. */
static void keep_for_user(struct objects *objects, struct object *user, struct object *definer)
{
    if (objects->may_call_loader && !scope_is_loaded_with_program(objects, definer) &&
        scope_root(objects, definer) != scope_root(objects, user) &&
        !scope_depends_on(objects, user, definer))
        object_keep_loaded(definer->path);
}

static bool is_linked_to_us(struct objects *objects, struct object *user)
{
    const struct object *self = resolve_start(objects);
    return scope_links(objects, user, self) || scope_links(objects, objects->list, self) ||
           scope_links(objects, scope_root(objects, user), self);
}

/* ---- The libblas.so.3 that ours hides */

static bool has_sought_system_blas;
static const void *system_blas; /* the address of its dynamic section; NULL if there is none */

/* It looks only once, since a library that comes later is one that host.blas names. */
bool resolve_find_system_blas(struct objects *objects)
{
    const struct object *stand_in = objects_defining(objects, STAND_IN_MARKER);
    if (!stand_in || has_sought_system_blas)
        return false;
    has_sought_system_blas = true;
    EACH_OBJECT (objects, object)
        if (!is_gpublas(object) && strcmp(basename(object->path), stand_in->soname) == 0) {
            system_blas = object->dynamic;
            object_keep_loaded(object->path);
            return true;
        }
    return false;
}

static bool resolve_stand_in(struct objects *objects, const struct use *use, void **address)
{
    if (!is_helper_name(use->name))
        return bind_to_own(use, address);
    if (!has_sought_system_blas)
        note_own_symbol(index_of("dgemm_"));
    struct object *blas = objects_at(objects, system_blas);
    const struct lookup lookup = {use->name, .version = use->version};
    const struct object *definer = blas ? scope_find_in_dependencies(objects, blas, &lookup) : NULL;
    if (definer)
        *address = object_symbol(definer, use->name, use->version);
    return definer;
}

/* ---- The decision */

atomic_bool is_attached;

bool is_timed_name(const char *name) { return is_attached && timed_symbol_named(name).routine; }

/* As for a driver, dgeev and DGEEV count only as aliases of dgeev_. */
static void *timing_thunk(struct objects *objects, struct timed_symbol symbol,
                          struct object *definer, const void *address)
{
    struct symbol_name fortran;
    text_format(fortran.text, sizeof fortran.text, "%s_", symbol.routine->name);
    if (symbol.spelling == SPELLING_BARE && object_symbol(definer, fortran.text, NULL) != address)
        return NULL;
    struct host *library = library_of(objects, definer, spelling_table[symbol.spelling].naming);
    if (!library || !host_has(library, ROUTINE_dgetrf))
        return NULL;
    struct binding *binding = binding_with_handler(binding_time, (function *)address);
    if (binding && !binding->library) {
        binding->library = library;
        binding->timed = symbol;
    }
    return binding ? (void *)binding_thunk(binding) : NULL;
}

/* The thunk that stands for the function; NULL unless it is a standard routine. */
static void *thunk_for(struct objects *objects, const char *name, struct object *definer,
                       const void *address)
{
    const int index = index_of(name);
    if (index < 0)
        return is_timed_name(name)
                   ? timing_thunk(objects, timed_symbol_named(name), definer, address)
                   : NULL;
    const struct symbol symbol = symbol_at(index);
    struct host *library = library_of(objects, definer, spelling_table[symbol.spelling].naming);
    if (!library || (void *)library->entries[symbol.spelling][symbol.routine] != address)
        return NULL;
    const struct binding *binding = binding_for(library, symbol);
    return binding ? (void *)binding_thunk(binding) : NULL;
}

/* For a use that leads to libgpublas.so.1. Since it does, it has met nothing before us. */
static bool resolve_displaced(struct objects *objects, struct use use, void **address)
{
    use.order = use.order == ORDER_UNKNOWN ? ORDER_GLOBAL_FIRST : use.order;
    struct object *definer = find_definer(objects, &use, resolve_start(objects), &(bool){true});
    if (definer && object_defines(definer, STAND_IN_MARKER))
        return resolve_stand_in(objects, &use, address);
    if (definer ? is_gpublas(definer) : is_linked_to_us(objects, use.user))
        return bind_to_own(&use, address);
    *address = definer ? object_symbol(definer, use.name, use.version) : NULL;
    if (!definer)
        return use.may_be_null;
    void *thunk = thunk_for(objects, use.name, definer, *address);
    const struct host *library =
        is_helper_name(use.name) ? library_of(objects, definer, NAMING_PLAIN) : NULL;
    const bool is_standard =
        thunk ||
        (library && (host_has(library, ROUTINE_dgemm) || host_has(library, ROUTINE_dgetrf)));
    /* An object that links gpublas does not mean a routine that another keeps for itself. */
    if (!is_standard && definer != use.user &&
        scope_links(objects, use.user, resolve_start(objects)))
        return bind_to_own(&use, address);
    keep_for_user(objects, use.user, definer);
    *address = thunk ? thunk : *address;
    return true;
}

bool resolve(struct objects *objects, const struct use *use, void **address)
{
    bool is_certain = true;
    struct object *reached = use->target ? objects_at(objects, use->target)
                                         : find_definer(objects, use, NULL, &is_certain);
    void *definition = reached ? object_symbol(reached, use->name, use->version) : NULL;
    if (!is_certain || !definition || (use->target && use->target != definition))
        return false;
    if (reached == resolve_start(objects))
        return resolve_displaced(objects, *use, address);
    if (object_defines(reached, STAND_IN_MARKER))
        return resolve_stand_in(objects, use, address);
    void *thunk = use->is_attached ? thunk_for(objects, use->name, reached, definition) : NULL;
    if (thunk && !use->target)
        keep_for_user(objects, use->user, reached);
    *address = thunk ? thunk : definition;
    return thunk;
}
