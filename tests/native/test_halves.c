/* The host's conversions to and from f16 and bf16, against the formats' definitions. */
#include "support/unit.h"

#include <float.h>
#include <gpublas/gpublas.h>
#include <math.h>
#include <string.h>

enum { SIGN = 0x8000 };

struct half {
    int fraction_bits, bias;
    uint16_t infinity;
    uint16_t (*from_float)(float value);
    float (*to_float)(uint16_t bits);
};

static struct half f16 = {10, 15, 0x7c00, gpublas_f16_from_float, gpublas_f16_to_float};
static struct half bf16 = {7, 127, 0x7f80, gpublas_bf16_from_float, gpublas_bf16_to_float};

/* Infinity's bits give the power of two that follows the largest finite value. */
static double value_of(const struct half *half, int bits)
{
    const int one = 1 << half->fraction_bits, exponent = bits / one, fraction = bits % one;
    return exponent ? ldexp(one + fraction, exponent - half->bias - half->fraction_bits)
                    : ldexp(fraction, 1 - half->bias - half->fraction_bits);
}

static void assert_narrows(const struct half *half, float value, int bits)
{
    assert_int_equal(half->from_float(value), bits);
    assert_int_equal(half->from_float(-value), bits | SIGN);
}

static void every_number_makes_the_round_trip(void **state)
{
    const struct half *half = *state;
    for (int bits = 0; bits <= half->infinity; bits++) {
        const float value = bits == half->infinity ? INFINITY : (float)value_of(half, bits);
        const float positive = half->to_float(bits), negative = half->to_float(bits | SIGN);
        assert_true(positive == value && !signbit(positive));
        assert_true(negative == -value && signbit(negative));
        assert_narrows(half, value, bits);
    }
}

/* The first gap is the edge of underflow, and the last that of overflow. */
static void every_gap_rounds_to_nearest_and_its_tie_to_even(void **state)
{
    const struct half *half = *state;
    for (int low = 0; low < half->infinity; low++) {
        const float tie = (float)((value_of(half, low) + value_of(half, low + 1)) / 2);
        assert_narrows(half, nextafterf(tie, 0), low);
        assert_narrows(half, tie, low + low % 2);
        assert_narrows(half, nextafterf(tie, INFINITY), low + 1);
    }
    for (int exponent = half->bias + 1; exponent < FLT_MAX_EXP; exponent++)
        assert_narrows(half, ldexpf(1, exponent), half->infinity);
    for (int exponent = -half->bias - half->fraction_bits; exponent > -150; exponent--)
        assert_narrows(half, ldexpf(1, exponent), 0);
    assert_narrows(half, FLT_MAX, half->infinity);
}

/* Rounding must neither drop a payload into Inf nor carry it into the sign. */
static void nan_stays_nan(void **state)
{
    const struct half *half = *state;
    for (int bits = half->infinity + 1; bits < SIGN; bits++)
        assert_true(isnan(half->to_float(bits)) && isnan(half->to_float(bits | SIGN)));
    static const uint32_t patterns[] = {0x7f800001, 0x7fc00000, 0x7fffffff, 0xff800001, 0xffffffff};
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
        float value;
        memcpy(&value, &patterns[i], sizeof value);
        assert_true((half->from_float(value) & ~SIGN) > half->infinity);
    }
}

#define FOR_BOTH(test)                                                                             \
    {.name = "f16." #test, .test_func = test, .initial_state = &f16},                              \
    {                                                                                              \
        .name = "bf16." #test, .test_func = test, .initial_state = &bf16                           \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOR_BOTH(every_number_makes_the_round_trip),
        FOR_BOTH(every_gap_rounds_to_nearest_and_its_tie_to_even),
        FOR_BOTH(nan_stays_nan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
