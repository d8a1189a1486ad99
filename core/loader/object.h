/* One ELF object in memory: the symbols that it defines, and its references to others'. Nothing
 * here calls the dynamic loader. */
#ifndef GPUBLAS_LOADER_OBJECT_H
#define GPUBLAS_LOADER_OBJECT_H

#include "base/common.h"

#include <link.h>

struct object {
    const char *path; /* "" for the program */
    const char *soname;
    uintptr_t base, start, end;
    const ElfW(Phdr) * segments;
    int segment_count;
    ElfW(Dyn) * dynamic; /* NULL if it has no dynamic section */
    const char *strings;
    const ElfW(Sym) * symbols;
    const uint32_t *gnu_hash, *hash;
    const ElfW(Versym) * versions;
    const ElfW(Rela) * relocations, *plt_relocations;
    size_t relocation_count, plt_relocation_count;
    /* Kept by scope.c. */
    struct object *root, **dependencies;
};

struct object object_from(const struct dl_phdr_info *info);

static inline bool object_holds(const struct object *object, const void *address)
{
    return (uintptr_t)address >= object->start && (uintptr_t)address < object->end;
}

/* The name of one of the libraries that it links; NULL past the last. */
const char *object_needed(const struct object *object, int index);

/* Its own definition, as a reference to `version` would find it, or to none if that is NULL.
 * Returns NULL if it has none. */
void *object_symbol(const struct object *object, const char *name, const char *version);

static inline bool object_defines(const struct object *object, const char *name)
{
    return object_symbol(object, name, NULL) != NULL;
}

/* How many entries `symbols` has, up to the last definition. */
uint32_t object_symbol_count(const struct object *object);

/* A place that the loader fills from a symbol: in the GOT, or in data. */
struct reference {
    struct object *object;
    const char *name;
    const ElfW(Sym) * symbol;
    void **slot;
    intptr_t addend;
    bool is_call; /* through the PLT, so it may be bound lazily */
    bool is_copy; /* the slot receives the symbol's bytes, not its address */
    size_t next;  /* among the object's relocations */
};

/* Moves on to the object's next reference. Returns false after the last. */
bool reference_advance(struct reference *reference);

#define EACH_REFERENCE(its_object, each)                                                           \
    for (struct reference each = {.object = its_object}; reference_advance(&each);)

/* The symbol version that the reference asks for; NULL if none. */
const char *reference_version(const struct reference *reference);

/* Where a reference leads now; NULL if it is weak and undefined, or lazy and not yet bound. */
void *reference_target(const struct reference *reference);

/* Makes it lead elsewhere. Other threads may be calling through it. */
void reference_redirect(const struct reference *reference, const void *target);

/* Whether the place lies in a writable segment, and whether the loader made it read-only all the
 * same, once it had relocated the object. */
bool object_is_writable_at(const struct object *object, const void *place);
bool object_is_protected_at(const struct object *object, const void *place);

/* Overwrites part of an object that has been relocated. Does nothing if the system forbids it. */
void object_write(const struct object *object, void *place, const void *bytes, size_t size);

/* Empties DT_INIT_ARRAYSZ or DT_FINI_ARRAYSZ, so that the loader runs none of those functions. */
void object_cancel(const struct object *object, ElfW(Sxword) array_size);

#endif
