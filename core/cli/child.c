#include "cli/child.h"

#include <signal.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* As a shell's. */
enum { EXIT_BY_SIGNAL = 128 };

pid_t child_fork(void)
{
    sigset_t all, mask;
    struct sigaction on_child;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &mask);
    /* While this signal is ignored, a child leaves no status. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &on_child);
    const pid_t parent = getpid(), child = fork();
    if (child == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() != parent)
        raise(SIGKILL);
    if (child <= 0) {
        sigaction(SIGCHLD, &on_child, NULL);
        sigprocmask(SIG_SETMASK, &mask, NULL);
    }
    return child;
}

static bool is_job_stop(int number)
{
    return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

static bool is_from_terminal(const siginfo_t *signal)
{
    const int number = signal->si_signo;
    return signal->si_code == SI_KERNEL &&
           (number == SIGINT || number == SIGQUIT || number == SIGWINCH || is_job_stop(number));
}

int child_wait(pid_t child)
{
    sigset_t all;
    sigfillset(&all);
    bool asked_to_stop = false, has_stopped = false;
    for (;;) {
        siginfo_t signal;
        const int number = sigwaitinfo(&all, &signal);
        /* A terminal has signalled our whole group. */
        if (number > 0 && !is_from_terminal(&signal) && signal.si_pid != child)
            kill(child, number);
        asked_to_stop = is_job_stop(number) || (asked_to_stop && number != SIGCONT);
        for (int status; waitpid(child, &status, WNOHANG | WUNTRACED | WCONTINUED) == child;) {
            if (WIFEXITED(status) || WIFSIGNALED(status))
                return status;
            has_stopped = WIFSTOPPED(status);
        }
        /* A shell waits for us to stop. Whoever sends SIGSTOP to the child alone will continue it
         * alone. */
        if (asked_to_stop && has_stopped) {
            asked_to_stop = false;
            raise(SIGSTOP);
        }
    }
}

int child_imitate(int status)
{
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    const int number = WTERMSIG(status);
    sigset_t fatal;
    sigemptyset(&fatal);
    sigaddset(&fatal, number);
    /* Our core would replace the child's. */
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    return EXIT_BY_SIGNAL + number;
}
