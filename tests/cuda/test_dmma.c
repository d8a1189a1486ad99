/* Every dmma kernel and split that the CUDA plugin offers, on seeded random products. The numbers
 * are small and whole, so each result must have the bits of the portable kernel's,
 * gaps included. */
#include "support/matrix.h"
#include "support/resident.h"
#include "support/unit.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUFFER_BYTES = 64 << 20, PRODUCTS = 24 };

static struct resident resident;
static void *buffers[4];
static uint64_t state = 1;

static bool at_random(void) { return random_between(&state, 0, 1); }

/* Room for a batch, with gaps, whose lines start on 16-byte boundaries or mostly do not. */
static struct gpublas_view random_view(enum gpublas_type type, int64_t rows, int64_t columns,
                                       bool by_rows, bool is_aligned)
{
    const int64_t unit = is_aligned ? 4 : 1;
    const int64_t stride =
        round_up((by_rows ? columns : rows) + random_between(&state, 0, 3), unit);
    return (struct gpublas_view){.offset = unit * random_between(&state, 0, 3),
                                 .rows = rows,
                                 .columns = columns,
                                 .row_stride = by_rows ? stride : 1,
                                 .column_stride = by_rows ? 1 : stride,
                                 .batch_stride = stride * (by_rows ? rows : columns) + unit,
                                 .type = type};
}

/* The members take turns line by line, as the eigensolvers' do. */
static void interleave(struct gpublas_view *view, int64_t batch)
{
    int64_t *stride = view->row_stride > 1 ? &view->row_stride : &view->column_stride;
    view->batch_stride = *stride;
    *stride *= batch;
}

/* Often a whole number of the smallest tiles, or one more. */
static int64_t random_extent(int64_t most)
{
    const int64_t extent = random_between(&state, 1, most);
    return at_random() ? extent : round_up(extent, 32) + at_random();
}

static struct gpublas_op random_gemm(enum gpublas_type type)
{
    const bool is_complex = gpublas_type_is_complex(type);
    const bool is_triangle = random_between(&state, 0, 3) == 0, is_aligned = at_random();
    const int64_t m = random_extent(400), n = is_triangle ? m : random_extent(400),
                  k = random_extent(at_random() ? 130 : 900);
    struct gpublas_op gemm = {
        sizeof gemm, .alpha = {-2, is_complex}, .beta = {at_random() ? 3 : 0, 0},
        .a = random_view(type, m, k, at_random(), is_aligned || at_random()),
        .b = random_view(type, k, n, at_random(), is_aligned || at_random()),
        .c = random_view(type, m, n, false, is_aligned || at_random()),
        .batch = random_between(&state, 0, 3) ? 1 : 3,
        /* With few blocks, even these sizes take several waves. */
        .spare = at_random() ? 0 : (double)random_between(&state, 85, 99) / 100,
        .scratch_allowance = at_random() ? BUFFER_BYTES : random_between(&state, 0, 2 << 20)};
    if (at_random()) {
        interleave(&gemm.a, gemm.batch);
        interleave(&gemm.b, gemm.batch);
    }
    gemm.a.conjugate = is_complex && at_random();
    gemm.b.conjugate = is_complex && at_random();
    gemm.a.batch_stride *= at_random();
    if (is_triangle) {
        gemm.c.structure = GPUBLAS_BANDED | (is_complex ? GPUBLAS_REAL_DIAGONAL : 0);
        *(at_random() ? &gemm.c.below : &gemm.c.above) = m;
    }
    return gemm;
}

static size_t batch_bytes(const struct gpublas_view *view, int64_t batch)
{
    return view_bytes(view) + (batch - 1) * view->batch_stride * gpublas_type_bytes(view->type);
}

/* Host memory for the batch, with NaN wherever it must not be read. */
static void *contents(struct gpublas_view view, int64_t batch, bool is_read)
{
    view.buffer = memset(malloc(batch_bytes(&view, batch)), 0xff, batch_bytes(&view, batch));
    for (; is_read && batch > 0; batch--, view.offset += view.batch_stride)
        for (int64_t j = 0; j < view.columns; j++)
            for (int64_t i = 0; i < view.rows; i++) {
                const uint64_t bits = random_next(&state);
                element_set(view.type, view.buffer,
                            view.offset + i * view.row_stride + j * view.column_stride,
                            (int)(bits % 7) - 3 + ((int)(bits / 7 % 7) - 3) * I);
            }
    return view.buffer;
}

static void upload_input(struct gpublas_view *view, int64_t batch, void *buffer)
{
    void *host = contents(*view, batch, true);
    resident_copy(&resident, GPUBLAS_UPLOAD, host, buffer, batch_bytes(view, batch));
    view->buffer = buffer;
    free(host);
}

static struct gpublas_offer offer_for(const struct gpublas_op *gemm)
{
    struct gpublas_offer offer = {.size = sizeof offer};
    assert_int_equal(resident.device->plugin->supports(resident.device->handle, gemm, &offer),
                     GPUBLAS_OK);
    assert_in_range(offer.scratch_bytes, 0, gemm->scratch_allowance);
    return offer;
}

/* The caller frees it. */
static void *result_of(struct gpublas_op gemm, const char *kernel, void *old_c)
{
    const size_t bytes = batch_bytes(&gemm.c, gemm.batch);
    gemm.kernel = kernel;
    gemm.c.buffer = buffers[2];
    const struct gpublas_offer offer = offer_for(&gemm);
    gemm.kernel = offer.kernel;
    gemm.scratch = offer.scratch_bytes ? buffers[3] : NULL;
    gemm.scratch_offset = BUFFER_BYTES - offer.scratch_bytes;
    resident_copy(&resident, GPUBLAS_UPLOAD, old_c, gemm.c.buffer, bytes);
    resident_run(&resident, &gemm);
    void *result = malloc(bytes);
    resident_copy(&resident, GPUBLAS_DOWNLOAD, result, gemm.c.buffer, bytes);
    return result;
}

/* Tries all of the plugin's dmma candidates, and returns how many split a tile. */
static int check_candidates(struct gpublas_op gemm)
{
    const struct device *device = resident.device;
    upload_input(&gemm.a, gemm.batch, buffers[0]);
    upload_input(&gemm.b, gemm.batch, buffers[1]);
    void *old_c = contents(gemm.c, gemm.batch, !gpublas_scalar_is_zero(gemm.beta));
    void *expected = result_of(gemm, "portable_64x64x8", old_c);
    int splits = 0;
    for (int i = 0; (gemm.kernel = device->plugin->candidate(device->handle, &gemm, i)); i++) {
        if (strncmp(gemm.kernel, "dmma", 4) != 0)
            continue;
        void *result = result_of(gemm, gemm.kernel, old_c);
        if (memcmp(result, expected, batch_bytes(&gemm.c, gemm.batch)) != 0)
            fail_msg("%s %s is wrong at %ld x %ld x %ld", gpublas_type_name(gemm.c.type),
                     gemm.kernel, gemm.c.rows, gemm.c.columns, gemm.a.columns);
        free(result);
        splits += offer_for(&gemm).scratch_bytes > 0;
    }
    free(expected);
    free(old_c);
    return splits;
}

TEST(all_candidates_agree_with_the_portable_kernel)
{
    for (enum gpublas_type type = GPUBLAS_F32; type <= GPUBLAS_C64; type++) {
        int splits = 0;
        for (int i = 0; i < PRODUCTS; i++)
            splits += check_candidates(random_gemm(type));
        assert_true(splits > PRODUCTS);
    }
}

int main(void)
{
    setenv("GPUBLAS_PLUGINS_PRIORITY", "cuda", true);
    if (!resident_open(&resident) ||
        !(resident.device->info.capabilities & GPUBLAS_CAN_F64_MATRIX)) {
        puts("there is no GPU with FP64 tensor cores here");
        return EXIT_SKIPPED;
    }
    for (int i = 0; i < COUNT_OF(buffers); i++)
        buffers[i] = resident_alloc(&resident, BUFFER_BYTES);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_candidates_agree_with_the_portable_kernel),

    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    for (int i = 0; i < COUNT_OF(buffers); i++)
        resident_free(&resident, buffers[i]);
    resident_close(&resident);
    return failures;
}
