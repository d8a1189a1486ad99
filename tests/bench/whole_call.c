/* Times gemm on malloc memory, from call to return, in several libraries that take turns.
 * Usage: bench_whole_call s|d|c|z ROUNDS NAME=LIBRARY... N...
 *
 * NVBLAS reads its settings at its first call, from LIBRARY.conf here. A library named "host" sits
 * out the sizes that would take it minutes. */
#include "bench/bench.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { CONTENDER_LIMIT = 16, ROUND_LIMIT = 32, HOST_SIZE_LIMIT = 8192 };

typedef void gemm_function(const char *, const char *, const int *, const int *, const int *,
                           const void *, const void *, const int *, const void *, const int *,
                           const void *, void *, const int *, size_t, size_t);

struct contender {
    const char *name, *path;
    gemm_function *gemm;
    double seconds[ROUND_LIMIT];
    int rounds;
};

static struct contender load(char *argument, const char *symbol)
{
    char *path = strchr(argument, '=');
    *path++ = '\0';
    return (struct contender){argument, path,
                              .gemm = must_find(dlopen(path, RTLD_NOW | RTLD_LOCAL), symbol)};
}

static double time_call(const struct contender *contender, struct product *product)
{
    static const double zero[2] = {0}, wide_one[2] = {1};
    static const float narrow_one[2] = {1};
    const void *one = gpublas_type_is_double(product->type) ? (const void *)wide_one : narrow_one;
    const int *n = &product->n;
    char settings[PATH_MAX];
    snprintf(settings, sizeof settings, "%s.conf", contender->path);
    setenv("NVBLAS_CONFIG_FILE", settings, true);
    product_spoil(product);
    /* The threads of the last contender, and of the check, spin for a while. */
    usleep(60000);
    const double start = seconds_now();
    contender->gemm("N", "N", n, n, n, one, product->a, n, product->b, n, zero, product->c, n, 1,
                    1);
    const double seconds = seconds_now() - start;
    product_check(product, contender->name);
    return seconds;
}

/* The host is slow and steady, so it needs no warming and few rounds. */
static bool plays(const struct contender *contender, int n, int round)
{
    if (strcmp(contender->name, "host") != 0 || n <= 2048)
        return true;
    return n <= HOST_SIZE_LIMIT && round == 1;
}

static void compete(struct contender *contenders, int count, char letter, int n, int rounds)
{
    static const char letters[] = "sdcz";
    struct product product = product_new(strchr(letters, letter) - letters, n);
    char name[64];
    snprintf(name, sizeof name, "%cgemm %d", letter, n);
    /* Round 0 warms up. */
    for (int round = 0; round <= rounds; round++)
        for (struct contender *at = contenders; at < contenders + count; at++) {
            const double seconds = plays(at, n, round) ? time_call(at, &product) : 0;
            if (round == 0)
                at->rounds = 0;
            else if (seconds > 0)
                at->seconds[at->rounds++] = seconds;
        }
    for (struct contender *at = contenders; at < contenders + count; at++)
        if (at->rounds > 0)
            print_time(name, at->name, median(at->seconds, at->rounds), product_flops(&product));
    product_free(&product);
}

int main(int argc, char **argv)
{
    static struct contender contenders[CONTENDER_LIMIT];
    if (argc < 5 || !argv[1][0] || !strchr("sdcz", argv[1][0]))
        return EXIT_FAILURE;
    const char symbol[] = {argv[1][0], 'g', 'e', 'm', 'm', '_', '\0'};
    const int rounds = (int)smaller(strtol(argv[2], NULL, 10), ROUND_LIMIT);
    int count = 0;
    for (char **argument = argv + 3; *argument; argument++)
        if (!strchr(*argument, '='))
            compete(contenders, count, symbol[0], (int)strtol(*argument, NULL, 10), rounds);
        else if (count < CONTENDER_LIMIT)
            contenders[count++] = load(*argument, symbol);
    return EXIT_SUCCESS;
}
