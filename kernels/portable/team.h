/* A loop that is shared among the lanes of a team, whose results are combined in a fixed order.
 * Neighbouring threads are the same lane of neighbouring teams, so they read the same addresses.
 *
 * All threads of a block call these functions together. */
#ifndef GPUBLAS_KERNELS_TEAM_H
#define GPUBLAS_KERNELS_TEAM_H

#include "greatest.h"

/* The most numbers that are combined at once. */
#define TEAM_NUMBERS 4

struct team_memory {
    real parts[TEAM_NUMBERS][BLOCK_THREADS], wholes[TEAM_NUMBERS][BLOCK_THREADS];
};

struct team {
    SHARED struct team_memory *memory;
    int index, count; /* of the teams in the block */
    int lane, lanes, lane_bits;
};

/* `lanes` is a power of 2. */
FUNCTION struct team team_of(SHARED struct team_memory *memory, int lanes)
{
    const int count = BLOCK_THREADS / lanes;
    struct team team = {memory, THREAD_INDEX % count, count, THREAD_INDEX / count, lanes, 0};
    while (1 << team.lane_bits < lanes)
        team.lane_bits++;
    return team;
}

/* A lane's share of `count` turns runs from this to the next lane's. */
FUNCTION int first_turn(struct team team, int lane, int count)
{
    return min(lane * ((count + team.lanes - 1) >> team.lane_bits), count);
}

#define EACH_IN_SHARE(i, team, count)                                                              \
    _Pragma("unroll 4") for (int i = first_turn(team, (team).lane, count),                         \
                             end_of_share = first_turn(team, (team).lane + 1, count);              \
                             i < end_of_share; i++)

/* Kahan's. A plain sum would lose a long tail after a few large terms. */
struct careful_sum {
    real sum, excess;
};

FUNCTION struct careful_sum add_product(struct careful_sum so_far, real x, real y)
{
    const real term = fma(x, y, -so_far.excess), sum = so_far.sum + term;
    const struct careful_sum more = {sum, sum - so_far.sum - term};
    return more;
}

enum combination { SUM, CAREFUL_SUM, PRODUCT, GREATEST };

FUNCTION real combine_parts(struct team team, enum combination how, SHARED const real *parts)
{
    struct careful_sum careful = {0, 0};
    real whole = how == PRODUCT ? 1 : 0;
#pragma unroll 4
    for (int lane = 0; lane < team.lanes; lane++) {
        const real part = parts[lane * team.count + team.index];
        careful = add_product(careful, part, 1);
        whole = how == SUM           ? whole + part
                : how == CAREFUL_SUM ? careful.sum
                : how == PRODUCT     ? whole * part
                                     : greater(whole, part);
    }
    return whole;
}

/* Replaces each lane's numbers by the team's. */
FUNCTION void combine_each(struct team team, enum combination how, real *numbers, int count)
{
#pragma unroll
    for (int i = 0; i < count; i++)
        team.memory->parts[i][THREAD_INDEX] = numbers[i];
    BLOCK_BARRIER();
    for (int i = team.lane; i < count; i += team.lanes)
        team.memory->wholes[i][team.index] = combine_parts(team, how, team.memory->parts[i]);
    BLOCK_BARRIER();
#pragma unroll
    for (int i = 0; i < count; i++)
        numbers[i] = team.memory->wholes[i][team.index];
}

FUNCTION real combined(struct team team, enum combination how, real number)
{
    combine_each(team, how, &number, 1);
    return number;
}

FUNCTION bool holds_for_any_team(struct team team, bool holds)
{
#ifdef __NVCC__
    return __syncthreads_or(holds);
#else
    const real greatest = greatest_in_block(team.memory->parts[0], holds ? 1 : 0);
    BLOCK_BARRIER();
    return greatest > 0;
#endif
}

#endif
