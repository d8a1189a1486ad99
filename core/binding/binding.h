/* A binding is what a reference leads to once gpublas has taken it over: a symbol, and the function
 * that the reference would have reached. Each has a thunk, which enters the gate with its index.
 *
 * The first SYMBOL_COUNT bindings are gpublas's own, and their thunks are the symbols that it
 * exports. The rest are made as objects are loaded. */
#ifndef GPUBLAS_BINDING_BINDING_H
#define GPUBLAS_BINDING_BINDING_H

#include "binding/layout.h"
#include "host/library.h"
#include "op/timed.h"

struct binding;

/* Returns the function to jump to with the caller's own arguments, or else NULL with the result in
 * the frame. */
typedef function *binding_handler(struct binding *binding, struct frame *frame);

struct binding {
    /* The gate jumps to `direct` if there is one. Otherwise it calls `handler`, or
     * binding_first_call while that is NULL. */
    _Alignas(BINDING_BYTES) function *_Atomic direct;
    binding_handler *_Atomic handler;

    struct symbol symbol;
    /* The library whose function this stands for; NULL if it stands for gpublas's own. */
    struct host *library;

    /* From the first call on, it has the caller's conventions, and may be NULL. */
    function *_Atomic target;
    union {
        struct { /* what a routine's first call settles */
            struct host *_Atomic host;
            _Atomic int64_t small_volume; /* below which a call is neither routed nor recorded */
        };
        struct { /* see late.c */
            void **slot;
            int64_t global_opens;
        } lazy;
        struct timed_symbol timed; /* for binding_time */
    };
    bool is_used;
    /* Settled by the first call: its callers link gpublas by name, and would reach no other. */
    atomic_bool is_ours;
    _Atomic uint8_t length_form; /* 0, or as layout.h says */
    _Atomic uint32_t arrays;     /* a bit for each word that is one, once a call has been read */
};

_Static_assert(offsetof(struct binding, target) == BINDING_TARGET &&
                   offsetof(struct binding, length_form) == BINDING_LENGTH_FORM,
               "gate.S reads these");

_Static_assert(sizeof(struct binding) == BINDING_BYTES && SYMBOL_COUNT < BINDING_LIMIT / 2,
               "gate.S finds a binding by its index");

extern struct binding bindings[BINDING_LIMIT], *bindings_end;

/* Some may be unused. */
#define EACH_MADE_BINDING(binding)                                                                 \
    for (struct binding *binding = bindings + SYMBOL_COUNT; binding < bindings_end; binding++)

/* In abi/first_call.c. The second is the same, but takes no reference for a missed one. */
binding_handler binding_first_call, binding_settle_and_call;

/* In abi/timing.c. */
binding_handler binding_time;

function *binding_thunk(const struct binding *binding);

/* The index of the binding whose thunk this is; -1 if it is none. */
int binding_index_of(const void *thunk);

/* Has the gate bring every call of a routine to its handler, which looks at the arrays. The first
 * is for one binding. The second takes a library's path or soname, and acts on a GPU driver's. */
void binding_end_shortcuts(struct binding *binding);
void bindings_note_library(const char *name);

/* From gpublas_detach until gpublas_attach, bindings route nothing. */
extern atomic_bool is_detached;

/* Has each binding's next call settle it again. Call it after changing what a first call reads. A
 * first call that finds the count changed meanwhile must do its work again. */
void bindings_unsettle(void);
extern atomic_uint unsettle_count;

/* The rest are for use in a visit to the objects. Those that make a binding return NULL if the
 * table is full. */

/* The binding for a library's function, or with a NULL library for gpublas's own. */
struct binding *binding_for(struct host *library, struct symbol symbol);

/* One that stands for no routine, and whose calls all go to `handler`. The second may be shared. */
struct binding *binding_new(binding_handler *handler, function *target);
struct binding *binding_with_handler(binding_handler *handler, function *target);

/* Whether any reference to a BLAS or LAPACK has been taken over. */
bool bindings_include_a_routine(void);

/* The object as a host, which may have no routines. NULL if memory has run out. */
struct host *library_of(struct objects *objects, struct object *object, enum naming naming);

/* Drops the hosts that have been unloaded, with their bindings. Those from `first_new` on may have
 * been unloaded and loaded again. */
void libraries_drop_unloaded(struct objects *objects, const struct object *first_new);

#endif
