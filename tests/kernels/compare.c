/* Compares a device's sqrt and nextafter with libm's, bit for bit. */
#include "base/common.h"
#include "kernels/evaluate.h"
#include "support/matrix.h"
#include "support/unit.h"

#include <math.h>

enum { SAMPLE_COUNT = 1 << 20, SQUARE_COUNT = 1 << 12 };

/* IEEE 754 leaves a NaN's sign and payload to the CPU, and the devices follow x86-64. */
#ifdef __x86_64__
static const bool nan_bits_count = true;
#else
static const bool nan_bits_count = false;
#endif

/* The type under test, by the masks of its fields. */
static struct format {
    bool is_double;
    uint64_t sign, infinity, quiet;
} format;

static struct sample samples[SAMPLE_COUNT];
static int sample_count;

/* On a little-endian CPU, an f32 is the low half of the bits. */
union real {
    uint64_t bits;
    float f32;
    double f64;
};

static struct format format_of(int bits)
{
    const uint64_t sign = UINT64_C(1) << (bits - 1), quiet = UINT64_C(1) << (bits == 64 ? 51 : 22);
    return (struct format){bits == 64, sign, sign - 2 * quiet, quiet};
}

static uint64_t all_bits(void) { return 2 * format.sign - 1; }

static bool is_nan(uint64_t bits) { return (bits & ~format.sign) > format.infinity; }

static uint64_t rounded(double value)
{
    return (format.is_double ? (union real){.f64 = value} : (union real){.f32 = (float)value})
               .bits &
           all_bits();
}

static struct sample by_libm(struct sample sample)
{
    union real x = {sample.x}, to = {sample.to}, root = {0}, neighbour = {0};
    if (format.is_double) {
        root.f64 = sqrt(x.f64);
        neighbour.f64 = nextafter(x.f64, to.f64);
    } else {
        root.f32 = sqrtf(x.f32);
        neighbour.f32 = nextafterf(x.f32, to.f32);
    }
    return (struct sample){sample.x, sample.to, root.bits & all_bits(),
                           neighbour.bits & all_bits()};
}

/* ---- Inputs */

static void add(uint64_t x, uint64_t to)
{
    assert_true(sample_count < SAMPLE_COUNT);
    samples[sample_count++] = (struct sample){.x = x & all_bits(), .to = to & all_bits()};
}

/* x and its neighbours, with either sign, each stepping both ways and toward itself. */
static void add_around(uint64_t x)
{
    for (int step = -1; step <= 1; step++)
        for (int negative = 0; negative <= 1; negative++) {
            const uint64_t near = (x + step) ^ (negative ? format.sign : 0);
            add(near, format.infinity);
            add(near, format.infinity | format.sign);
            add(near, near);
        }
}

static void add_pairs_of_special_values(void)
{
    const uint64_t least_normal = 2 * format.quiet, infinity = format.infinity;
    const uint64_t quiet_nan = infinity | format.quiet, largest_nan = format.sign - 1;
    const uint64_t magnitudes[] = {0,
                                   1,
                                   least_normal - 1,
                                   least_normal,
                                   rounded(1),
                                   infinity - 1,
                                   infinity,
                                   infinity + 1,
                                   quiet_nan - 1,
                                   quiet_nan,
                                   quiet_nan + 0x1234,
                                   largest_nan};
    const int count = 2 * COUNT_OF(magnitudes);
    for (int i = 0; i < count; i++)
        for (int j = 0; j < count; j++)
            add(magnitudes[i / 2] | i % 2 * format.sign, magnitudes[j / 2] | j % 2 * format.sign);
}

static void make_samples(void)
{
    const uint64_t least_normal = 2 * format.quiet;
    uint64_t state = 1;
    sample_count = 0;
    add_pairs_of_special_values();
    for (uint64_t power = 1; power <= format.infinity;
         power += power < least_normal ? power : least_normal)
        add_around(power);
    for (int i = 1; i <= SQUARE_COUNT; i++) {
        add_around(rounded((double)i * i));
        /* Of all roots, those near the middle between two reals are the hardest to round. */
        const int digits = format.is_double ? 53 : 24;
        const long double middle = ldexpl(random_next(&state) >> (63 - digits) | 1, -digits);
        add_around(rounded((double)(middle * middle)));
        add_around(random_next(&state) % least_normal);
    }
    while (sample_count < SAMPLE_COUNT) {
        const uint64_t x = random_next(&state);
        add(x, random_next(&state));
    }
}

/* ---- Comparison */

static bool same(uint64_t found, uint64_t expected)
{
    return found == expected || (!nan_bits_count && is_nan(found) && is_nan(expected));
}

/* Which of two NaNs comes back depends on how libm was compiled. */
static bool is_either_nan(struct sample sample)
{
    return is_nan(sample.x) && is_nan(sample.to) &&
           (sample.neighbour == (sample.x | format.quiet) ||
            sample.neighbour == (sample.to | format.quiet));
}

static void compare(struct build build)
{
    format = format_of(build.real_bits);
    make_samples();
    if (!evaluate_on_device(build, samples, SAMPLE_COUNT))
        skip();
    for (int i = 0; i < SAMPLE_COUNT; i++) {
        const struct sample found = samples[i], expected = by_libm(found);
        if (!build.fast_math && !same(found.root, expected.root))
            fail_msg("sqrt(%#lx) is %#lx, not %#lx", found.x, found.root, expected.root);
        if (!same(found.neighbour, expected.neighbour) && !is_either_nan(found))
            fail_msg("nextafter(%#lx, %#lx) is %#lx, not %#lx", found.x, found.to, found.neighbour,
                     expected.neighbour);
    }
}

TEST(f32) { compare((struct build){32, .fast_math = false}); }

TEST(f64) { compare((struct build){64, .fast_math = false}); }

TEST(f32_nextafter_under_fast_math) { compare((struct build){32, .fast_math = true}); }

TEST(f64_nextafter_under_fast_math) { compare((struct build){64, .fast_math = true}); }

int main(void)
{
    const char *device = open_device();
    print_message("%s\n", device ? device : "There is no device.");
    if (!device)
        return EXIT_SKIPPED;
    const struct CMUnitTest tests[] = {cmocka_unit_test(f32), cmocka_unit_test(f64),
                                       cmocka_unit_test(f32_nextafter_under_fast_math),
                                       cmocka_unit_test(f64_nextafter_under_fast_math)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
