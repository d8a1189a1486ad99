/* Some drivers, and the LLVM inside them, replace the process's signal handlers when they start or
 * compile. These undo that. */
#ifndef GPUBLAS_OPENCL_SIGNALS_H
#define GPUBLAS_OPENCL_SIGNALS_H

#include <signal.h>

enum { STANDARD_SIGNALS = 32 };

struct signal_state {
    struct sigaction actions[STANDARD_SIGNALS];
    stack_t alternate_stack;
};

void signals_save(struct signal_state *state);
void signals_restore(const struct signal_state *state);

#endif
