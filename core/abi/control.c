/* What the Python package asks of a running gpublas. Each reads the settings, if nothing has. */
#include "base/caller_state.h"
#include "base/text.h"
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

/* As no_device_ask, unless the settings want no device or no warnings. */
EXPORT int gpublas_private_ask_for_device(void)
{
    const struct settings *settings = runtime_settings();
    return settings->general[SETTING_OFFLOAD].number == OFFLOAD_NEVER ||
                   settings->general[SETTING_LOG_LEVEL].number < GPUBLAS_LOG_WARN
               ? -1
               : no_device_ask();
}

EXPORT char *gpublas_private_no_device(int question) { return no_device_answer(question); }

/* As _Row in the package's _core.py. A callback could not let Python's exceptions through. */
struct reported_row {
    char routine[32], route[64], reason[128];
    int64_t calls;
    double seconds, flops, share, saved;
    int64_t m, n, k;
};

/* The longest is first, and one without calls ends them. */
static struct reported_row *rows_to_report(const struct summary *summary)
{
    struct summary table = summary_table(summary, BY_ROUTINE | BY_ROUTE | BY_REASON);
    struct reported_row *rows = calloc(table.count + 1, sizeof *rows);
    for (int i = 0; rows && i < table.count; i++) {
        const struct summary_row *row = &table.rows[i];
        rows[i] = (struct reported_row){.calls = row->calls,
                                        row->amounts.seconds,
                                        row->amounts.flops,
                                        summary_share(summary, row->amounts.seconds),
                                        row->amounts.saved,
                                        row->m,
                                        row->n,
                                        row->k};
        text_format(rows[i].routine, sizeof rows->routine, "%s", row->routine);
        text_format(rows[i].route, sizeof rows->route, "%s", row->route);
        text_format(rows[i].reason, sizeof rows->reason, "%s", row->reason);
    }
    summary_free(&table);
    return rows;
}

/* Returns the summary so far as it is printed, and gives its rows. The caller frees both, and
 * either is NULL if memory has run out. */
EXPORT char *gpublas_private_summary(struct reported_row **rows)
{
    char *text = NULL;
    size_t length;
    *rows = NULL;
    FILE *stream = open_memstream(&text, &length);
    if (!stream)
        return NULL;
    struct caller_state caller;
    caller_state_set_aside(&caller);
    struct summary summary = observer_print_totals(stream);
    *rows = rows_to_report(&summary);
    summary_free(&summary);
    caller_state_restore(&caller);
    if (fclose(stream) == 0)
        return text;
    free(text);
    return NULL;
}
