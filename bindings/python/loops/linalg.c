/* The loops of numpy.linalg, each as the call that NumPy itself would make. */
#include "loops/task.h"

#include <complex.h>
#include <math.h>

/* The fields of a call for an array. */
#define MATRIX(call, name) .pointer = &(call)->name, .leading = &(call)->ld##name
#define STRIDED(call, name) MATRIX(call, name), .stride = &(call)->stride_##name

static struct stack first_square(const struct loop *loop)
{
    return loop_matrix(loop, 0, 0, loop->dimensions[1], loop->dimensions[1]);
}

static struct stack real_vector(const struct loop *loop, int argument, int place, int64_t length)
{
    struct stack vector = loop_matrix(loop, argument, place, length, 1);
    vector.type = GPUBLAS_F64;
    return vector;
}

/* ---- solve and inv */

/* A b without data is the identity. */
static void describe_system(struct task *task, struct stack b, struct stack x)
{
    struct call *call = &task->call;
    call->n = x.rows;
    call->k = x.columns;
    task->has_pivots = task->is_out_of_place = true;
    task->operands[0] = (struct operand){first_square(&task->loop), STRIDED(call, a)};
    task->operands[1] = (struct operand){b, x, STRIDED(call, b)};
}

/* (n,n),(n,k)->(n,k) */
static void describe_solve(struct task *task)
{
    const struct loop *loop = &task->loop;
    const int64_t n = loop->dimensions[1], k = loop->dimensions[2];
    describe_system(task, loop_matrix(loop, 1, 2, n, k), loop_matrix(loop, 2, 4, n, k));
}

/* (n,n),(n)->(n) */
static void describe_solve1(struct task *task)
{
    const struct loop *loop = &task->loop;
    const int64_t n = loop->dimensions[1];
    describe_system(task, loop_matrix(loop, 1, 2, n, 1), loop_matrix(loop, 2, 3, n, 1));
}

/* (n,n)->(n,n) */
static void describe_inv(struct task *task)
{
    const int64_t n = task->loop.dimensions[1];
    describe_system(task, (struct stack){0}, loop_matrix(&task->loop, 1, 2, n, n));
}

static void run_gesv(struct loop loop, task_describer *describe)
{
    task_run(loop, ROUTINE_sgesv, ROUTINE_sgesv_batch_strided, describe);
}

void serve_solve(struct loop loop) { run_gesv(loop, describe_solve); }
void serve_solve1(struct loop loop) { run_gesv(loop, describe_solve1); }
void serve_inv(struct loop loop) { run_gesv(loop, describe_inv); }

/* ---- cholesky */

static void clear_other_triangle(const struct task *task)
{
    const struct stack factor = task->operands[0].target;
    stack_clear_upper(task->call.uplo == 'L' ? factor : stack_transposed(factor));
}

/* (n,n)->(n,n) */
static void describe_cholesky(struct task *task)
{
    const struct loop *loop = &task->loop;
    struct call *call = &task->call;
    call->n = loop->dimensions[1];
    call->uplo = loop->flag;
    task->is_out_of_place = true;
    task->operands[0] = (struct operand){
        first_square(loop), loop_matrix(loop, 1, 2, call->n, call->n), STRIDED(call, a)};
    task->finish_all = clear_other_triangle;
}

void serve_cholesky(struct loop loop)
{
    task_run(loop, ROUTINE_spotrf, ROUTINE_spotrf_batch_strided, describe_cholesky);
}

/* ---- det and slogdet */

/* Of a member's LU factors. Returns false if the diagonal is not finite. */
static bool sum_logarithms(const struct task *task, int64_t member, double complex *sign,
                           double *logarithm)
{
    const struct stack *factors = &task->operands[0].output;
    *sign = 1;
    *logarithm = 0;
    for (int64_t i = 0; i < factors->rows; i++) {
        const double complex pivot =
            element_read(factors->type, stack_element(factors, member, i, i), 0);
        if (!isfinite(creal(pivot)) || !isfinite(cimag(pivot)))
            return false;
        const bool is_exchanged = pivot_at(&task->call, member * factors->rows + i) != i + 1;
        const double size = cabs(pivot);
        *sign *= pivot / (is_exchanged ? -size : size);
        *logarithm += log(size);
    }
    return true;
}

static char *scalar_at(const struct loop *loop, int argument, int64_t member)
{
    return loop->args[argument] + member * loop->steps[argument];
}

static bool finish_slogdet(const struct task *task, int64_t member)
{
    double complex sign;
    double logarithm;
    if (!sum_logarithms(task, member, &sign, &logarithm))
        return false;
    element_write(task->loop.type, scalar_at(&task->loop, 1, member), 0, sign);
    element_write(GPUBLAS_F64, scalar_at(&task->loop, 2, member), 0, logarithm);
    return true;
}

/* NumPy multiplies by a complex size, so one that overflows gives NaN. */
static bool finish_det(const struct task *task, int64_t member)
{
    double complex sign;
    double logarithm;
    if (!sum_logarithms(task, member, &sign, &logarithm))
        return false;
    const double size = exp(logarithm), x = creal(sign), y = cimag(sign);
    if (task->loop.type == GPUBLAS_F64)
        element_write(GPUBLAS_F64, scalar_at(&task->loop, 1, member), 0, x * size);
    else
        element_write(GPUBLAS_C64, scalar_at(&task->loop, 1, member), 0,
                      __builtin_complex(x * size - y * 0, x * 0 + y * size));
    return true;
}

/* (n,n)->() and (n,n)->(),() */
static void describe_determinant(struct task *task)
{
    struct call *call = &task->call;
    call->m = call->n = task->loop.dimensions[1];
    task->has_pivots = task->is_out_of_place = true;
    task->operands[0] =
        (struct operand){first_square(&task->loop), STRIDED(call, a), .is_kept = true};
    task->finish = task->loop.argument_count == 2 ? finish_det : finish_slogdet;
}

void serve_determinant(struct loop loop)
{
    task_run(loop, ROUTINE_sgetrf, ROUTINE_sgetrf_batch_strided, describe_determinant);
}

/* ---- qr */

/* (m,n)->(k), and the factors replace the input. */
static void describe_qr_factors(struct task *task)
{
    const struct loop *loop = &task->loop;
    struct call *call = &task->call;
    call->m = loop->dimensions[1];
    call->n = loop->dimensions[2];
    const struct stack a = loop_matrix(loop, 0, 0, call->m, call->n);
    task->operands[0] = (struct operand){a, a, MATRIX(call, a)};
    task->operands[1] = (struct operand){
        .target = loop_matrix(loop, 1, 2, smaller(call->m, call->n), 1), .pointer = &call->tau};
}

/* (m,n),(k)->(m,k) */
static void describe_qr_q(struct task *task)
{
    const struct loop *loop = &task->loop;
    struct call *call = &task->call;
    const int64_t m = call->m = loop->dimensions[1];
    const int64_t k = call->n = call->k = smaller(m, loop->dimensions[2]);
    task->is_out_of_place = true;
    task->operands[0] = (struct operand){loop_matrix(loop, 0, 0, m, k),
                                         loop_matrix(loop, 2, 3, m, k), MATRIX(call, a)};
    task->operands[1] = (struct operand){loop_matrix(loop, 1, 2, k, 1), .pointer = &call->tau};
}

void serve_qr_factors(struct loop loop)
{
    task_run(loop, ROUTINE_sgeqrf, ROUTINE_sgeqrf, describe_qr_factors);
}

void serve_qr_q(struct loop loop) { task_run(loop, ROUTINE_sorgqr, ROUTINE_sorgqr, describe_qr_q); }

/* ---- eigh, eigvalsh and svd */

/* (n,n)->(n),(n,n) and (n,n)->(n) */
static void describe_eigh(struct task *task)
{
    const struct loop *loop = &task->loop;
    struct call *call = &task->call;
    const int64_t n = call->n = loop->dimensions[1];
    call->uplo = loop->flag;
    call->jobz = loop->argument_count == 3 ? 'V' : 'N';
    task->operands[0] = (struct operand){first_square(loop), MATRIX(call, a)};
    task->is_out_of_place = call->jobz == 'V';
    if (task->is_out_of_place)
        task->operands[0].target = loop_matrix(loop, 2, 3, n, n);
    task->operands[1] = (struct operand){.target = real_vector(loop, 1, 2, n), .pointer = &call->w};
}

void serve_eigh(struct loop loop) { task_run(loop, ROUTINE_ssyevd, ROUTINE_ssyevd, describe_eigh); }

/* (m,n)->(k); and (m,n)->(m,k),(k),(k,n), or with U and V square */
static void describe_svd(struct task *task)
{
    const struct loop *loop = &task->loop;
    struct call *call = &task->call;
    const int64_t m = call->m = loop->dimensions[1], n = call->n = loop->dimensions[2],
                  k = smaller(m, n);
    const bool has_vectors = loop->flag != 'N', is_full = loop->flag == 'A';
    call->jobz = loop->flag;
    call->ldu = call->ldvt = larger(m, n);
    task->operands[0] = (struct operand){loop_matrix(loop, 0, 0, m, n), MATRIX(call, a)};
    task->operands[1] = (struct operand){.target = has_vectors ? real_vector(loop, 2, 4, k)
                                                               : real_vector(loop, 1, 2, k),
                                         .pointer = &call->s};
    if (!has_vectors)
        return;
    task->operands[2] =
        (struct operand){.target = loop_matrix(loop, 1, 2, m, is_full ? m : k), MATRIX(call, u)};
    task->operands[3] =
        (struct operand){.target = loop_matrix(loop, 3, 5, is_full ? n : k, n), MATRIX(call, vt)};
}

void serve_svd(struct loop loop) { task_run(loop, ROUTINE_sgesdd, ROUTINE_sgesdd, describe_svd); }

/* ---- lstsq */

/* NumPy gives the residuals only of a tall system of full rank. */
static bool finish_lstsq(const struct task *task, int64_t member)
{
    const struct call *call = &task->call;
    const struct stack *b = &task->operands[1].output,
                       residuals = real_vector(&task->loop, 4, 6, call->k);
    *(int *)scalar_at(&task->loop, 5, member) = (int)task->rank;
    for (int64_t j = 0; j < call->k; j++) {
        double sum = call->m >= call->n && task->rank == call->n ? 0 : NAN;
        for (int64_t i = call->n; i < call->m; i++) {
            const double complex x = element_read(b->type, stack_element(b, member, i, j), 0);
            sum += creal(x) * creal(x) + cimag(x) * cimag(x);
        }
        element_write(GPUBLAS_F64, stack_element(&residuals, member, j, 0), 0, sum);
    }
    return true;
}

/* (m,n),(m,k),()->(n,k),(k),(),(the lesser of m and n) */
static void describe_lstsq(struct task *task)
{
    const struct loop *loop = &task->loop;
    struct call *call = &task->call;
    const int64_t m = call->m = loop->dimensions[1], n = call->n = loop->dimensions[2],
                  k = call->k = loop->dimensions[3];
    call->cutoff = loop->args[2];
    call->rank = &task->rank;
    task->operands[0] = (struct operand){loop_matrix(loop, 0, 0, m, n), MATRIX(call, a)};
    task->operands[1] = (struct operand){loop_matrix(loop, 1, 2, m, k),
                                         loop_matrix(loop, 3, 4, n, k), MATRIX(call, b)};
    task->operands[2] =
        (struct operand){.target = real_vector(loop, 6, 7, smaller(m, n)), .pointer = &call->s};
    task->finish = finish_lstsq;
}

void serve_lstsq(struct loop loop)
{
    task_run(loop, ROUTINE_sgelsd, ROUTINE_sgelsd, describe_lstsq);
}
