// The product of modular.cuh on mma.sync, with as many moduli as widening.h asks for.
#define BYTES_PER_K 1
#define SPLITS false

#include "mma_store.cuh"
#include "modular.cuh"

KERNEL(SURVEY_THREADS)
survey(const __grid_constant__ tensor_operands operands,
       const __grid_constant__ guard_places places, const __grid_constant__ moduli basis)
{
    survey_lines<true>(operands, places, modular_scaling(basis.product[0]));
}

KERNEL(JUDGE_THREADS)
judge(const __grid_constant__ tensor_operands operands, const __grid_constant__ guard_places places,
      const __grid_constant__ moduli basis)
{
    static_assert(MODULI_LIMIT <= int{JUDGE_THREADS});
    give_verdict(operands, places, [&](auto a, auto b, double depth) {
        return judge_widening(a, b, depth, &basis, places.widening);
    });
    __syncthreads();
    if (*places.verdict == GPUBLAS_AS_ASKED && threadIdx.x < places.widening->count)
        find_share(&basis, threadIdx.x, places.widening);
}

KERNEL(PACK_THREADS)
pack(const __grid_constant__ tensor_operands operands, const __grid_constant__ guard_places places,
     const __grid_constant__ moduli basis)
{
    if (*places.verdict == GPUBLAS_AS_ASKED)
        pack_residues(operands, places, basis, places.widening->count,
                      places.widening->shifts[blockIdx.y]);
}

// Multiplies a batch with a member for each modulus, and writes the results' residues. `c` gives
// only their shape, for the usual moduli. Each of their blocks may go on to a further one.
MMA_KERNEL gemm(const __grid_constant__ tensor_lines residues,
                const __grid_constant__ tensor_inputs in, const __grid_constant__ tensor_output c,
                const __grid_constant__ guard_places places, const __grid_constant__ moduli basis)
{
    constexpr int RUN_STAGES = MODULAR_RUN / TENSOR_LINE_BYTES;
    if (*places.verdict != GPUBLAS_AS_ASKED)
        return;
    tile origin = tile_grid<TILE_M / PARTS, TILE_N>(c)[blockIdx.x];
    origin.row *= PARTS;
    for (; origin.matrix < places.widening->count; origin.matrix += c.batch) {
        warp_sums<unsigned> sums = {};
        for (int first = 0; first < in.stages; first += RUN_STAGES) {
            fill_ring(in, {origin, first, RUN_STAGES});
            accumulate<u8>(sums, in, {origin, first, RUN_STAGES});
#pragma unroll
            for (auto &strip : sums)
#pragma unroll
                for (unsigned &sum : strip)
                    sum = reduce(sum, &basis.each[origin.matrix]);
        }
        for_each_strip<1>(sums, origin, [&](const auto &strip, tile corner) {
            store_chunks(strip, residues, corner,
                         [](unsigned sum) { return static_cast<unsigned char>(sum); });
        });
    }
}

KERNEL(FINISH_THREADS)
rebuild(const unsigned *__restrict__ residues, int pitch, const __grid_constant__ tensor_output c,
        const __grid_constant__ guard_places places)
{
    store_rebuilt(residues, pitch, c, places, [&](auto word_of) {
        const widening &chosen = *places.widening;
        uint64_t fractions[4][SHARE_WORDS] = {};
#pragma unroll 8
        for (int index = 0; index < chosen.count; index++) {
            const unsigned word = word_of(index);
#pragma unroll
            for (int i = 0; i < 4; i++)
                add_wide_share(fractions[i], word >> 8 * i & 0xff, chosen.shares[index]);
        }
        return [fractions, &chosen](int i) { return rebuild_widened(fractions[i], &chosen); };
    });
}
