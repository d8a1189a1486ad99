/* Times gemm on device-resident data through the CUDA plugin and through cuBLAS, which take turns
 * on the same buffers. Usage: bench_on_device [s][d][c][z] ROUNDS N... */
#include "bench/bench.h"
#include "support/resident.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OURS, PEER, CONTENDERS };
enum { ROUND_LIMIT = 32 };

static struct resident resident;
static cublasHandle_t cublas;

static void must(long status, const char *what)
{
    if (status != 0) {
        fprintf(stderr, "%s failed with %ld\n", what, status);
        exit(EXIT_FAILURE);
    }
}

#define CUBLAS_GEMM(function, scalar, one)                                                         \
    function(cublas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &(scalar)one, op->a.buffer, n,             \
             op->b.buffer, n, &(scalar){0}, op->c.buffer, n)

/* The CUDA plugin's buffers are device addresses in the primary context, which cuBLAS uses too. */
static void run_peer(const struct gpublas_op *op)
{
    const int n = (int)op->c.rows;
    must(op->c.type == GPUBLAS_F32   ? CUBLAS_GEMM(cublasSgemm, float, {1})
         : op->c.type == GPUBLAS_F64 ? CUBLAS_GEMM(cublasDgemm, double, {1})
         : op->c.type == GPUBLAS_C32 ? CUBLAS_GEMM(cublasCgemm, cuComplex, {.x = 1})
                                     : CUBLAS_GEMM(cublasZgemm, cuDoubleComplex, {.x = 1}),
         "cuBLAS's gemm");
    must(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
}

static double time_call(int contender, const struct gpublas_op *op)
{
    const double start = seconds_now();
    if (contender == OURS)
        resident_run(&resident, op);
    else
        run_peer(op);
    return seconds_now() - start;
}

static struct gpublas_view place(const struct product *product, void *host)
{
    void *buffer = resident_alloc(&resident, product->bytes);
    resident_copy(&resident, GPUBLAS_UPLOAD, host, buffer, product->bytes);
    return (struct gpublas_view){
        buffer,          .rows = product->n,          .columns = product->n,
        .row_stride = 1, .column_stride = product->n, .type = product->type};
}

static void compete(enum gpublas_type type, int n, int rounds)
{
    static const char *const names[CONTENDERS] = {"gpublas", "cuBLAS"};
    struct product product = product_new(type, n);
    struct gpublas_offer offer;
    struct gpublas_op ops[CONTENDERS] = {{.size = sizeof *ops, .alpha = {1, 0}}};
    product_spoil(&product);
    ops[OURS].a = place(&product, product.a);
    ops[OURS].b = place(&product, product.b);
    ops[OURS].c = place(&product, product.c);
    must(!device_offer(resident.device, &ops[OURS], &offer), "choosing a kernel");
    ops[OURS].kernel = offer.kernel;
    ops[PEER] = ops[OURS];
    ops[PEER].c = place(&product, product.c);

    /* The chip slows as it heats, so the two take turns to go first. Round -1 warms up. */
    double seconds[CONTENDERS][ROUND_LIMIT + 1];
    for (int round = -1; round < rounds; round++)
        for (int turn = 0; turn < CONTENDERS; turn++) {
            const int contender = (turn + round + CONTENDERS) % CONTENDERS;
            seconds[contender][round + 1] = time_call(contender, &ops[contender]);
        }

    char name[64];
    snprintf(name, sizeof name, "%cgemm %d", "sdcz"[type], n);
    for (int i = 0; i < CONTENDERS; i++) {
        resident_copy(&resident, GPUBLAS_DOWNLOAD, product.c, ops[i].c.buffer, product.bytes);
        product_check(&product, names[i]);
        print_time(name, names[i], median(seconds[i] + 1, rounds), product_flops(&product));
        resident_free(&resident, ops[i].c.buffer);
    }
    resident_free(&resident, ops[OURS].a.buffer);
    resident_free(&resident, ops[OURS].b.buffer);
    product_free(&product);
}

int main(int argc, char **argv)
{
    static const char letters[] = "sdcz";
    setenv("GPUBLAS_PLUGINS_PRIORITY", "cuda", true);
    if (argc < 4 || !resident_open(&resident))
        return EXIT_FAILURE;
    must(cudaSetDevice(resident.device->index), "cudaSetDevice");
    must(cublasCreate(&cublas), "cublasCreate");
    const int rounds = (int)larger(1, smaller(strtol(argv[2], NULL, 10), ROUND_LIMIT));
    for (const char *letter = argv[1]; *letter && strchr(letters, *letter); letter++)
        for (int i = 3; i < argc; i++)
            compete(strchr(letters, *letter) - letters, (int)strtol(argv[i], NULL, 10), rounds);
    return EXIT_SUCCESS;
}
