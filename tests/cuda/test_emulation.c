/* The promise of emulated precision, element by element, through the CUDA plugin's interface.
 * An argument has the letters of the types to try. */
#include "support/accuracy.h"
#include "support/narrow.h"
#include "support/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct resident resident;
static const char *types = "sdcz";

/* The depth counts reals. Longer sums get fewer outputs, to bound the reference's time. */
static const struct extent {
    int m, n;
    int64_t depth;
} extents[] = {{40, 33, 1024}, {9, 7, 5000}, {2, 3, 1 << 18}};

static void *array_of(enum gpublas_type type, const double *reals, int64_t count, size_t *bytes)
{
    *bytes = count / parts_of(type) * gpublas_type_bytes(type);
    void *array = allocate(*bytes);
    for (int64_t i = 0; reals && i < count; i++)
        real_put(type, array, i, reals[i]);
    return array;
}

/* Gives C in a new array. With no scratch, the f16 kernel does not share out k. */
static void *multiply(enum gpublas_type type, enum gpublas_precision precision, struct extent size,
                      const double *a, const double *b, enum gpublas_verdict *verdict)
{
    const enum gpublas_type c_type = gpublas_type_is_half(type) ? GPUBLAS_F32 : type;
    const int64_t k = size.depth / parts_of(type);
    size_t bytes[3];
    const struct gpublas_op gemm = {
        .size = sizeof gemm,
        .kernel = type == GPUBLAS_F16 ? "mma_128x128x64" : NULL,
        .alpha = {1, 0},
        .a = {array_of(type, a, size.m * size.depth, &bytes[0]), 0, size.m, k, k, 1, .type = type},
        .b = {array_of(type, b, size.n * size.depth, &bytes[1]), 0, k, size.n, 1, k, .type = type},
        .c = {array_of(c_type, NULL, (int64_t)size.m * size.n * parts_of(type), &bytes[2]), 0,
              size.m, size.n, 1, size.m, .type = c_type},
        .batch = 1,
        .precision = precision,
    };
    assert_int_equal(run_from_host(&resident, gemm, bytes, verdict), GPUBLAS_OK);
    free(gemm.a.buffer);
    free(gemm.b.buffer);
    return gemm.c.buffer;
}

/* Each part of a complex result is a real dot product, with b as (re, -im) or as (im, re). */
static struct errors measure(enum gpublas_type type, struct extent size, const double *a,
                             const double *b, const void *c)
{
    const int parts = parts_of(type);
    struct errors errors = {0, 0};
    double *line = allocate(size.depth * sizeof *line);
    for (int j = 0; j < size.n; j++)
        for (int part = 0; part < parts; part++) {
            for (int64_t k = 0; k < size.depth; k++)
                line[k] = b[j * size.depth + (k ^ part)] * (k % parts > part ? -1 : 1);
            for (int i = 0; i < size.m; i++)
                measure_dot(&errors, gpublas_type_is_double(type), a + i * size.depth, line,
                            size.depth, real_at(type, c, (i + j * size.m) * parts + part));
        }
    free(line);
    return errors;
}

static struct errors errors_of(enum gpublas_type type, enum gpublas_precision precision,
                               const struct input_kind *kind, struct extent size,
                               enum gpublas_verdict *verdict)
{
    double *a = lines_of_kind(kind, gpublas_type_is_double(type), 0, size.m, size.depth);
    double *b = lines_of_kind(kind, gpublas_type_is_double(type), 1, size.n, size.depth);
    void *c = multiply(type, precision, size, a, b, verdict);
    const struct errors errors = measure(type, size, a, b, c);
    free(a);
    free(b);
    free(c);
    return errors;
}

TEST(emulation_keeps_its_promise_and_falls_back_only_with_cause)
{
    int failures = 0;
    for (enum gpublas_type type = GPUBLAS_F32; type <= GPUBLAS_C64; type++)
        for (const struct input_kind *kind = input_kinds; kind < input_kinds + input_kind_count;
             kind++)
            for (int i = 0; i < COUNT_OF(extents) && strchr(types, "sdcz"[type]); i++) {
                enum gpublas_verdict verdict;
                const struct errors errors =
                    errors_of(type, GPUBLAS_EMULATED, kind, extents[i], &verdict);
                const int method = !gpublas_type_is_double(type)      ? 0
                                   : resident_has_weak_f64(&resident) ? 2
                                                                      : 1;
                if (keeps_promise(errors) && verdict == kind->verdicts[method])
                    continue;
                failures++;
                print_error("%s %s at depth %ld: verdict %d, error %g against a chain's %g\n",
                            gpublas_type_name(type), kind->name, extents[i].depth, verdict,
                            errors.result, errors.chain);
            }
    assert_int_equal(failures, 0);
}

TEST(tf32_fails_the_same_test)
{
    enum gpublas_verdict verdict;
    assert_false(keeps_promise(
        errors_of(GPUBLAS_F32, GPUBLAS_TF32, input_kind_named("uniform"), extents[0], &verdict)));
}

/* The same three products as one f16 gemm, which leaves all of k to the tensor cores. */
static double *split_lines(const double *lines, int side, int64_t count)
{
    double *parts = allocate(3 * count * sizeof *parts);
    for (int64_t i = 0; i < count; i++) {
        const double scaled = lines[i] * 0x1p14, rounded = round_to_bits(scaled, 11);
        parts[3 * i] = parts[3 * i + 1] = parts[3 * i + 2] = rounded;
        parts[3 * i + side] = round_to_bits(scaled - rounded, 11);
    }
    return parts;
}

TEST(unpromoted_accumulation_fails_the_same_test)
{
    const struct extent size = extents[2], tripled = {size.m, size.n, 3 * size.depth};
    double *lines[2], *parts[2];
    for (int side = 0; side < 2; side++) {
        const int count = side ? size.n : size.m;
        lines[side] = lines_of_kind(input_kind_named("positive"), false, side, count, size.depth);
        parts[side] = split_lines(lines[side], side, count * size.depth);
    }
    enum gpublas_verdict verdict;
    float *c = multiply(GPUBLAS_F16, GPUBLAS_IEEE, tripled, parts[0], parts[1], &verdict);
    for (int i = 0; i < size.m * size.n; i++)
        c[i] *= 0x1p-28F;
    const struct errors errors = measure(GPUBLAS_F32, size, lines[0], lines[1], c);
    free(c);
    for (int side = 0; side < 2; side++) {
        free(lines[side]);
        free(parts[side]);
    }
    /* It fails by rounding, and not by some blunder. */
    assert_true(!keeps_promise(errors) && errors.result < 0x1p18);
}

int main(int argc, char **argv)
{
    types = argc > 1 ? argv[1] : types;
    setenv("GPUBLAS_PLUGINS_PRIORITY", "cuda", true);
    if (!resident_open(&resident) || strcmp(resident.device->info.architecture, "sm_75") == 0) {
        printf("emulation needs sm_80 or a later GPU\n");
        return EXIT_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(emulation_keeps_its_promise_and_falls_back_only_with_cause),
        cmocka_unit_test(tf32_fails_the_same_test),
        cmocka_unit_test(unpromoted_accumulation_fails_the_same_test),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    resident_close(&resident);
    return failures;
}
