#include "dispatch/no_device.h"

#include "base/paths.h"
#include "base/text.h"
#include "device/plugins.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TEXT_SIZE = 4096 };

/* Returns false if the plugin has a usable device. */
static bool append_causes(const struct plugin *plugin, char *causes)
{
    if (plugin->device_count == 0)
        text_append(causes, TEXT_SIZE, "  %s: %s\n", plugin->name, plugin->problem);
    for (int i = 0; i < plugin->device_count; i++) {
        const struct device *device = plugin->devices[i];
        if (device->state != DEVICE_UNUSABLE)
            return false;
        text_append(causes, TEXT_SIZE, "  %s (%s): %s\n", device->id, device->info.name,
                    device->problem);
    }
    return true;
}

char *no_device_causes(const struct settings *settings)
{
    char *causes = calloc(TEXT_SIZE, 1);
    if (!causes)
        return NULL;
    const struct plugin *plugin;
    for (int place = 0; (plugin = plugin_at(settings, place)); place++)
        if (!append_causes(plugin, causes)) {
            free(causes);
            return NULL;
        }
    if (!causes[0])
        text_append(causes, TEXT_SIZE, "  plugins.priority names no plugin\n");
    text_make_printable(causes);
    return causes;
}

/* Returns -1 on failure. */
static pid_t start_probe(int output)
{
    char command[PATH_MAX];
    posix_spawn_file_actions_t actions;
    if (!path_in(DIRECTORY_COMMANDS, "gpublas", command) ||
        posix_spawn_file_actions_init(&actions) != 0)
        return -1;
    pid_t probe;
    if (posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) != 0 ||
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0) != 0 ||
        posix_spawn(&probe, command, &actions, NULL, (char *[]){command, PROBE_COMMAND, NULL},
                    environ) != 0)
        probe = -1;
    posix_spawn_file_actions_destroy(&actions);
    return probe;
}

int no_device_ask(void)
{
    int ends[2];
    /* A setuid program must not lend its rights to a command that trusts the environment. */
    if (getauxval(AT_SECURE) || pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    const pid_t probe = start_probe(ends[1]);
    close(ends[1]);
    if (probe > 0)
        TEMP_FAILURE_RETRY(waitpid(probe, NULL, 0));
    return ends[0];
}

char *no_device_answer(int question)
{
    if (question < 0)
        return NULL;
    char *causes = calloc(TEXT_SIZE, 1);
    pid_t probe;
    /* Each of the probe's two writes is no more than a pipe delivers whole. */
    const bool has_begun = TEMP_FAILURE_RETRY(read(question, &probe, sizeof probe)) == sizeof probe,
               has_causes = causes && TEMP_FAILURE_RETRY(read(question, causes, TEXT_SIZE - 1)) > 0;
    close(question);
    /* An orphan comes back to a container's first process. */
    if (has_begun)
        TEMP_FAILURE_RETRY(waitpid(probe, NULL, 0));
    if (has_causes)
        return causes;
    free(causes);
    return NULL;
}
