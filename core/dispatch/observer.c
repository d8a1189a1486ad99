#include "dispatch/observer.h"

#include "base/summary.h"
#include "base/trace.h"

#include <pthread.h>

static bool tracing, summarising;
static pthread_mutex_t summary_lock = PTHREAD_MUTEX_INITIALIZER;
static struct summary summary;

/* Another thread may have been changing the rows, so the child does not even free them. */
static void restart_in_child(void)
{
    summary_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    summary = (struct summary){0};
}

void observer_start(const struct settings *settings)
{
    const char *trace = settings->general[SETTING_TRACE].text;
    tracing = trace[0];
    summarising = settings->general[SETTING_SUMMARY].number;
    if (tracing)
        trace_start(trace);
    if (summarising)
        pthread_atfork(NULL, NULL, restart_in_child);
}

bool observer_is_active(void) { return tracing || summarising; }

void observer_record(const struct record *record)
{
    if (tracing)
        trace_write(record);
    if (summarising) {
        pthread_mutex_lock(&summary_lock);
        summary_add(&summary, record);
        pthread_mutex_unlock(&summary_lock);
    }
}

/* Processes that made no call, such as a launcher's shells, stay silent. */
__attribute__((destructor)) static void print_summary(void)
{
    pthread_mutex_lock(&summary_lock);
    if (summary.count > 0)
        summary_print(&summary, stderr);
    pthread_mutex_unlock(&summary_lock);
}
