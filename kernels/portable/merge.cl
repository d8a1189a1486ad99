/* Merges two halves' decompositions, in divide and conquer. In terms of their vectors the whole is
 * D + z z^T; or, for singular values, D with z^T for the row of the first half's last value. That
 * value is 0, and is called the head.
 *
 * Each of the m values of each member has a thread. The steps sort them, deflate, solve the secular
 * equation, make z fit its roots, and form the vectors. */
#include "secular.h"
#include "steps.h"
#include "storage.h"

/* The columns of c. */
enum { VALUE, FIRST, LAST };

/* What becomes of a value that is not a pole. A rotation moves its z to the next that has any. */
enum { DEFLATED = -1, ROTATED = -2, ROTATED_ON_RIGHT = -3 };

/* One of the halves' values, in ascending order. */
struct entry {
    real value, z;
    real first, last; /* of its vector, in the whole's rows */
    real cosine, sine;
    int row;  /* of c */
    int pole; /* its place among those, or else what became of it */
};

/* Values are divided by `unit`, a power of 2 that has the sign of an eigenproblem's coupling. */
struct totals {
    real unit, tolerance, least_z;
    int pole_count, head;
};

struct problem {
    GLOBAL struct totals *totals;
    GLOBAL struct entry *entries;
    GLOBAL struct pole *poles;
    GLOBAL struct root *roots;
    int order, split;
    bool is_singular;
};

FUNCTION struct problem problem_of(GLOBAL char *scratch, struct shape shape, int member)
{
    struct problem problem;
    problem.order = (int)shape.m;
    problem.split = (int)shape.origin;
    problem.is_singular = shape.variant == VARIANT_BIDIAGONAL;
    problem.totals = (GLOBAL struct totals *)(scratch + shape.scratch_offset +
                                              member * shape.m * MERGE_NOTE_BYTES);
    problem.entries = (GLOBAL struct entry *)(problem.totals + 1);
    problem.poles = (GLOBAL struct pole *)(problem.entries + problem.order);
    problem.roots = (GLOBAL struct root *)(problem.poles + problem.order);
    return problem;
}

FUNCTION struct equation equation_of(struct problem problem)
{
    const struct equation equation = {problem.poles, problem.totals->pole_count,
                                      problem.is_singular};
    return equation;
}

/* A total order, whatever the values, so that ranks are a permutation. */
FUNCTION bool precedes(real x, int i, real y, int j)
{
    const real first = x == x ? x : 0, second = y == y ? y : 0;
    return first < second || (first == second && i < j);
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

/* The second half's last singular value comes first, and stays the last row's. The head comes after
 * all that are negligible. */
FUNCTION real sort_key(struct problem problem, int row, real value, real tolerance)
{
    return !problem.is_singular       ? value
           : row == problem.order - 1 ? -1
           : row == problem.split - 1 ? tolerance
                                      : value;
}

FUNCTION void sort(struct problem problem, GLOBAL const real *state, struct matrix_layout layout,
                   real off_diagonal, real diagonal, int row)
{
    real norm = fabs(off_diagonal) > fabs(diagonal) ? fabs(off_diagonal) : fabs(diagonal);
    for (int i = 0; i < problem.order; i++) {
        const real size = fabs(state[strided_index(layout, i, VALUE)]);
        norm = size > norm ? size : norm;
    }
    const real unit = POWER_BELOW(norm), sign = !problem.is_singular && off_diagonal < 0 ? -1 : 1;
    const real factor = unit > 0 ? sign * RECIPROCAL_POWER(unit) : 0;
    const real tolerance = 4 * EPSILON * (unit > 0 ? norm * fabs(factor) : 1);

    const real value = factor * state[strided_index(layout, row, VALUE)],
               key = sort_key(problem, row, value, tolerance);
    int place = 0;
    for (int i = 0; i < problem.order; i++)
        place += precedes(
            sort_key(problem, i, factor * state[strided_index(layout, i, VALUE)], tolerance), i,
            key, row);

    const bool is_upper = row < problem.split;
    const real first = state[strided_index(layout, row, FIRST)],
               last = state[strided_index(layout, row, LAST)];
    const real weight = problem.is_singular ? factor * (is_upper ? diagonal : off_diagonal)
                                            : ROOT(fabs(factor * off_diagonal));
    GLOBAL struct entry *entry = problem.entries + place;
    entry->value = value;
    entry->z = weight * (is_upper ? last : first);
    entry->first = is_upper ? first : 0;
    entry->last = is_upper ? 0 : last;
    entry->row = row;
    if (row == problem.split - 1) {
        problem.totals->unit = sign * unit;
        problem.totals->tolerance = tolerance;
        problem.totals->least_z = problem.is_singular ? tolerance : tolerance / (3 * weight / 2);
        problem.totals->head = problem.is_singular ? place : -1;
    }
}

/* ---- Deflating, by one thread */

FUNCTION void keep_as_pole(struct problem problem, int place, struct pole pole, int *count)
{
    problem.entries[place].pole = *count;
    problem.poles[(*count)++] = pole;
}

FUNCTION bool are_close(struct problem problem, struct pole earlier, struct pole later,
                        real tolerance)
{
    const real apart = later.at - earlier.at;
    return problem.is_singular ? apart < tolerance
                               : apart * fabs(earlier.z * later.z) <=
                                     tolerance * (earlier.z * earlier.z + later.z * later.z);
}

/* Returns the later pole, with the z of both. */
FUNCTION struct pole rotate_away(struct problem problem, GLOBAL struct entry *entry,
                                 struct pole earlier, struct pole later)
{
    const real z = ROOT(earlier.z * earlier.z + later.z * later.z), sine = earlier.z / z;
    const real shift = problem.is_singular ? 0 : (later.at - earlier.at) * sine * sine;
    entry->cosine = later.z / z;
    entry->sine = sine;
    entry->value = earlier.at + shift;
    const struct pole joined = {later.at - shift, z};
    return joined;
}

/* A value is final if its z is negligible, or if a neighbour is so close that a rotation which
 * makes it so changes nothing else. Singular values that are negligible give theirs to the head. */
FUNCTION void deflate(struct problem problem)
{
    const struct totals totals = *problem.totals;
    struct pole earlier = {0, 0};
    int count = 0, waiting = -1;
    for (int place = 0; place < problem.order; place++) {
        struct pole pole = {problem.entries[place].value, problem.entries[place].z};
        if (fabs(pole.z) <= totals.least_z && !(place == totals.head && waiting >= 0)) {
            problem.entries[place].pole = DEFLATED;
            continue;
        }
        const bool is_negligible = place <= totals.head;
        if (waiting >= 0 &&
            (is_negligible || are_close(problem, earlier, pole, totals.tolerance))) {
            problem.entries[waiting].pole = is_negligible ? ROTATED_ON_RIGHT : ROTATED;
            pole = rotate_away(problem, problem.entries + waiting, earlier, pole);
        } else if (waiting >= 0) {
            keep_as_pole(problem, waiting, earlier, &count);
        }
        waiting = place;
        earlier = pole;
    }
    if (waiting >= 0)
        keep_as_pole(problem, waiting, earlier, &count);
    problem.totals->pole_count = count;
}

/* ---- The values */

FUNCTION void solve(struct problem problem, int place)
{
    const struct equation equation = equation_of(problem);
    GLOBAL struct entry *entry = problem.entries + place;
    if (entry->pole >= 0) {
        const struct root root = find_root(equation, entry->pole);
        problem.roots[entry->pole] = root;
        entry->value = problem.is_singular ? ROOT(fma(root.base, root.base, root.offset))
                                           : root.base + root.offset;
    } else if (place == problem.totals->head) {
        /* To first order in its z. */
        real squares = 1;
        for (int i = 0; i < equation.count; i++) {
            const real ratio = equation.poles[i].z / equation.poles[i].at;
            squares = fma(ratio, ratio, squares);
        }
        entry->value = fabs(entry->z) / ROOT(squares);
    }
}

FUNCTION void fit_z(struct problem problem, int place)
{
    GLOBAL struct entry *entry = problem.entries + place;
    if (entry->pole >= 0)
        entry->z = exact_z(equation_of(problem), problem.roots, entry->pole);
}

/* Singular values descend, and so do eigenvalues that were negated. */
FUNCTION int final_place(struct problem problem, int place)
{
    const real value = problem.entries[place].value;
    const int first = problem.is_singular ? 1 : 0;
    int rank = place < first ? 0 : first;
    for (int i = first; i < problem.order && place >= first; i++)
        rank += precedes(problem.entries[i].value, i, value, place);
    return problem.is_singular || problem.totals->unit < 0 ? problem.order - 1 - rank : rank;
}

/* ---- The vectors */

/* Its elements, before the rotations are undone, are weight * z / (pole - root); for a left one,
 * times the pole, but -weight at the head. Without a weight it is a column of the identity. */
struct vector {
    struct root root;
    real weight;
    int place;
    bool is_left;
};

FUNCTION real element_of_vector(struct problem problem, struct vector vector, int place)
{
    GLOBAL const struct entry *entry = problem.entries + place;
    if (vector.weight == 0)
        return place == vector.place ? 1 : 0;
    if (vector.is_left && place == problem.totals->head)
        return -vector.weight;
    if (entry->pole < 0)
        return 0;
    const real pole = problem.poles[entry->pole].at;
    return vector.weight / distance_to(equation_of(problem), pole, vector.root) * entry->z *
           (vector.is_left ? pole : 1);
}

/* The first weight keeps the squares within range. */
FUNCTION struct vector vector_for(struct problem problem, int place, bool is_left)
{
    GLOBAL const struct entry *entry = problem.entries + place;
    struct vector vector = {{0, 0}, 0, place, is_left};
    if (entry->pole >= 0) {
        vector.root = problem.roots[entry->pole];
        vector.weight = is_left && vector.root.base == 0 ? 1 : fabs(vector.root.offset);
    } else if (is_left && place == problem.totals->head) {
        vector.weight = entry->z < 0 ? 1 : -1;
    }
    /* Kahan's sum. A plain one would lose the long tail after the few large squares. */
    real squares = 0, excess = 0;
    for (int i = 0; i < problem.order; i++) {
        const real x = element_of_vector(problem, vector, i);
        const real term = fma(x, x, -excess), sum = squares + term;
        excess = sum - squares - term;
        squares = sum;
    }
    vector.weight /= ROOT(squares);
    return vector;
}

/* Where a vector goes, and its first and last elements in the whole so far. */
struct output {
    GLOBAL real *column;
    long stride; /* 0 if it is not wanted */
    real first, last;
};

FUNCTION void put(struct output *output, GLOBAL const struct entry *entry, real x)
{
    output->first = fma(entry->first, x, output->first);
    output->last = fma(entry->last, x, output->last);
    if (output->stride != 0)
        output->column[entry->row * output->stride] = x;
}

/* Undoes the rotations from the last. Each involves the element that the one before left open. */
FUNCTION void write_vector(struct problem problem, struct vector vector, struct output *output)
{
    int open = -1;
    real held = 0;
    for (int place = problem.order - 1; place >= 0; place--) {
        GLOBAL const struct entry *entry = problem.entries + place;
        const real x = element_of_vector(problem, vector, place);
        if (entry->pole == DEFLATED || (entry->pole == ROTATED_ON_RIGHT && vector.is_left)) {
            put(output, entry, x);
            continue;
        }
        const real cosine = entry->pole < 0 ? entry->cosine : 1,
                   sine = entry->pole < 0 ? entry->sine : 0;
        if (open >= 0)
            put(output, problem.entries + open, cosine * held - sine * x);
        held = cosine * x + sine * held;
        open = place;
    }
    if (open >= 0)
        put(output, problem.entries + open, held);
}

/* a has k columns. The right vectors come last, since they are the ones that c follows. */
FUNCTION void finish(struct problem problem, GLOBAL real *vectors, GLOBAL real *state,
                     struct shape shape, int place)
{
    const int column = final_place(problem, place);
    struct output output;
    output.stride = shape.k > 0 ? shape.a.row_stride : 0;
    for (int side = shape.k > problem.order ? 1 : 0; side >= 0; side--) {
        output.column =
            vectors + (shape.k > 0 ? strided_index(shape.a, 0, side * shape.m + column) : 0);
        output.first = output.last = 0;
        write_vector(problem, vector_for(problem, place, side == 1), &output);
    }
    state[strided_index(shape.c, column, VALUE)] =
        problem.entries[place].value * problem.totals->unit;
    state[strided_index(shape.c, column, FIRST)] = output.first;
    state[strided_index(shape.c, column, LAST)] = output.last;
}

FUNCTION void run_step(GLOBAL real *a, GLOBAL const real *b, GLOBAL real *c, GLOBAL char *scratch,
                       struct shape shape, int step, int serial)
{
    const int member = serial / (int)shape.m, place = serial % (int)shape.m;
    const struct problem problem = problem_of(scratch, shape, member);
    GLOBAL real *state = c + member * shape.c.batch_stride;
    GLOBAL const real *coupling = b + member * shape.b.batch_stride + shape.b.offset;
    if (step == 0)
        sort(problem, state, shape.c, coupling[0],
             problem.is_singular ? coupling[shape.b.column_stride] : 0, place);
    else if (step == 1 && place == 0)
        deflate(problem);
    else if (step == 2)
        solve(problem, place);
    else if (step == 3)
        fit_z(problem, place);
    else if (step == 4)
        finish(problem, a + member * shape.a.batch_stride, state, shape, place);
}

KERNEL_AMONG(BLOCK_THREADS, 2) merge(KERNEL_PARAMETERS)
{
    const int serial = BLOCK_INDEX * BLOCK_THREADS + THREAD_INDEX;
    int step = (int)shape.first_step;
    do {
        if (serial < shape.m * shape.batch)
            run_step(a, b, c, scratch, shape, step, serial);
        STEP_BARRIER(shape);
    } while (++step < shape.end_step);
}
