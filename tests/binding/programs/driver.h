/* What the driver shares with generated code, and with the files that watch its calls. */
#ifndef GPUBLAS_TESTS_DRIVER_H
#define GPUBLAS_TESTS_DRIVER_H

struct callee {
    const char *name;
    char result_type;
    void (*call)(void **arguments, void *result);
};

/* Generated. A null name ends it. */
extern const struct callee callees[];

/* A stub leaves its name here. It does not print, since gpublas may probe a library. */
__attribute__((weak)) const char *stub_that_ran;

/* The driver's own only calls. A replacement may print what it saw, without ending the line. */
void make_call(const struct callee *callee, void **arguments, void *result);

/* For an error handler that does not return. */
_Noreturn void abandon_call(void);

#endif
