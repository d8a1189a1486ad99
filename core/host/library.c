#include "host/library.h"

#include "base/text.h"
#include "loader/scope.h"

#include <stdlib.h>
#include <string.h>

bool is_forwarder(const struct object *object)
{
    return object_defines(object, "lbt_forward") || object_defines(object, "flexiblas_switch");
}

bool is_gpublas(const struct object *object)
{
    return object_defines(object, "gpublas_library_marker");
}

struct source {
    struct objects *objects;
    struct object *object;
};

static function *find(struct source source, enum host_extent extent, const char *name)
{
    const struct object *definer = extent == HOST_ALONE
                                       ? source.object
                                       : scope_find_in_dependencies(source.objects, source.object,
                                                                    &(struct lookup){.name = name});
    void *address = definer ? object_symbol(definer, name, NULL) : NULL;
    return address && !is_gpublas(definer) && !is_forwarder(definer) ? (function *)address : NULL;
}

/* ---- What counts */

/* sdsdot and dsdot are of two types, and the first CBLAS had no complex rotations. */
static bool is_in_every_blas(const struct routine_traits *routine, enum spelling spelling)
{
    const bool is_rotation = routine->family == FAMILY_ROT || routine->family == FAMILY_ROTG;
    return !is_driver(routine->family) && !is_extension(routine->family) &&
           routine->id != ROUTINE_sdsdot && routine->id != ROUTINE_dsdot &&
           !(is_rotation && gpublas_type_is_complex(routine->type) &&
             spelling_table[spelling].interface == INTERFACE_CBLAS);
}

static bool has_blas(const struct host *host, enum gpublas_type type, enum spelling spelling)
{
    for (const struct routine_traits *routine = routine_table;
         routine < routine_table + ROUTINE_COUNT; routine++)
        if (routine->type == type && is_in_every_blas(routine, spelling) &&
            !host->entries[spelling][routine->id])
            return false;
    return true;
}

/* Any LAPACK has these, whichever drivers we serve. Some have only double precision, as R's does.
 */
static bool has_lapack(struct source source, enum host_extent extent, enum spelling spelling)
{
    static const char *const names[] = {"dgetrf", "dgetrs", "dgesv",  "dgetri", "dpotrf",
                                        "dpotrs", "dposv",  "dpotri", "dgeqrf", "dorgqr",
                                        "dormqr", "dgeev",  "dgesdd"};
    for (int i = 0; i < COUNT_OF(names); i++) {
        struct symbol_name name;
        text_format(name.text, sizeof name.text, "%s%s%s", spelling_table[spelling].prefix,
                    names[i], spelling_table[spelling].suffix);
        if (!find(source, extent, name.text))
            return false;
    }
    return true;
}

static bool has_lapacke(struct source source, enum naming naming)
{
    for (enum spelling spelling = 0; spelling < SPELLING_COUNT; spelling++)
        if (spelling_table[spelling].interface == INTERFACE_LAPACKE &&
            spelling_table[spelling].naming == naming && has_lapack(source, HOST_ALONE, spelling))
            return true;
    return false;
}

/* ACML's dgemm, for one, is a C function with other arguments than its dgemm_. */
static bool is_doubtful_alias(const struct host *host, enum routine routine, enum spelling spelling)
{
    return (spelling == SPELLING_BARE || spelling == SPELLING_UPPER_CASE) &&
           host->entries[spelling][routine] != host->entries[SPELLING_FORTRAN][routine];
}

static void keep_what_counts(struct host *host, enum gpublas_type type, bool is_lapack)
{
    const enum spelling fortran = spelling_of(host->naming, INTERFACE_FORTRAN);
    const bool has_fortran = has_blas(host, type, fortran);
    const bool has_cblas = has_blas(host, type, spelling_of(host->naming, INTERFACE_CBLAS));
    const bool has_drivers = is_lapack && host->entries[fortran][ROUTINE_sgetrf + type];
    for (enum spelling spelling = 0; spelling < SPELLING_COUNT; spelling++) {
        const bool is_cblas = spelling_table[spelling].interface == INTERFACE_CBLAS;
        for (int i = 0; i < ROUTINE_COUNT; i++) {
            const bool counts = is_driver(routine_table[i].family)
                                    ? has_drivers
                                    : has_fortran || (is_cblas && has_cblas);
            if (routine_table[i].type == type && (!counts || is_doubtful_alias(host, i, spelling)))
                host->entries[spelling][i] = NULL;
        }
    }
}

/* ---- Hosts */

/* Debian's libblas.so.3 of OpenBLAS has the routines, and depends on the library that has these. */
static void identify_vendor(struct host *host, struct source source)
{
    static const char *const openblas_counters[NAMING_COUNT] = {
        [NAMING_PLAIN] = "openblas_get_num_threads",
        [NAMING_SCIPY] = "scipy_openblas_get_num_threads",
        [NAMING_SCIPY_64] = "scipy_openblas_get_num_threads64_",
        [NAMING_64] = "openblas_get_num_threads64_"};
    function *openblas = find(source, HOST_WITH_DEPENDENCIES, openblas_counters[host->naming]);
    host->threads =
        (thread_counter *)(openblas ? openblas
                                    : find(source, HOST_WITH_DEPENDENCIES, "MKL_Get_Max_Threads"));
    host->is_openblas =
        openblas && host->entries[spelling_of(host->naming, INTERFACE_FORTRAN)][ROUTINE_dgemm];
}

struct host *host_new(struct objects *objects, struct object *object, enum naming naming,
                      enum host_extent extent)
{
    const struct source source = {objects, object};
    struct host *host = calloc(1, sizeof *host);
    if (!host || !(host->file = strdup(object->path))) {
        free(host);
        return NULL;
    }
    host->naming = naming;
    const enum spelling fortran = spelling_of(naming, INTERFACE_FORTRAN);
    /* A LAPACKE of its own is one host with the LAPACK that it depends on. */
    const enum host_extent lapack_extent =
        has_lapacke(source, naming) ? HOST_WITH_DEPENDENCIES : extent;
    for (enum spelling spelling = 0; spelling < SPELLING_COUNT; spelling++)
        for (int i = 0; spelling_table[spelling].naming == naming && i < ROUTINE_COUNT; i++) {
            const bool is_of_lapack = spelling == fortran && is_driver(routine_table[i].family);
            if (routine_has_spelling(i, spelling))
                host->entries[spelling][i] = find(source, is_of_lapack ? lapack_extent : extent,
                                                  routine_symbol(i, spelling).text);
        }
    const bool is_lapack = has_lapack(source, lapack_extent, fortran);
    for (enum gpublas_type type = GPUBLAS_F32; type <= GPUBLAS_C64; type++)
        keep_what_counts(host, type, is_lapack);
    identify_vendor(host, source);
    return host;
}

void host_free(struct host *host)
{
    if (host) {
        free(host->file);
        free(host->model);
    }
    free(host);
}

bool host_is_faulty_at(const struct host *host, enum routine routine)
{
    const enum family family = routine_table[routine].family;
    return host->is_openblas && (family == FAMILY_GEMM_STRIDED || family == FAMILY_GEMM_BATCH ||
                                 family == FAMILY_GEMMTR);
}

function *host_entry(const struct host *host, enum routine routine, struct symbol *symbol)
{
    *symbol = (struct symbol){routine, spelling_of(host->naming, INTERFACE_FORTRAN)};
    if (!host->entries[symbol->spelling][routine])
        symbol->spelling = spelling_of(host->naming, INTERFACE_CBLAS);
    return host->entries[symbol->spelling][routine];
}
