#include "cli/missing_summary.h"

#include "cli/binary.h"

#include <string.h>

/* Returns whether the file shows a cause, which is then printed. */
static bool explain_file(const char *path, bool is_program)
{
    const struct binary binary = binary_examine(path);
    const bool exports = binary.elf.blas == TRACE_OUR_NAMES || binary.elf.blas == TRACE_OTHER_NAMES;
    if (is_program && binary.is_privileged)
        fprintf(
            stderr,
            "  %s is setuid, setgid or has capabilities, so the loader preloads nothing into it.\n"
            "    Link it to gpublas, or run it as its owner.\n",
            path);
    else if (is_program && binary.elf.is_static)
        fprintf(stderr,
                "  %s is a static program, so nothing can be preloaded into it.\n"
                "    Link it dynamically, to a shared BLAS or to gpublas.\n",
                path);
    else if (binary.elf.blas == TRACE_INSIDE || (is_program && exports))
        fprintf(stderr,
                "  %s seems to have a statically linked BLAS, whose calls cannot be reached.\n"
                "    Link it to a shared BLAS, or to gpublas.\n",
                path);
    else if (binary.elf.blas == TRACE_OTHER_NAMES)
        fprintf(stderr,
                "  %s has a BLAS under names that gpublas lacks, such as %s.\n"
                "    Build its callers for the standard names.\n",
                path, binary.elf.symbol);
    else if (exports)
        fprintf(stderr,
                "  %s has BLAS routines that were either not called, or only from within it.\n"
                "    If it has just a few of its own, it is left alone: link it to a whole BLAS.\n",
                path);
    else
        return false;
    return true;
}

void missing_summary_explain(const struct process_log *log, const char *program)
{
    fputs("gpublas summary: no call reached gpublas\n", stderr);
    char program_path[PATH_MAX] = "";
    bool explained = binary_find_program(program, program_path) && explain_file(program_path, true);
    for (const char *path = log->files; path < log->files + sizeof log->files;
         path += strlen(path) + 1)
        if (path[0] && strcmp(path, program_path) != 0)
            explained |= explain_file(path, false);
    if (!explained)
        fputs("  No BLAS was seen. The program may use none. Or it left the work to a process that "
              "still runs,\n"
              "  is on another machine, is static or setuid, has a statically linked BLAS, or was "
              "started\n"
              "  without LD_PRELOAD.\n",
              stderr);
}
