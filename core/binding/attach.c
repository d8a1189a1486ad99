/* Starts and stops routing in a process that is already running. */
#include "base/exit.h"
#include "base/paths.h"
#include "base/shared_object.h"
#include "binding/rebind.h"
#include "native/api.h"

#include <dlfcn.h>

#define HOOK_LIBRARY "gpublas/preload/libgpublas-preload.so"

/* The first copy has the references, and the load hook. */
static void refuse_later_copy(struct objects *objects, void *context)
{
    enum gpublas_status *status = context;
    const struct object *first = objects_defining(objects, "gpublas_private_gate");
    *status = first == resolve_start(objects)
                  ? GPUBLAS_OK
                  : FAIL(GPUBLAS_UNSUPPORTED,
                         "gpublas_attach: another copy of gpublas came first, so use that one: %s",
                         first->path);
}

static _Thread_local bool is_opening_hook;

/* The hook's library calls this as it starts. */
EXPORT void gpublas_private_attach(void);

void gpublas_private_attach(void)
{
    if (!is_opening_hook)
        rebind_as_preloaded();
}

/* A library that was opened with RTLD_LOCAL hears of no loads. To make ours global would put its
 * routines in others' way, so a library that has only the hook goes there instead. */
static enum gpublas_status hear_of_loads(void)
{
    if (dlsym(dlopen(NULL, RTLD_LAZY), "__gmon_start__"))
        return GPUBLAS_OK;
    char path[PATH_MAX];
    const char *problem = "the installation cannot be found";
    is_opening_hook = true;
    const bool is_open = path_in(DIRECTORY_LIBRARY, HOOK_LIBRARY, path) &&
                         shared_object_open(path, RTLD_NOW | RTLD_GLOBAL, &problem);
    is_opening_hook = false;
    if (is_open)
        return GPUBLAS_OK;
    return FAIL(GPUBLAS_UNAVAILABLE, "gpublas_attach: cannot open " HOOK_LIBRARY ": %s", problem);
}

static enum gpublas_status attach(void)
{
    enum gpublas_status status = GPUBLAS_OUT_OF_MEMORY;
    objects_visit(refuse_later_copy, &status);
    if (status != GPUBLAS_OK)
        return status == GPUBLAS_OUT_OF_MEMORY ? OUT_OF_HOST_MEMORY() : status;
    if ((status = hear_of_loads()) != GPUBLAS_OK)
        return status;
    if (!rebind_all())
        return OUT_OF_HOST_MEMORY();
    if (atomic_exchange(&is_detached, false))
        bindings_unsettle();
    return GPUBLAS_OK;
}

/* During exit, dlopen would construct a destroyed library again. */
enum gpublas_status gpublas_attach(void)
{
    if (!exit_postpone())
        return FAIL(GPUBLAS_UNAVAILABLE, "gpublas_attach: the process is exiting");
    const enum gpublas_status status = attach();
    exit_resume();
    return status;
}

/* References stay as they are, since the program may hold copies of any thunk. */
void gpublas_detach(void)
{
    if (!atomic_exchange(&is_detached, true))
        bindings_unsettle();
}
