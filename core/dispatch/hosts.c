#include "dispatch/hosts.h"

#include "base/caller_state.h"
#include "base/log.h"
#include "cpu/on_host.h"
#include "dispatch/runtime.h"
#include "host/forward.h"
#include "host/library.h"
#include "lapack/adapt.h"
#include "lapack/batch.h"
#include "lapack/calls.h"

#include <stdlib.h>

/* ---- Finding
 *
 * Threads that come first each search for themselves. If one waited for another, it might do so in
 * a constructor, holding the loader's lock that the other needs. */

static bool is_of_lapack(enum routine routine) { return is_driver(routine_table[routine].family); }

static enum setting setting_for(enum routine routine)
{
    return is_of_lapack(routine) ? SETTING_HOST_LAPACK : SETTING_HOST_BLAS;
}

/* The outcome of a search, which may be that there is no host. */
struct finding {
    struct host *_Atomic host;
    atomic_bool is_known;
};

/* All of BLAS has one host, and each solver its own. */
static enum routine first_with_same_host(enum routine routine)
{
    return is_of_lapack(routine) ? routine : 0;
}

/* A host that loses the race stays allocated, since it may be another finding's. */
static void settle(struct finding *finding, struct host *host)
{
    atomic_compare_exchange_strong(&finding->host, &(struct host *){NULL}, host);
    finding->is_known = true;
}

static struct host *with_sound_routines(struct host *host, enum routine routine)
{
    const bool is_blas = host && host->naming == NAMING_PLAIN && !is_of_lapack(routine);
    return is_blas ? host_without_faults(host) : host;
}

void hosts_announce(struct host *host, enum routine routine)
{
    if (!host || atomic_exchange(&host->is_announced[first_with_same_host(routine)], true))
        return;
    if (is_of_lapack(routine))
        log_message(GPUBLAS_LOG_INFO, "the host LAPACK for %s is %s", routine_names[routine],
                    host->file);
    else
        log_message(GPUBLAS_LOG_INFO, "the host BLAS is %s", host->file);
}

struct host *hosts_named(enum routine routine)
{
    static struct finding findings[ROUTINE_COUNT];
    static atomic_bool warned[SETTING_COUNT];
    const enum setting setting = setting_for(routine);
    const char *path = runtime_settings()->general[setting].text, *problem;
    struct finding *finding = &findings[first_with_same_host(routine)];
    if (!path[0] || finding->is_known)
        return finding->host;
    struct host *host = search_file(path, (struct wanted){NAMING_PLAIN, routine, true}, &problem);
    if (!host && !atomic_exchange(&warned[setting], true))
        log_message(GPUBLAS_LOG_WARN, "host.%s: refusing %s: %s; looking for another",
                    setting_table[setting].key, path, problem);
    settle(finding, with_sound_routines(host, routine));
    return finding->host;
}

/* What hosts_load_own found, for BLAS and for LAPACK. */
static struct host *_Atomic loaded_early[NAMING_COUNT][2];

static struct host *own_blas(void) { return hosts_own(NAMING_PLAIN, ROUTINE_dgemm); }

static struct finding *own_finding(enum naming naming, enum routine routine)
{
    static struct finding findings[NAMING_COUNT][ROUTINE_COUNT];
    return &findings[naming][first_with_same_host(routine)];
}

static void find_own(void *context)
{
    const struct wanted *wanted = context;
    const enum routine routine = wanted->routine;
    struct host *named = wanted->naming == NAMING_PLAIN ? hosts_named(routine) : NULL;
    struct host *host = named ? named : loaded_early[wanted->naming][is_of_lapack(routine)];
    if (!named && (!host || host_unfitness(host, *wanted)))
        host = search_anywhere(*wanted, own_blas);
    /* A program that asked for libblas.so.3 keeps that library's answers, right or wrong. */
    if (!named && !stand_in_is_loaded())
        host = with_sound_routines(host, routine);
    settle(own_finding(wanted->naming, routine), host);
    hosts_announce(own_finding(wanted->naming, routine)->host, routine);
}

struct host *hosts_own(enum naming naming, enum routine routine)
{
    const struct finding *finding = own_finding(naming, routine);
    if (!finding->is_known)
        stack_aside(find_own, &(struct wanted){naming, routine, true});
    return finding->host || naming == NAMING_PLAIN ? finding->host
                                                   : hosts_own(NAMING_PLAIN, routine);
}

static struct host *early_blas(void)
{
    hosts_load_own(NAMING_PLAIN, ROUTINE_dgemm);
    return loaded_early[NAMING_PLAIN][false];
}

/* The program may still change its environment before its first call. */
static bool is_named_now(enum routine routine)
{
    struct settings *settings = calloc(1, sizeof *settings);
    if (!settings)
        return true;
    settings_load(settings, routine_names, ROUTINE_COUNT);
    const bool is_named = settings->general[SETTING_HOST_BLAS].text[0] ||
                          settings->general[setting_for(routine)].text[0];
    settings_free(settings);
    free(settings);
    return is_named;
}

void hosts_load_own(enum naming naming, enum routine routine)
{
    struct host *_Atomic *early = &loaded_early[naming][is_of_lapack(routine)];
    if (*early || own_finding(naming, routine)->is_known || is_named_now(routine))
        return;
    *early = search_anywhere((struct wanted){naming, routine, false}, early_blas);
    if (!*early && naming != NAMING_PLAIN)
        hosts_load_own(NAMING_PLAIN, routine);
}

struct host *hosts_blas_of(struct host *host)
{
    if (host && host_has(host, ROUTINE_dgemm))
        return host;
    struct host *blas = host ? host->blas : NULL;
    return blas && !host_conventions(blas).is_nonstandard ? blas : own_blas();
}

/* ---- Running */

#define TOO_LARGE_MESSAGE "a size is past 2^31 - 1, and no library with 64-bit integers is loaded"

/* OpenBLAS reports an empty omatcopy as an error. MKL reads a batch's triangles even if alpha is 0,
 * when a part of a call has none. */
static bool may_be_refused(const struct call *call)
{
    if (call->routine.family == FAMILY_TRSM_STRIDED)
        return !call->a || has_short_stride(call);
    return call->routine.family == FAMILY_OMATCOPY && (call->m == 0 || call->n == 0);
}

static bool fits_32_bits(const struct call *call)
{
    return call_is_within(call, INT32_MAX) &&
           (!is_workspace_query(call) || query_fits_32_bits(call));
}

static bool try_to_run(struct host *host, const struct call *call)
{
    struct symbol symbol;
    function *entry = host ? host_entry(host, call->routine.id, &symbol) : NULL;
    if (!entry || host_is_faulty_at(host, call->routine.id) || may_be_refused(call))
        return false;
    const struct calling calling = calling_of(symbol, host_conventions(host));
    if (!calling.wide_integers && !fits_32_bits(call))
        return false;
    if (is_spectral(call->routine.family) && calling.wide_integers != call->wide_pivots)
        call_with_other_integers(hosts_runner(host), call);
    else
        forward_call(entry, calling, call);
    return true;
}

void hosts_run(struct host *host, const struct call *call)
{
    const enum family family = call->routine.family;
    if (is_driver_batch(family)) {
        batch_run_on_host(hosts_runner(host), call, span_of(call->batch));
        return;
    }
    if (needs_adapting(call)) {
        adapt_and_call(hosts_runner(host), call);
        return;
    }
    if (try_to_run(host, call))
        return;
    struct host *blas = is_driver(family) ? NULL : hosts_blas_of(host);
    if (blas != host && try_to_run(blas, call))
        return;
    if (blas && is_extension(family)) {
        extension_run(hosts_runner(blas), call);
        return;
    }
    struct host *own = hosts_own(NAMING_PLAIN, call->routine.id);
    if (try_to_run(own, call))
        return;
    if (is_workspace_query(call))
        answer_workspace_query(call);
    else
        log_fatal(own                 ? TOO_LARGE_MESSAGE
                  : is_driver(family) ? NO_LAPACK_MESSAGE
                                      : NO_HOST_MESSAGE);
}
