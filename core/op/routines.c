#include "op/routines.h"

#include "base/text.h"

#define NAME(t, name, family, yields) #name,
const char *const routine_names[ROUTINE_COUNT] = {ROUTINES(NAME)};

#define ROW(t, name, family, yields) {ROUTINE_##name, FAMILY_##family, TYPE_##t, RESULT_##yields},
const struct routine_traits routine_table[ROUTINE_COUNT] = {ROUTINES(ROW)};

#define MEMBER(ROW, X, _, stem, family, ...) [FAMILY_##family##_STRIDED] = ROUTINE_s##stem,

enum routine member_routine(enum routine routine)
{
    static const enum routine in_f32[] = {[FAMILY_GEMM_STRIDED] = ROUTINE_sgemm,
                                          [FAMILY_GEMM_BATCH] = ROUTINE_sgemm,
                                          [FAMILY_TRSM_STRIDED] = ROUTINE_strsm,
                                          BATCH_ROWS_(MEMBER, , , NO_ARGUMENT)};
    const struct routine_traits *traits = &routine_table[routine];
    return is_batch(traits->family) ? in_f32[traits->family] + traits->type : routine;
}

const struct routine_traits *routine_named(const char *name)
{
    for (int i = 0; i < ROUTINE_COUNT; i++)
        if (text_equal_ignoring_case(routine_names[i], name))
            return &routine_table[i];
    return NULL;
}
