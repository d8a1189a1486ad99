// f64 gemm, real or complex, from 8-bit products (Ozaki, Uchino and Imamura's scheme II). Scaled
// entries are rounded to integers, whose exact product is found modulo each of some coprime numbers
// and rebuilt from those residues. The host launches survey, judge, pack, gemm and rebuild in turn;
// after a bad verdict the last three do nothing.
#pragma once

#include "emulation.cuh"
#include "widening.h"

// Writes a matrix of residues for each of the first `count` moduli. The entries keep `shift` bits
// below their units.
__device__ __forceinline__ void pack_residues(const tensor_operands &operands,
                                              const guard_places &places, const moduli &basis,
                                              int count, int shift)
{
    const tensor_operand &operand = operands.side[blockIdx.y];
    for_each_scaled_run<16>(operand, places, [&](int line, int k, const double(&run)[16]) {
        const auto write = [&](auto residue_of) {
#pragma unroll 1
            for (int index = 0; index < count; index++) {
                unsigned words[4] = {};
#pragma unroll
                for (int i = 0; i < 16; i++)
                    words[i / 4] += residue_of(i, &basis.each[index]) << i % 4 * 8;
                write_chunk(operand, index, line, k, words);
            }
        };
        int64_t integers[16], lows[16];
#pragma unroll
        for (int i = 0; i < 16; i++)
            integers[i] = __double2ll_rn(run[i]);
        if (shift == 0)
            return write([&](int i, const modulus *by) { return residue(integers[i], by); });
#pragma unroll
        for (int i = 0; i < 16; i++)
            lows[i] = low_part(run[i], shift);
        write([&](int i, const modulus *by) {
            return wide_residue(integers[i], shift, lows[i], by);
        });
    });
}

// A thread makes four reals down a column of C, from a word of each matrix of residues. Their
// columns are `pitch` words apart. gather(word_of) takes in word_of(index) for each modulus, and
// returns a function that rebuilds the ith real in its lines' units.
template <typename Gather>
__device__ __forceinline__ void store_rebuilt(const unsigned *__restrict__ residues, int pitch,
                                              const tensor_output &c, const guard_places &places,
                                              Gather gather)
{
    constexpr int ROWS = 4 / PARTS;
    const int column = blockIdx.x, word = blockIdx.y * FINISH_THREADS + threadIdx.x;
    const auto is_stored = [&](int row) {
        return row < c.rows && c.triangle * (row - column) >= 0;
    };
    const int top = word * ROWS;
    if (*places.verdict != GPUBLAS_AS_ASKED || top >= c.rows ||
        !(is_stored(top) || is_stored(min(top + ROWS, c.rows) - 1)))
        return;

    const auto integer = gather(
        [&](int index) { return residues[(long{index} * c.columns + column) * pitch + word]; });
    const element_blend blend(c);
    const double column_unit = static_cast<const double *>(places.units[1])[column];
#pragma unroll
    for (int i = 0; i < ROWS; i++) {
        const int row = top + i;
        double parts[2] = {};
#pragma unroll
        for (int part = 0; part < PARTS; part++)
            parts[part] = integer(i * PARTS + part) *
                          static_cast<const double *>(places.units[0])[row] * column_unit;
        if (is_stored(row)) {
            element &place =
                static_cast<element *>(c.data)[row * c.row_stride + column * c.column_stride];
            place = blend(make_element(parts[0], parts[1]), is_zero(blend.beta) ? zero() : place,
                          row == column);
        }
    }
}
