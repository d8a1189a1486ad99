/* A stack of products as one gemm_batch_strided, on the arrays themselves. */
#include "loops/loop.h"

#include <stdlib.h>

/* As an operand of a row-major call. Returns false if BLAS cannot describe it. A leading dimension
 * that is too small is left for the library to refuse. */
static bool describe(const struct stack *stack, char *trans, int64_t *leading, int64_t *stride)
{
    const int64_t bytes = larger((int64_t)gpublas_type_bytes(stack->type), 1);
    *trans = stack->column_step == bytes ? 'N' : 'T';
    const struct stack lines = *trans == 'N' ? *stack : stack_transposed(*stack);
    *leading = lines.row_step / bytes;
    *stride = lines.member_step / bytes;
    return lines.column_step == bytes && lines.row_step % bytes == 0 && lines.member_step >= 0 &&
           lines.member_step % bytes == 0;
}

enum { LARGEST_SERIAL_VOLUME = 128 * 128 * 128 };

/* A device raises no floating-point flag, and NumPy warns of overflow by those. For a large
 * product they are lost anyway, in the host's threads. */
static void repeat_those_not_finite(const struct loop *loop, const struct stack *c, int64_t k)
{
    if (capped_product(c->rows * c->columns, k) > LARGEST_SERIAL_VOLUME)
        return;
    char *marks = malloc(c->members);
    if (marks)
        stack_mark_not_finite(*c, marks);
    for (int64_t i = 0; i < c->members; i++)
        if (!marks || marks[i])
            loop_repeat_on_host(loop, i, true);
    free(marks);
}

static void describe_and_offer(struct loop loop)
{
    static const float narrow_one[2] = {1};
    static const double wide_one[2] = {1}, zero[2] = {0};
    const int64_t m = loop.dimensions[1], k = loop.dimensions[2], n = loop.dimensions[3];
    const struct stack a = loop_matrix(&loop, 0, 0, m, k), b = loop_matrix(&loop, 1, 2, k, n),
                       c = loop_matrix(&loop, 2, 4, m, n);
    struct call call = {routine_table[ROUTINE_sgemm_batch_strided + loop.type],
                        .row_major = true,
                        .m = m,
                        .n = n,
                        .k = k,
                        .batch = c.members,
                        .alpha =
                            gpublas_type_is_double(loop.type) ? (const void *)wide_one : narrow_one,
                        .beta = zero,
                        .a = a.data,
                        .b = b.data,
                        .c = c.data,
                        .result = &(union result){.as_INDEX = 0}};
    char trans_c;
    if (!describe(&a, &call.trans_a, &call.lda, &call.stride_a) ||
        !describe(&b, &call.trans_b, &call.ldb, &call.stride_b) ||
        !describe(&c, &trans_c, &call.ldc, &call.stride_c) || trans_c != 'N') {
        loop_leave_to_numpy(loop);
        return;
    }
    struct loop copy = loop;
    const struct own_loop original = loop_original(&copy);
    if (gpublas_private_offer(&call, loop.host, &original, NULL, NULL))
        repeat_those_not_finite(&loop, &c, k);
}

/* (m,k),(k,n)->(m,n). The sizes alone turn a small stack away, since describing it would add a
 * twentieth to its time. With a size of 1, NumPy calls routines of levels 1 and 2. */
void serve_matmul(struct loop loop)
{
    const int64_t members = loop.dimensions[0], m = loop.dimensions[1], k = loop.dimensions[2],
                  n = loop.dimensions[3],
                  volume = capped_product(capped_product(m, n), capped_product(k, members));
    if (m > 1 && n > 1 && k > 1 &&
        gpublas_private_wants(ROUTINE_sgemm_batch_strided + loop.type, volume))
        describe_and_offer(loop);
    else
        loop_leave_to_numpy(loop);
}
