/* What the Python package asks of a running gpublas. Each reads the settings, if nothing has. */
#include "base/caller_state.h"
#include "binding/binding.h"
#include "dispatch/no_device.h"
#include "dispatch/observer.h"
#include "dispatch/runtime.h"

#include <stdlib.h>

/* Starts the totals for gpublas_private_summary. */
EXPORT void gpublas_private_keep_totals(void)
{
    runtime_settings();
    observer_keep_totals();
    bindings_unsettle();
}

/* As runtime_change_settings. A call that has already chosen its route keeps it. */
EXPORT bool gpublas_private_change_settings(const char *const *changes, char *problem, size_t size)
{
    if (!runtime_change_settings(changes, problem, size))
        return false;
    bindings_unsettle();
    return true;
}

/* Returns why no device is usable, for the caller to free; or NULL if one is, or the settings ask
 * for none or for no warnings. This waits for another process to load the GPU drivers. */
EXPORT char *gpublas_private_no_device(void)
{
    const struct settings *settings = runtime_settings();
    return settings->general[SETTING_OFFLOAD].number == OFFLOAD_NEVER ||
                   settings->general[SETTING_LOG_LEVEL].number < GPUBLAS_LOG_WARN
               ? NULL
               : no_device_probe();
}

typedef void row_reader(const char *routine, const char *route, const char *reason, int64_t calls,
                        double seconds, double flops, double share, double saved, int64_t m,
                        int64_t n, int64_t k);

/* Gives `read` each row of the summary so far, the longest first. Returns the printed summary, for
 * the caller to free; or NULL if memory has run out. */
EXPORT char *gpublas_private_summary(row_reader *read)
{
    char *text = NULL;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    if (!stream)
        return NULL;
    struct caller_state caller;
    caller_state_set_aside(&caller);
    struct summary summary = observer_print_totals(stream);
    struct summary table = summary_table(&summary, BY_ROUTINE | BY_ROUTE | BY_REASON);
    EACH_ROW (&table, row)
        read(row->routine, row->route, row->reason, row->calls, row->amounts.seconds,
             row->amounts.flops, summary_share(&summary, row->amounts.seconds), row->amounts.saved,
             row->m, row->n, row->k);
    summary_free(&table);
    summary_free(&summary);
    caller_state_restore(&caller);
    if (fclose(stream) == 0)
        return text;
    free(text);
    return NULL;
}
