#include "base/standard_error.h"

#include "base/output.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

/* Zeros, which match no file, if the process had none. */
static struct stat original;

/* A descriptor that closes on exec was neither inherited nor made by dup2. */
static bool is_inheritable(int file) { return fcntl(file, F_GETFD) == 0; }

static void note_original(void)
{
    if (is_inheritable(STDERR_FILENO))
        fstat(STDERR_FILENO, &original);
}

/* Another library's constructor may call before this has run. */
__attribute__((constructor)) static void know_original(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, note_original);
}

static int find_copy(void)
{
    DIR *files = opendir("/proc/self/fd");
    if (!files)
        return -1;
    int copy = -1;
    for (const struct dirent *entry; copy < 0 && (entry = readdir(files));) {
        const int file = (int)strtol(entry->d_name, NULL, 10);
        if (file > STDERR_FILENO && output_is_same(file, &original))
            copy = file;
    }
    closedir(files);
    return copy;
}

int standard_error_original(void)
{
    know_original();
    return output_is_same(STDERR_FILENO, &original) ? STDERR_FILENO : find_copy();
}

int standard_error_current(void)
{
    const int file = standard_error_original();
    if (file <= STDERR_FILENO)
        return file;
    return is_inheritable(STDERR_FILENO) ? STDERR_FILENO : -1;
}
