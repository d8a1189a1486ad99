/* The dynamic loader's rules for where it looks for a symbol. A reference searches the global
 * scope, and then its object's local scope; under RTLD_DEEPBIND, the other way round. */
#ifndef GPUBLAS_LOADER_SCOPE_H
#define GPUBLAS_LOADER_SCOPE_H

#include "loader/objects.h"

struct lookup {
    const char *name, *version;  /* the version may be NULL */
    const struct object *hidden; /* is passed over; NULL, or the object that holds this code */
    const struct object *after;  /* is where the search starts, as for RTLD_NEXT; may be NULL */
};

/* Each of the next three returns the first object that defines the symbol, or NULL. */

/* The objects that were loaded with the program. Then, only if the loader may be asked, those that
 * were opened with RTLD_GLOBAL. */
struct object *scope_find_global(struct objects *objects, const struct lookup *lookup);

/* The object and then, breadth first, all that it depends on: what dlsym searches for a handle. */
struct object *scope_find_in_dependencies(struct objects *objects, struct object *object,
                                          const struct lookup *lookup);

/* The same for the object whose dlopen brought this one in. */
struct object *scope_find_local(struct objects *objects, struct object *object,
                                const struct lookup *lookup);

/* That object: itself if it was opened by name, preloaded, or is the program. */
struct object *scope_root(struct objects *objects, struct object *object);

bool scope_is_loaded_with_program(const struct objects *objects, const struct object *object);

/* Whether `object` names `library` among those that it links. */
bool scope_links(const struct objects *objects, const struct object *object,
                 const struct object *library);

/* Whether `object` is `library`, or links it directly or through others. */
bool scope_depends_on(struct objects *objects, struct object *object, const struct object *library);

#endif
