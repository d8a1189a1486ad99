#include "check/known_answers.h"

#include "check/progress.h"

#define EACH_TYPE(type) for (enum gpublas_type type = GPUBLAS_F32; (type) <= GPUBLAS_C64; (type)++)

struct list {
    size_t count;
    const long double *values;
};

#define LIST(...)                                                                                  \
    ((struct list){sizeof((long double[]){__VA_ARGS__}) / sizeof(long double),                     \
                   (long double[]){__VA_ARGS__}})
#define UNUSED LIST(NAN)

/* The operands' first elements, column by column. The last in each list repeats. */
struct inputs {
    struct list a, b, c;
};

static void set_values(const struct operand *operand, struct list list)
{
    size_t next = 0;
    EACH_STORED(operand, at)
    {
        operand_set(operand, at, list.values[next]);
        next += next + 1 < list.count;
    }
}

static bool was_declined;

/* The answer to a call that was declined is the host's own. */
#define KNOWN(claim) ((claim) || was_declined ? (void)0 : fail_test("expected %s", #claim))

/* Has the oracle check the call, and returns the real part of c's first element. */
static long double answer(const struct api *api, struct problem p, struct inputs inputs)
{
    uint64_t random = 1;
    EACH_OPERAND(&p, operand) operand->spacing.tail = may_run_on_host(&p) ? 16 : 0;
    problem_prepare(&p, &random);
    set_values(&p.a, inputs.a);
    set_values(&p.b, inputs.b);
    set_values(&p.c, inputs.c);
    was_declined = !api_check(api, &p);
    const wide first = p.c.rows ? operand_result(&p.c, (struct position){0}) : 0;
    problem_free(&p);
    return creall(first);
}

static struct problem of_length(enum routine_id routine, enum gpublas_type type, int64_t length)
{
    struct problem p = problem_new(routine, type);
    p.m = length;
    return p;
}

static void check_products(const struct api *api, enum gpublas_type type)
{
    struct problem p = problem_new(ROUTINE_gemm, type);
    p.beta = 0;
    KNOWN(answer(api, p, (struct inputs){LIST(2), LIST(3), LIST(NAN)}) == 6);
    /* A narrower format than the type would lose the half. */
    KNOWN(answer(api, p, (struct inputs){LIST(1), LIST(1024.5), UNUSED}) == 1024.5);

    p.k = 0, p.beta = 2;
    KNOWN(answer(api, p, (struct inputs){UNUSED, UNUSED, LIST(5)}) == 10);
    p.m = 0, p.n = p.k = 3;
    answer(api, p, (struct inputs){UNUSED, UNUSED, UNUSED});

    p = of_length(ROUTINE_gemv, type, 3);
    p.k = 2, p.a.spacing.gap = 997;
    KNOWN(answer(api, p, (struct inputs){LIST(1, 2, 3, 4), LIST(1, 2), LIST(1)}) == 10);
}

static void check_vector_corners(const struct api *api, enum gpublas_type type)
{
    struct problem p = of_length(ROUTINE_scal, type, 2);
    p.alpha = 0;
    KNOWN(isnan(answer(api, p, (struct inputs){UNUSED, UNUSED, LIST(NAN, INFINITY)})));

    p = of_length(ROUTINE_axpy, type, 3);
    p.c.spacing.increment = 0;
    KNOWN(answer(api, p, (struct inputs){LIST(1, 2, 3), UNUSED, LIST(0)}) == 6);

    p = of_length(ROUTINE_nrm2, type, 2);
    p.a.spacing.increment = -1;
    KNOWN(answer(api, p, (struct inputs){LIST(3, 4), UNUSED, UNUSED}) == 5);
}

static long double reduce(const struct api *api, enum routine_id routine, enum gpublas_type type,
                          int64_t length, struct list values)
{
    return answer(api, of_length(routine, type, length), (struct inputs){values, UNUSED, UNUSED});
}

/* Squares overflow or underflow in the type, at every scale at which a scaled sum may change its
 * method. The oracle holds the results to a relative error. */
static void check_norms(const struct api *api, enum gpublas_type type)
{
    const struct format format = format_of(type);
    const long double huge = format.largest / 128, tiny = format.smallest_normal;
    for (int eighth = 0; eighth <= 8; eighth++) {
        const long double scale = tiny * powl(huge / tiny, eighth / 8.0L);
        reduce(api, ROUTINE_nrm2, type, 70, LIST(3 * scale, -4 * scale, scale / 64));
        reduce(api, ROUTINE_nrm2, type, 3, LIST(1, scale, -tiny));
    }
    reduce(api, ROUTINE_nrm2, type, 5000, LIST(tiny, 1, huge));
    reduce(api, ROUTINE_nrm2, type, 5000, LIST(huge, 1, tiny));
    reduce(api, ROUTINE_nrm2, type, 2, LIST(format.largest / 2, -format.largest / 2));
    KNOWN(reduce(api, ROUTINE_nrm2, type, 2, LIST(tiny * format.roundoff * 2, 0)) > 0);
    KNOWN(reduce(api, ROUTINE_nrm2, type, 9, LIST(0)) == 0);
    KNOWN(reduce(api, ROUTINE_nrm2, type, 4, LIST(1, INFINITY, -INFINITY)) == INFINITY);
    KNOWN(isnan(reduce(api, ROUTINE_nrm2, type, 3, LIST(INFINITY, NAN, huge))));
}

static void check_searches(const struct api *api, enum gpublas_type type)
{
    KNOWN(reduce(api, ROUTINE_iamax, type, 9000, LIST(1, -2, 2)) == 2);
    KNOWN(reduce(api, ROUTINE_iamax, type, 9000, LIST(0)) == 1);
    KNOWN(reduce(api, ROUTINE_iamax, type, 3, LIST(NAN, INFINITY, 5)) == 1);
    KNOWN(reduce(api, ROUTINE_iamax, type, 4, LIST(1, NAN, 3, 2)) == 3);
    KNOWN(reduce(api, ROUTINE_iamax, type, 9000, LIST(0, NAN)) == 1);
    KNOWN(reduce(api, ROUTINE_iamax, type, 4, LIST(1, -INFINITY, NAN, INFINITY)) == 2);
}

/* The first row of a lower triangle depends on no later element of the vector. */
static void check_that_infinity_stays_in_its_rows(const struct api *api, enum gpublas_type type)
{
    static const enum routine_id triangular[] = {ROUTINE_trmv, ROUTINE_tbmv, ROUTINE_tpmv,
                                                 ROUTINE_trmm, ROUTINE_trsv, ROUTINE_trsm};
    for (size_t i = 0; i < sizeof triangular / sizeof *triangular; i++) {
        struct problem p = of_length(triangular[i], type, 3);
        p.uplo = 'L', p.kl = 1;
        KNOWN(answer(api, p, (struct inputs){LIST(1), UNUSED, LIST(2, INFINITY, 1)}) == 2);
    }
    struct problem p = of_length(ROUTINE_gbmv, type, 4);
    p.k = 4, p.kl = p.ku = 1;
    KNOWN(answer(api, p, (struct inputs){LIST(1), LIST(1, 2, INFINITY), LIST(4)}) == 7);
}

/* In f32 the 1 would be lost. */
static void check_wide_sums(const struct api *api)
{
    const struct inputs inputs = {LIST(0x1p30, 1, -0x1p30), LIST(1), UNUSED};
    struct problem p = of_length(ROUTINE_dot, GPUBLAS_F32, 3);
    p.output_type = GPUBLAS_F64;
    if (runs_on_host(&p))
        return;
    KNOWN(answer(api, p, inputs) == 1);
    KNOWN(answer(api, of_length(ROUTINE_sdsdot, GPUBLAS_F32, 3), inputs) == 2);
}

void check_small_known_answers(const struct api *api)
{
    EACH_TYPE (type) {
        check_products(api, type);
        const struct problem any = problem_new(ROUTINE_gemm, type);
        if (runs_on_host(&any))
            continue;
        check_vector_corners(api, type);
        check_norms(api, type);
        check_searches(api, type);
        check_that_infinity_stays_in_its_rows(api, type);
    }
    check_wide_sums(api);
}

/* CUDA's grids end at 65,535 blocks in their second and third dimensions. */
void check_sizes_past_grid_limits(const struct api *api)
{
    enum { BLOCKS = 65536 + 9, TILE = 32 };
    static const enum routine_id wide_ones[] = {ROUTINE_gemm, ROUTINE_ger, ROUTINE_omatcopy};
    const struct inputs inputs = {LIST(2), LIST(3), LIST(5)};
    for (size_t i = 0; i < sizeof wide_ones / sizeof *wide_ones; i++) {
        struct problem p = problem_new(wide_ones[i], GPUBLAS_F32);
        p.n = (int64_t)BLOCKS * TILE, p.alpha = 2;
        answer(api, p, inputs);
    }
    struct problem p = problem_new(ROUTINE_gemm_batch_strided, GPUBLAS_F32);
    p.batch = BLOCKS;
    KNOWN(answer(api, p, inputs) == 11);
}
