/* A forwarder, such as libblastrampoline, keeps in its data the addresses that dlsym gave it for
 * its back end's routines. No relocation names those that it got before gpublas was attached. */
#ifndef GPUBLAS_BINDING_FORWARDER_H
#define GPUBLAS_BINDING_FORWARDER_H

#include "loader/objects.h"

/* Replaces each by what dlsym would give now. For use in a visit to the objects. */
void forwarder_rebind(struct objects *objects, struct object *forwarder);

#endif
