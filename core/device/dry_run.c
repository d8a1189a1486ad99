#include "device/dry_run.h"

#include <string.h>

const char *precision_name(enum gpublas_precision precision)
{
    static const char *const names[] = {"ieee", "ieee", "emulated", "tf32", "reproducible"};
    return names[precision];
}

void dry_run_add(struct dry_run *total, const struct dry_run *part)
{
    total->seconds += part->seconds;
    total->scratch_bytes = larger(total->scratch_bytes, part->scratch_bytes);
    total->forks |= part->forks;
    total->guarded_count += part->guarded_count;
    if (part->precision > total->precision)
        total->precision = part->precision;
    const bool is_longest = part->longest_seconds >= total->longest_seconds;
    if (part->fallback && (is_longest || !total->fallback))
        total->fallback = part->fallback;
    if (is_longest) {
        total->longest_seconds = part->longest_seconds;
        memcpy(total->kernel, part->kernel, sizeof total->kernel);
    }
}

void dry_run_take_verdict(struct dry_run *dry_run, enum gpublas_verdict verdict)
{
    static const char *const causes[] = {
        [GPUBLAS_FELL_BACK_NOT_FINITE] = "the guard found Inf or NaN",
        [GPUBLAS_FELL_BACK_RANGE] = "the guard found values near overflow or underflow",
        [GPUBLAS_FELL_BACK_SPREAD] = "the guard found magnitudes that differ too widely",
        [GPUBLAS_FELL_BACK_PATTERN] = "the guard found values whose errors might not average out",
    };
    dry_run->fallback =
        (int)verdict < COUNT_OF(causes) ? causes[verdict] : "the guard refused the data";
    if (--dry_run->guarded_count == 0)
        dry_run->precision = GPUBLAS_IEEE;
}
