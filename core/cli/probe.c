/* gpublas private-probe. It loads the GPU drivers on behalf of a process that must not. */
#include "base/output.h"
#include "cli/commands.h"
#include "dispatch/no_device.h"
#include "dispatch/runtime.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 10 };

int command_probe(void)
{
    /* The asker reaps this process at once, so that the program's own wait never meets it. */
    const pid_t orphan = fork();
    if (orphan != 0)
        return orphan > 0 ? EXIT_SUCCESS : EXIT_FAILURE;

    /* A GPU driver may hang, and the program's exit waits for this. */
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGALRM, SIG_DFL);
    alarm(PATIENCE_SECONDS);

    /* What a GPU driver prints is no part of the answer. */
    const int answer = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    const pid_t self = getpid();
    if (write(answer, &self, sizeof self) != sizeof self)
        return EXIT_FAILURE;
    char *causes = no_device_causes(runtime_settings());
    const bool done = !causes || output_write(answer, causes);
    free(causes);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
