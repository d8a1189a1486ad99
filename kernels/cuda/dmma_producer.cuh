// Moves a dmma block's operands into shared memory, and its buffered tiles of C both ways.
#pragma once

#include "dmma_shared.cuh"
#include "dmma_tasks.cuh"

struct operand {
    const CUtensorMap &map;
    const dmma_lines &lines;
};

// One thread is enough to drive the copy engine. Any other operand needs them all.
__device__ int element_copiers(operand a, operand b)
{
    return a.lines.is_mapped && b.lines.is_mapped ? 0 : PRODUCER_THREADS;
}

// The copy engine moves whole chunks, and must not touch the other triangle.
FUNCTION bool is_buffered(task now, tile_origin origin, const struct shape &shape,
                          const dmma_schedule &plan)
{
    const long rows = smaller(shape.m - origin.row, TILE_M), diagonal = origin.column - origin.row;
    return HAS_BUFFER && plan.buffers_c && now.slot(plan) < 0 && rows > 0 &&
           origin.column < shape.n && rows * sizeof(element) % 16 == 0 &&
           shape.c.lowest <= diagonal - TILE_M && diagonal + TILE_N <= shape.c.highest;
}

template <typename A, typename B> struct producer {
    operand a, b;
    bool leads; // its warp, that is
    ring at = {};

    __device__ void fill(notice news, int k, int member)
    {
        const typename A::corner in_a(a.lines, news.row, k, member);
        const typename B::corner in_b(b.lines, news.column, k, member);
        const int a_boxes = news.depth ? A::boxes_in(a.lines, in_a) : 0;
        const int b_boxes = news.depth ? B::boxes_in(b.lines, in_b) : 0;
        at.await_room();
        if (leads && ptx::is_elected()) {
            news_at(at) = news;
            ptx::barrier_arrive_expecting(at.full(),
                                          a_boxes * A::BOX_BYTES + b_boxes * B::BOX_BYTES);
            A::fill_boxes(at.a(), a.map, in_a, a_boxes, at.full());
            B::fill_boxes(at.b(), b.map, in_b, b_boxes, at.full());
        }
        if (news.depth && !a.lines.is_mapped)
            A::template fill_elements<PRODUCER_THREADS>(at.a(), a.lines, in_a);
        if (news.depth && !b.lines.is_mapped)
            B::template fill_elements<PRODUCER_THREADS>(at.b(), b.lines, in_b);
        if (element_copiers(a, b))
            ptx::barrier_arrive_after_copies(at.full());
        at = at.next();
    }

    __device__ void run(const struct shape &shape, const dmma_schedule &plan)
    {
        for (task now = task::first(); now.exists(plan); now = now.next(plan)) {
            const tile_origin origin = locate(now.tile(plan), shape, plan);
            const auto [start, depth] = now.along_k(plan, depth_of(origin, shape));
            const notice news = {depth, static_cast<unsigned>(origin.row),
                                 is_buffered(now, origin, shape, plan),
                                 static_cast<int>(origin.column),
                                 now.slot(plan) < 0 ? origin.member : ~now.partial(plan)};
#pragma unroll 1
            for (int k = start; k < start + depth; k += TILE_K)
                fill(news, k, origin.member);
        }
        fill({}, 0, 0);
        ptx::commit_chunks();
        ptx::wait_for_chunks<0>();
    }
};

// One thread opens the buffer for each buffered tile, with its old values if beta needs them, and
// sends it to C once the consumers have filled it.
FUNCTION void serve_buffer(const output &c, const struct shape &shape, const dmma_schedule &plan)
{
    c_buffer buffer;
    for (task now = task::first(); now.exists(plan); now = now.next(plan)) {
        const tile_origin origin = locate(now.tile(plan), shape, plan);
        if (!is_buffered(now, origin, shape, plan))
            continue;
        const long stride = shape.c.column_stride;
        element *const corner =
            c.data + origin.member * shape.c.batch_stride + origin.row + origin.column * stride;
        const int bytes = smaller(shape.m - origin.row, TILE_M) * sizeof(element);
        const int columns = smaller(shape.n - origin.column, TILE_N);
        const int old_columns = is_zero(c.beta) ? 0 : columns;

        ptx::barrier_arrive_expecting(buffer.open(), old_columns * bytes);
#pragma unroll 2
        for (int j = 0; j < old_columns; j++)
            ptx::copy_run(ptx::shared_address(buffer.column(j)), corner + j * stride, bytes,
                          buffer.open());
        ptx::barrier_wait(buffer.filled(), buffer.parity);
#pragma unroll 2
        for (int j = 0; j < columns; j++)
            ptx::store_run(corner + j * stride, ptx::shared_address(buffer.column(j)), bytes);
        ptx::commit_runs();
        ptx::wait_for_stored_boxes<0>();
        buffer.parity ^= 1;
    }
}
