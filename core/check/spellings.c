#include "check/spellings.h"

#include "check/progress.h"

#include <dlfcn.h>
#include <stdio.h>

/* Each call casts this to its own signature. */
static void (*entry)(void);

typedef const void *address;

#define INT(value) (&(int){(int)(value)})
#define SIZE(value) (&(size_t){value})
#define ARRAY(x) operand_pointer(&p->x, 0), INT(p->x.step)
#define ORDER (p->row_major ? "R" : "C")

/* Fortran takes only addresses, and a function ignores any past its last parameter. */
#define FORTRAN(...) call_with((address[MOST_ARGUMENTS]){__VA_ARGS__})
enum { MOST_ARGUMENTS = 17 };

static void call_with(const address *x)
{
    ((void (*)(address, address, address, address, address, address, address, address, address,
               address, address, address, address, address, address, address, address))entry)(
        x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7], x[8], x[9], x[10], x[11], x[12], x[13],
        x[14], x[15], x[16]);
}

union scalar {
    float f32;
    double f64;
    float _Complex c32;
    double _Complex c64;
};

static union scalar scalar_of(const struct problem *p, wide value)
{
    union scalar scalar = {0};
    element_set(p->type, &scalar, 0, value);
    return scalar;
}

#define LIST(x) ((void *[]){operand_pointer(&p->x, 0), operand_pointer(&p->x, 1)}), INT(p->x.step)
#define STRIDED(x) ARRAY(x), INT(p->x.batch_stride)
#define PRODUCT &p->trans_a, &p->trans_b, INT(p->m), INT(p->n), INT(p->k), &alpha

static void call_fortran(const struct problem *p)
{
    const union scalar alpha = scalar_of(p, p->alpha), beta = scalar_of(p, p->beta);
    switch (p->routine->id) {
    case ROUTINE_axpby:
        FORTRAN(INT(p->m), &alpha, ARRAY(a), &beta, ARRAY(c));
        break;
    case ROUTINE_gemmtr:
        FORTRAN(&p->uplo, &p->trans_a, &p->trans_b, INT(p->m), INT(p->k), &alpha, ARRAY(a),
                ARRAY(b), &beta, ARRAY(c));
        break;
    case ROUTINE_gemm_batch:
        FORTRAN(PRODUCT, LIST(a), LIST(b), &beta, LIST(c), INT(1), INT(p->batch));
        break;
    case ROUTINE_gemm_batch_strided:
        FORTRAN(PRODUCT, STRIDED(a), STRIDED(b), &beta, STRIDED(c), INT(p->batch));
        break;
    default:
        FORTRAN(ORDER, &p->trans_a, INT(p->a.rows), INT(p->a.columns), &alpha, ARRAY(a), ARRAY(c));
    }
}

static void call_mkl_fortran(const struct problem *p)
{
    const union scalar alpha = scalar_of(p, p->alpha);
    FORTRAN(ORDER, &p->trans_a, SIZE(p->a.rows), SIZE(p->a.columns), &alpha,
            operand_pointer(&p->a, 0), SIZE(p->a.step), operand_pointer(&p->c, 0), SIZE(p->c.step));
}

#define MKL_BY_VALUE(alpha)                                                                        \
    ((void (*)(char, char, size_t, size_t, __typeof__(alpha), address, size_t, void *,             \
               size_t))entry)(*ORDER, p->trans_a, p->a.rows, p->a.columns, alpha,                  \
                              operand_pointer(&p->a, 0), p->a.step, operand_pointer(&p->c, 0),     \
                              p->c.step)

static void call_mkl(const struct problem *p)
{
    union scalar alpha = scalar_of(p, p->alpha);
    if (p->type == GPUBLAS_F32)
        MKL_BY_VALUE(alpha.f32);
    else if (p->type == GPUBLAS_F64)
        MKL_BY_VALUE(alpha.f64);
    else if (p->type == GPUBLAS_C32)
        MKL_BY_VALUE(alpha.c32);
    else
        MKL_BY_VALUE(alpha.c64);
}

static const struct spelling {
    const char *prefix, *letters, *stem;
    enum routine_id routine;
    void (*call)(const struct problem *p);
} spellings[] = {
    {"", "sdcz", "gemmtr_", ROUTINE_gemmtr, call_fortran},
    {"", "sdcz", "gemmt_", ROUTINE_gemmtr, call_fortran},
    {"", "sdcz", "axpby_", ROUTINE_axpby, call_fortran},
    {"", "sdcz", "omatcopy_", ROUTINE_omatcopy, call_fortran},
    {"", "sdcz", "gemm_batch_", ROUTINE_gemm_batch, call_fortran},
    {"", "sdcz", "gemm_batch_strided_", ROUTINE_gemm_batch_strided, call_fortran},
    {"mkl_", "sdcz", "omatcopy_", ROUTINE_omatcopy, call_mkl_fortran},
    {"MKL_", "SDCZ", "omatcopy", ROUTINE_omatcopy, call_mkl},
};

static void check_spelling(struct api api, const struct spelling *spelling, enum gpublas_type type,
                           char trans)
{
    char name[32];
    snprintf(name, sizeof name, "%s%c%s", spelling->prefix, spelling->letters[type],
             spelling->stem);
    *(void **)&entry = dlsym(RTLD_DEFAULT, name);
    if (!entry)
        fail_test("%s is not exported", name);

    uint64_t random = type;
    struct problem p = problem_new(spelling->routine, type);
    p.m = 5, p.n = 4, p.k = 3, p.batch = 2, p.alpha = 0.5 - 2 * I, p.beta = -1.5 + I;
    if (routine_takes(p.routine, "TRANS_A"))
        p.trans_a = trans;
    p.row_major = spelling->routine == ROUTINE_omatcopy && trans == 'C';
    p.a.spacing.gap = 1, p.c.spacing.gap = 2, p.c.spacing.increment = -2;
    problem_prepare(&p, &random);
    api.name = name;
    api.call = spelling->call;
    api_check(&api, &p);
    problem_free(&p);
}

void check_other_spellings(const struct api *api)
{
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
        for (enum gpublas_type type = GPUBLAS_F32; type <= GPUBLAS_C64; type++) {
            check_spelling(*api, &spellings[i], type, 'N');
            check_spelling(*api, &spellings[i], type, 'C');
        }
}
