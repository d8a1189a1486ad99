/* A host: a standard BLAS or LAPACK on the CPU, under one naming.
 *
 * Many libraries bundle a few routines under the standard names, with meanings of their own. So a
 * BLAS routine counts only if its library has all the others of its type, in Fortran's spelling or
 * in CBLAS's, and a driver only if its library has the main part of LAPACK. */
#ifndef GPUBLAS_HOST_LIBRARY_H
#define GPUBLAS_HOST_LIBRARY_H

#include "host/frame.h"
#include "loader/objects.h"

#include <stdatomic.h>

/* A library's own count of the threads that it will use now. */
typedef int thread_counter(void);

struct host {
    enum naming naming;
    char *file;
    /* NULL for a routine that it lacks, or that does not count. */
    function *entries[SPELLING_COUNT][ROUTINE_COUNT];
    thread_counter *threads; /* NULL if it does not say */
    bool is_openblas;
    struct host *_Atomic blas; /* that a LAPACK without its own calls; NULL if unknown */
    /* See host_conventions. */
    _Atomic struct conventions conventions;
    atomic_bool is_probed;
    atomic_bool is_announced[ROUTINE_COUNT]; /* in the log */
    void *_Atomic model; /* of its speed: one allocation, kept by dispatch/costs.c */
};

enum host_extent { HOST_ALONE, HOST_WITH_DEPENDENCIES };

/* Describes the object from its symbols, without calling it. Returns NULL if memory has run out. */
struct host *host_new(struct objects *objects, struct object *object, enum naming naming,
                      enum host_extent extent);
void host_free(struct host *host);

/* The routine's entry in Fortran's spelling, or else in CBLAS's, which is stored in *symbol. NULL
 * if there is neither. */
function *host_entry(const struct host *host, enum routine routine, struct symbol *symbol);

/* Whether its routine must get no call that the program would not have made to it. OpenBLAS 0.3.34
 * crashes on a batch of small gemms, which a trial could not survive, and its gemmtr writes to B.
 */
bool host_is_faulty_at(const struct host *host, enum routine routine);

static inline bool host_has(const struct host *host, enum routine routine)
{
    return host_entry(host, routine, &(struct symbol){0}) != NULL;
}

/* These two are in probe.c. The first time, this calls the library. So it is only for one that is
 * about to be called anyway: its constructors have run, and the first call fixes the width of
 * mkl_rt's integers for all. */
struct conventions host_conventions(struct host *host);

/* The host itself, which has 32-bit integers, unless a trial shows a routine to be wrong. Then it
 * is a copy that has our routine, and is never freed. */
struct host *host_without_faults(struct host *host);

/* Such as libblastrampoline and FlexiBLAS, which pass each call to a back end that may be us. */
bool is_forwarder(const struct object *object);

/* Any copy of libgpublas.so.1, or of our libblas.so.3. */
bool is_gpublas(const struct object *object);

/* Our libblas.so.3, which stands where the system's would have. */
#define STAND_IN_MARKER "gpublas_stands_in_for_libblas"

#endif
