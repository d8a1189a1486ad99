// Where few tiles shared out a long k, adds up their partial sums in a fixed order.
#pragma once

#include "tensor_store.cuh"

template <typename Stored, typename Sum>
__device__ __forceinline__ void store_element(Sum total, const tensor_output &c, int row,
                                              int column)
{
    Stored &place = *place_in<Stored>(c, 0, row, column);
    place = linear_blend<Sum, Stored>(c)(total, is_read(c) ? place : Stored{});
}

// A thread takes one element of C.
template <typename Format>
__device__ __forceinline__ void add_shares(const tensor_output &partial, const tensor_output &c)
{
    using sum = typename Format::sum;
    const int index = blockIdx.x * FINISH_THREADS + threadIdx.x;
    const int row = c.by_rows ? index / c.columns : index % c.rows;
    const int column = c.by_rows ? index % c.columns : index / c.rows;
    if (row >= c.rows || column >= c.columns || c.triangle * (row - column) < 0)
        return;
    sum total = 0;
#pragma unroll 16
    for (int share = 0; share < partial.batch; share++)
        total += __ldcg(place_in<sum>(partial, share, row, column));
    if (c.is_narrow)
        store_element<typename Format::narrow>(total, c, row, column);
    else
        store_element<sum>(total, c, row, column);
}
