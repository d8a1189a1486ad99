#include "dispatch/observer.h"

#include "base/caller_state.h"
#include "base/output.h"
#include "base/process_log.h"
#include "base/trace.h"
#include "dispatch/final_summary.h"
#include "dispatch/no_device.h"
#include "dispatch/policy.h"
#include "op/call.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static const struct settings *settings_in_force;
static bool tracing, prints_at_exit;
static atomic_bool summarising, counts_small_calls;
/* Under gpublas run, calls go to the job's log for as long as that is open. The rest go to this
 * process's own, which it prints itself. */
static struct process_log *job_log, *_Atomic own_log;
static atomic_bool is_in_job_log, has_noted_no_device, has_noted_f64;
static double birth;
static _Atomic double last_record, busy_since;
static atomic_int threads_in_calls;
static _Thread_local bool is_in_call;
static _Thread_local union amounts credit;
/* A signal handler that calls exit may have interrupted this thread while it held a lock. */
static _Thread_local volatile bool recording;

__attribute__((constructor)) static void note_birth(void) { last_record = birth = seconds_now(); }

static void restart_in_child(void)
{
    if (own_log)
        process_log_clear(own_log);
    is_in_job_log = has_noted_no_device = is_in_call = false;
    threads_in_calls = 0;
    note_birth();
}

/* This is slow, so it comes before destructors take anything from under other threads. */
static void prepare_summary(void)
{
    struct caller_state caller;
    caller_state_set_aside(&caller);
    final_summary_prepare(own_log);
    caller_state_restore(&caller);
}

void observer_start(const struct settings *settings)
{
    const char *trace = settings->general[SETTING_TRACE].text;
    settings_in_force = settings;
    tracing = trace[0];
    if (tracing)
        trace_start(trace);
    if (settings->general[SETTING_SUMMARY].number)
        observer_keep_totals();
    prints_at_exit = summarising;
    counts_small_calls = prints_at_exit;
    if (prints_at_exit) {
        job_log = process_log_join();
        atexit(prepare_summary);
    }
    pthread_atfork(NULL, NULL, restart_in_child);
}

static void make_own_log(void)
{
    own_log = process_log_new_private();
    summarising = own_log != NULL;
}

void observer_keep_totals(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_own_log);
}

void observer_count_small_calls(bool is_wanted) { counts_small_calls = is_wanted; }

bool observer_wants_small_calls(void) { return tracing || counts_small_calls; }

bool observer_is_active(void) { return tracing || summarising; }

/* ---- Time */

double observer_begin(void)
{
    const double now = seconds_now();
    if (!is_in_call && threads_in_calls++ == 0)
        busy_since = now;
    is_in_call = true;
    return now;
}

void observer_credit(const union amounts *amounts)
{
    credit.saved += amounts->saved;
    credit.waited += amounts->waited;
}

/* Threads may come here out of order, so a term may be negative. The sums are right. */
static void end_call(union amounts *amounts)
{
    const double now = seconds_now();
    amounts->interval = now - atomic_exchange(&last_record, now);
    amounts->busy = is_in_call ? now - atomic_exchange(&busy_since, now) : amounts->seconds;
    amounts->saved += credit.saved;
    amounts->waited += credit.waited;
    if (is_in_call)
        threads_in_calls--;
    is_in_call = false;
    credit = (union amounts){0};
}

/* ---- Records */

struct record observer_on_host(const char *routine, const char *reason)
{
    return (struct record){routine,          .route = "host",     .device = "host",
                           .kernel = "host", .precision = "ieee", .reason = reason};
}

struct record observer_describe(const struct call *call, enum gpublas_precision precision,
                                const char *reason)
{
    const bool exchanged = has_exchanged_sizes(call);
    struct record record = observer_on_host(routine_names[call->routine.id], reason);
    record.m = exchanged ? call->n : call->m;
    record.n = exchanged ? call->m : call->n;
    record.k = call->k;
    record.batch = call->batch;
    record.precision = precision_name(precision_on_host(precision));
    return record;
}

void observer_place(struct record *record, const struct device *device,
                    const struct dry_run *dry_run)
{
    record->route = device->plugin_name;
    record->device = device->id;
    record->kernel = dry_run->kernel;
    record->precision = precision_name(dry_run->precision);
    record->fallback = dry_run->fallback;
}

/* A call gets this reason once every plugin has been tried, so asking them why loads nothing. */
static void note_no_device(struct process_log *log, const struct record *record)
{
    if (has_noted_no_device || strcmp(record->reason, REASON_NO_DEVICE) != 0 ||
        atomic_exchange(&has_noted_no_device, true))
        return;
    char *causes = no_device_causes(settings_in_force);
    if (causes)
        process_log_set_no_device(log, causes);
    free(causes);
}

static struct process_log *open_log(void)
{
    return job_log && !job_log->is_closed ? job_log : own_log;
}

void observer_note_ieee_f64(struct device *device)
{
    if (!summarising || has_noted_f64 || atomic_exchange(&has_noted_f64, true))
        return;
    const double gain = device_emulation_gain(device);
    if (gain > 0)
        open_log()->emulation_gain = gain;
}

static void add_to_summary(const struct record *record)
{
    struct process_log *log = open_log();
    if (log == job_log && !is_in_job_log && !atomic_exchange(&is_in_job_log, true))
        job_log->processes++;
    process_log_add(log, record);
    note_no_device(log, record);
}

void observer_record(struct record *record)
{
    if (recording)
        return;
    recording = true;
    const int caller_errno = errno;
    /* A thread that was cancelled in a write would keep the locks. */
    const int cancellation = cancellation_suspend();
    end_call(&record->amounts);
    if (tracing)
        trace_write(record);
    if (summarising)
        add_to_summary(record);
    cancellation_resume(cancellation);
    errno = caller_errno;
    recording = false;
}

struct summary observer_print_totals(FILE *stream)
{
    if (!summarising)
        return (struct summary){0};
    struct summary summary = final_summary_write(open_log(), seconds_now() - birth, stream);
    if (!observer_wants_small_calls())
        fputs("Calls that are too small to route are counted only under the setting summary.\n",
              stream);
    return summary;
}

static void print_summary(int status, void *unused)
{
    (void)status, (void)unused;
    if (!prints_at_exit)
        return;
    struct caller_state caller;
    caller_state_set_aside(&caller);
    final_summary_print(own_log, seconds_now() - birth, standard_error_original());
    caller_state_restore(&caller);
}

/* A handler that is registered now runs after all destructors, which may make calls too. */
__attribute__((destructor)) static void schedule_summary(void) { on_exit(print_summary, NULL); }
