#include "binding/locked_visit.h"

#include "base/stack.h"
#include "host/frame.h"

#include <dlfcn.h>

/* The loader's lock. glibc has no call that takes it, but dlsym holds it while it runs the
 * resolver of an indirect function. */

/* Volatile, since dlsym is declared never to call back. */
static _Thread_local struct locked_visit {
    objects_visitor *visit;
    void *context;
} *volatile pending_visit;

__attribute__((used)) static function *run_pending_visit(void)
{
    const struct locked_visit *visit = pending_visit;
    pending_visit = NULL;
    if (visit)
        objects_visit_locked(visit->visit, visit->context);
    return (function *)run_pending_visit;
}

EXPORT void gpublas_private_lock_loader(void) __attribute__((ifunc("run_pending_visit")));

static void lock_and_visit(void *visit)
{
    pending_visit = visit;
    if (!dlsym(RTLD_DEFAULT, "gpublas_private_lock_loader"))
        dlerror();
    pending_visit = NULL;
}

void visit_with_loader_lock(objects_visitor *visit, void *context)
{
    stack_aside(lock_and_visit, &(struct locked_visit){visit, context});
}
