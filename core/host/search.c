#include "host/search.h"

#include "base/exit.h"
#include "base/log.h"
#include "base/shared_object.h"
#include "base/text.h"
#include "host/handlers.h"
#include "host/library.h"
#include "loader/scope.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#define SYSTEM_SONAME "libblas.so.3"

/* Under each library directory, the fastest first; Debian keeps alternatives in folders. But a call
 * to mkl_rt fixes the width of its integers for all its users, so it comes late. */
static const char *const installed_blas[] = {"libopenblas.so.0",
                                             "libopenblasp.so.0",
                                             "libopenblaso.so.0",
                                             "libblis.so.4",
                                             "blis-openmp/" SYSTEM_SONAME,
                                             "blis-pthread/" SYSTEM_SONAME,
                                             "blis-serial/" SYSTEM_SONAME,
                                             "libmkl_rt.so.3",
                                             "libmkl_rt.so.2",
                                             "libmkl_rt.so",
                                             "atlas/" SYSTEM_SONAME,
                                             SYSTEM_SONAME,
                                             "blas/" SYSTEM_SONAME,
                                             NULL};

static const char *const installed_lapack[] = {
    "libopenblas.so.0", "libopenblasp.so.0",     "libopenblaso.so.0",
    "libmkl_rt.so.3",   "libmkl_rt.so.2",        "libmkl_rt.so",
    "liblapack.so.3",   "lapack/liblapack.so.3", NULL};

static bool wants_solver(struct wanted wanted)
{
    return is_driver(routine_table[wanted.routine].family);
}

const char *host_unfitness(struct host *host, struct wanted wanted)
{
    function *const *fortran = host->entries[spelling_of(host->naming, INTERFACE_FORTRAN)];
    if (wants_solver(wanted) && !fortran[member_routine(wanted.routine)])
        return "it is not a LAPACK, or lacks some of it";
    for (int type = GPUBLAS_F32; !wants_solver(wanted) && type <= GPUBLAS_C64; type++)
        if (!fortran[ROUTINE_sgemm + type])
            return "it is not a BLAS, or lacks some of it";
    if (!wanted.may_probe)
        return NULL;
    const struct conventions conventions = host_conventions(host);
    if (conventions.is_nonstandard)
        return "its numbers do not have the standard sizes";
    if (conventions.wide_integers && host->naming == NAMING_PLAIN)
        return "it uses 64-bit integers (ILP64), and these routines take 32-bit ones";
    return NULL;
}

/* ---- Files */

struct opening {
    struct wanted wanted;
    const void *newest_before; /* an address in the last object that was loaded before it */
    const void *address;       /* in the library */
    struct host *host;
    const char *problem;
};

/* As exit destroys each library, glibc marks it as never constructed, and a dlopen of one that
 * needs it then constructs it again. libgomp aborts on that. */
static void prepare_to_open(struct objects *objects, void *context)
{
    struct opening *opening = context;
    opening->newest_before = objects->list[objects->count - 1].dynamic;
    for (int i = 0; exit_has_begun() && i < objects->count; i++)
        object_cancel(&objects->list[i], DT_INIT_ARRAYSZ);
}

/* The loader does not know who depends on a library that we open, and at exit would destroy it
 * before the destructors that call it. All that it would do is to stop its threads. */
static void adopt_new_objects(struct objects *objects, struct object *library,
                              const struct object *newest_before)
{
    EACH_OBJECT (objects, object)
        if (newest_before && object > newest_before && !is_gpublas(object) &&
            scope_depends_on(objects, library, object) &&
            (object_defines(object, "dgemm_") || object_defines(object, "dgetrf_"))) {
            object_cancel(object, DT_FINI_ARRAYSZ);
            handlers_redirect(object);
        }
}

static void examine_opened(struct objects *objects, void *context)
{
    struct opening *opening = context;
    struct object *library = objects_at(objects, opening->address);
    if (!library)
        return;
    if (is_gpublas(library)) {
        opening->problem = "it is gpublas itself";
    } else if (is_forwarder(library)) {
        opening->problem = "it only forwards calls, perhaps to gpublas; name its back end";
    } else {
        adopt_new_objects(objects, library, objects_at(objects, opening->newest_before));
        opening->host = host_new(objects, library, opening->wanted.naming, HOST_WITH_DEPENDENCIES);
    }
}

struct host *search_file(const char *path, struct wanted wanted, const char **problem)
{
    struct opening opening = {wanted, .problem = "memory has run out"};
    const bool holds_off_exit = exit_postpone();
    objects_visit(prepare_to_open, &opening);
    void *handle = shared_object_open(path, RTLD_LAZY | RTLD_LOCAL, &opening.problem);
    struct link_map *map;
    if (handle && dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0) {
        opening.address = map->l_ld;
        objects_visit(examine_opened, &opening);
    }
    if (holds_off_exit)
        exit_resume();
    *problem = opening.host ? host_unfitness(opening.host, wanted) : opening.problem;
    if (!*problem)
        return opening.host;
    host_free(opening.host);
    return NULL;
}

static struct host *search_directory(const char *directory, const char *name, struct wanted wanted)
{
    char path[PATH_MAX];
    /* A relative directory would load code from wherever the program happens to run. */
    if (directory[0] != '/' || !text_format(path, sizeof path, "%s/%s", directory, name) ||
        access(path, R_OK) != 0)
        return NULL;
    const char *problem;
    struct host *host = search_file(path, wanted, &problem);
    if (!host)
        log_message(GPUBLAS_LOG_DEBUG, "passing over %s: %s", path, problem);
    return host;
}

/* Where the loader looks for the program's libraries. The caller frees it. */
static Dl_serinfo *search_path(void)
{
    void *program = dlopen(NULL, RTLD_LAZY);
    Dl_serinfo sizes;
    if (!program || dlinfo(program, RTLD_DI_SERINFOSIZE, &sizes) != 0)
        return NULL;
    Dl_serinfo *path = malloc(sizes.dls_size + sizeof sizes);
    if (path) {
        *path = sizes;
        if (dlinfo(program, RTLD_DI_SERINFO, path) != 0)
            path->dls_cnt = 0;
    }
    return path;
}

static struct host *search_names(const char *const *names, struct wanted wanted)
{
    Dl_serinfo *path = search_path();
    struct host *host = NULL;
    for (; !host && *names; names++) {
        for (unsigned i = 0; !host && path && i < path->dls_cnt; i++)
            host = search_directory(path->dls_serpath[i].dls_name, *names, wanted);
        host = host ? host : search_directory("/usr/local/lib", *names, wanted);
    }
    free(path);
    return host;
}

static void look_for_stand_in(struct objects *objects, void *is_loaded)
{
    *(bool *)is_loaded = objects_defining(objects, STAND_IN_MARKER);
}

bool stand_in_is_loaded(void)
{
    bool is_loaded = false;
    objects_visit(look_for_stand_in, &is_loaded);
    return is_loaded;
}

/* ---- What the program has loaded */

struct candidate {
    struct wanted wanted;
    int position; /* from which to look */
    struct host *host;
};

/* mkl_rt is left alone, since its user may not have chosen the width of its integers yet. */
static void find_next_candidate(struct objects *objects, void *context)
{
    struct candidate *candidate = context;
    const struct wanted wanted = candidate->wanted;
    const struct symbol_name name =
        routine_symbol(wants_solver(wanted) ? wanted.routine : ROUTINE_dgemm,
                       spelling_of(wanted.naming, INTERFACE_FORTRAN));
    while (!candidate->host && candidate->position < objects->count) {
        struct object *object = &objects->list[candidate->position++];
        if (object_defines(object, name.text) && !object_defines(object, "MKL_Set_Interface_Layer"))
            candidate->host = host_new(objects, object, wanted.naming, HOST_ALONE);
    }
}

static struct host *search_loaded(struct wanted wanted)
{
    struct candidate candidate = {.wanted = wanted};
    for (;;) {
        objects_visit(find_next_candidate, &candidate);
        struct host *host = candidate.host;
        if (!host)
            return NULL;
        if (!host_unfitness(host, (struct wanted){wanted.naming, wanted.routine, false})) {
            object_keep_loaded(host->file);
            if (!host_unfitness(host, wanted))
                return host;
        }
        host_free(host);
        candidate.host = NULL;
    }
}

/* A solver prefers the library of our BLAS to other installed ones. */
struct host *search_anywhere(struct wanted wanted, struct host *blas(void))
{
    if (wanted.naming != NAMING_PLAIN)
        return search_loaded(wanted);
    const bool looks_behind = !wants_solver(wanted) && stand_in_is_loaded();
    struct host *host =
        looks_behind ? search_names((const char *[]){SYSTEM_SONAME, NULL}, wanted) : NULL;
    host = host ? host : search_loaded(wanted);
    if (!host && wants_solver(wanted) && (host = blas()) && host_unfitness(host, wanted))
        host = NULL;
    return host ? host
                : search_names(wants_solver(wanted) ? installed_lapack : installed_blas, wanted);
}
