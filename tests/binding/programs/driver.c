/* Makes the calls on standard input, one on each line: a symbol, and then its arguments.
 *
 *   d=1,2     these values; the types are s, d, c and z, i and l for integers, b for characters
 *   d*100     so many seeded values; with # for *, small integers
 *   d*100/11  a matrix whose diagonal, at every 11th element, dominates; with #, the identity
 *   d*100@3   a list of pointers to three such arrays
 *
 * For each call it prints a line, with a hash of every argument and of the result. If VALUES names
 * a file, they go there instead, each as a count and then so many doubles. */
#include "driver.h"
#include "work.h"

#include <setjmp.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { MOST_ARGUMENTS = 28, MOST_LITERALS = 512, ALIGNMENT = 64, ARENA_BYTES = 64 << 20 };

/* A complex element counts as two numbers. */
struct buffer {
    char type;
    size_t count;
    void *data;
};

/* Shared, so that a call may be made in a child. */
static char *arena;
static size_t arena_used;
static uint64_t seed;
static jmp_buf after_call;

__attribute__((weak)) void make_call(const struct callee *callee, void **arguments, void *result)
{
    callee->call(arguments, result);
}

void abandon_call(void) { longjmp(after_call, 1); }

static void try_call(const struct callee *callee, void **arguments, void *result)
{
    if (!setjmp(after_call))
        make_call(callee, arguments, result);
}

/* With zeros after it, for a library that accepts a bad argument and strays. */
static void *allocate(size_t bytes)
{
    const size_t padded = (bytes / ALIGNMENT + 2) * ALIGNMENT;
    arena_used += padded;
    return memset(arena + arena_used - padded, 0, padded);
}

static size_t parts_of(char type) { return type == 'c' || type == 'z' ? 2 : 1; }

static size_t bytes_of(char type) { return type == 'b' ? 1 : strchr("isc", type) ? 4 : 8; }

static struct buffer new_buffer(char type, size_t count)
{
    return (struct buffer){type, count, allocate(count * bytes_of(type))};
}

static void put(struct buffer buffer, size_t i, double value)
{
    if (buffer.type == 'd' || buffer.type == 'z')
        ((double *)buffer.data)[i] = value;
    else if (buffer.type == 's' || buffer.type == 'c')
        ((float *)buffer.data)[i] = (float)value;
    else if (buffer.type == 'l')
        ((int64_t *)buffer.data)[i] = (int64_t)value;
    else if (buffer.type == 'i')
        ((int32_t *)buffer.data)[i] = (int32_t)value;
    else
        ((char *)buffer.data)[i] = (char)value;
}

static double get(struct buffer buffer, size_t i)
{
    if (buffer.type == 'd' || buffer.type == 'z')
        return ((double *)buffer.data)[i];
    if (buffer.type == 's' || buffer.type == 'c')
        return ((float *)buffer.data)[i];
    if (buffer.type == 'l')
        return (double)((int64_t *)buffer.data)[i];
    return buffer.type == 'i' ? ((int32_t *)buffer.data)[i] : ((char *)buffer.data)[i];
}

/* Between 1/2 and 1 in magnitude, or else an integer from -2 to 1. */
static double draw(bool is_exact)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    if (is_exact)
        return (double)(seed >> 62) - 2;
    return ((double)(seed >> 63) - 0.5) * (1 + (double)(seed << 1 >> 12) * 0x1p-52);
}

static struct buffer read_literals(char type, char *text)
{
    double values[MOST_LITERALS];
    size_t count = 0;
    while (*text && count < MOST_LITERALS)
        values[count++] = strtod(text + 1, &text);
    const struct buffer buffer = new_buffer(type, count);
    for (size_t i = 0; i < count; i++)
        put(buffer, i, values[i]);
    return buffer;
}

static void fill(struct buffer buffer, size_t start, size_t count, size_t diagonal, bool is_exact)
{
    const double scale = !diagonal ? 1 : is_exact ? 0 : 1 / (double)diagonal;
    for (size_t i = 0; i < count; i++)
        put(buffer, start + i, scale * draw(is_exact));
    const size_t parts = parts_of(buffer.type);
    for (size_t i = 0; diagonal && i < count; i += diagonal * parts) {
        put(buffer, start + i + parts - 1, 0);
        put(buffer, start + i, is_exact ? 1 : 3 + draw(false));
    }
}

/* Returns the pointer to pass. */
static void *read_argument(char *word, struct buffer *buffer)
{
    const char type = word[0];
    if (word[1] == '=') {
        *buffer = read_literals(type, word + 1);
        return buffer->data;
    }
    char *rest;
    const size_t count = strtoul(word + 2, &rest, 10) * parts_of(type);
    const size_t diagonal = *rest == '/' ? strtoul(rest + 1, &rest, 10) : 0;
    const bool is_list = *rest == '@';
    const size_t arrays = is_list ? strtoul(rest + 1, NULL, 10) : 1;
    *buffer = new_buffer(type, arrays * count);
    void **list = allocate(arrays * sizeof *list);
    for (size_t i = 0; i < arrays; i++) {
        fill(*buffer, i * count, count, diagonal, word[1] == '#');
        list[i] = (char *)buffer->data + i * count * bytes_of(type);
    }
    return is_list ? (void *)list : buffer->data;
}

static uint64_t hash_with(uint64_t hash, struct buffer buffer)
{
    const uint64_t *words = buffer.data;
    for (size_t i = 0; i <= buffer.count * bytes_of(buffer.type) / sizeof *words; i++)
        hash = ((hash ^ hash >> 29) ^ words[i]) * 1099511628211U;
    return hash;
}

static void write_values(FILE *file, struct buffer buffer)
{
    const struct buffer wide = new_buffer('d', buffer.count + 1);
    put(wide, 0, (double)buffer.count);
    for (size_t i = 0; i < buffer.count; i++)
        put(wide, i + 1, get(buffer, i));
    fwrite(wide.data, sizeof(double), wide.count, file);
}

static void run_line(char *line, FILE *values)
{
    printf("%.150s:", line);
    fflush(stdout);
    const char *name = strsep(&line, " ");
    const struct callee *callee = callees;
    while (strcmp(callee->name, name) != 0)
        callee++;

    struct buffer buffers[MOST_ARGUMENTS];
    void *arguments[MOST_ARGUMENTS];
    int count = 0;
    for (arena_used = 0; line; count++)
        arguments[count] = read_argument(strsep(&line, " "), &buffers[count]);
    buffers[count] = new_buffer(callee->result_type, parts_of(callee->result_type));

    stub_that_ran = NULL;
    try_call(callee, arguments, buffers[count].data);
    if (stub_that_ran)
        printf(" the stub %s ran", stub_that_ran);

    uint64_t hash = 0;
    for (int i = 0; i <= count; i++) {
        if (values)
            write_values(values, buffers[i]);
        else
            hash = hash_with(hash, buffers[i]);
    }
    printf(" %jx\n", (uintmax_t)hash);
}

int work(void)
{
    arena = mmap(NULL, ARENA_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (arena == MAP_FAILED)
        return 1;
    const char *path = getenv("VALUES");
    FILE *values = path ? fopen(path, "w") : NULL;
    char line[4096];
    while (fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\n")] = '\0';
        run_line(line, values);
    }
    fflush(stdout);
    return values && fclose(values) != 0;
}
