#include "dispatch/final_summary.h"

#include "base/output.h"
#include "base/text.h"
#include "dispatch/advice.h"
#include "dispatch/no_device.h"
#include "dispatch/policy.h"

#include <stdlib.h>
#include <string.h>

/* Whether every call stayed on the host, and some might have gone to a device. */
static bool may_lack_device(const struct summary *summary)
{
    bool is_wanted = false;
    for (int i = 0; i < summary->count; i++) {
        if (strcmp(summary->rows[i].route, "host") != 0)
            return false;
        is_wanted |= strcmp(summary->rows[i].reason, REASON_NEVER) != 0 &&
                     strcmp(summary->rows[i].reason, REASON_ONLY_TIMED) != 0;
    }
    return is_wanted;
}

void final_summary_prepare(struct process_log *log)
{
    struct summary summary = process_log_summary(log);
    if (!log->has_looked_for_devices && may_lack_device(&summary)) {
        char *causes = no_device_answer(no_device_ask());
        process_log_set_no_device(log, causes ? causes : "");
        free(causes);
    }
    summary_free(&summary);
}

/* The policy gives these reasons for a typical device, before it looks for a real one. */
static void correct_reasons(struct summary *summary)
{
    static const char *const guesses[] = {REASON_HOST_FASTER, REASON_NOT_WORTH_STARTING,
                                          REASON_BELOW_FIXED_RULE};
    EACH_ROW (summary, row)
        for (int i = 0; i < COUNT_OF(guesses); i++)
            if (strcmp(row->reason, guesses[i]) == 0)
                text_format(row->reason, sizeof row->reason, REASON_NO_DEVICE);
}

struct summary final_summary_write(struct process_log *log, double run_seconds, FILE *stream)
{
    final_summary_prepare(log);
    struct summary summary = process_log_summary(log);
    const char *no_device = log->no_device[0] && may_lack_device(&summary) ? log->no_device : NULL;
    if (no_device)
        correct_reasons(&summary);
    summary.run_seconds = run_seconds;
    summary.processes = log->processes;
    summary_print(&summary, no_device, stream);
    if (summary.count > 0)
        advice_print(&summary, stream);
    return summary;
}

void final_summary_print(struct process_log *log, double run_seconds, int file)
{
    char *text = NULL;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    if (!stream)
        return;
    struct summary summary = final_summary_write(log, run_seconds, stream);
    if (fclose(stream) == 0 && summary.count > 0)
        output_write(file, text);
    free(text);
    summary_free(&summary);
}
