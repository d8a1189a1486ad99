#include "check/options.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static char problem[256];

static const char *read_number(const char *option, int64_t most, int64_t *number)
{
    char *end;
    *number = strtoll(optarg, &end, 10);
    if (!*end && *number >= 1 && *number <= most)
        return NULL;
    snprintf(problem, sizeof problem, "--%s takes a whole number from 1 to %" PRId64, option, most);
    return problem;
}

static const char *complain(const char *complaint, const char *word)
{
    snprintf(problem, sizeof problem, "%s \"%s\"", complaint, word);
    return problem;
}

const char *options_read(int argc, char **argv, struct options *options)
{
    static const struct option known[] = {{"only", required_argument, NULL, 'o'},
                                          {"level", required_argument, NULL, 'L'},
                                          {"seed", required_argument, NULL, 's'},
                                          {"cases", required_argument, NULL, 'c'},
                                          {"largest", required_argument, NULL, 'l'},
                                          {"timeout", required_argument, NULL, 't'},
                                          {"strict", no_argument, NULL, 'S'},
                                          {"no-solvers", no_argument, NULL, 'n'},
                                          {"verbose", no_argument, NULL, 'v'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    *options = (struct options){.only = "*", .seed = 1, .cases = 12, .timeout = 120};
    /* With "-", getopt returns each operand in its place, as 1. */
    const char *wrong = NULL;
    for (int at = 1, letter; !wrong && (letter = getopt_long(argc, argv, "-:h", known, NULL)) != -1;
         at = optind) {
        if (letter == 1 && !options->device)
            options->device = argv[at];
        else if (letter == 'o')
            options->only = optarg;
        else if (letter == 'L')
            wrong = read_number("level", 3, &options->level);
        else if (letter == 's')
            wrong = read_number("seed", INT32_MAX, &options->seed);
        else if (letter == 'c')
            wrong = read_number("cases", INT32_MAX, &options->cases);
        else if (letter == 'l')
            wrong = read_number("largest", INT32_MAX, &options->largest);
        else if (letter == 't')
            wrong = read_number("timeout", INT32_MAX, &options->timeout);
        else if (letter == 'S')
            options->is_strict = true;
        else if (letter == 'n')
            options->omits_solvers = true;
        else if (letter == 'v')
            options->is_verbose = true;
        else if (letter == 'h')
            options->wants_help = true;
        else
            wrong =
                complain(letter == ':' ? "expected a value after" : "unknown argument", argv[at]);
    }
    return wrong || optind >= argc ? wrong : complain("unknown argument", argv[optind]);
}
