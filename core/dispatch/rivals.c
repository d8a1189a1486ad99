/* An announcement is a read lock on one byte of the folder. Its offset is the millisecond at which
 * it expires, and then the process's id. So it writes nothing, and ends with its process. */
#include "dispatch/rivals.h"

#include "base/common.h"
#include "base/paths.h"

#include <fcntl.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PROCESS_ID_BITS = 22 };

static struct {
    pid_t owner;
    int descriptor;
    struct stat status;
} folder;
static atomic_flag is_busy; /* with the folder */

/* A forked child would share its parent's locks, and a program may close what it did not open. */
static bool open_folder(void)
{
    struct stat now;
    if (folder.owner == getpid() && fstat(folder.descriptor, &now) == 0 &&
        now.st_dev == folder.status.st_dev && now.st_ino == folder.status.st_ino)
        return true;
    const char *path = variable_value("TMPDIR");
    folder.descriptor = open(path ? path : P_tmpdir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    folder.owner = getpid();
    return fstat(folder.descriptor, &folder.status) == 0;
}

static int64_t offset_at(double seconds) { return (int64_t)(1e3 * seconds) << PROCESS_ID_BITS; }

/* A query gives any one lock in its range, of those that are not ours. */
static int count_locks(int64_t start, int64_t end)
{
    struct flock found = {.l_type = F_WRLCK, .l_start = start, .l_len = end - start};
    if (start >= end || fcntl(folder.descriptor, F_OFD_GETLK, &found) != 0 ||
        found.l_type == F_UNLCK || found.l_len != 1)
        return 0;
    return count_locks(start, found.l_start) + 1 + count_locks(found.l_start + 1, end);
}

void rivals_announce(double seconds)
{
    if (atomic_flag_test_and_set(&is_busy))
        return;
    struct flock none = {.l_type = F_UNLCK},
                 own = {.l_type = F_RDLCK,
                        .l_start = offset_at(seconds_now() + fmin(seconds, 1e6)) + getpid(),
                        .l_len = 1};
    if (open_folder() && fcntl(folder.descriptor, F_OFD_SETLK, &none) == 0)
        fcntl(folder.descriptor, F_OFD_SETLK, &own);
    atomic_flag_clear(&is_busy);
}

int rivals_count(void)
{
    static atomic_int rivals;
    if (atomic_flag_test_and_set(&is_busy))
        return rivals;
    if (open_folder())
        rivals = count_locks(offset_at(seconds_now()), INT64_MAX);
    atomic_flag_clear(&is_busy);
    return rivals;
}
