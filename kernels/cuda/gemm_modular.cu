// The product of modular.cuh on wgmma, with a fixed number of moduli.
#include "modular.cuh"
#include "wgmma_pipeline.cuh"

KERNEL(SURVEY_THREADS)
survey(const __grid_constant__ tensor_operands operands,
       const __grid_constant__ guard_places places, const __grid_constant__ moduli basis)
{
    survey_lines(operands, places, modular_scaling(basis.product[0]));
}

KERNEL(JUDGE_THREADS)
judge(const __grid_constant__ tensor_operands operands, const __grid_constant__ guard_places places,
      const __grid_constant__ moduli basis)
{
    give_verdict(operands, places, [&](auto a, auto b, double depth) {
        return judge_modular(a, b, depth, basis.product[0]);
    });
}

KERNEL(PACK_THREADS)
pack(const __grid_constant__ tensor_operands operands, const __grid_constant__ guard_places places,
     const __grid_constant__ moduli basis)
{
    if (*places.verdict == GPUBLAS_AS_ASKED)
        pack_residues(operands, places, basis, basis.count, 0);
}

// Multiplies a batch with a member for each modulus, and writes the results' residues. `c` gives
// only their shape.
WGMMA_KERNEL gemm(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
                  const __grid_constant__ CUtensorMap residues,
                  const __grid_constant__ tensor_inputs in, const __grid_constant__ tensor_output c,
                  const __grid_constant__ guard_places places, const __grid_constant__ moduli basis)
{
    if (*places.verdict != GPUBLAS_AS_ASKED)
        return;
    run_pipeline<u8, PARTS>(a, b, in, c, [&](consumer &me, tile corner) {
        constexpr int RUN_STAGES = MODULAR_RUN / TENSOR_LINE_BYTES;
        unsigned sums[LANE_SUMS] = {};
        for (int left = in.stages; left > 0; left -= RUN_STAGES) {
            accumulate<u8>(sums, me, min(left, RUN_STAGES));
#pragma unroll
            for (unsigned &sum : sums)
                sum = reduce(sum, &basis.each[corner.matrix]);
        }
        corner.row *= PARTS;
        store_boxes(sums, me, residues, corner,
                    [](unsigned sum) { return static_cast<unsigned char>(sum); });
    });
}

KERNEL(FINISH_THREADS)
rebuild(const unsigned *__restrict__ residues, int pitch, const __grid_constant__ tensor_output c,
        const __grid_constant__ guard_places places, const __grid_constant__ moduli basis)
{
    store_rebuilt(residues, pitch, c, places, [&](auto word_of) {
        unsigned words[USUAL_MODULI_LIMIT];
#pragma unroll
        for (int index = 0; index < USUAL_MODULI_LIMIT; index++)
            words[index] = index < basis.count ? word_of(index) : 0;
        return [words, &basis](int i) {
            double fraction[2] = {};
#pragma unroll
            for (int index = 0; index < USUAL_MODULI_LIMIT; index++)
                add_share(fraction, words[index] >> 8 * i & 0xff, &basis.each[index]);
            return rebuild_integer(fraction, &basis);
        };
    });
}
