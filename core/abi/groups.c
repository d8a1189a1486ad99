#include "abi/groups.h"

#include "abi/admission.h"
#include "abi/errors.h"
#include "dispatch/dispatch.h"

struct groups {
    const struct binding *binding;
    struct calling calling;
    struct call lists; /* has the routine and the layout, and in its pointers their lists */
    const void *trans_a, *trans_b, *m, *n, *k, *lda, *ldb, *ldc, *sizes;
    int64_t count;
};

static void read_lists(struct reader *reader, struct groups *groups)
{
    read_layout(reader, &groups->lists);
    groups->trans_a = read_address(reader);
    groups->trans_b = read_address(reader);
    reader->flags += 2;
    groups->m = read_address(reader);
    groups->n = read_address(reader);
    groups->k = read_address(reader);
    groups->lists.alpha = read_address(reader);
    groups->lists.a = read_address(reader);
    groups->lda = read_address(reader);
    groups->lists.b = read_address(reader);
    groups->ldb = read_address(reader);
    groups->lists.beta = read_address(reader);
    groups->lists.c = read_address(reader);
    groups->ldc = read_address(reader);
    groups->count = read_integer(reader);
    groups->sizes = read_address(reader);
}

static char trans_of(const struct groups *groups, const void *flags, int64_t group)
{
    if (groups->calling.interface == INTERFACE_CBLAS)
        return letter_of(((const int *)flags)[group], CBLAS_TRANS);
    return flag_of(((const char *)flags)[group]);
}

/* A bad count of groups is a bad argument of an empty first one. */
static struct call group_as_given(const struct groups *groups, int64_t group, int64_t first_member)
{
    struct call call = groups->lists;
    call.trans_a = call.trans_b = 'N';
    call.lda = call.ldb = call.ldc = 1;
    call.group_count = smaller(groups->count, 1);
    if (groups->count < 0)
        return call;
    const bool is_wide = groups->calling.wide_integers;
    const size_t scalar_offset = group * gpublas_type_bytes(call.routine.type);
    call.trans_a = trans_of(groups, groups->trans_a, group);
    call.trans_b = trans_of(groups, groups->trans_b, group);
    call.m = integer_at(groups->m, group, is_wide);
    call.n = integer_at(groups->n, group, is_wide);
    call.k = integer_at(groups->k, group, is_wide);
    call.alpha = (const char *)call.alpha + scalar_offset;
    call.beta = (const char *)call.beta + scalar_offset;
    call.a = (void **)call.a + first_member;
    call.b = (void **)call.b + first_member;
    call.c = (void **)call.c + first_member;
    call.lda = integer_at(groups->lda, group, is_wide);
    call.ldb = integer_at(groups->ldb, group, is_wide);
    call.ldc = integer_at(groups->ldc, group, is_wide);
    call.batch = integer_at(groups->sizes, group, is_wide);
    return call;
}

/* A call_reader, for groups that have been accepted. */
static struct call read_group(const void *context, int64_t group, int64_t first_member)
{
    const struct groups *groups = context;
    struct call call = group_as_given(groups, group, first_member);
    accept_call(groups->binding, &call);
    return call;
}

function *enter_groups(const struct binding *binding, struct reader *reader)
{
    struct groups groups = {binding, reader->calling,
                            .lists = {.routine = routine_table[binding->symbol.routine]}};
    read_lists(reader, &groups);
    function *target = binding->target;
    bool is_unseen = true;
    for (int64_t group = 0; group < (groups.count < 0 ? 1 : groups.count); group++) {
        struct call call = group_as_given(&groups, group, 0);
        if (!accept_call(binding, &call)) {
            if (!target)
                report_bad_argument(&call, reader->calling);
            return target;
        }
        is_unseen &= passes_unseen(binding, &call);
    }
    if (target && is_unseen)
        return target;
    struct frame original = frame_as_read(reader);
    dispatch_groups(read_group, &groups, groups.count,
                    &(struct destination){binding->host, target, &original, binding->is_ours});
    return NULL;
}
