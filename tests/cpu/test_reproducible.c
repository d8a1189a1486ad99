/* Reproducible products give the bits of a plain loop on every route. Settings are read once, so
 * each trial is a process of its own. Usage: test_reproducible host|PLUGIN */
#include "support/matrix.h"
#include "support/product_calls.h"
#include "support/unit.h"

#include <fenv.h>
#include <ftw.h>
#include <gpublas/cblas.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Of all the results together, on any machine. */
#define KNOWN_HASH UINT64_C(0x7bad05e766b849f6)

enum {
    PRODUCT_LIMIT = 512,
    VARIANTS = 12,
    VARIABLE_LIMIT = 2,
    EXIT_OTHER_BITS = 3,
    TYPES = GPUBLAS_C64 + 1
};

static const char *device;
static struct product products[PRODUCT_LIMIT];
/* The small products come first, then those that a device must cut to fit 4 MiB, and then those
 * that it cannot. */
static int small_count, cuttable_count, product_count;

/* ---- The products */

static void add(struct product product)
{
    uint64_t state = product_count;
    product_prepare(&product, &state);
    products[product_count++] = product;
}

static void add_small(enum product_routine routine, enum gpublas_type type, int variant)
{
    static const int sizes[VARIANTS][3] = {{1, 1, 1},   {1, 9, 4},     {1, 20, 12},  {23, 1, 33},
                                           {12, 12, 4}, {32, 32, 32},  {67, 45, 70}, {201, 13, 9},
                                           {5, 197, 3}, {17, 30, 300}, {9, 7, 5},    {6, 11, 0}};
    static const struct gpublas_scalar scalars[] = {{1, 0}, {-0.7F, 0.3F}, {1.1F, 0}, {0, 0}};
    uint64_t state = product_count;
    const int *size = sizes[variant];
    struct product product = {routine,
                              type,
                              size[0],
                              size[1],
                              size[2],
                              .side = "LRR"[variant % 3],
                              .gap = variant % 2,
                              .underflows = variant % 4 == 0 && variant > 0};
    product.trans_a = "NTC"[random_between(&state, 0, 2)];
    product.trans_b = "NTC"[random_between(&state, 0, 2)];
    product.uplo = "LU"[random_between(&state, 0, 1)];
    product.alpha = scalars[variant == 10 ? 3 : random_between(&state, 0, 2)];
    product.beta = scalars[random_between(&state, variant >= 10, 3)];
    add(product);
}

static void add_large(enum product_routine routine, enum gpublas_type type, int m, int n, int k,
                      char side)
{
    add((struct product){routine, type, m, n, k, 'N', 'T', side, "LU"[product_count % 2],
                         .alpha = {0.7F, -0.3F}, .beta = {1.1F, 0.1F}});
}

static void list_products(void)
{
    for (enum gpublas_type type = GPUBLAS_F32; type <= GPUBLAS_C64; type++)
        for (int routine = 0; routine < (gpublas_type_is_complex(type) ? PRODUCT_ROUTINES : HEMM);
             routine++)
            for (int variant = 0; variant < VARIANTS; variant++)
                add_small(routine, type, variant);
    small_count = product_count;
    add_large(GEMM, GPUBLAS_F32, 600, 20, 2000, 'L');
    add_large(GEMM, GPUBLAS_F64, 600, 40, 1000, 'L');
    add_large(BATCH, GPUBLAS_C32, 600, 3, 1000, 'L');
    add_large(SYMM, GPUBLAS_F64, 560, 200, 0, 'L');
    add_large(HEMM, GPUBLAS_C64, 1153, 120, 0, 'R');
    add_large(SYR2K, GPUBLAS_F64, 0, 290, 800, 'L');
    add_large(HER2K, GPUBLAS_C64, 0, 290, 400, 'L');
    cuttable_count = product_count;
    add_large(GEMM, GPUBLAS_C64, 100, 2, 2700, 'L');
    add_large(SYMM, GPUBLAS_F64, 800, 2, 0, 'L');
}

/* ---- Trials */

struct trial {
    product_caller *call;
    char *variables[VARIABLE_LIMIT];
    const char *tuned_kernel[TYPES]; /* if any, the trial takes only the small products */
    bool is_untraced, rounds_upward, has_4_mib;
    bool is_ieee; /* and so says nothing of other bits */
};

static const char *kernel_in(char *line)
{
    char *kernel = strstr(line, "\"kernel\":\"");
    REQUIRE(kernel);
    kernel += strlen("\"kernel\":\"");
    kernel[strcspn(kernel, "\"")] = '\0';
    return kernel;
}

/* Checks the product's line of the trace, and returns its kernel. */
static const char *check_route(const struct trial *trial, int index, FILE *trace)
{
    static char line[1024];
    char route[64];
    const struct product *p = &products[index];
    snprintf(route, sizeof route, "\"route\":\"%s\"",
             trial->rounds_upward || (trial->has_4_mib && index >= cuttable_count) ? "host"
                                                                                   : device);
    clearerr(trace);
    REQUIRE(fgets(line, sizeof line, trace));
    if (!strstr(line, route) || !strstr(line, "\"precision\":\"reproducible\"")) {
        fprintf(stderr, "product %d: %s", index, line);
        give_up("another route or precision");
    }
    const char *kernel = kernel_in(line), *tuned = trial->tuned_kernel[p->type];
    if (tuned && p->routine == GEMM && !strstr(tuned, "dmma"))
        REQUIRE(strcmp(kernel, tuned) == 0);
    REQUIRE(p->type == GPUBLAS_F64 || !strstr(kernel, "dmma"));
    return kernel;
}

static int run_products(const struct trial *trial, FILE *trace)
{
    const int count = trial->tuned_kernel[GPUBLAS_F64] ? small_count : product_count;
    uint64_t hashes[PRODUCT_LIMIT];
    char dgemm_kernel[64] = "host";
    int differing = 0;
    for (int i = 0; i < count; i++) {
        const struct product *p = &products[i];
        void *c = malloc(product_output_bytes(p));
        REQUIRE(c);
        trial->call(p, memcpy(c, p->c.data, product_output_bytes(p)));
        hashes[i] = hash_of(c, product_output_bytes(p));
        free(c);
        const char *kernel = trial->is_untraced ? "host" : check_route(trial, i, trace);
        if (p->routine == GEMM && p->type == GPUBLAS_F64 && p->k > 0 &&
            !gpublas_scalar_is_zero(p->alpha))
            snprintf(dgemm_kernel, sizeof dgemm_kernel, "%s", kernel);
        if (hashes[i] != p->expected_hash && differing++ < 20 && !trial->is_ieee)
            printf("product %d, %s %c%c%c%c %d x %d x %d%s by %s, has other bits\n", i,
                   product_name(p), p->trans_a, p->trans_b, p->side, p->uplo, p->m, p->n, p->k,
                   p->underflows ? " with underflow" : "", kernel);
    }
    const uint64_t hash = hash_of(hashes, count * sizeof *hashes);
    printf("hash %016" PRIx64 " of %d products, of which %d differ; dgemm by %s\n", hash, count,
           differing, dgemm_kernel);
    if (differing)
        return EXIT_OTHER_BITS;
    return count < product_count || hash == KNOWN_HASH ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void write_tuning(const struct trial *trial)
{
    const char *const folders[] = {"gpublas", "tuned", device};
    for (int i = 0; i < 3; i++)
        REQUIRE(mkdir(folders[i], 0700) == 0 && chdir(folders[i]) == 0);
    FILE *file = fopen("default.ini", "w");
    REQUIRE(file);
    for (int type = 0; type < TYPES; type++)
        if (trial->tuned_kernel[type])
            fprintf(file, "[gemm.%s]\nkernel = %s\n", gpublas_type_name(type),
                    trial->tuned_kernel[type]);
    fclose(file);
}

static bool is_host(void) { return strcmp(device, "host") == 0; }

/* `folder` is empty, and takes the trace and the settings. A trial without calls seeks
 * the device. */
static int run_trial(const struct trial *trial, const char *folder)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/trace", folder);
    FILE *trace = fopen(path, "w+");
    REQUIRE(trace && chdir(folder) == 0);
    write_tuning(trial);
    setenv("XDG_CONFIG_HOME", folder, true);
    setenv("GPUBLAS_LOG_TRACE", trial->is_untraced ? "" : path, true);
    setenv("GPUBLAS_PRECISION_REPRODUCIBLE", trial->is_ieee ? "false" : "true", true);
    setenv("GPUBLAS_DISPATCH_MEMORY_LIMIT", trial->has_4_mib ? "4M" : "auto", true);
    setenv("GPUBLAS_DISPATCH_OFFLOAD", is_host() ? "never" : "always", true);
    setenv("GPUBLAS_PLUGINS_PRIORITY", is_host() ? "mock" : device, true);
    setenv("GPUBLAS_PLUGINS_PATH", MOCK_DIRECTORY, false);
    for (int i = 0; i < VARIABLE_LIMIT && trial->variables[i]; i++)
        putenv(trial->variables[i]);
    fesetround(trial->rounds_upward ? FE_UPWARD : FE_TONEAREST);

    int status = EXIT_SUCCESS;
    if ((!trial->call || trial->call == call_native) && !native_calls_open(device))
        status = EXIT_SKIPPED;
    else if (trial->call)
        status = run_products(trial, trace);
    fclose(trace);
    fflush(stdout);
    return status;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int outcome_of(struct trial trial)
{
    char folder[] = "/tmp/gpublas-reproducible-XXXXXX";
    REQUIRE(mkdtemp(folder));
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0)
        _exit(run_trial(&trial, folder));
    int status;
    REQUIRE(waitpid(child, &status, 0) == child);
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}

#define CHECK(...) assert_int_equal(outcome_of((struct trial){.call = __VA_ARGS__}), EXIT_SUCCESS)

TEST(on_host_memory) { CHECK(call_fortran); }

TEST(by_a_native_contexts_wish)
{
    CHECK(call_native, .variables = {"GPUBLAS_PRECISION_REPRODUCIBLE=false"});
}

TEST(whatever_the_callers_rounding) { CHECK(call_fortran, .rounds_upward = true); }

TEST(on_one_thread) { CHECK(call_fortran, .variables = {"OMP_NUM_THREADS=1"}); }

/* A trace would keep small calls from going straight to the host in any case. */
TEST(also_in_small_calls_that_are_not_traced)
{
    CHECK(call_wheel, .variables = {"GPUBLAS_DISPATCH_OFFLOAD=auto"}, .is_untraced = true);
}

TEST(in_the_parts_that_a_device_leaves_undone)
{
    CHECK(call_fortran, .variables = {"GPUBLAS_DISPATCH_OFFLOAD=always", "MOCK_MEMORY=0"});
}

TEST(ieee_gives_other_bits)
{
    assert_int_equal(outcome_of((struct trial){call_fortran, .is_untraced = true, .is_ieee = true}),
                     EXIT_OTHER_BITS);
}

TEST(in_little_memory) { CHECK(call_fortran, .has_4_mib = true); }

TEST(with_other_tiles)
{
    if (strcmp(device, "cuda") == 0) {
        CHECK(call_fortran, .tuned_kernel = {"portable_128x128x8", "portable_128x64x8",
                                             "portable_128x64x8", "dmma_64x128x16"});
        CHECK(call_fortran, .tuned_kernel = {[GPUBLAS_F64] = "dmma_128x128x32"});
        CHECK(call_fortran, .tuned_kernel = {[GPUBLAS_F64] = "dmma_128x64x32"});
    } else if (strcmp(device, "hip") == 0) {
        CHECK(call_fortran, .tuned_kernel = {"portable_128x128x8", "portable_128x64x8",
                                             "portable_128x64x8", "portable_64x64x8"});
    } else {
        const char *tiny = "portable_8x8x4_2x2";
        CHECK(call_fortran, .tuned_kernel = {tiny, tiny, tiny, tiny});
        /* Only device-resident data gets the scratch to pack. */
        const char *packed = "packed_8x16x4_4x2";
        CHECK(call_native, .tuned_kernel = {packed, packed, packed, packed});
    }
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return EXIT_FAILURE;
    device = argv[1];
    if (outcome_of((struct trial){.call = NULL}) == EXIT_SKIPPED) {
        printf("the %s plugin has no device here\n", device);
        return EXIT_SKIPPED;
    }
    list_products();
    const struct CMUnitTest on_host[] = {
        cmocka_unit_test(on_host_memory),
        cmocka_unit_test(by_a_native_contexts_wish),
        cmocka_unit_test(whatever_the_callers_rounding),
        cmocka_unit_test(on_one_thread),
        cmocka_unit_test(also_in_small_calls_that_are_not_traced),
        cmocka_unit_test(in_the_parts_that_a_device_leaves_undone),
        cmocka_unit_test(ieee_gives_other_bits),
    };
    const struct CMUnitTest on_device[] = {
        cmocka_unit_test(on_host_memory),
        cmocka_unit_test(by_a_native_contexts_wish),
        cmocka_unit_test(in_little_memory),
        cmocka_unit_test(with_other_tiles),
    };
    return is_host() ? cmocka_run_group_tests(on_host, NULL, NULL)
                     : cmocka_run_group_tests(on_device, NULL, NULL);
}
