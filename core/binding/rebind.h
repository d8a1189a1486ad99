/* Rewrites each object's references to our names, once it has been loaded and before its
 * constructors run. A call then needs neither the loader nor any guess at who made it. */
#ifndef GPUBLAS_BINDING_REBIND_H
#define GPUBLAS_BINDING_REBIND_H

#include "binding/resolve.h"

/* Rebinds the objects that have been loaded since the last time, if any. It takes the
 * loader's lock. */
void rebind_new_objects(void);

/* From now on, also takes over the references that do not lead to us, in the objects that are here
 * and in those to come. A preloaded gpublas does so from the start. Returns false if memory has run
 * out. */
bool rebind_all(void);

/* The same under gpublas run, before the program can have been given any of our exports. */
void rebind_as_preloaded(void);

/* Gives the helpers, such as xerbla_array_, back to the libblas.so.3 that ours hides. Call it once
 * that library has been opened. */
void rebind_helpers(void);

/* Whether our names can get in the way of any object, or we were preloaded. Otherwise gpublas has
 * been opened by a program, which reaches those names only if it means to. */
bool rebind_is_watching(void);

#endif
