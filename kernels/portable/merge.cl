/* Merges two halves' decompositions, in divide and conquer. In terms of their vectors the whole is
 * D + z z^T; or, for singular values, D with z^T for the row of the first half's last value. That
 * value is 0, and is called the head.
 *
 * Each of the m values of each member has a team. The steps sort them, deflate, list the poles,
 * solve the secular equation, make z fit its roots, and form the vectors.
 *
 * A value whose z is negligible is final. The others are live, and fall into clusters of
 * neighbours. Rotations move a cluster's z to its last member, which is then a pole, and make the
 * rest final. */
#include "secular.h"
#include "steps.h"
#include "storage.h"

/* The columns of c. */
enum { VALUE, FIRST, LAST };

/* One of the halves' values. The live ones come first, in ascending order. */
struct entry {
    real value, z;
    real length; /* of its cluster's z, up to here */
    real result; /* what the value has become so far */
    int cluster; /* the place where that starts */
    int pole;    /* the cluster's */
};

/* What the whole's vectors need to know of an entry. */
struct source {
    struct pole pole; /* its cluster's, with its share of the exact z */
    real end;         /* the element of its vector that is in the whole's first or last row */
    int row;          /* of c */
};

/* Values are divided by `unit`, a power of 2 that has the sign of an eigenproblem's coupling. */
struct totals {
    real unit, tolerance;
    int head; /* its place, or -1. It is sorted as if live, and so is first if it is not. */
    int first_live, end_of_live, pole_count;
};

struct problem {
    GLOBAL struct pole *poles;
    GLOBAL struct root *roots;
    GLOBAL struct source *sources;
    GLOBAL struct entry *entries;
    GLOBAL struct totals *totals;
    GLOBAL int *places; /* of the results, in their final order */
    int order, split;
    bool is_singular;
    struct team team;
    bool is_spare; /* a team past the last value repeats its work, and writes nothing */
};

FUNCTION struct problem problem_of(GLOBAL char *scratch, struct shape shape, int member)
{
    struct problem problem;
    problem.order = (int)shape.m;
    problem.split = (int)shape.origin;
    problem.is_singular = shape.variant == VARIANT_BIDIAGONAL;
    problem.poles = (GLOBAL struct pole *)(scratch + shape.scratch_offset +
                                           member * shape.m * MERGE_NOTE_BYTES);
    problem.roots = (GLOBAL struct root *)(problem.poles + problem.order);
    problem.sources = (GLOBAL struct source *)(problem.roots + problem.order);
    problem.entries = (GLOBAL struct entry *)(problem.sources + problem.order);
    problem.totals = (GLOBAL struct totals *)(problem.entries + problem.order);
    problem.places = (GLOBAL int *)(problem.totals + 1);
    return problem;
}

/* Whether this thread writes its team's results. */
FUNCTION bool is_leader(struct problem problem)
{
    return problem.team.lane == 0 && !problem.is_spare;
}

FUNCTION bool is_live(struct problem problem, int place)
{
    return problem.totals->first_live <= place && place < problem.totals->end_of_live;
}

/* Whether a rotation moves its z to the next. */
FUNCTION bool is_rotated(struct problem problem, int place)
{
    return is_live(problem, place) && is_live(problem, place + 1) &&
           problem.entries[place + 1].cluster <= place;
}

FUNCTION bool is_pole(struct problem problem, int place)
{
    return is_live(problem, place) && !is_rotated(problem, place);
}

/* It has no poles unless it `is_needed`. */
FUNCTION struct equation equation_of(struct problem problem, bool is_needed)
{
    const struct equation equation = {problem.poles, is_needed ? problem.totals->pole_count : 0,
                                      problem.is_singular};
    return equation;
}

/* A total order, whatever the values, so that ranks are a permutation. */
FUNCTION bool precedes(real x, int i, real y, int j)
{
    const real first = x == x ? x : 0, second = y == y ? y : 0;
    return (first < second) | ((first == second) & (i < j));
}

/* ---- Sorting */

/* The greatest power of 2 that is no greater, or 0 for a subnormal; and the reciprocal of one. */
#if REAL_BITS == 64
#define POWER_BELOW(x) F64_OF_BITS(BITS_OF_F64(x) & F64_FORMAT.infinity)
#define RECIPROCAL_POWER(x) F64_OF_BITS(BITS_OF_F64(0x1p1023) - BITS_OF_F64(x))
#else
#define POWER_BELOW(x) F32_OF_BITS(BITS_OF_F32(x) & F32_FORMAT.infinity)
#define RECIPROCAL_POWER(x) F32_OF_BITS(BITS_OF_F32(0x1p127f) - BITS_OF_F32(x))
#endif

/* c, and what scales its rows to values and z. */
struct halves {
    GLOBAL const real *state;
    struct matrix_layout layout;
    real factor, upper_weight, lower_weight, tolerance, least_z;
};

FUNCTION struct pole pole_in_row(struct problem problem, struct halves halves, int row)
{
    const bool is_upper = row < problem.split;
    const struct pole pole = {
        halves.factor * halves.state[strided_index(halves.layout, row, VALUE)],
        (is_upper ? halves.upper_weight : halves.lower_weight) *
            halves.state[strided_index(halves.layout, row, is_upper ? LAST : FIRST)]};
    return pole;
}

/* Beyond any value or root. */
#define FAR ((real)16)

/* The second half's last singular value comes first, and stays the last row's. The head comes after
 * all that are negligible. */
FUNCTION real sort_key(struct problem problem, struct halves halves, int row)
{
    const struct pole pole = pole_in_row(problem, halves, row);
    const int head = problem.is_singular ? problem.split - 1 : -1,
              last = problem.is_singular ? problem.order - 1 : -1;
    const real if_live = row == last ? -1 : pole.at;
    const real key = fabs(pole.z) <= halves.least_z ? FAR : if_live;
    return row == head ? halves.tolerance : key;
}

FUNCTION void sort(struct problem problem, GLOBAL const real *state, struct matrix_layout layout,
                   real off_diagonal, real diagonal, int row)
{
    const struct team team = problem.team;
    real norm = greater(fabs(off_diagonal), fabs(diagonal));
    EACH_IN_SHARE (i, team, problem.order)
        norm = greater(norm, fabs(state[strided_index(layout, i, VALUE)]));
    norm = combined(team, GREATEST, norm);
    const real unit = POWER_BELOW(norm), sign = !problem.is_singular && off_diagonal < 0 ? -1 : 1;
    const real factor = unit > 0 ? sign * RECIPROCAL_POWER(unit) : 0;
    const real tolerance = 4 * EPSILON * (unit > 0 ? norm * fabs(factor) : 1);
    const real weight = ROOT(fabs(factor * off_diagonal));
    const struct halves halves = {state,
                                  layout,
                                  factor,
                                  problem.is_singular ? factor * diagonal : weight,
                                  problem.is_singular ? factor * off_diagonal : weight,
                                  tolerance,
                                  problem.is_singular ? tolerance : tolerance / (3 * weight / 2)};

    const real key = sort_key(problem, halves, row);
    int before = 0, final = 0;
    EACH_IN_SHARE (i, team, problem.order) {
        const real other = sort_key(problem, halves, i);
        before += precedes(other, i, key, row);
        final += other >= FAR;
    }
    real counts[] = {(real)before, (real) final};
    combine_each(team, SUM, counts, 2);
    if (!is_leader(problem))
        return;

    const int place = (int)counts[0];
    const struct pole pole = pole_in_row(problem, halves, row);
    problem.entries[place].value = problem.entries[place].result = pole.at;
    problem.entries[place].z = pole.z;
    problem.sources[place].row = row;
    problem.sources[place].end =
        state[strided_index(layout, row, row < problem.split ? FIRST : LAST)];
    if (row == problem.split - 1) {
        problem.totals->unit = sign * unit;
        problem.totals->tolerance = tolerance;
        problem.totals->head = problem.is_singular ? place : -1;
        problem.totals->first_live = problem.is_singular && place == 0 && fabs(pole.z) <= tolerance;
        problem.totals->end_of_live = problem.order - (int)counts[1];
    }
}

/* ---- Deflating */

FUNCTION struct pole pole_at(struct problem problem, int place)
{
    const struct pole pole = {problem.entries[place].value, problem.entries[place].z};
    return pole;
}

/* Whether a rotation that moves the earlier z to this place would change nothing else. Singular
 * values that are negligible give theirs to the head. */
FUNCTION bool is_close(struct problem problem, struct pole earlier, int place)
{
    const struct pole later = pole_at(problem, place);
    const real apart = later.at - earlier.at, tolerance = problem.totals->tolerance;
    return problem.is_singular ? place <= problem.totals->head || apart < tolerance
                               : apart * fabs(earlier.z * later.z) <=
                                     tolerance * fma(earlier.z, earlier.z, later.z * later.z);
}

/* A run is of values that are close before any rotation. Those only widen the gaps between runs, so
 * a cluster need never span two. */
FUNCTION bool continues_run(struct problem problem, int place)
{
    return is_live(problem, place - 1) && is_live(problem, place) &&
           is_close(problem, pole_at(problem, place - 1), place);
}

/* One thread cuts a run into clusters. */
FUNCTION void deflate(struct problem problem, int place)
{
    if (!is_leader(problem) || !is_live(problem, place) || continues_run(problem, place))
        return;
    const struct careful_sum none = {0, 0};
    struct careful_sum squares = none;
    struct pole joined = {0, 0};
    int cluster = place;
    do {
        GLOBAL struct entry *entry = problem.entries + place;
        const bool joins = place > cluster && is_close(problem, joined, place);
        const real earlier = squares.sum;
        squares = add_product(joins ? squares : none, entry->z, entry->z);
        const real shift = joins && !problem.is_singular
                               ? (entry->value - joined.at) * (earlier / squares.sum)
                               : 0;
        if (joins)
            entry[-1].result = joined.at + shift;
        entry->cluster = cluster = joins ? cluster : place;
        entry->result = joined.at = entry->value - shift;
        entry->length = joined.z = ROOT(squares.sum);
    } while (continues_run(problem, ++place));
}

/* Also settles the singular values that are neither a half's nor a root. */
FUNCTION void list_poles(struct problem problem, int place)
{
    const struct team team = problem.team;
    const int first = problem.totals->first_live, end = problem.totals->end_of_live;
    const bool is_final_head = place == problem.totals->head && !is_live(problem, place);
    const int so_far = is_live(problem, place) ? place + 1 - first : 0;
    GLOBAL const struct entry *live = problem.entries + first;
    int clusters = 0;
    EACH_IN_SHARE (i, team, so_far)
        clusters += live[i].cluster == first + i;
    real sums[] = {(real)clusters, 0};
    EACH_IN_SHARE (i, team, is_final_head ? end - first : 0) {
        const real ratio = quotient(live[i].z, live[i].value);
        sums[1] = fma(ratio, ratio, sums[1]);
    }
    combine_each(team, SUM, sums, 2);
    if (!is_leader(problem))
        return;

    GLOBAL struct entry *entry = problem.entries + place;
    const struct pole pole = {entry->result, entry->length};
    entry->pole = max((int)sums[0] - 1, 0);
    if (is_pole(problem, place))
        problem.poles[entry->pole] = pole;
    if (place == max(end - 1, 0))
        problem.totals->pole_count = (int)sums[0];
    /* To first order in its z. */
    if (is_final_head)
        entry->result = fabs(entry->z) / ROOT(1 + sums[1]);
    if (problem.is_singular && problem.sources[place].row == problem.order - 1)
        entry->result = -FAR;
}

/* ---- The values */

FUNCTION void solve(struct problem problem, int place)
{
    GLOBAL struct entry *entry = problem.entries + place;
    const bool has_root = is_pole(problem, place);
    const struct root root =
        find_root(problem.team, equation_of(problem, has_root), has_root ? entry->pole : 0);
    if (has_root && is_leader(problem)) {
        problem.roots[entry->pole] = root;
        entry->result = problem.is_singular ? ROOT(fma(root.base, root.base, root.offset))
                                            : root.base + root.offset;
    }
}

/* Undoing a cluster's rotations shares its element among the members, in proportion to their z. */
FUNCTION void fit_z(struct problem problem, int place)
{
    GLOBAL const struct entry *entry = problem.entries + place;
    const bool has_z = is_live(problem, place);
    const real z = exact_z(problem.team, equation_of(problem, has_z), problem.roots, entry->pole);
    const struct pole pole = problem.poles[entry->pole];
    const struct pole share = {has_z ? pole.at : FAR, has_z ? z * (entry->z / pole.z) : 0};
    if (is_leader(problem))
        problem.sources[place].pole = share;
}

/* Singular values descend, and so do eigenvalues that were negated. */
FUNCTION void rank_result(struct problem problem, int place)
{
    const struct team team = problem.team;
    const real result = problem.entries[place].result;
    int before = 0;
    EACH_IN_SHARE (i, team, problem.order)
        before += precedes(problem.entries[i].result, i, result, place);
    const int rank = (int)combined(team, SUM, (real)before);
    const bool descends = problem.is_singular || problem.totals->unit < 0;
    if (is_leader(problem))
        problem.places[descends ? problem.order - 1 - rank : rank] = place;
}

/* ---- The vectors */

/* Where a vector goes, and a lane's share of its first and last elements in the whole. */
struct output {
    GLOBAL real *column;
    long stride; /* 0 if it is not wanted */
    real ends[2];
};

FUNCTION void put(struct problem problem, struct output *output, struct source source, real x)
{
    const bool is_upper = source.row < problem.split;
    output->ends[0] = fma(is_upper ? source.end : 0, x, output->ends[0]);
    output->ends[1] = fma(is_upper ? 0 : source.end, x, output->ends[1]);
    if (output->stride != 0)
        output->column[source.row * output->stride] = x;
}

/* Its elements are weight * z / (pole - root); for a left one, times the pole, but -weight at the
 * head. */
struct root_vector {
    struct root root;
    real weight;
    int head; /* -1 for a right one */
};

FUNCTION real element_of_vector(struct equation equation, struct root_vector vector,
                                struct pole pole, int place)
{
    const real x = quotient(vector.weight, distance_to(equation, pole.at, vector.root)) * pole.z;
    return place == vector.head ? -vector.weight : vector.head >= 0 ? x * pole.at : x;
}

/* It has no weight unless this place has a root, or is the head's and a left vector is wanted. The
 * first weight keeps the squares within range. */
FUNCTION struct root_vector root_vector_for(struct problem problem, int place, bool is_left)
{
    GLOBAL const struct entry *entry = problem.entries + place;
    struct root_vector vector = {{0, 0}, 0, is_left ? problem.totals->head : -1};
    if (is_pole(problem, place)) {
        vector.root = problem.roots[entry->pole];
        vector.weight = is_left && vector.root.base == 0 ? 1 : fabs(vector.root.offset);
    } else if (place == vector.head) {
        vector.weight = entry->z < 0 ? 1 : -1;
    }
    const struct team team = problem.team;
    const struct equation equation = equation_of(problem, true);
    const int end = vector.weight != 0 ? problem.totals->end_of_live : 0;
    struct careful_sum squares = {0, 0};
    EACH_IN_SHARE (i, team, end) {
        const real x = element_of_vector(equation, vector, problem.sources[i].pole, i);
        squares = add_product(squares, x, x);
    }
    const real length = ROOT(combined(team, CAREFUL_SUM, squares.sum));
    vector.weight = vector.weight != 0 ? vector.weight / length : 0;
    return vector;
}

/* Any other is a column of the identity, or one of Helmert's matrix: along its cluster's z from
 * `first`, and with a `last` element that makes it orthogonal to z. */
struct final_vector {
    int first, last;
    real along, across;
};

/* The head's rotations act only on the right. */
FUNCTION struct final_vector final_vector_for(struct problem problem, int place, bool is_left)
{
    GLOBAL const struct entry *entry = problem.entries + place;
    struct final_vector vector = {place, place, 0, 1};
    if (is_rotated(problem, place) && !(is_left && place < problem.totals->head)) {
        vector.first = entry->cluster;
        vector.last = place + 1;
        vector.along = quotient(entry[1].z, entry[1].length * entry->length);
        vector.across = -quotient(entry->length, entry[1].length);
    }
    return vector;
}

/* The sources that a lane reads at once, so that their latencies overlap. */
#define SOURCE_BURST 4

FUNCTION void write_vector(struct problem problem, int place, bool is_left, struct output *output)
{
    const struct team team = problem.team;
    const struct equation equation = equation_of(problem, true);
    const struct root_vector vector = root_vector_for(problem, place, is_left);
    const struct final_vector other = final_vector_for(problem, place, is_left);
    const int end = first_turn(team, team.lane + 1, problem.order);
    for (int top = first_turn(team, team.lane, problem.order); top < end; top += SOURCE_BURST) {
        struct source sources[SOURCE_BURST];
        real x[SOURCE_BURST];
#pragma unroll
        for (int i = 0; i < SOURCE_BURST; i++)
            sources[i] = problem.sources[min(top + i, end - 1)];
        if (vector.weight != 0) {
#pragma unroll
            for (int i = 0; i < SOURCE_BURST; i++)
                x[i] = element_of_vector(equation, vector, sources[i].pole, top + i);
        } else {
#pragma unroll
            for (int i = 0; i < SOURCE_BURST; i++)
                x[i] = top + i < other.first || top + i > other.last ? 0
                       : top + i == other.last                       ? other.across
                                               : other.along * problem.entries[top + i].z;
        }
#pragma unroll
        for (int i = 0; i < SOURCE_BURST; i++)
            if (top + i < end)
                put(problem, output, sources[i], x[i]);
    }
}

/* a has k columns. The right vectors come last, since they are the ones that c follows. */
FUNCTION void finish(struct problem problem, GLOBAL real *vectors, GLOBAL real *state,
                     struct shape shape, int column)
{
    const int place = problem.places[column];
    struct output output;
    output.stride = shape.k > 0 && !problem.is_spare ? shape.a.row_stride : 0;
    int side = shape.k > problem.order ? 1 : 0;
    do {
        output.column =
            vectors + (shape.k > 0 ? strided_index(shape.a, 0, side * shape.m + column) : 0);
        output.ends[0] = output.ends[1] = 0;
        write_vector(problem, place, side == 1, &output);
        combine_each(problem.team, SUM, output.ends, 2);
    } while (--side >= 0);
    if (!is_leader(problem))
        return;
    const real result = problem.entries[place].result;
    state[strided_index(shape.c, column, VALUE)] =
        result == -FAR ? 0 : result * problem.totals->unit;
    state[strided_index(shape.c, column, FIRST)] = output.ends[0];
    state[strided_index(shape.c, column, LAST)] = output.ends[1];
}

KERNEL_AMONG(BLOCK_THREADS, 2) merge(KERNEL_PARAMETERS)
{
    AWAIT_EARLIER_KERNELS();
    SHARED_ARRAY struct team_memory memory;
    const struct team team = team_of(&memory, (int)shape.lanes);
    const int values = (int)(shape.m * shape.batch), serial = BLOCK_INDEX * team.count + team.index;
    const int member = min(serial, values - 1) / (int)shape.m,
              index = min(serial, values - 1) % (int)shape.m;
    struct problem problem = problem_of(scratch, shape, member);
    problem.team = team;
    problem.is_spare = serial >= values;
    GLOBAL real *state = c + member * shape.c.batch_stride;
    GLOBAL const real *coupling = b + member * shape.b.batch_stride + shape.b.offset;

    int step = (int)shape.first_step;
    do {
        if (step == 0) {
            sort(problem, state, shape.c, coupling[0],
                 problem.is_singular ? coupling[shape.b.column_stride] : 0, index);
        } else if (step == 1) {
            deflate(problem, index);
        } else if (step == 2) {
            list_poles(problem, index);
        } else if (step == 3) {
            solve(problem, index);
        } else if (step == 4) {
            fit_z(problem, index);
            rank_result(problem, index);
        } else {
            finish(problem, a + member * shape.a.batch_stride, state, shape, index);
        }
        STEP_BARRIER(shape);
    } while (++step < shape.end_step);
}
