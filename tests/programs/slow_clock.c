/* Preloaded, it makes the monotonic clock run SLOW_CLOCK_DIVISOR times slower, so that work seems
 * to take next to no time on any machine. Only usleep and sleep, by which a test or the mock says
 * that time passes, count in full; and sleep returns at once. It uses system calls, since a
 * sanitizer reads the clock where dlsym may not be called. */
#include <dlfcn.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define BILLION INT64_C(1000000000)

static _Atomic int64_t origin, slept, divisor;

static int64_t nanoseconds_in(struct timespec time) { return time.tv_sec * BILLION + time.tv_nsec; }

static struct timespec timespec_of(int64_t nanoseconds)
{
    return (struct timespec){nanoseconds / BILLION, nanoseconds % BILLION};
}

static int64_t real_now(void)
{
    struct timespec now;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    return nanoseconds_in(now);
}

static int64_t slow_now(void)
{
    const char *text = divisor ? NULL : getenv("SLOW_CLOCK_DIVISOR");
    if (text) {
        atomic_compare_exchange_strong(&origin, &(int64_t){0}, real_now());
        divisor = strtol(text, NULL, 10);
    }
    return divisor ? origin + (real_now() - origin) / divisor + slept : real_now();
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are cryptic */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    if (clock != CLOCK_MONOTONIC)
        return (int)syscall(SYS_clock_gettime, clock, time);
    *time = timespec_of(slow_now());
    return 0;
}

unsigned sleep(unsigned seconds)
{
    slept += seconds * BILLION;
    return 0;
}

int usleep(useconds_t microseconds)
{
    const struct timespec time = timespec_of(INT64_C(1000) * microseconds);
    const int result = nanosleep(&time, NULL);
    slept += nanoseconds_in(time);
    return result;
}

/* ---- A wait until a deadline lasts as long as its caller meant it to. */

static struct timespec real_deadline(clockid_t clock, struct timespec deadline)
{
    return clock == CLOCK_MONOTONIC
               ? timespec_of(nanoseconds_in(deadline) - slow_now() + real_now())
               : deadline;
}

int sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *deadline)
{
    const struct timespec real = real_deadline(clock, *deadline);
    return ((__typeof__(sem_clockwait) *)dlsym(RTLD_NEXT, __func__))(semaphore, clock, &real);
}

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left)
{
    const struct timespec real = flags & TIMER_ABSTIME ? real_deadline(clock, *time) : *time;
    return ((__typeof__(clock_nanosleep) *)dlsym(RTLD_NEXT, __func__))(clock, flags, &real, left);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
