/* The gpublas command: finds the subcommand, and gives help. */
#include "base/text.h"
#include "cli/commands.h"
#include "dispatch/no_device.h"

#include <err.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static const struct command {
    const char *name, *arguments, *purpose, *details;
    int (*run)(int argc, char **argv);
    int (*run_on_operands)(int count, char **operands); /* instead, if it has no options */
} commands[] = {
    {"run", "[options] -- PROGRAM [ARGS...]", "Run an unmodified program with gpublas preloaded",
     "The program takes the place of this process, with its id, signals and exit status.\n\n"
     "  --summary        at exit, print the calls, time and flops of all its processes by routine\n"
     "                   and route, and why work stayed on the host or never reached gpublas\n"
     "  --trace FILE     append a JSON line for each call; %p becomes the process id\n"
     "  --config FILE    read this settings file too\n"
     "  --offload WHEN   auto, always or never\n"
     "  --start WHEN     early starts the device as soon as the program loads a BLAS; or auto\n",
     .run = command_run},
    {"info", "[--json]", "Show the host BLAS and LAPACK, plugins and devices",
     "For each that cannot be used, it gives the cause and the remedy.\n", .run = command_info},
    {"config", "[--json] [--check]", "Show every setting and where it came from",
     "  --json    print them as JSON\n"
     "  --check   exit with status 1 if the settings have any problem\n",
     .run = command_config},
    {"explain", "ROUTINE SIZE...", "Show where such a call would run, and why",
     "ROUTINE is of level 3 or LAPACK, but not a batch. Its sizes are in their usual order:\n"
     "dgemm M N K, dtrsm M N, dsyrk N K, dgetrf M N, dgesv N NRHS, dpotrf N, dsyevd N.\n"
     "Nothing is transposed, a square matrix is on the left, and beta is 0.\n",
     .run_on_operands = command_explain},
    {"check", "[PLUGIN] [options]", "Check a device's answers, and print a report for a bug",
     "PLUGIN may also be a device, such as cuda:1, or host. By default it is the first usable\n"
     "device. The exit status is 0 if that passes, and 1 if it fails or there is none.\n\n"
     "  --only PATTERN     run the tests that match, such as 'cblas.*', '*.trsm' or 'solvers.*'\n"
     "  --level N          run only the random problems of BLAS's level 1, 2 or 3\n"
     "  --no-solvers       leave out LAPACK's routines\n"
     "  --seed N           choose other random problems\n"
     "  --cases N          random shapes for each routine, type and interface (12). Other kinds\n"
     "                     of problem are in proportion, and the largest start at 24\n"
     "  --largest N        keep sizes to N, and leave out the long and large problems\n"
     "  --strict           count a call that the plugin declines as a failure\n"
     "  --timeout SECONDS  how long one call may take before it counts as hung (120)\n"
     "  --verbose          print each call before it runs\n",
     .run = command_check},
    {"tune", "[--budget SECONDS] [--device ID] [--only LIST]",
     "Choose kernels and measure routing costs for this machine",
     "The results go to a file in your settings folder, which later programs use. Ctrl-C keeps\n"
     "those so far, and another run starts with the rest.\n\n"
     "  --budget SECONDS  stop after this long\n"
     "  --device ID       such as opencl:0; by default, the first usable device\n"
     "  --only LIST       only what starts with one of these, as in costs,gemm.f64,*.f32\n\n"
     "The names are costs.host, costs.link, costs.TYPE and JOB.TYPE.CLASS. The jobs are gemm,\n"
     "gemv, transposed_gemv, ger, axpy, copy, padded_copy, transpose and padded_transpose.\n",
     .run = command_tune},
    {"report", "TRACE...", "Print the summary of saved traces", "A TRACE of - is standard input.\n",
     .run_on_operands = command_report},
};

static const struct command *current;

int usage_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vwarnx(format, arguments);
    va_end(arguments);
    if (current)
        fprintf(stderr, "Usage: gpublas %s %s\n", current->name, current->arguments);
    else
        fputs("Try gpublas --help.\n", stderr);
    return EXIT_USAGE;
}

int command_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vwarnx(format, arguments);
    va_end(arguments);
    return EXIT_FAILURE;
}

int print_help(void)
{
    if (current) {
        printf("Usage: gpublas %s %s\n\n%s.\n%s", current->name, current->arguments,
               current->purpose, current->details);
        return EXIT_SUCCESS;
    }
    puts("Usage: gpublas COMMAND [ARGS...]\n\n"
         "A BLAS that sends each call to the best device in the machine.\n");
    for (int i = 0; i < COUNT_OF(commands); i++)
        printf("  %-9s %s\n", commands[i].name, commands[i].purpose);
    puts("\ngpublas COMMAND --help says more, and gpublas --version gives the version.");
    return EXIT_SUCCESS;
}

static int flushed(int status)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        return command_error("cannot write the output: %s", strerror(errno));
    return status;
}

int next_option(int argc, char **argv, const struct option *options)
{
    /* 0 in optind makes getopt start afresh. */
    const char *word = argv[larger(optind, 1)];
    const int letter = getopt_long(argc, argv, "+:h", options, NULL);
    if (letter == 'h')
        exit(flushed(print_help()));
    if (letter == '?')
        exit(usage_error("unknown option \"%s\"", word));
    if (letter == -1)
        return 0;
    const bool took_an_option = optarg && !strchr(word, '=') && strncmp(optarg, "--", 2) == 0;
    if (letter == ':' || took_an_option || (optarg && !*optarg))
        exit(usage_error("%s needs a value", word));
    return letter;
}

/* For a subcommand whose only option is --help, which may stand anywhere. */
static int run_on_operands(int argc, char **argv)
{
    const int letter = getopt_long(argc, argv, ":h", (struct option[]){HELP_OPTION, {0}}, NULL);
    if (letter == -1)
        return current->run_on_operands(argc - optind, argv + optind);
    if (letter == 'h')
        return print_help();
    return optopt ? usage_error("unknown option \"-%c\"", optopt)
                  : usage_error("unknown option \"%s\"", argv[optind - 1]);
}

static const struct command *command_named(const char *name)
{
    for (int i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(commands[i].name, name) == 0)
            return &commands[i];
    return NULL;
}

static int report_bad_command(const char *name)
{
    struct nearest nearest = {.typed = name};
    nearest_offer(&nearest, "--help");
    nearest_offer(&nearest, "--version");
    for (int i = 0; i < COUNT_OF(commands); i++)
        nearest_offer(&nearest, commands[i].name);
    if (nearest_is_close(&nearest))
        return usage_error("unknown command \"%s\" (did you mean \"%s\"?)", name, nearest.spelling);
    return usage_error("unknown command \"%s\"; a program and its options go after gpublas run",
                       name);
}

static int run_command(int argc, char **argv)
{
    static const struct option options[] = {{"version", no_argument, NULL, 'V'}, HELP_OPTION, {0}};
    const int letter = getopt_long(argc, argv, "+:h", options, NULL);
    if (letter == '?')
        return report_bad_command(argv[1]);
    if (letter == 'V') {
        puts("gpublas " GPUBLAS_VERSION);
        return EXIT_SUCCESS;
    }
    argc -= optind;
    argv += optind;
    optind = 0;
    if (letter == 'h' || (argc > 0 && strcmp(argv[0], "help") == 0)) {
        const char *topic = argv[letter != 'h'];
        current = topic ? command_named(topic) : NULL;
        return print_help();
    }
    if (argc < 1)
        return usage_error("expected a command");
    if (strcmp(argv[0], PROBE_COMMAND) == 0)
        return command_probe();
    current = command_named(argv[0]);
    if (!current)
        return report_bad_command(argv[0]);
    return current->run ? current->run(argc, argv) : run_on_operands(argc, argv);
}

int main(int argc, char **argv) { return flushed(run_command(argc, argv)); }
