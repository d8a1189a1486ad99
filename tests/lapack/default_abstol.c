/* Preloaded in front of gpublas, this gives its drivers an abstol of 0. LAPACK's tester passes only
 * a tiny one, with which the host would get every call. */
#include <dlfcn.h>
#include <stdarg.h>

/* With the flags' lengths. A shorter list is followed by some of its caller's stack. */
enum { LONGEST_LIST = 28 };

#define FOUR_OF(list, i) (list)[i], (list)[(i) + 1], (list)[(i) + 2], (list)[(i) + 3]

static void forward(const char *name, int place, const void *first, va_list rest)
{
    static const double zero;
    const void *list[LONGEST_LIST] = {first};
    for (int i = 1; i < LONGEST_LIST; i++)
        list[i] = va_arg(rest, const void *);
    list[place - 1] = &zero;
    void (*next)(const void *, ...) = dlsym(RTLD_NEXT, name);
    next(FOUR_OF(list, 0), FOUR_OF(list, 4), FOUR_OF(list, 8), FOUR_OF(list, 12), FOUR_OF(list, 16),
         FOUR_OF(list, 20), FOUR_OF(list, 24));
}

/* `place` is that of abstol, from 1. */
#define DRIVER(name, place)                                                                        \
    __attribute__((visibility("default"))) void name(const void *first, ...);                      \
    void name(const void *first, ...)                                                              \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        forward(#name, place, first, rest);                                                        \
        va_end(rest);                                                                              \
    }
#define DRIVERS(stem) DRIVER(stem##evr_, 11) DRIVER(stem##evx_, 11) DRIVER(stem##gvx_, 14)

DRIVERS(ssy)
DRIVERS(dsy)
DRIVERS(che)
DRIVERS(zhe)
