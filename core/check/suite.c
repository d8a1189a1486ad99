#include "check/suite.h"

#include "check/known_answers.h"
#include "check/random_cases.h"
#include "check/solvers/random_cases.h"
#include "check/spectral/trial.h"
#include "check/spellings.h"
#include "check/subject.h"

#include <fnmatch.h>
#include <stdio.h>

static struct test {
    char name[48];
    const struct api *api; /* NULL for a solver */
    const struct routine *routine;
    void (*check)(const struct api *api);
    enum solver solver;
    const struct spectral_driver *spectral; /* in place of `solver` */
} tests[2 * (ROUTINE_COUNT + 3) + SOLVER_COUNT + SPECTRAL_DRIVER_COUNT];

static int test_count;

static void add(const char *name, struct test test, const struct options *options)
{
    snprintf(test.name, sizeof test.name, "%s.%s", test.api ? test.api->name : "solvers", name);
    if (fnmatch(options->only, test.name, 0) == 0)
        tests[test_count++] = test;
}

static void add_api(const struct api *api, const struct options *options)
{
    for (int i = 0; i < ROUTINE_COUNT; i++)
        if (!options->level || routine_level(&routines[i]) == options->level)
            add(routines[i].name, (struct test){.api = api, .routine = &routines[i]}, options);
    if (options->level)
        return;
    add("known_answers", (struct test){.api = api, .check = check_small_known_answers}, options);
    if (!options->largest)
        add("grid_limits", (struct test){.api = api, .check = check_sizes_past_grid_limits},
            options);
    if (api == &cblas_api)
        add("other_spellings", (struct test){.api = api, .check = check_other_spellings}, options);
}

int suite_choose(const struct options *options)
{
    add_api(&native_api, options);
    add_api(&cblas_api, options);
    if (options->level || options->omits_solvers)
        return test_count;
    EACH_SOLVER (solver)
        add(routine_name(solver, GPUBLAS_F64) + 1, (struct test){.solver = solver}, options);
    EACH_SPECTRAL_DRIVER (driver)
        add(driver->name, (struct test){.spectral = driver}, options);
    return test_count;
}

const char *suite_name(int test) { return tests[test].name; }

typedef void opening(const char *device);

static opening *opening_for(int test)
{
    return tests[test].api        ? subject_open
           : tests[test].spectral ? subject_open_for_spectral
                                  : subject_open_for_solvers;
}

void suite_open_subject(int test, const struct options *options)
{
    opening_for(test)(options->device);
    subject.may_decline = !options->is_strict;
}

bool suite_are_alike(int test, int other) { return opening_for(test) == opening_for(other); }

void suite_run(int test, const struct options *options)
{
    const struct test *chosen = &tests[test];
    if (chosen->spectral)
        run_random_spectral_cases(chosen->spectral, options);
    else if (!chosen->api)
        run_random_solver_cases(chosen->solver, options);
    else if (chosen->routine)
        run_random_cases(chosen->api, chosen->routine, options);
    else
        chosen->check(chosen->api);
}
