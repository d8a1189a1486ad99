#include "op/timed.h"

#include "base/text.h"

#include <string.h>

/* clang-format off */
#define REAL(stem, arguments)    {"s" #stem, arguments}, {"d" #stem, arguments},
#define COMPLEX(stem, arguments) {"c" #stem, arguments}, {"z" #stem, arguments},
#define ALL(stem, arguments)     REAL(stem, arguments) COMPLEX(stem, arguments)

static const struct timed_routine table[] = {
    /* Nonsymmetric eigenproblems */
    REAL(geev, "..n........wl")                COMPLEX(geev, "..n.......wlw")
    REAL(geevx, "....n..............wlw")      COMPLEX(geevx, "....n.............wlw")
    REAL(gees, "...n.......wlw")               COMPLEX(gees, "...n......wlww")
    REAL(geesx, "....n.........wlwlw")         COMPLEX(geesx, "....n........wlww")
    REAL(ggev, "..n...........wl")             COMPLEX(ggev, "..n..........wlw")
    REAL(ggev3, "..n...........wl")            COMPLEX(ggev3, "..n..........wlw")
    REAL(gges, "....n............wlw")         COMPLEX(gges, "....n...........wlww")
    REAL(gges3, "....n............wlw")        COMPLEX(gges3, "....n...........wlww")
    ALL(gehrd, "n.....wl")
    REAL(orghr, "n.....wl")                    COMPLEX(unghr, "n.....wl")
    REAL(hseqr, "..n........wl")               COMPLEX(hseqr, "..n.......wl")
    ALL(gghrd, "..n..........")
    REAL(hgeqz, "...n.............wl")         COMPLEX(hgeqz, "...n............wlw")
    REAL(trsen, "...n.........wlwl")           COMPLEX(trsen, "...n........wl")
    REAL(tgsen, "....n...............wlwl")    COMPLEX(tgsen, "....n..............wlwl")
    ALL(trsyl, "...mn.......")
    /* Symmetric eigenproblems */
    REAL(sytrd, ".n.....wl")                   COMPLEX(hetrd, ".n.....wl")
    REAL(ormtr, "...mn.....wl")                COMPLEX(unmtr, "...mn.....wl")
    REAL(sbevd, "..n......wlwl")               COMPLEX(hbevd, "..n......wlwlwl")
    ALL(stemr, "..n..xx.........wlwl")
    REAL(stevd, ".n....wlwl")
    /* Singular values */
    REAL(gejsv, "......mn........l.")          COMPLEX(gejsv, "......mn........l.lw")
    ALL(gebrd, "mn......wl")
    REAL(ggsvd3, "...mn................lw")    COMPLEX(ggsvd3, "...mn................lww")
    /* Least squares */
    REAL(gelsy, "mnk.....x.wl")                COMPLEX(gelsy, "mnk.....x.wlw")
    ALL(gglse, "mn........wl")
    REAL(geqp3, "mn....wl")                    COMPLEX(geqp3, "mn....wlw")
    ALL(gerqf, "mn...wl")
    REAL(orgrq, "mnk...wl")                    COMPLEX(ungrq, "mnk...wl")
    ALL(tzrzf, "mn...wl")
    REAL(ormrz, "..mnk......wl")               COMPLEX(unmrz, "..mnk......wl")
    /* Linear systems */
    ALL(gesvx, "..nk................w")
    ALL(posvx, "..nk.............ww")
    ALL(pstrf, ".n....xw")
    ALL(sysv, ".nk.....wl")                    COMPLEX(hesv, ".nk.....wl")
    ALL(sysvx, "..nk............wlw")          COMPLEX(hesvx, "..nk............wlw")
    ALL(sytrf, ".n...wl")                      COMPLEX(hetrf, ".n...wl")
    ALL(sytrs, ".nk.....")                     COMPLEX(hetrs, ".nk.....")
    ALL(sytri, ".n...w")                       COMPLEX(hetri, ".n...w")
    ALL(gbsv, "n..k.....")
    ALL(gbtrf, "mn.....")
    ALL(gbtrs, ".n..k.....")
    ALL(pbsv, ".n.k....")
    ALL(pbtrf, ".n...")
};
/* clang-format on */

static const struct timed_routine *find(const char *name, size_t length)
{
    char padded[sizeof table->name] = "";
    if (length >= sizeof padded)
        return NULL;
    memcpy(padded, name, length);
    text_lower(padded);
    for (int i = 0; i < COUNT_OF(table); i++)
        if (memcmp(table[i].name, padded, sizeof padded) == 0)
            return &table[i];
    return NULL;
}

const struct timed_routine *timed_routine_named(const char *name)
{
    return find(name, strlen(name));
}

/* The first test turns away most of a program's symbols. */
struct timed_symbol timed_symbol_named(const char *name)
{
    struct timed_symbol symbol = {.routine = NULL};
    if (!strchr("sdczSDCZL", name[0]))
        return symbol;
    for (const size_t length = strlen(name); symbol.spelling < SPELLING_COUNT; symbol.spelling++) {
        const struct spelling_traits *traits = &spelling_table[symbol.spelling];
        const size_t before = strlen(traits->prefix), after = strlen(traits->suffix);
        if (length > before + after && strncmp(name, traits->prefix, before) == 0 &&
            strcmp(name + length - after, traits->suffix) == 0 &&
            routine_has_spelling(ROUTINE_dgetrf, symbol.spelling) &&
            (symbol.routine = find(name + before, length - before - after)))
            break;
    }
    return symbol;
}
