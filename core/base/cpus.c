#include "base/cpus.h"

#include "base/paths.h"
#include "base/text.h"
#include "base/text_file.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The `index`th number in a file, or 0. */
static long number_in(const char *directory, const char *name, int index)
{
    char path[PATH_MAX];
    const char *problem;
    text_format(path, sizeof path, "/sys/fs/cgroup%s/%s", directory, name);
    char *text = text_file_read(path, &problem), *at = text;
    long number = 0;
    for (int i = 0; text && i <= index; i++)
        number = strtol(at, &at, 10);
    free(text);
    return number;
}

static int64_t within_quota(int64_t cpus, long quota, long period)
{
    return quota > 0 && period > 0 ? smaller(cpus, divide_up(quota, period)) : cpus;
}

static int64_t within_cgroups(int64_t cpus)
{
    cpus = within_quota(cpus, number_in("/cpu", "cpu.cfs_quota_us", 0),
                        number_in("/cpu", "cpu.cfs_period_us", 0));

    /* In version 2, any group from ours up to the root may hold the quota. */
    const char *problem;
    char *memberships = text_file_read("/proc/self/cgroup", &problem);
    char *group = memberships ? strstr(memberships, "0::/") : NULL;
    if (group) {
        group += strlen("0::");
        for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
            *end = '\0';
            cpus =
                within_quota(cpus, number_in(group, "cpu.max", 0), number_in(group, "cpu.max", 1));
        }
    }
    free(memberships);
    return cpus;
}

int cpus_within_quota(int cpus) { return (int)larger(1, within_cgroups(cpus)); }

int cpus_mask(cpu_set_t *mask)
{
    if (sched_getaffinity(0, sizeof *mask, mask) != 0)
        return 0;
    DIR *threads = opendir("/proc/self/task");
    for (const struct dirent *entry; threads && (entry = readdir(threads));) {
        cpu_set_t other;
        if (sched_getaffinity((pid_t)strtol(entry->d_name, NULL, 10), sizeof other, &other) == 0)
            CPU_OR(mask, mask, &other);
    }
    if (threads)
        closedir(threads);
    return CPU_COUNT(mask);
}

int cpus_granted(void)
{
    const char *threads = variable_value("OMP_NUM_THREADS");
    const long wanted = threads ? strtol(threads, NULL, 10) : 0;
    cpu_set_t mask;
    const int masked = cpus_mask(&mask);
    const long cpus = masked ? masked : sysconf(_SC_NPROCESSORS_ONLN);
    return cpus_within_quota((int)smaller(cpus, wanted > 0 ? wanted : INT_MAX));
}
