#include "binding/rebind.h"

#include "base/exit.h"
#include "binding/binding.h"
#include "binding/forwarder.h"
#include "binding/late.h"
#include "device/pointers.h"
#include "loader/scope.h"

#include <dlfcn.h>
#include <string.h>

static atomic_bool is_watching;
static _Atomic uint64_t loads_seen, unloads_seen;
static _Thread_local enum scope_order expected_order;

/* ---- The program's calls of dlopen, dlsym and exit, which go through the gate too */

/* The loader does not say afterwards in which order an object's lazy references will search. */
static function *on_dlopen(struct binding *binding, struct frame *frame)
{
    const int flags = (int)frame->words[1];
    bindings_note_library((const char *)frame->words[0]);
    if (flags & RTLD_GLOBAL)
        lazy_expect_global();
    if (frame->words[0] && !(flags & RTLD_NOLOAD))
        expected_order = flags & RTLD_DEEPBIND ? ORDER_LOCAL_FIRST : ORDER_GLOBAL_FIRST;
    return binding->target;
}

/* What dlsym finds for our names depends on who calls it, so the gate jumps to the real one
 * wherever it can. */
struct question {
    void *handle;
    const char *name;
    const void *caller;
    void *found; /* by the real dlsym, for a handle */
    bool is_changed;
    void *answer;
};

/* A BLAS that opens parts of itself, as mkl_rt does, has been taken over as a whole. */
static bool looks_for_own_parts(const struct object *caller)
{
    return object_defines(caller, "dgemm_") && !is_forwarder(caller);
}

/* Where the program opened gpublas itself, only the objects that came with it find our names. */
static bool is_watched(struct objects *objects, struct object *object)
{
    return is_watching || is_attached ||
           scope_depends_on(objects, scope_root(objects, object), resolve_start(objects));
}

static void answer(struct objects *objects, void *context)
{
    struct question *question = context;
    struct object *caller = objects_at(objects, question->caller), *program = objects->list;
    caller = caller ? caller : program;
    if (!is_watched(objects, caller))
        return;
    const bool is_of_program = question->handle == dlopen(NULL, RTLD_LAZY);
    if (question->found && !is_of_program &&
        objects_at(objects, question->found) == resolve_start(objects)) {
        question->answer = resolve_to_own(question->name);
        question->is_changed = true;
        return;
    }
    /* The program's handle is how ctypes reaches a preloaded library, so there we stay in sight. */
    const struct use use = {is_of_program ? program : caller,
                            question->name,
                            .target = question->found,
                            .order =
                                question->handle == RTLD_NEXT ? ORDER_AFTER_USER : ORDER_UNKNOWN,
                            .may_be_null = !is_of_program,
                            .is_attached = is_attached && !looks_for_own_parts(caller)};
    question->is_changed = resolve(objects, &use, &question->answer);
}

/* First rebinds what this thread's last dlopen loaded, if that had no _init to call our hook. Any
 * other look at the objects would wait for a thread that is iterating over them. And allocators ask
 * for RTLD_NEXT as they start, when we must not allocate. */
static function *on_dlsym(struct binding *binding, struct frame *frame)
{
    struct question question = {(void *)frame->words[0], (const char *)frame->words[1],
                                .caller = frame->caller};
    const bool has_handle = question.handle != RTLD_DEFAULT && question.handle != RTLD_NEXT;
    if (has_handle && expected_order != ORDER_UNKNOWN) {
        rebind_new_objects();
        expected_order = ORDER_UNKNOWN;
    }
    function *real = binding->target;
    if (!(is_displacing_name(question.name) || is_timed_name(question.name)) ||
        (has_handle &&
         !(question.found = ((__typeof__(dlsym) *)real)(question.handle, question.name))))
        return real;
    objects_lock_and_visit(answer, &question);
    if (!question.is_changed)
        return real;
    /* Nothing after us has the name, so this leaves dlerror its message. */
    frame->result = (intptr_t)(question.answer ? question.answer : dlsym(RTLD_NEXT, question.name));
    return NULL;
}

/* A GPU driver that is starting registers handlers, which must not run until it has finished. */
static function *on_exit_call(struct binding *binding, struct frame *frame)
{
    (void)frame;
    exit_notice();
    return binding->target;
}

/* NULL for any other name. */
static binding_handler *libc_call_handler(const char *name)
{
    return name[0] != 'd' && name[0] != 'e' ? NULL
           : strcmp(name, "dlsym") == 0     ? on_dlsym
           : strcmp(name, "dlopen") == 0    ? on_dlopen
           : strcmp(name, "exit") == 0      ? on_exit_call
                                            : NULL;
}

/* ---- One reference */

/* A program's copy of a library's variable, which has the name of a routine, was made from us. */
static void copy_again(struct objects *objects, const struct reference *reference)
{
    struct object *self = resolve_start(objects);
    struct lookup lookup = {reference->name, reference_version(reference),
                            .after = reference->object};
    if (loads_seen > 0 || scope_find_global(objects, &lookup) != self)
        return;
    lookup.hidden = self;
    const struct object *definer = scope_find_global(objects, &lookup);
    if (definer)
        object_write(reference->object, reference->slot,
                     object_symbol(definer, lookup.name, lookup.version),
                     reference->symbol->st_size);
}

static void watch_libc_call(struct objects *objects, const struct reference *reference,
                            binding_handler *handler)
{
    const struct lookup lookup = {reference->name, .version = reference_version(reference)};
    void *target = reference_target(reference);
    const struct object *definer = target ? NULL : scope_find_global(objects, &lookup);
    target = definer ? object_symbol(definer, lookup.name, lookup.version) : target;
    const struct binding *binding = target && binding_index_of(target) < 0
                                        ? binding_with_handler(handler, (function *)target)
                                        : NULL;
    if (binding)
        reference_redirect(reference, (void *)binding_thunk(binding));
}

static void rebind_reference(struct objects *objects, const struct reference *reference,
                             enum scope_order order)
{
    binding_handler *handler = libc_call_handler(reference->name);
    if (handler)
        watch_libc_call(objects, reference, handler);
    /* A LAPACK's calls to itself need no timing. */
    if (!is_displacing_name(reference->name) &&
        !(reference->symbol->st_shndx == SHN_UNDEF && is_timed_name(reference->name)))
        return;
    if (reference->is_copy) {
        copy_again(objects, reference);
        return;
    }
    const struct use use = {reference->object,
                            reference->name,
                            reference_version(reference),
                            reference_target(reference),
                            order,
                            .may_be_null = ELF64_ST_BIND(reference->symbol->st_info) == STB_WEAK,
                            .is_attached = is_attached};
    void *address;
    if ((!use.target && !reference->is_call) || !resolve(objects, &use, &address))
        return;
    if (!use.target && binding_index_of(address) >= 0 && use.order == ORDER_GLOBAL_FIRST &&
        !scope_is_loaded_with_program(objects, use.user))
        address = lazy_thunk(reference->slot, address);
    reference_redirect(reference, address);
}

/* ---- All that are new */

/* A module that links gpublas may be opened with RTLD_GLOBAL, and so show our names to all. */
static void find_our_place(struct objects *objects, struct object *self)
{
    const bool is_root = scope_root(objects, self) == self;
    const bool came_with_program = scope_is_loaded_with_program(objects, self);
    if (came_with_program || !is_root)
        is_watching = true;
    if (came_with_program && is_root)
        is_attached = true;
}

/* A driver that a plugin loaded earlier gives no notice when the program links it. */
static void note_gpu_drivers(const struct object *object)
{
    const char *name = object->soname;
    bindings_note_library(name);
    for (int i = 0; (name = object_needed(object, i)); i++)
        bindings_note_library(name);
}

/* New objects are at the end of the list. It does no harm to take too many, if some have already
 * been unloaded. */
static void rebind_from(struct objects *objects, void *wants_all)
{
    const enum scope_order order = expected_order;
    find_our_place(objects, resolve_start(objects));
    const int64_t new_count = smaller((int64_t)(objects->loads - loads_seen), objects->count);
    struct object *const end = objects->list + objects->count, *first_new = end - new_count;
    if (objects->unloads != unloads_seen) {
        lazy_drop_unloaded(objects, first_new);
        libraries_drop_unloaded(objects, first_new);
    }
    for (struct object *object = wants_all ? objects->list : first_new; object < end; object++)
        if (!is_gpublas(object))
            EACH_REFERENCE (object, reference)
                rebind_reference(objects, &reference, order);
    for (const struct object *object = first_new; object < end; object++)
        note_gpu_drivers(object);
    pointers_note_program(objects->list->start, objects->list->end);
    expected_order = ORDER_UNKNOWN;
    unloads_seen = objects->unloads;
    loads_seen = objects->loads;
}

void rebind_new_objects(void)
{
    if (objects_load_count() != loads_seen)
        objects_lock_and_visit(rebind_from, NULL);
}

static void attach_to_all(struct objects *objects, void *is_done)
{
    is_attached = true;
    expected_order = ORDER_UNKNOWN;
    rebind_from(objects, &(bool){true});
    EACH_OBJECT (objects, object)
        if (is_forwarder(object))
            forwarder_rebind(objects, object);
    *(bool *)is_done = true;
}

bool rebind_all(void)
{
    bool is_done = false;
    objects_lock_and_visit(attach_to_all, &is_done);
    return is_done;
}

void rebind_as_preloaded(void)
{
    is_watching = true;
    rebind_all();
}

static void rebind_to_system_blas(struct objects *objects, void *unused)
{
    (void)unused;
    if (!resolve_find_system_blas(objects))
        return;
    EACH_OBJECT (objects, object)
        if (!is_gpublas(object))
            EACH_REFERENCE (object, reference)
                if (is_helper_name(reference.name))
                    rebind_reference(objects, &reference, ORDER_UNKNOWN);
}

void rebind_helpers(void) { objects_lock_and_visit(rebind_to_system_blas, NULL); }

bool rebind_is_watching(void)
{
    if (!loads_seen)
        rebind_new_objects();
    return is_watching;
}
