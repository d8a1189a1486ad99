#include "check/solvers/trial.h"

#include "check/progress.h"
#include "check/solvers/input.h"

#include <inttypes.h>
#include <string.h>

static void settle_arguments(struct arguments *given)
{
    const enum solver solver = given->solver;
    if (uses_reflectors(solver) && given->trans != 'N')
        given->trans = gpublas_type_is_complex(given->type) ? 'C' : 'T';
    if (!solver_has(solver, "side"))
        given->side = 'L';
    if (!solver_has(solver, "trans_a"))
        given->trans = 'N';
    if (!solver_has(solver, "diag"))
        given->diag = 'N';
    const int64_t reflectors = takes_factors(solver) ? given->k : smaller(given->m, given->n);
    given->nb = solver_has(solver, "nb") ? larger(smaller(given->nb, reflectors), 1) : 1;
}

static void announce(const struct trial *trial)
{
    const struct arguments *given = &trial->arguments;
    progress_announce("%s, side %c, uplo %c, trans %c, diag %c, norm %c, m %" PRId64 ", n %" PRId64
                      ", k %" PRId64 ", nb %" PRId64 ", gap %" PRId64 ", content %d at %" PRId64
                      ", seed %" PRIu64,
                      routine_name(given->solver, given->type), given->side, given->uplo,
                      given->trans, given->diag, given->norm, given->m, given->n, given->k,
                      given->nb, trial->gap, trial->content, trial->place, trial->seed);
}

uint64_t trial_run(struct trial trial, solver_api *api)
{
    settle_arguments(&trial.arguments);
    announce(&trial);
    struct outcome o = {.trial = trial};
    o.before = input_new(&trial, &o.matrix);
    o.after = call_clone(&o.before);
    api(&o.after);
    check_outcome(&o);

    uint64_t digest = 0;
    if (solver_has(trial.arguments.solver, "rcond"))
        memcpy(&digest, &o.after.rcond, sizeof digest);
    for (int role = 0; role < ROLE_COUNT; role++)
        digest = array_digest(&o.after.arrays[role], digest);
    call_free(&o.after);
    call_free(&o.before);
    array_free(&o.matrix);
    return digest;
}
