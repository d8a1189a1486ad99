#include "dispatch/advice.h"

#include "dispatch/policy.h"

#include <string.h>

#define LEAST_SHARE 0.1

enum cause {
    ONLY_TIMED,
    NO_DEVICE,
    START,
    SMALL,
    HOST_FASTER,
    TOO_LARGE,
    NEVER,
    OTHER,
    OUTSIDE,
    CAUSE_COUNT
};

static const struct {
    const char *reasons[2], *where, *remedy;
} causes[] = {
    [ONLY_TIMED] =
        {{REASON_ONLY_TIMED},
         "in routines that gpublas does not offload",
         "Only large BLAS calls inside them can gain. To solve or fit, prefer gesv, posv or gels."},
    [NO_DEVICE] = {{REASON_NO_DEVICE},
                   "in calls that found no usable device",
                   "Run gpublas info for the causes and their remedies."},
    [START] = {{REASON_NOT_WORTH_STARTING, REASON_STARTING},
               "in calls that waited for the device's start, or missed it",
               "Try gpublas run --start early, or do more work in one process."},
    [SMALL] = {{REASON_SMALL, REASON_LINK_TOO_SLOW},
               "in small calls and those of levels 1 and 2",
               "Combine them into large products, or keep the data on a device by the native API."},
    [HOST_FASTER] =
        {{REASON_HOST_FASTER, REASON_TRIAL},
         "in calls that the host is faster at",
         "See the estimates with gpublas explain. If they are wrong, run gpublas tune."},
    [TOO_LARGE] = {{REASON_TOO_TALL, REASON_TOO_LARGE},
                   "in calls that do not fit the device's memory_limit",
                   "Raise dispatch.memory_limit, if the device has more memory."},
    [NEVER] = {{REASON_NEVER},
               "in calls that the settings keep on the host",
               "See where offload is set with gpublas config."},
    [OTHER] = {{NULL},
               "in calls that stayed on the host for other reasons",
               "Look those up in docs/troubleshooting.md, in gpublas's source."},
    [OUTSIDE] = {{NULL},
                 "outside these calls",
                 "No device can shorten that: profile the program's own code and its start."},
};

static enum cause cause_of(const char *reason)
{
    for (enum cause cause = 0; cause < OTHER; cause++)
        for (int i = 0; i < COUNT_OF(causes->reasons) && causes[cause].reasons[i]; i++)
            if (strcmp(causes[cause].reasons[i], reason) == 0)
                return cause;
    return OTHER;
}

static enum cause largest_of(const double shares[CAUSE_COUNT])
{
    enum cause largest = 0;
    for (enum cause cause = 1; cause < CAUSE_COUNT; cause++)
        largest = shares[cause] > shares[largest] ? cause : largest;
    return largest;
}

/* Of the run, in the d and z routines that a device computed or was too slow for. */
static double f64_share(const struct summary *summary)
{
    double seconds = 0;
    EACH_ROW (summary, row)
        if ((row->routine[0] == 'd' || row->routine[0] == 'z') &&
            (strcmp(row->route, "host") != 0 || cause_of(row->reason) == HOST_FASTER))
            seconds += row->amounts.seconds - row->amounts.waited;
    return summary_share(summary, seconds);
}

void advice_print(const struct summary *summary, FILE *stream)
{
    double shares[CAUSE_COUNT] = {[START] = summary_share(summary, summary->amounts.waited),
                                  [OUTSIDE] = 1 - summary_share(summary, summary->amounts.seconds)};
    const char *leaders[CAUSE_COUNT] = {NULL};
    struct summary table = summary_table(summary, BY_ROUTINE | BY_REASON);
    EACH_ROW (&table, row) {
        const enum cause cause = cause_of(row->reason);
        shares[cause] += summary_share(summary, row->amounts.seconds - row->amounts.waited);
        leaders[cause] = leaders[cause] ? leaders[cause] : row->routine;
    }
    fputs("what now\n", stream);
    const bool may_emulate = summary->emulation_gain > 0 && f64_share(summary) >= LEAST_SHARE;
    if (may_emulate)
        fprintf(stream,
                "  %.0f%% of the run was in large f64 calls, which the device is slow at.\n"
                "    " EMULATION_ADVICE ".\n",
                100 * f64_share(summary), summary->emulation_gain);
    if (summary_share(summary, -(summary->amounts.saved + summary->amounts.waited)) >= LEAST_SHARE)
        fputs("  Offloading seems to have lost time.\n"
              "    Compare with gpublas run --offload never. Under offload = auto, run gpublas "
              "tune.\n",
              stream);
    else if (!may_emulate && shares[largest_of(shares)] < LEAST_SHARE)
        fputs("  Nothing: no one cause kept a tenth of the run off the device.\n", stream);
    for (enum cause cause; shares[cause = largest_of(shares)] >= LEAST_SHARE; shares[cause] = 0)
        fprintf(stream, "  %.0f%% of the run was %s%s%s.\n    %s\n", 100 * shares[cause],
                causes[cause].where, leaders[cause] ? ", chiefly " : "",
                leaders[cause] ? leaders[cause] : "", causes[cause].remedy);
    summary_free(&table);
}
