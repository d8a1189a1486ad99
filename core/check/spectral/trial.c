#include "check/spectral/trial.h"

#include "check/spectral/checks.h"
#include "check/spectral/input.h"
#include "check/subject.h"

#include <inttypes.h>
#include <string.h>

void subject_open_for_spectral(const char *device)
{
    EACH_SPECTRAL_DRIVER (driver)
        for (enum gpublas_type type = GPUBLAS_F32; type <= GPUBLAS_C64; type++)
            subject_offload(device, spectral_routine_name(driver, type));
    subject_open_with(device, "never");
}

/* ---- One trial */

/* Makes the arguments that the driver lacks say what it does. */
static void settle_arguments(struct spectral_case *c)
{
    const struct spectral_driver *driver = c->driver;
    if (spectral_has(driver, "uplo")) {
        c->m = c->n;
        c->jobu = c->jobvt = 'N';
    } else if (driver->problem == LEAST_SQUARES) {
        c->jobu = 'N';
        c->jobvt = strcmp(driver->name, "gelss") == 0 ? 'O' : 'N';
    } else if (spectral_has(driver, "jobz")) {
        c->jobu = (char)(c->jobz == 'O' && c->m < c->n ? 'S' : c->jobz);
        c->jobvt = (char)(c->jobz == 'O' && c->m >= c->n ? 'S' : c->jobz);
    }
    if (!spectral_has(driver, "jobz"))
        c->jobz = 'N';
    if (!spectral_has(driver, "range") || c->n == 0)
        c->range = 'A';
    if (c->range == 'A') {
        c->il = 1;
        c->iu = c->n;
    }
}

static void announce(const struct spectral_case *c, enum spectral_api api)
{
    progress_announce("%s by %s, itype %d, jobz %c, jobu %c, jobvt %c, range %c from %d to %d, "
                      "uplo %c, m %d, n %d, nrhs %d, rcond %g, kind %d times 2^%d, flaw %d, "
                      "gap %" PRId64 ", seed %" PRIu64,
                      spectral_routine_name(c->driver, c->type),
                      (const char *[]){"Fortran", "native", "row-major LAPACKE", "LAPACKE"}[api],
                      c->itype, c->jobz, c->jobu, c->jobvt, c->range, c->il, c->iu, c->uplo, c->m,
                      c->n, c->nrhs, c->rcond, c->kind, c->exponent, c->flaw, c->gap, c->seed);
}

static void call_subject(enum spectral_api api, struct spectral_call *call)
{
    const struct spectral_case *c = &call->given;
    struct trace_entry entry;
    subject_read_trace(&entry);
    spectral_call_through(api, call);
    subject_read_trace(&entry);
    if (strcmp(entry.routine, spectral_routine_name(c->driver, c->type)) != 0)
        fail_test("the trace lacks the call, and info is %d", call->info);
    call->is_ours = strcmp(entry.route, "host") != 0;
    if (subject_declined(&entry) || c->m == 0 || c->n == 0 || c->flaw == INDEFINITE_B)
        return;
    const bool is_for_host = subject_leaves_to_host(c->type) || c->flaw;
    if (strcmp(entry.route, is_for_host ? "host" : subject.plugin) != 0)
        fail_test("%s ran on %s: %s", entry.routine, entry.route, entry.reason);
}

/* The results, which the caller frees, have A as a whole square where it now holds vectors. */
static struct spectral_call results_for(const struct spectral_call *input)
{
    struct spectral_call results = spectral_call_clone(input);
    if (input->given.jobz == 'V' && !spectral_has(input->given.driver, "z"))
        results.a.view.structure = 0;
    return results;
}

/* A checked decomposition of the case's matrix. It is the host's, unless that would take long. */
static struct spectral_call whole_decomposition(struct spectral_case c)
{
    const enum spectral_problem problem = c.driver->problem;
    c.driver = spectral_driver_named(problem == STANDARD_EIGENPROBLEM      ? "syevd"
                                     : problem == GENERALIZED_EIGENPROBLEM ? "sygvd"
                                                                           : "gesdd");
    c.jobz = spectral_has(c.driver, "uplo") ? 'V' : 'S';
    settle_arguments(&c);
    const struct spectral_call input = spectral_input_new(&c);
    struct spectral_call whole = results_for(&input);
    if (smaller(c.m, c.n) > 1000)
        call_subject(NATIVE_API, &whole);
    else
        spectral_call_host(&whole);
    check_spectral_results(&input, &whole, &whole);
    spectral_call_free(&input);
    return whole;
}

/* Value `place`, from 1, where values 0 and n + 1 lie well outside the spectrum. */
static long double value_or_bound(const struct spectral_call *whole, int64_t place)
{
    const struct gpublas_view *w = &whole->w.view;
    if (place >= 1 && place <= w->rows)
        return creall(view_get(w, place - 1, 0));
    return (place < 1 ? -2 : 2) *
           (size_of(view_get(w, 0, 0)) + size_of(view_get(w, w->rows - 1, 0)) +
            exp2l(whole->given.exponent));
}

static long double gap_after(const struct spectral_call *whole, int64_t place)
{
    return value_or_bound(whole, place + 1) - value_or_bound(whole, place);
}

/* Widens the subset until it ends in gaps that rounding cannot close, and puts vl and vu there. */
static void choose_interval(struct spectral_call *call, const struct spectral_call *whole)
{
    struct spectral_case *c = &call->given;
    const long double narrow = 1.5 * spectral_tolerance(c) * value_or_bound(whole, c->n + 1);
    while (c->il > 1 && gap_after(whole, c->il - 1) < narrow)
        c->il--;
    while (c->iu < c->n && gap_after(whole, c->iu) < narrow)
        c->iu++;
    call->vl = (double)(value_or_bound(whole, c->il - 1) + gap_after(whole, c->il - 1) / 3);
    call->vu = (double)(value_or_bound(whole, c->iu + 1) - gap_after(whole, c->iu) / 3);
}

uint64_t run_spectral_trial(struct spectral_case c, enum spectral_api api)
{
    if (api == NATIVE_API && !c.driver->is_native)
        api = FORTRAN_API;
    if (subject_leaves_to_host(c.type) || subject.may_decline || c.flaw)
        c.gap += 4; /* OpenBLAS reads past the end of a row */
    settle_arguments(&c);
    announce(&c, api);
    const bool needs_whole =
        !is_whole_decomposition(&c) && !c.flaw && c.driver->problem != REDUCTION_TO_STANDARD;
    const struct spectral_call whole =
        needs_whole ? whole_decomposition(c) : (struct spectral_call){0};
    struct spectral_call input = spectral_input_new(&c);
    if (c.range == 'V')
        choose_interval(&input, &whole);
    struct spectral_call results = results_for(&input);
    call_subject(api, &results);
    check_spectral_results(&input, &results, needs_whole ? &whole : &results);

    uint64_t digest = 0;
    for (int i = 0; i < SPECTRAL_ARRAY_COUNT; i++)
        digest = array_digest(&results.arrays[i], digest);
    spectral_call_free(&results);
    spectral_call_free(&input);
    spectral_call_free(&whole);
    return digest;
}

/* ---- Random ones */

static char one_of(const char *flags, uint64_t *random)
{
    return flags[random_next(random) % strlen(flags)];
}

struct spectral_case random_spectral_case(const struct spectral_driver *driver,
                                          enum gpublas_type type, int32_t m, int32_t n,
                                          uint64_t *random)
{
    struct spectral_case c = {driver, type, m, n, .seed = random_next(random)};
    c.gap = random_between(random, 0, 3);
    c.nrhs = (int32_t)random_between(random, 1, 5);
    c.itype = (int32_t)random_between(random, 1, 3);
    c.il = (int32_t)random_between(random, 1, larger(n, 1));
    c.iu = (int32_t)random_between(random, c.il, larger(n, 1));
    c.jobz = one_of(driver->problem == SINGULAR_VALUES ? "ASON" : "VVN", random);
    c.jobu = one_of("ASON", random);
    c.jobvt = one_of(c.jobu == 'O' ? "ASN" : "ASON", random);
    c.range = one_of("AIV", random);
    c.uplo = one_of("LU", random);
    c.rcond = random_next(random) % 2 ? 0x1p-9 : 0x1p-3;
    return c;
}

/* The types and the APIs take turns, and every other matrix is of a hard kind. The largest sizes
 * reach every stage. */
void run_random_spectral_cases(const struct spectral_driver *driver, const struct options *options)
{
    const int64_t largest = options->largest ? smaller(options->largest, 330) : 330,
                  first = driver - spectral_drivers;
    uint64_t random = (uint64_t)options->seed << 32 ^ first;
    for (int64_t turn = first; turn < first + options->cases; turn++) {
        const int32_t m = (int32_t)random_between(&random, 1, largest),
                      n = (int32_t)random_between(&random, 1, largest);
        const enum spectral_api api = turn % SPECTRAL_API_COUNT;
        struct spectral_case c =
            random_spectral_case(driver, (turn + turn / SPECTRAL_API_COUNT) % 4, m, n, &random);
        if (random_next(&random) % 2)
            c.kind = random_next(&random) % MATRIX_KIND_COUNT;
        const uint64_t digest = run_spectral_trial(c, api);
        if (turn == first && progress->served > 0 && !subject_is("host") &&
            run_spectral_trial(c, api) != digest)
            fail_test("the same call has given other bits");
    }
}
